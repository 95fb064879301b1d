package grade

import (
	"slices"

	"github.com/cespare/xxhash/v2"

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

// expectation is a reference's result, with what the reference's query says about it.
type expectation struct {
	*result
	// origins has an entry for each column, or is empty.
	origins []origin
	// ranks is set when row order is graded. It has a number for each row, which tied rows share.
	ranks []uint64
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

// steps returns the units that the reference rounds a column to.
func (e *expectation) steps(column int) []float64 {
	if len(e.origins) == 0 {
		return nil
	}
	return e.origins[column].steps
}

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

// Values are compared by 64-bit keys, and multisets of them by the keys' sum.

const nullKey = 0x6e756c6c6e756c6c

func rowKey(row *pb.Row) (key uint64) {
	for _, cell := range row.GetCells() {
		key = mix(key, textKey(cell))
	}
	return key
}

func textKey(cell *pb.Cell) uint64 {
	if cell.GetNull() {
		return nullKey
	}
	return keyOf(asLabel, cell.GetText())
}

// keyOf keeps equal text apart when it stands for different kinds of value.
func keyOf(r reading, text string) uint64 { return mix(uint64(r), xxhash.Sum64String(text)) }

func keyOfCount(r reading, count int64) uint64 { return mix(uint64(r), uint64(count)) }

// mix combines two keys in order, with the finaliser of SplitMix64.
func mix(a, b uint64) uint64 {
	x := (a+1)*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func sum(keys []uint64) (total uint64) {
	for _, key := range keys {
		total += key
	}
	return total
}
