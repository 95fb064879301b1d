// Package table parses the values in a query's result, writes it for prompts and as JSON, and checks a report's claim
// and summary against it. It needs no database.
package table

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// Count returns the number of rows that the query returned, kept or not.
func Count(t *pb.Table) int64 { return max(t.GetTotalRows(), int64(len(t.GetRows()))) }

// IsHead reports whether t holds only the first rows of a larger result.
func IsHead(t *pb.Table) bool { return t.GetTotalRows() > int64(len(t.GetRows())) }

// Head returns the first rows of t: at most maxRows, with at most maxBytes of text.
// It shares its rows with t and keeps TotalRows. The head of nil is nil.
func Head(t *pb.Table, maxRows, maxBytes int) *pb.Table {
	if t == nil {
		return nil
	}
	kept, size := 0, 0
	for kept < min(maxRows, len(t.Rows)) {
		if size += rowBytes(t.Rows[kept]); size > maxBytes {
			break
		}
		kept++
	}
	// A copy of the slice, so that the head doesn't keep the other rows in memory.
	return &pb.Table{Columns: t.Columns, Rows: append([]*pb.Row(nil), t.Rows[:kept]...), TotalRows: Count(t)}
}

// HeadWithExcerpt is Head, and also keeps the rows that Text shows of the whole table, if they fit in maxBytes more.
func HeadWithExcerpt(t *pb.Table, maxRows, maxBytes int) *pb.Table {
	head := Head(t, maxRows, maxBytes)
	if !IsHead(head) {
		return head
	}
	var excerpt []*pb.Row
	for _, row := range slices.Concat(shownRows(t, ShownRows)) {
		row = shortRow(row, t.Columns, shownRunes)
		if maxBytes -= rowBytes(row); maxBytes < 0 {
			return head
		}
		excerpt = append(excerpt, row)
	}
	head.Excerpt = excerpt
	return head
}

func rowBytes(row *pb.Row) int {
	size := 0
	for _, cell := range row.GetCells() {
		size += len(cell.GetText())
	}
	return size
}

// Blank reports whether a table holds nothing but NULLs and zeros, as a query over empty tables gives.
func Blank(t *pb.Table) bool {
	for _, row := range t.GetRows() {
		for i, cell := range row.GetCells() {
			if !cell.GetNull() && (!IsNumeric(t.GetColumns()[i].GetType()) || strings.Trim(cell.GetText(), "-$0.") != "") {
				return false
			}
		}
	}
	return true
}
