package viewer

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// gridRows is how many of a table's first rows a case shows. It shows those that differ too.
const gridRows = 100

// grid is a table as the template of that name shows it.
type grid struct {
	Columns []gridColumn
	Rows    []gridRow
	// Count says how many rows there are, and how many of them are shown.
	Count string
	// Differing counts the rows that are marked.
	Differing int
}

type gridColumn struct {
	Name string
	// Unmatched is set if the other table has no column for it.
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

// gridOf lays out a table's first rows, and those that differ.
func gridOf(t *pb.Table, first int, differing []int32) (g grid) {
	for _, column := range t.GetColumns() {
		g.Columns = append(g.Columns, gridColumn{Name: column.GetName(), Numeric: table.IsNumeric(column.GetType())})
	}
	for i, row := range t.GetRows() {
		shown := gridRow{Number: i + 1, Differs: slices.Contains(differing, int32(i))}
		if shown.Differs {
			g.Differing++
		} else if i >= first {
			continue
		}
		for j, cell := range row.GetCells() {
			shown.Cells = append(shown.Cells,
				gridCell{Text: textfmt.Clean(cell.GetText()), Null: cell.GetNull(), Numeric: g.Columns[j].Numeric})
		}
		g.Rows = append(g.Rows, shown)
	}
	if g.Count = textfmt.Plural(table.Count(t), "row"); int64(len(g.Rows)) < table.Count(t) {
		g.Count = textfmt.Count(len(g.Rows)) + " of " + g.Count
	}
	return g
}

// compareTables marks the rows that the grader found to differ, and in each the cells that set it apart from the
// likest such row of the other table. expected is shown if the match has no table of its own.
func compareTables(expected, answer *pb.Table, match *pb.Match) (want, got grid) {
	want = gridOf(cmp.Or(match.GetExpected(), expected), gridRows, match.GetMissingRows())
	got = gridOf(answer, gridRows, match.GetExtraRows())
	var wantColumns, gotColumns []int
	for from, to := range match.GetColumnMap()[:min(len(match.GetColumnMap()), len(want.Columns))] {
		if want.Columns[from].Unmatched = to < 0; to >= 0 && int(to) < len(got.Columns) {
			wantColumns, gotColumns = append(wantColumns, from), append(gotColumns, int(to))
		}
	}
	wantKeys, gotKeys := want.keys(wantColumns), got.keys(gotColumns)
	want.markCells(wantColumns, wantKeys, gotKeys)
	got.markCells(gotColumns, gotKeys, wantKeys)
	return want, got
}

// keys returns what is compared of some columns in each row that differs.
func (g grid) keys(columns []int) (rows [][]string) {
	for _, row := range g.Rows {
		if !row.Differs {
			continue
		}
		keys := make([]string, len(columns))
		for i, column := range columns {
			keys[i] = row.Cells[column].key()
		}
		rows = append(rows, keys)
	}
	return rows
}

// key is the same for the forms of a value that hardly differ: 5 and 5.0, or a day and its midnight.
func (c gridCell) key() string {
	if c.Null {
		return "\x00"
	} else if number, ok := table.ParseNumber(c.Text, "numeric"); ok {
		return number.Text
	} else if moment, ok := table.ParseMoment(c.Text); ok {
		return "@" + textfmt.Count(moment.Wall)
	}
	return table.NormalizeLabel(c.Text)
}

// markCells takes the keys of the grid's own differing rows, and those of the other table's.
func (g grid) markCells(columns []int, own, others [][]string) {
	for _, row := range g.Rows {
		if !row.Differs {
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
			row.Cells[columns[i]].Differs = true
		}
		own = own[1:]
	}
}
