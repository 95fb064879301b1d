// Package chart draws a query's result as bars, lines, a pie or a number: SVG for a page, and text for a terminal.
// It plots the last numeric column against the columns that label it.
package chart

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const (
	maxBars   = 30
	maxPoints = 500
	maxLines  = 6
	maxSlices = 8
	// largest keeps the span of an axis finite.
	largest = 1e300
)

// plot is what there is to draw.
type plot struct {
	title  string
	points []point
	// rows counts the result's rows, drawn or not.
	rows int64
}

type point struct {
	labels []string
	// value is NaN for NULL and for whatever else cannot be drawn.
	value float64
}

func (p point) label() string { return strings.Join(p.labels, " · ") }

// read picks the first rows of a result. It returns false when they hold no number.
func read(result *pb.Table, most int) (plot, bool) {
	columns := result.GetColumns()
	var numeric, labels []int
	for i, column := range columns {
		if table.IsNumeric(column.GetType()) {
			numeric = append(numeric, i)
		} else {
			labels = append(labels, i)
		}
	}
	if len(numeric) == 0 {
		return plot{}, false
	}
	value := numeric[len(numeric)-1]
	if len(labels) == 0 {
		labels = numeric[:len(numeric)-1]
	}
	p := plot{title: textfmt.Line(columns[value].GetName()), rows: table.Count(result)}
	for _, row := range result.GetRows()[:min(len(result.GetRows()), most)] {
		if cells := row.GetCells(); len(cells) == len(columns) {
			p.points = append(p.points, point{labels: labelsOf(cells, labels), value: valueOf(cells[value], columns[value])})
		}
	}
	return p, slices.ContainsFunc(p.points, func(p point) bool { return !math.IsNaN(p.value) })
}

func labelsOf(cells []*pb.Cell, columns []int) []string {
	labels := make([]string, len(columns))
	for i, column := range columns {
		// date_trunc gives midnights, which only lengthen a label.
		labels[i] = strings.TrimSuffix(strings.TrimSuffix(textfmt.Line(cells[column].GetText()), " 00:00:00+00"),
			" 00:00:00")
		if cells[column].GetNull() {
			labels[i] = "NULL"
		}
	}
	return labels
}

func valueOf(cell *pb.Cell, column *pb.Column) float64 {
	if number, ok := table.ParseNumber(cell.GetText(), column.GetType()); ok && !cell.GetNull() &&
		math.Abs(number.Float) < largest {
		return number.Float
	}
	return math.NaN()
}

// span returns the least and the greatest value, with zero between them.
func (p plot) span() (low, high float64) {
	for _, point := range p.points {
		if !math.IsNaN(point.value) {
			low, high = min(low, point.value), max(high, point.value)
		}
	}
	if high-low < 1/largest {
		return 0, 1
	}
	return low, high
}

// caption names the values, and says so when not every row is drawn.
func (p plot) caption() string {
	if drawn := int64(len(p.points)); drawn < p.rows {
		return p.title + " (the first " + strconv.FormatInt(drawn, 10) + " of " + strconv.FormatInt(p.rows, 10) + " rows)"
	}
	return p.title
}

// line is one series, with a value for each step. A missing one is NaN.
type line struct {
	name   string
	values []float64
}

// lines splits the points into series where one label is a date and the others name a few groups.
// Dates are put in order; other steps keep the order of the rows.
func (p plot) lines() (steps []string, lines []line) {
	when := -1
	for i := range p.points[0].labels {
		if when < 0 && !slices.ContainsFunc(p.points, func(p point) bool {
			_, ok := table.ParseMoment(p.labels[i])
			return !ok
		}) {
			when = i
		}
	}
	if when >= 0 {
		if steps, lines = p.grouped(when); lines != nil {
			return steps, lines
		}
	}
	only := line{}
	for _, point := range p.points {
		steps, only.values = append(steps, point.label()), append(only.values, point.value)
	}
	return steps, []line{only}
}

// grouped returns no lines when there would be too many, or when a group has two values at one step.
func (p plot) grouped(when int) (steps []string, lines []line) {
	moments := map[string]int64{}
	for _, point := range p.points {
		if _, seen := moments[point.labels[when]]; !seen {
			moment, _ := table.ParseMoment(point.labels[when])
			moments[point.labels[when]], steps = moment.Wall-moment.Offset, append(steps, point.labels[when])
		}
	}
	slices.SortStableFunc(steps, func(a, b string) int { return cmp.Compare(moments[a], moments[b]) })
	for _, p := range p.points {
		name := point{labels: slices.Concat(p.labels[:when], p.labels[when+1:])}.label()
		at := slices.IndexFunc(lines, func(l line) bool { return l.name == name })
		if at < 0 {
			at, lines = len(lines), append(lines, line{name, slices.Repeat([]float64{math.NaN()}, len(steps))})
		}
		value := &lines[at].values[slices.Index(steps, p.labels[when])]
		if len(lines) > maxLines || !math.IsNaN(*value) {
			return nil, nil
		}
		*value = p.value
	}
	return steps, lines
}

// Ticks returns about five round values, evenly spaced, that reach from low to high, which must be greater.
func Ticks(low, high float64) []float64 {
	rough := (high - low) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	var ticks []float64
	for n := math.Floor(low / step); len(ticks) == 0 || ticks[len(ticks)-1] < high; n++ {
		ticks = append(ticks, n*step)
	}
	return ticks
}

// number writes a value to about six figures. The table has it in full.
func number(value float64) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return "no value"
	case size >= 1e5 && size < 1e12:
		return strconv.FormatFloat(value, 'f', 0, 64)
	default:
		return strconv.FormatFloat(value, 'g', 6, 64)
	}
}
