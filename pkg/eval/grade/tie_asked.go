package grade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/sortorder"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// When a task is ordered only because its question asks for an order, the reference's ORDER BY may say more than the
// question does. This file grades only what was asked.

// askedOrder is the freedom that a question leaves, beyond the ties.
type askedOrder struct {
	// sections has a rising number for each row. Order is graded only among the rows of a section.
	sections   []uint64
	reversible bool
}

// askedKeys drops the sort keys that only break ties. Keys before the one that is asked for make sections, as the
// region does in "each region's customers, the biggest first". So do the rows that have NULL there.
func askedKeys(t *pb.Table, keys []sortKey, request sortorder.Request) ([]sortKey, *askedOrder) {
	isText := func(key sortKey) bool { return isTextType(t.Columns[key.position].Type) }
	isNamed := func(key sortKey) bool { return request.Names(key.label) }
	first := max(0, slices.IndexFunc(keys, isNamed))
	switch {
	case request.Keys > 1 || first > 0 && keys[0].descending:
		first = 0
	case request.ByAmount && !isNamed(keys[first]) && isText(keys[0]) && !keys[0].descending:
		first = max(0, slices.IndexFunc(keys, func(key sortKey) bool { return key.descending }))
	}
	end := min(first+request.Keys, len(keys))
	for end < len(keys) &&
		(isNamed(keys[end]) || isDatePart(keys[end-1]) && isDatePart(keys[end]) && !isNamed(keys[end-1])) {
		end++
	}
	for first > 0 && isDatePart(keys[first-1]) && isDatePart(keys[first]) {
		first--
	}
	key := keys[first]
	// With no direction, ascending is always a fair reading, and descending is one for an amount.
	isAmount := table.IsNumeric(t.Columns[key.position].Type) && !isDatePart(key) && !hasWord(key.label, "id", "rank")
	asked := &askedOrder{tieGroupsOf(t, keys[:first]), !request.Directed && (key.descending || isAmount)}
	isNull := func(row int) bool { return t.Rows[row].Cells[key.position].GetNull() }
	var splits uint64
	for row := 1; row < len(t.Rows) && !request.PlacesNulls; row++ {
		if isNull(row) != isNull(row-1) {
			splits++
		}
		asked.sections[row] += splits
	}
	return keys[:end], asked
}

func isDatePart(key sortKey) bool {
	return hasWord(key.label, "year", "yr", "y", "quarter", "month", "mon", "m", "week", "day", "hour", "extract", "part")
}

// hasWord reports whether a column's name ends in one of the words.
func hasWord(name string, words ...string) bool {
	return slices.Contains(words, strings.ToLower(name[strings.LastIndexByte(name, '_')+1:]))
}

// matchesAsAsked reports whether the answer has the reference's rows in another order that the question allows.
func (c *comparison) matchesAsAsked() bool {
	asked, rows := c.want.asked, len(c.want.Rows)
	if asked == nil || len(asked.sections) != rows || !asked.reversible && asked.sections[rows-1] == 0 ||
		!c.matchesWith(nil) {
		return false
	}
	for m := range c.embeddings() {
		c.resetBudget()
		p := c.newPairing(m)
		if p.pairAll() &&
			(c.matchesBySection(p.partnerOfGot, 1) || asked.reversible && c.matchesBySection(p.partnerOfGot, -1)) {
			return true
		}
	}
	return false
}

// matchesBySection sorts the answer's rows into the sections of their partners, read in a direction of 1 or -1, and
// compares them in that order.
func (c *comparison) matchesBySection(partners []int, direction int) bool {
	order, sections := make([]int, len(partners)), c.want.asked.sections
	for row := range order {
		order[row] = row
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(sections[partners[a]], sections[partners[b]]), direction*(a-b))
	})
	sorted := &pb.Table{Columns: c.got.Columns}
	for _, row := range order {
		sorted.Rows = append(sorted.Rows, c.got.Rows[row])
	}
	return compare(c.want, newResult(sorted), c.tolerance).matchesWith(c.want.tieGroups)
}
