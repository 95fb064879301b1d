package grade

import (
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// result is a table whose columns are read as values when a comparison first needs them. It is safe for concurrent use.
type result struct {
	*pb.Table
	columns []column
}

func newResult(t *pb.Table) *result {
	r := &result{Table: t, columns: make([]column, len(t.Columns))}
	for i := range r.columns {
		r.columns[i].init(t, i)
	}
	return r
}

// expectation is a reference's result, with its rounding, captions and ties.
type expectation struct {
	*result
	// origins has an entry for each column, or is empty.
	origins []origin
	// tieGroups is set when row order is graded. It has a number for each row, which tied rows share.
	tieGroups []uint64
	// asked is set when the order was inferred from the question, which may ask for less than tieGroups does.
	asked *askedOrder
}

// required lists the columns that an answer must have: all but the captions, unless there is nothing else.
func (e *expectation) required() []int {
	var all, values []int
	for i := range e.columns {
		all = append(all, i)
		if len(e.origins) == 0 || e.origins[i].literal == nil {
			values = append(values, i)
		}
	}
	if len(values) == 0 {
		return all
	}
	return values
}

func (e *expectation) origin(column int) origin {
	if len(e.origins) == 0 {
		return origin{}
	}
	return e.origins[column]
}

// steps returns the units that the reference rounds a column to.
func (e *expectation) steps(column int) []float64 { return e.origin(column).steps }

func sameCell(a, b *pb.Cell) bool { return a.GetNull() == b.GetNull() && a.GetText() == b.GetText() }

func sameRow(a, b *pb.Row) bool { return slices.EqualFunc(a.GetCells(), b.GetCells(), sameCell) }

// identical reports whether two tables have the same text in the same places.
func identical(a, b *pb.Table) bool {
	return len(a.Columns) == len(b.Columns) && slices.EqualFunc(a.Rows, b.Rows, sameRow)
}

// sameText reports whether two tables have the same text in the same columns, whatever the order of their rows.
func sameText(a, b *pb.Table) bool {
	if len(a.Columns) != len(b.Columns) || len(a.Rows) != len(b.Rows) {
		return false
	}
	var balance uint64
	for i := range a.Rows {
		balance += rowKey(a.Rows[i]) - rowKey(b.Rows[i])
	}
	return balance == 0
}
