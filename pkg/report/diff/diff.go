// Package diff sets an answer's table beside the expected one, with the rows and the values that differ marked.
package diff

import (
	"slices"
	"strconv"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// A side has at most this much of its table's head.
const headRows, headBytes = 100, 32 << 10

// Diff is what a reader is shown of an answer. A side is nil if there is no such table.
type Diff struct {
	Answer   *Side `json:"answer,omitempty"`
	Expected *Side `json:"expected,omitempty"`
	// Twin names the twin database that the two sides come from. Own is then the answer on the task's own database,
	// where it is right.
	Twin string `json:"twin,omitempty"`
	Own  *Side  `json:"own,omitempty"`
	// OnlyOrder says that the marked rows are right, and out of place.
	OnlyOrder bool `json:"only_order,omitempty"`
}

// Side has some rows of a table, in order: its first ones, and those that differ.
type Side struct {
	Columns []table.Column `json:"columns"`
	Rows    []Row          `json:"rows"`
	// Total counts the table's rows, and Differing those that differ. Rows may not have them all.
	Total     int64 `json:"total"`
	Differing int64 `json:"differing"`
	// Unmatched lists the expected columns that the answer lacks.
	Unmatched []int `json:"unmatched,omitempty"`
}

// Row is a row and its place in its table, from 1.
type Row struct {
	Number  int       `json:"number"`
	Cells   []*string `json:"cells"`
	Differs bool      `json:"differs,omitempty"`
	// Marked lists the cells in which it differs from the most alike row that differs on the other side.
	Marked []int `json:"marked,omitempty"`
}

// Of compares an answer's table with the reference that its match names, or else with expected. Any may be nil.
func Of(answer, expected *pb.Table, match *pb.Match) Diff {
	if match.GetExpected() != nil {
		expected = match.GetExpected()
	}
	d, found := Diff{Answer: sideOf(answer), Expected: sideOf(expected)}, match.GetDifference()
	if d.Answer == nil || d.Expected == nil {
		return d
	}
	if match.GetTwin() != "" && found != nil {
		d.Twin, d.Own = match.GetTwin(), d.Answer
		d.Answer, d.Expected = sideOf(found.GetAnswerOnTwin()), sideOf(found.GetExpectedOnTwin())
	}
	if d.OnlyOrder = found.GetOnlyOrder(); found != nil {
		d.Answer.add(found.GetExtra())
		d.Expected.add(found.GetMissing())
	} else {
		// Older runs have only indexes into the heads.
		d.Answer.markRows(match.GetExtraRows())
		d.Expected.markRows(match.GetMissingRows())
	}
	if match.GetExpected() != nil || d.Twin != "" {
		d.markCells(match.GetColumnMap())
	}
	return d
}

func sideOf(t *pb.Table) *Side {
	head := table.JSON(table.Head(t, headRows, headBytes))
	if head == nil {
		return nil
	}
	s := &Side{Columns: head.Columns, Rows: make([]Row, len(head.Rows)), Total: head.TotalRows}
	for i, cells := range head.Rows {
		s.Rows[i] = Row{Number: i + 1, Cells: cells}
	}
	return s
}

func (s *Side) markRows(indexes []int32) {
	s.Differing = int64(len(indexes))
	for _, i := range indexes {
		if int(i) < len(s.Rows) {
			s.Rows[i].Differs = true
		}
	}
}

func (s *Side) add(rows *pb.DifferingRows) {
	s.Differing = rows.GetCount()
	for i, index := range rows.GetIndexes() {
		row := Row{Number: int(index) + 1, Cells: table.JSONRow(rows.GetRows()[i]), Differs: true}
		if at, found := slices.BinarySearchFunc(s.Rows, row, func(a, b Row) int { return a.Number - b.Number }); found {
			s.Rows[at] = row
		} else {
			s.Rows = slices.Insert(s.Rows, at, row)
		}
	}
}

// markCells takes the answer's column for each expected one, or -1.
func (d *Diff) markCells(columns []int32) {
	var answerColumns, expectedColumns []int
	for from, to := range columns {
		if to < 0 {
			d.Expected.Unmatched = append(d.Expected.Unmatched, from)
		} else {
			expectedColumns, answerColumns = append(expectedColumns, from), append(answerColumns, int(to))
		}
	}
	if !d.OnlyOrder {
		d.Answer.markAgainst(d.Expected, answerColumns, expectedColumns)
		d.Expected.markAgainst(d.Answer, expectedColumns, answerColumns)
	}
}

func (s *Side) markAgainst(other *Side, own, others []int) {
	for i := range s.Rows {
		row := &s.Rows[i]
		if !row.Differs {
			continue
		}
		row.Marked = own
		for _, partner := range other.Rows {
			if partner.Differs {
				if unlike := unlikeCells(*row, partner, own, others); len(unlike) < len(row.Marked) {
					row.Marked = unlike
				}
			}
		}
	}
}

func unlikeCells(row, partner Row, own, others []int) (unlike []int) {
	for i, column := range own {
		if column >= len(row.Cells) || others[i] >= len(partner.Cells) ||
			!alike(row.Cells[column], partner.Cells[others[i]]) {
			unlike = append(unlike, column)
		}
	}
	return unlike
}

// alike only decides what to stress in a row that the grader has already found to differ.
func alike(a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, errX := strconv.ParseFloat(*a, 64)
	y, errY := strconv.ParseFloat(*b, 64)
	return *a == *b || errX == nil && errY == nil && x == y
}
