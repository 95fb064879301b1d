package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const (
	shownRunes = 120
	// shownPlaces counts from the decimal point, or in a number below one from its first digit that is not zero.
	shownPlaces = 6
	ellipsis    = "…"
)

// ShownRows is how many rows of a result a role is shown. The statistics cover them all.
const ShownRows = 20

// Text writes a table for a prompt: a line of column names, then its rows. Of more than maxRows+1, it gives maxRows
// from the start and the end, and says how many lie between. Long cells are cut and long fractions rounded; a claim
// that copies one is still supported.
func Text(t *pb.Table, maxRows int) string {
	names := make([]string, len(t.GetColumns()))
	for i, column := range t.GetColumns() {
		names[i] = shownLabel(column.Name)
	}
	lines := []string{strings.Join(names, " | ")}
	add := func(rows []*pb.Row) {
		for _, row := range rows {
			lines = append(lines, rowText(row, func(i int) bool { return IsNumeric(t.Columns[i].Type) }))
		}
	}
	first, last := shownRows(t, maxRows)
	add(first)
	switch hidden := Count(t) - int64(len(first)+len(last)); {
	case Count(t) == 0:
		lines = append(lines, "(no rows)")
	case len(last) > 0:
		lines = append(lines, fmt.Sprintf("(%d of %d rows left out here)", hidden, Count(t)))
	case hidden > 0:
		lines = append(lines, fmt.Sprintf("(%d of %d rows left out)", hidden, Count(t)))
	}
	add(last)
	return strings.Join(lines, "\n")
}

// shownRows returns the rows before and after the gap in a prompt. A head with no excerpt has only the former.
func shownRows(t *pb.Table, maxRows int) (first, last []*pb.Row) {
	rows, hasEnd := t.GetRows(), !IsHead(t)
	if len(t.GetExcerpt()) > 0 {
		rows, hasEnd = t.Excerpt, true
	}
	if Count(t) <= int64(maxRows)+1 { // the line that hides one row is as long as the row
		return rows, nil
	}
	shown := max(0, min(maxRows, len(rows)))
	if !hasEnd {
		return rows[:shown], nil
	}
	const endShare = 4
	return rows[:shown-shown/endShare], rows[len(rows)-shown/endShare:]
}

// StatisticsText writes statistics for a prompt.
func StatisticsText(s *pb.Statistics) string {
	lines := []string{fmt.Sprintf("rows: %d", s.GetCount())}
	for _, c := range s.GetColumns() {
		line := shownLabel(c.Name) + ": "
		if c.Sum != "" {
			line += fmt.Sprintf("sum %s, mean %s, ", shownNumber(c.Sum), shownNumber(c.Mean))
		}
		lines = append(lines, line+fmt.Sprintf("min %s, max %s", shownNumber(c.Minimum), shownNumber(c.Maximum)))
	}
	extreme := func(word string, row *pb.Row, count int64) string {
		title := word + " " + shownLabel(s.Measure)
		if count > 1 {
			title += fmt.Sprintf(" (one of %d tied)", count)
		}
		// The types are not known here, so only a fraction too long for a code or a version is rounded.
		return title + ": " + rowText(row, func(i int) bool {
			_, fraction, _ := strings.Cut(row.Cells[i].GetText(), ".")
			return len(fraction) > shownPlaces
		})
	}
	if len(s.GetLowestRow().GetCells()) > 1 && s.HighestCount < s.Count {
		lines = append(lines, extreme("highest", s.LeadingRow, s.HighestCount), extreme("lowest", s.LowestRow, s.LowestCount))
	}
	return strings.Join(lines, "\n")
}

func rowText(row *pb.Row, numeric func(column int) bool) string {
	cells := make([]string, len(row.GetCells()))
	for i, cell := range row.GetCells() {
		cells[i] = shownCell(cell, numeric(i))
	}
	return strings.Join(cells, " | ")
}

func shownCell(cell *pb.Cell, numeric bool) string {
	switch {
	case cell.GetNull():
		return "NULL"
	case numeric:
		return shownNumber(cell.GetText())
	}
	return shownLabel(cell.GetText())
}

// shortRow cuts a row's long cells as a prompt does, so that a claim that copies one is still supported.
func shortRow(row *pb.Row, columns []*pb.Column, maxCellBytes int) *pb.Row {
	short := &pb.Row{Cells: slices.Clone(row.Cells)}
	for i, cell := range row.Cells {
		if len(cell.GetText()) > maxCellBytes {
			short.Cells[i] = &pb.Cell{Text: strings.Clone(shownCell(cell, IsNumeric(columns[i].Type)))}
		}
	}
	return short
}

func shownLabel(text string) string { return textfmt.ClipRunes(Unpad(text), shownRunes, ellipsis) }

func shownNumber(text string) string {
	number, ok := ParseNumber(text, "")
	if !ok {
		return shownLabel(text)
	}
	places := shownPlaces
	if fraction, small := strings.CutPrefix(strings.TrimPrefix(number.Text, "-"), "0."); small {
		places += len(fraction) - len(strings.TrimLeft(fraction, "0"))
	}
	plain := number.Text
	if number.Places() > places {
		plain = number.Decimal().Round(int32(places)).String()
	}
	if len(plain) > shownRunes {
		return shownLabel(text)
	}
	return plain
}
