package viewer

import (
	"slices"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/diff"
)

// grid is a table as the template of that name shows it.
type grid struct {
	Columns []gridColumn
	Rows    []gridRow
	// Note counts the rows, and says what their marks mean.
	Note string
}

type gridColumn struct {
	Name string
	// Unmatched is set if the answer has no column for it.
	Numeric, Unmatched bool
}

type gridRow struct {
	Number  int
	Differs bool
	Cells   []gridCell
}

type gridCell struct {
	Text                   string
	Null, Numeric, Differs bool
}

// gridOf lays out one side of a diff, which may be nil. meaning says what is the matter with its differing rows.
func gridOf(side *diff.Side, meaning string) (g grid) {
	if side == nil {
		return g
	}
	for i, column := range side.Columns {
		g.Columns = append(g.Columns,
			gridColumn{column.Name, table.IsNumeric(column.Type), slices.Contains(side.Unmatched, i)})
	}
	for _, row := range side.Rows {
		shown := gridRow{Number: row.Number, Differs: row.Differs}
		for i, text := range row.Cells {
			cell := gridCell{Null: text == nil, Numeric: g.Columns[i].Numeric, Differs: slices.Contains(row.Marked, i)}
			if text != nil {
				cell.Text = textfmt.Clean(*text)
			}
			shown.Cells = append(shown.Cells, cell)
		}
		g.Rows = append(g.Rows, shown)
	}
	if g.Note = textfmt.Plural(side.Total, "row"); int64(len(g.Rows)) < side.Total {
		g.Note += ", of which " + textfmt.Count(len(g.Rows)) + " are shown"
	}
	if side.Differing > 0 {
		g.Note += "; " + textfmt.Count(side.Differing) + " " + meaning + " (≠)"
	}
	return g
}
