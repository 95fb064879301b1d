package table

import (
	"fmt"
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

// Text writes a table for a prompt: a line of column names, then at most maxRows rows, then how many are left out.
// Long cells are cut and long fractions rounded; a claim that copies one is still supported.
func Text(t *pb.Table, maxRows int) string {
	names := make([]string, len(t.GetColumns()))
	for i, column := range t.GetColumns() {
		names[i] = shownLabel(column.Name)
	}
	lines := []string{strings.Join(names, " | ")}
	shown := max(0, min(maxRows, len(t.GetRows())))
	for _, row := range t.GetRows()[:shown] {
		lines = append(lines, rowText(row, func(i int) bool { return IsNumeric(t.Columns[i].Type) }))
	}
	switch total := Count(t); {
	case total == 0:
		lines = append(lines, "(no rows)")
	case total > int64(shown):
		lines = append(lines, fmt.Sprintf("(%d of %d rows left out)", total-int64(shown), total))
	}
	return strings.Join(lines, "\n")
}

// StatisticsText writes statistics for a prompt.
func StatisticsText(s *pb.Statistics) string {
	lines := []string{fmt.Sprintf("rows: %d", s.GetCount())}
	for _, c := range s.GetColumns() {
		lines = append(lines, fmt.Sprintf("%s: sum %s, mean %s, min %s, max %s", shownLabel(c.Name),
			shownNumber(c.Sum), shownNumber(c.Mean), shownNumber(c.Minimum), shownNumber(c.Maximum)))
	}
	if row := s.GetLeadingRow(); row != nil {
		// The types are not known here, so only a fraction too long for a code or a version is rounded.
		lines = append(lines, "leading row: "+rowText(row, func(i int) bool {
			_, fraction, _ := strings.Cut(row.Cells[i].GetText(), ".")
			return len(fraction) > shownPlaces
		}))
	}
	return strings.Join(lines, "\n")
}

func rowText(row *pb.Row, numeric func(column int) bool) string {
	cells := make([]string, len(row.GetCells()))
	for i, cell := range row.GetCells() {
		switch {
		case cell.GetNull():
			cells[i] = "NULL"
		case numeric(i):
			cells[i] = shownNumber(cell.GetText())
		default:
			cells[i] = shownLabel(cell.GetText())
		}
	}
	return strings.Join(cells, " | ")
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
