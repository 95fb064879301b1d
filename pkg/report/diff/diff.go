// Package diff sets an answer's table beside the expected one, with the rows and the values that differ marked.
package diff

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// A side has at most this much of its table's head.
const headRows, headBytes = 100, 32 << 10

// Diff is what a reader is shown of an answer. A side is nil if there is no such table.
type Diff struct {
	Answer   *Side `json:"answer,omitempty"`
	Expected *Side `json:"expected,omitempty"`
	// Twin names the twin database that the two sides come from. Own is then the answer on the task's own database,
	// where it is right. There are no sides if the query failed on the twin.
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
	if d.Twin = match.GetTwin(); d.Twin != "" {
		d.Own, d.Answer, d.Expected = d.Answer, nil, sideOf(found.GetExpected())
	}
	if d.Answer = cmp.Or(sideOf(found.GetAnswer()), d.Answer); d.Answer == nil || d.Expected == nil {
		return d
	}
	if d.OnlyOrder = found.GetOnlyOrder(); found != nil {
		d.Answer.add(found.GetExtra())
		d.Expected.add(found.GetMissing())
	} else {
		// Runs of earlier versions have only indexes into the heads.
		d.Answer.markRows(match.GetExtraRows())
		d.Expected.markRows(match.GetMissingRows())
	}
	d.markCells(match.GetColumnMap())
	return d
}

func sideOf(t *pb.Table) *Side { return Whole(table.Head(t, headRows, headBytes)) }

// Whole returns every row that a table holds, with none marked, or nil for nil.
func Whole(t *pb.Table) *Side {
	head := table.JSON(t)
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
	// Past the last row that is marked, one that differs would pass for right.
	if kept := rows.GetIndexes(); len(kept) > 0 && int64(len(kept)) < s.Differing {
		s.Rows = slices.DeleteFunc(s.Rows, func(row Row) bool { return row.Number > int(kept[len(kept)-1])+1 })
	}
}

// markCells takes the answer's column for each expected one, or -1.
func (d *Diff) markCells(columns []int32) {
	var answerColumns, expectedColumns []int
	for from, to := range columns {
		if to < 0 {
			d.Expected.Unmatched = append(d.Expected.Unmatched, from)
		} else if from < len(d.Expected.Columns) && int(to) < len(d.Answer.Columns) {
			expectedColumns, answerColumns = append(expectedColumns, from), append(answerColumns, int(to))
		}
	}
	if !d.OnlyOrder {
		answerKeys, expectedKeys := d.Answer.keys(answerColumns), d.Expected.keys(expectedColumns)
		d.Answer.markCells(answerColumns, answerKeys, expectedKeys)
		d.Expected.markCells(expectedColumns, expectedKeys, answerKeys)
	}
}

// keys returns what is compared of some columns in each row that differs.
func (s *Side) keys(columns []int) (rows [][]string) {
	for _, row := range s.Rows {
		if row.Differs {
			keys := make([]string, len(columns))
			for i, column := range columns {
				keys[i] = keyOf(row.Cells[column])
			}
			rows = append(rows, keys)
		}
	}
	return rows
}

// keyOf is the same for the forms of a value that hardly differ: 5 and 5.0, or a day and its midnight.
// It only decides what to stress in a row that the grader has already found to differ.
func keyOf(cell *string) string {
	if cell == nil {
		return "\x00"
	} else if number, ok := table.ParseNumber(*cell, "numeric"); ok {
		return number.Text
	} else if moment, ok := table.ParseMoment(*cell); ok {
		return "@" + textfmt.Count(moment.Wall)
	}
	return table.NormalizeLabel(*cell)
}

// markCells takes the keys of the side's own differing rows, and those of the other side's.
func (s *Side) markCells(columns []int, own, others [][]string) {
	for at := range s.Rows {
		if !s.Rows[at].Differs {
			continue
		}
		// differing holds positions in columns, which are in the reference's order.
		differing := make([]int, len(columns))
		for i := range differing {
			differing[i] = i
		}
		for _, other := range others {
			var these []int
			for i := range columns {
				if own[0][i] != other[i] {
					these = append(these, i)
				}
			}
			// Among rows that are as alike, the one with the same first columns is the one that was meant.
			if cmp.Or(len(these)-len(differing), slices.Compare(differing, these)) < 0 {
				differing = these
			}
		}
		for _, i := range differing {
			s.Rows[at].Marked = append(s.Rows[at].Marked, columns[i])
		}
		own = own[1:]
	}
}
