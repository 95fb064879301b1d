package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// These bound the arithmetic that is tried, and with it the chance that a wrong number passes.
const (
	maxCitedRows   = 6
	maxMeasures    = 6
	maxSummedRows  = 10
	maxSmallCount  = 10
	maxThresholds  = 20
	maxLabeledRows = 200
)

// derived holds what simple arithmetic makes of a table, without signs.
type derived struct {
	summary prose
	// amounts are differences and partial sums.
	amounts []float64
	// ratios are quotients, which include shares. changes are quotients less one.
	ratios, changes []float64
	// counts has how many rows share a value or lie beyond a threshold.
	counts map[float64]bool
	// thresholds has the bounds that the summary counts rows by, and rightly: "3 are above 2,500".
	thresholds map[float64]bool
	rows       float64
}

// derive works on the rows that the summary cites, and on those that any summary may compare without naming them:
// the first and the last, the two highest and the lowest.
func derive(summary prose, rows [][]value, s *pb.Statistics) *derived {
	d := &derived{summary: summary, counts: map[float64]bool{}, thresholds: map[float64]bool{}, rows: float64(len(rows))}
	if len(rows) == 0 {
		return d
	}
	cited := summary.citedRows(rows)
	var measures []int
	for i, v := range rows[0] {
		d.addCounts(rows, i)
		if len(measures) < maxMeasures && slices.ContainsFunc(s.GetColumns(), func(c *pb.ColumnStatistics) bool {
			return c.Name == v.column.GetName() && c.Sum != ""
		}) {
			measures = append(measures, i)
		}
	}
	totals := make([]float64, len(measures))
	for m, i := range measures {
		totals[m] = d.addColumn(rows, i, cited)
		for n, j := range measures[:m] {
			d.compare(totals[m], totals[n])
			for _, row := range cited {
				d.compare(rows[row][i].number.Float, rows[row][j].number.Float)
			}
		}
	}
	return d
}

// citedRows returns the first rows whose label, date or number the prose states.
func (p prose) citedRows(rows [][]value) (cited []int) {
	for i, row := range rows {
		if len(cited) < maxCitedRows && slices.ContainsFunc(row, func(v value) bool {
			return slices.ContainsFunc(p.mentions, func(m mention) bool { return m.text != "" && m.refersTo(v) }) ||
				i < maxLabeledRows && v.isText() && p.states(v, nil)
		}) {
			cited = append(cited, i)
		}
	}
	return cited
}

func (d *derived) addCounts(rows [][]value, column int) {
	counts := map[string]float64{}
	for _, row := range rows {
		counts[row[column].label]++
	}
	for _, count := range counts {
		d.counts[count], d.counts[d.rows-count] = true, true
	}
}

// addColumn adds what can be derived within a measure, and returns its total.
func (d *derived) addColumn(rows [][]value, column int, cited []int) (total float64) {
	var inOrder []float64
	for _, row := range rows {
		if number := row[column].number; number.Finite() {
			inOrder, total = append(inOrder, number.Float), total+number.Float
		}
	}
	if len(inOrder) < 2 {
		return total
	}
	ranked := slices.SortedFunc(slices.Values(inOrder), func(a, b float64) int { return cmp.Compare(b, a) })
	last := len(ranked) - 1
	d.compare(inOrder[0], inOrder[last])
	d.compare(ranked[0], ranked[1])
	d.compare(ranked[0], ranked[last])
	d.addThresholds(ranked)
	d.addParts(inOrder, total)
	d.addParts(ranked, total)
	var named []float64
	for _, row := range cited {
		x := rows[row][column].number.Float
		for _, other := range named {
			d.compare(x, other)
		}
		if row > 0 {
			d.compare(x, rows[row-1][column].number.Float)
		}
		d.compare(x, total/float64(len(ranked)))
		d.ratios, named = append(d.ratios, math.Abs(x/total)), append(named, x)
	}
	d.addParts(named, total)
	return total
}

func (d *derived) compare(a, b float64) {
	d.amounts = append(d.amounts, math.Abs(a-b))
	d.ratios = append(d.ratios, math.Abs(a/b), math.Abs(b/a))
	d.changes = append(d.changes, math.Abs(a/b-1), math.Abs(b/a-1))
}

func (d *derived) addThresholds(values []float64) {
	for _, m := range d.summary.mentions[:min(len(d.summary.mentions), maxThresholds)] {
		h := m.hedge()
		if h != over && h != under || len(m.numbers) == 0 {
			continue
		}
		bound, count := m.numbers[0].float, 0
		for _, x := range values {
			if x != bound && x > bound == (h == over) {
				count++
			}
		}
		if count > 0 && d.summary.statesWhole(strconv.Itoa(count)) {
			d.counts[float64(count)], d.thresholds[math.Abs(bound)] = true, true
		}
	}
}

// addParts adds the running sums of the first values and what each leaves of the total. It adds the share of the
// first one or two, and of as many as the summary counts.
func (d *derived) addParts(values []float64, total float64) {
	sum := 0.0
	for i, x := range values[:min(len(values), maxSummedRows)] {
		sum += x
		d.amounts = append(d.amounts, math.Abs(sum), math.Abs(total-sum))
		if i < 2 || i == len(values)-1 || d.summary.statesWhole(strconv.Itoa(i+1)) {
			d.ratios = append(d.ratios, math.Abs(sum/total))
		}
	}
}

var (
	timesWords       = wordSet("times x fold раз раза")
	beforeCountWords = wordSet("top first last bottom other remaining топ первые первых последние остальные остальных")
	afterCountWords  = wordSet("of out other others more rows из других")
)

// backs reports whether the mention is one of the derived numbers that its form allows: a change needs a percent sign,
// and a ratio that, a fraction or a word such as "times".
func (d *derived) backs(m mention) bool {
	h := m.hedge()
	for i, r := range m.numbers {
		among := func(values []float64) bool {
			return slices.ContainsFunc(values, func(x float64) bool {
				return math.Abs(x-r.float) <= r.floatMargin/2*(1+1e-9) || r.approximates(x, h)
			})
		}
		isShare := m.isPercent && i%2 == 0 // each reading of a percentage is followed by its bare number
		isWhole := r.value.Exponent() == 0
		switch {
		case among(d.amounts), h != exactly && d.thresholds[r.float], isShare && (among(d.ratios) || among(d.changes)):
			return true
		case m.isPercent:
		case (!isWhole || timesWords[m.nextWord()] || strings.HasPrefix(m.after, "×")) && among(d.ratios):
			return true
		case isWhole && r.float <= d.rows && (r.float <= maxSmallCount || d.counts[r.float] ||
			beforeCountWords[m.lastWords()[1]] || afterCountWords[m.nextWord()]):
			return true
		}
	}
	return false
}
