package grade

import (
	"slices"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// The most that a Match or a Checked keeps of a table.
const (
	headRows  = 50
	headBytes = 64 << 10
)

// difference is how a wrong table differs from one reference's result.
type difference struct {
	*comparison
	// columnMap has the answer's column for each of the reference's, or unpaired.
	columnMap []int
	// links are the required columns that the answer has, and absent the others.
	links  []link
	absent []int
	// missing are the reference's rows that the answer lacks, and extra its rows that the reference lacks.
	missing, extra []int
	onlyOrder      bool
}

// difference describes a comparison that did not match.
func (c *comparison) difference() *difference {
	d := &difference{comparison: c}
	d.onlyOrder = c.want.tieGroups != nil && c.matchesWith(nil)
	d.mapColumns()
	m := mapping{want: make([]uint64, len(c.want.Rows)), got: make([]uint64, len(c.got.Rows))}
	if d.onlyOrder {
		copy(m.want, c.want.tieGroups)
		copy(m.got, c.want.tieGroups)
	}
	for _, from := range c.want.required() {
		if to := d.columnMap[from]; to == unpaired {
			d.absent = append(d.absent, from)
		} else {
			m.add(c.link(from, to, true))
		}
	}
	d.links = m.links
	c.resetBudget()
	d.missing, d.extra = c.newPairing(m).pairMost()
	return d
}

// distance orders the differences from several references.
func (d *difference) distance() int {
	if d.onlyOrder {
		return 0
	}
	return 1 + len(d.missing) + len(d.extra) + len(d.absent)*(1+len(d.want.Rows)+len(d.got.Rows))
}

// mapColumns guesses which of the answer's columns is meant for each of the reference's, most alike pairs first.
func (d *difference) mapColumns() {
	type guess struct{ from, to, score int }
	var guesses []guess
	required := d.want.required()
	for from := range d.want.columns {
		isCaption := !slices.Contains(required, from)
		keys := map[*keyedColumn]map[uint64]bool{}
		for to := range d.got.columns {
			score := d.resemblance(from, to, keys)
			if isCaption {
				score = -1 // A caption takes a text column that nothing else wants.
				if d.got.columns[to].kind != asLabel {
					continue
				}
			}
			guesses = append(guesses, guess{from, to, score})
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.score - a.score })
	d.columnMap = slices.Repeat([]int{unpaired}, len(d.want.columns))
	taken := make([]bool, len(d.got.columns))
	for _, g := range guesses {
		if d.columnMap[g.from] == unpaired && !taken[g.to] {
			d.columnMap[g.from], taken[g.to] = g.to, true
		}
	}
}

// resemblance scores a pair of columns: by all their values, then by their first values, then by type, name and place.
func (d *difference) resemblance(from, to int, keys map[*keyedColumn]map[uint64]bool) int {
	const sameType, sharedCell, all = 4, 8, 8 * 8 * headRows
	want, got := &d.want.columns[from], &d.got.columns[to]
	l := d.link(from, to, false)
	score := d.likeness(l)
	if want.kind == got.kind {
		score += sameType
	}
	if l.sameValues() {
		score += all
	}
	if keys[l.want] == nil {
		keys[l.want] = map[uint64]bool{}
		for _, key := range l.want.keys {
			keys[l.want][key] = true
		}
	}
	for row := range min(len(got.rows), headRows) {
		key := d.keyAt(l, row)
		if keys[l.want][key] {
			score += sharedCell
		}
		if row < len(want.rows) && l.want.keys[row] == key {
			score += sharedCell
		}
	}
	return score
}

// keyAt returns the key of an answer's cell, even if l.got is nil.
func (d *difference) keyAt(l link, row int) uint64 {
	if l.got != nil {
		return l.got.keys[row]
	}
	_, band, _ := d.bandsOf(l.from).findBand(d.got.columns[l.to].keyed(asNumber).numbers[row])
	return band
}

// match returns the verdict, with the rows that differ. It also marks them on the heads of the reference's result and
// of shown, which is the answer's table as it was stored: a second run may have returned it in another order.
func (d *difference) match(shown *pb.Table) *pb.Match {
	match := d.describe()
	match.Expected = table.Head(d.want.Table, headRows, headBytes)
	match.MissingRows = indexesBelow(d.missing, len(match.Expected.Rows))
	stored, extra := shown.GetRows(), d.extra
	if len(stored) > len(d.got.Rows) || !slices.EqualFunc(stored, d.got.Rows[:len(stored)], sameRow) {
		extra = d.extraIn(stored[:min(len(stored), headRows)])
		match.Difference.Answer = table.Head(d.got.Table, headRows, headBytes)
	}
	match.ExtraRows = indexesBelow(extra, headRows)
	return match
}

// matchOnTwin returns the verdict on an answer that differs only on a twin.
func (d *difference) matchOnTwin(twin string) *pb.Match {
	match := d.describe()
	match.Twin = twin
	match.Difference.Expected = table.Head(d.want.Table, headRows, headBytes)
	match.Difference.Answer = table.Head(d.got.Table, headRows, headBytes)
	return match
}

func (d *difference) describe() *pb.Match {
	match := &pb.Match{Reason: d.reason(), Difference: &pb.Difference{
		Missing: differingRows(d.want.Rows, d.missing), Extra: differingRows(d.got.Rows, d.extra), OnlyOrder: d.onlyOrder,
	}}
	for _, to := range d.columnMap {
		match.ColumnMap = append(match.ColumnMap, int32(to))
	}
	return match
}

// differingRows keeps the first of the rows at some indexes.
func differingRows(rows []*pb.Row, indexes []int) *pb.DifferingRows {
	kept, first := &pb.DifferingRows{Count: int64(len(indexes))}, &pb.Table{}
	for _, index := range slices.Sorted(slices.Values(indexes))[:min(len(indexes), headRows)] {
		first.Rows, kept.Indexes = append(first.Rows, rows[index]), append(kept.Indexes, int32(index))
	}
	kept.Rows = table.Head(first, headRows, headBytes).Rows
	kept.Indexes = kept.Indexes[:len(kept.Rows)]
	return kept
}

// extraIn finds the answer's extra rows among some rows that are in another order.
func (d *difference) extraIn(head []*pb.Row) []int {
	counts := map[uint64]int{}
	for _, row := range d.extra {
		counts[rowKey(d.got.Rows[row])]++
	}
	var extra []int
	for i, row := range head {
		if key := rowKey(row); counts[key] > 0 {
			counts[key]--
			extra = append(extra, i)
		}
	}
	return extra
}

func indexesBelow(indexes []int, limit int) (below []int32) {
	for _, index := range indexes {
		if index < limit {
			below = append(below, int32(index))
		}
	}
	return below
}
