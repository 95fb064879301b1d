package grade

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// reason says in one sentence what is wrong with the table.
func (d *difference) reason() string {
	wanted, given := len(d.want.Rows), len(d.got.Rows)
	switch {
	case given == 0 && wanted > 0:
		return "the answer has no rows, but the reference has " + textfmt.Plural(wanted, "row")
	case wanted == 0 && given > 0:
		return "the answer has " + textfmt.Plural(given, "row") + ", but the reference has none"
	case len(d.absent) > 0:
		return fmt.Sprintf("the answer has no column for the reference's %s", d.columnName(d.absent[0]))
	case given != wanted:
		return fmt.Sprintf("the answer has %s, not %s: %s",
			textfmt.Plural(given, "row"), textfmt.Count(wanted), d.firstDifference())
	case d.onlyOrder && len(d.extra) > 0:
		return fmt.Sprintf("the rows are right but in the wrong order: row %d is %s, not %s",
			d.extra[0]+1, d.gotRow(d.extra[0]), d.wantRow(d.extra[0]))
	case d.onlyOrder:
		return "the rows are right but in the wrong order"
	case d.gaveUp || len(d.missing) == 0:
		return "the columns are too alike, and the search for a way to pair them with the reference's found none " +
			"within its bound"
	case !slices.ContainsFunc(d.links, func(l link) bool { return !l.sameValues() || l.approximate }):
		return "the values are right but in the wrong rows: " + d.firstDifference()
	case wanted == 1:
		return "the answer has " + d.firstDifference()
	}
	return fmt.Sprintf("the answer differs in %s of %s: %s",
		textfmt.Count(len(d.missing)), textfmt.Plural(wanted, "row"), d.firstDifference())
}

func (d *difference) firstDifference() string {
	switch {
	case len(d.extra) == 0 && d.repeats(d.missing[0], func(l link) *keyedColumn { return l.want }):
		return "it lacks a duplicate of " + d.wantRow(d.missing[0])
	case len(d.extra) == 0:
		return d.wantRow(d.missing[0]) + " is missing"
	case len(d.missing) == 0 && d.repeats(d.extra[0], func(l link) *keyedColumn { return l.got }):
		return d.gotRow(d.extra[0]) + " comes too many times"
	case len(d.missing) == 0:
		return d.gotRow(d.extra[0]) + " is not expected"
	}
	return d.gotRow(d.closestExtra(d.missing[0])) + " where " + d.wantRow(d.missing[0]) + " is expected"
}

// repeats reports whether an earlier row of the same table equals this one.
func (d *difference) repeats(row int, side func(link) *keyedColumn) bool {
	for earlier := range row {
		if !slices.ContainsFunc(d.links, func(l link) bool {
			v := side(l)
			return v.keys[earlier] != v.keys[row] || l.approximate && v.numbers[earlier].key != v.numbers[row].key
		}) {
			return true
		}
	}
	return false
}

// closestExtra returns the extra row that agrees best with a missing one. Labels count for more than numbers.
func (d *difference) closestExtra(missing int) int {
	closest, best := d.extra[0], 0
	for _, extra := range d.extra {
		score := 0
		for _, l := range d.links {
			switch {
			case l.want.keys[missing] != l.got.keys[extra]:
			case l.want.numbers == nil:
				score += 2
			default:
				score++
			}
		}
		if score > best {
			closest, best = extra, score
		}
	}
	return closest
}

func (c *comparison) columnName(from int) string {
	name := c.want.columns[from].name
	if name == "" || name == "?column?" {
		return fmt.Sprintf("column %d", from+1)
	}
	return fmt.Sprintf("%q", name)
}

func (d *difference) wantRow(row int) string {
	return d.rowText(func(l link) string { return cellText(&d.want.columns[l.from], row) })
}

func (d *difference) gotRow(row int) string {
	return d.rowText(func(l link) string { return cellText(&d.got.columns[l.to], row) })
}

// rowText writes a row's required columns. Of a wide row it writes the first ones and the first that is wrong.
func (d *difference) rowText(text func(link) string) string {
	const shownColumns = 5
	firstWrong := slices.IndexFunc(d.links, func(l link) bool { return !l.sameValues() })
	var cells []string
	for i, l := range d.links {
		if i < shownColumns || i == firstWrong {
			cells = append(cells, text(l))
		} else if cells[len(cells)-1] != "…" {
			cells = append(cells, "…")
		}
	}
	if len(cells) == 1 {
		return cells[0]
	}
	return "(" + strings.Join(cells, ", ") + ")"
}

// cellText quotes all but numbers and NULL, which shows padding and keeps control characters out of a reason.
func cellText(c *column, row int) string {
	const shownRunes = 40
	cell := c.cell(row)
	switch {
	case cell.GetNull():
		return "NULL"
	case table.IsNumeric(c.typeName):
		return numberText(cell)
	}
	return textfmt.Quote(cell.Text, shownRunes, "…")
}

func numberText(cell *pb.Cell) string {
	const shownPlaces, shownDigits = 10, 60
	text := cell.Text
	if n, ok := table.ParseNumber(text, ""); ok {
		text = n.Text[:len(n.Text)-max(0, n.Places()-shownPlaces)]
		if len(text) < len(n.Text) {
			text += "…"
		}
	}
	if len(text) > shownDigits {
		return text[:strings.LastIndexAny(text[:shownDigits], "0123456789")+1] + "…"
	}
	return text
}
