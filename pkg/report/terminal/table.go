package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// maxCellWidth keeps one long value from pushing the other columns off the screen.
const maxCellWidth = 80

// Table is rows of plain text under a header. Write cleans every cell.
type Table struct {
	Header []string
	Rows   [][]string
	// Right lists the columns, from 0, that are aligned to the right.
	Right []int
	// Color shows the header in bold.
	Color bool
	// WholeLast leaves the last column uncut, however long it is.
	WholeLast bool
}

// Write prints the table with its columns lined up.
func (t Table) Write(w io.Writer) error {
	var widths []int
	rows := make([][]string, 0, len(t.Rows)+1)
	for _, row := range slices.Concat([][]string{t.Header}, t.Rows) {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = textfmt.Line(cell); !t.WholeLast || i < len(row)-1 {
				cells[i] = textfmt.Clip(cells[i], maxCellWidth)
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(cells[i]))
		}
		rows = append(rows, cells)
	}
	var out strings.Builder
	if len(t.Header) > 0 {
		out.WriteString(Bold.If(t.Color).Paint(t.line(rows[0], widths)) + "\n")
	}
	for _, cells := range rows[1:] {
		out.WriteString(t.line(cells, widths) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t Table) line(cells []string, widths []int) string {
	for i, cell := range cells {
		padding := strings.Repeat(" ", widths[i]-Width(cell))
		if slices.Contains(t.Right, i) {
			cells[i] = padding + cell
		} else {
			cells[i] = cell + padding
		}
	}
	return strings.TrimRight(strings.Join(cells, "  "), " ")
}

// tableOf lays out a query's result, numbers to the right.
func tableOf(result *pb.Table, color bool) Table {
	printed := Table{Color: color}
	for i, column := range result.GetColumns() {
		printed.Header = append(printed.Header, column.GetName())
		if table.IsNumeric(column.GetType()) {
			printed.Right = append(printed.Right, i)
		}
	}
	for _, row := range result.GetRows() {
		cells := make([]string, len(row.GetCells()))
		for i, cell := range row.GetCells() {
			if cells[i] = cell.GetText(); cell.GetNull() {
				cells[i] = "NULL"
			}
		}
		printed.Rows = append(printed.Rows, cells)
	}
	return printed
}

// WriteResult prints a query's result, and says so when it is empty or only the head.
func WriteResult(w io.Writer, result *pb.Table, color bool) error {
	printed := tableOf(result, color)
	err := printed.Write(w)
	switch shown := int64(len(printed.Rows)); {
	case err != nil:
	case shown < result.GetTotalRows():
		_, err = fmt.Fprintf(w, "(the first %d of %d rows)\n", shown, result.GetTotalRows())
	case shown == 0:
		_, err = io.WriteString(w, "(no rows)\n")
	}
	return err
}
