package grade

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// byRows finds the convention under which the longer table has more rows. All of the shorter's must be among them, so
// a row that was changed is never taken for one added and one left out. read has only the chosen columns.
func (s nearSearch) byRows(read *comparison, chosen []reading, m mapping) (convention, bool) {
	added := len(m.got) > len(m.want)
	longer, longKeys, shortKeys, verb := read.want.result, m.want, m.got, "leaves out "
	if added {
		longer, longKeys, shortKeys, verb = read.got, m.got, m.want, "adds "
	}
	extra, _ := surplus(longKeys, shortKeys)
	if !read.without(extra).matches() {
		return convention{}, false
	}
	found := func(kind, noun, after string) (convention, bool) {
		example := read.difference().firstDifference()
		return convention{kind, "the answer " + verb + textfmt.Plural(len(extra), noun) + after + ": " + example}, true
	}
	switch {
	case areDuplicates(longer, extra) && (!added || read.keepOrder(longKeys, extra) && s.repeatsFacts(chosen, extra)):
		return found(pb.NearDuplicates, "duplicate row", "")
	case s.areZeroRows(longer, chosen, extra, added):
		return found(pb.NearZeroRows, "row", " of zeros")
	case !added && s.cutsTie != nil && s.cutsTie():
		return found(pb.NearCutTie, "row", " by cutting a tie short")
	}
	return convention{}, false
}

// surplus returns the rows of longer that are left once each key of shorter has taken its first equal, and how many
// keys found none.
func surplus(longer, shorter []uint64) (extra []int, lacking int) {
	counts := make(map[uint64]int, len(shorter))
	for _, key := range shorter {
		counts[key]++
	}
	for row, key := range longer {
		if counts[key] > 0 {
			counts[key]--
		} else {
			extra = append(extra, row)
		}
	}
	return extra, len(shorter) - (len(longer) - len(extra))
}

// without returns the comparison with some rows of its longer table left out.
func (c *comparison) without(rows []int) *comparison {
	shortened := func(r *result) *result {
		shorter := newResult(&pb.Table{Columns: r.Columns, Rows: except(r.Rows, rows)})
		for i := range r.columns {
			shorter.columns[i].step = r.columns[i].step
		}
		return shorter
	}
	if len(c.got.Rows) > len(c.want.Rows) {
		return compare(c.want, shortened(c.got), c.tolerance)
	}
	want := *c.want
	want.result, want.tieGroups = shortened(want.result), except(want.tieGroups, rows)
	if want.asked != nil {
		want.asked = &askedOrder{except(want.asked.sections, rows), want.asked.reversible}
	}
	return compare(&want, c.got, c.tolerance)
}

// except returns the items that are not at the indexes, which ascend.
func except[T any](items []T, indexes []int) (kept []T) {
	for i, item := range items {
		if len(indexes) > 0 && indexes[0] == i {
			indexes = indexes[1:]
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

// areDuplicates reports whether each extra row is a copy of one that is kept.
func areDuplicates(t *result, extra []int) bool {
	kept := map[uint64]bool{}
	for _, row := range except(t.Rows, extra) {
		kept[rowKey(row)] = true
	}
	return !slices.ContainsFunc(extra, func(row int) bool { return !kept[rowKey(t.Rows[row])] })
}

// repeatsFacts guards against a column that holds the same few numbers by chance, beside other facts. If the reference
// has only numbers, and under other names, the answer's rows must be duplicates in all their columns.
func (s nearSearch) repeatsFacts(chosen []reading, extra []int) bool {
	return areDuplicates(s.got, extra) || slices.ContainsFunc(chosen, func(r reading) bool {
		return r.want.kind != asNumber || s.sameName(r.link) && !s.wantQuery.aggregates(r.want.name)
	})
}

// keepOrder reports whether the answer's extra rows stand with the rows that they copy, if order is graded.
func (c *comparison) keepOrder(keys []uint64, extra []int) bool {
	if c.want.tieGroups == nil {
		return true
	}
	groups, kept := map[uint64]uint64{}, 0
	for row, key := range keys {
		if len(extra) == 0 || extra[0] != row {
			groups[key], kept = c.want.tieGroups[kept], kept+1
		} else if extra = extra[1:]; kept == 0 || groups[key] != c.want.tieGroups[kept-1] {
			return false
		}
	}
	return true
}

// areZeroRows reports whether each extra row is a group of its own, with zero or NULL in every measure, while some
// other row has more.
func (s nearSearch) areZeroRows(t *result, chosen []reading, extra []int, added bool) bool {
	measures := s.measures(chosen)
	labels, isZero := make([]uint64, len(t.Rows)), slices.Repeat([]bool{true}, len(t.Rows))
	for i, r := range chosen {
		keys := r.link.want.keys
		if added {
			keys = r.link.got.keys
		}
		for row := range t.Rows {
			if measures[i] {
				isZero[row] = isZero[row] && t.columns[i].isBlankAt(row)
			} else {
				labels[row] = mix(labels[row], keys[row])
			}
		}
	}
	kept := map[uint64]bool{}
	for _, label := range except(labels, extra) {
		kept[label] = true
	}
	return slices.Contains(except(isZero, extra), false) &&
		!slices.ContainsFunc(extra, func(row int) bool { return !isZero[row] || kept[labels[row]] })
}

// measures marks the columns that the reference aggregates. If it shows no aggregate, as over a view, they are its
// numbers, but for ids, and for the first column if nothing else can label a row.
func (s nearSearch) measures(chosen []reading) []bool {
	measures := make([]bool, len(chosen))
	for i, r := range chosen {
		measures[i] = s.wantQuery.aggregates(r.want.name)
	}
	if slices.Contains(measures, true) {
		return measures
	}
	for i, r := range chosen {
		name := strings.ToLower(r.want.name)
		measures[i] = r.want.kind == asNumber && name != "id" && !strings.HasSuffix(name, "_id")
	}
	measures[0] = measures[0] && slices.Contains(measures, false)
	return measures
}
