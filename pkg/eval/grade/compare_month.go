package grade

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// maxMonthPairs bounds the pairs of columns that are tried as a year and its month.
const maxMonthPairs = 8

// matchesByJoinedMonth reports whether the tables match once a year and a month in two columns, on one side, are read
// as one.
func (c *comparison) matchesByJoinedMonth() bool {
	if len(c.got.Rows) != len(c.want.Rows) || len(c.want.Rows) == 0 {
		return false
	}
	for _, pair := range monthPairs(c.got.Table) {
		if compare(c.want, newResult(pair.join(c.got.Table)), c.tolerance).matches() {
			return true
		}
	}
	for _, pair := range monthPairs(c.want.Table) {
		// By its values alone, a count of 1 beside a year would be January.
		if !namesMonth(c.want.Columns[pair.month].Name) {
			continue
		}
		want := &expectation{
			result: newResult(pair.join(c.want.Table)), origins: slices.Clone(c.want.origins), tieGroups: c.want.tieGroups,
			asked: c.want.asked,
		}
		if len(want.origins) > 0 {
			want.origins[pair.year] = origin{}
			want.origins = slices.Delete(want.origins, pair.month, pair.month+1)
		}
		if compare(want, c.got, c.tolerance).matches() {
			return true
		}
	}
	return false
}

func namesMonth(column string) bool {
	column = strings.ToLower(column)
	return strings.Contains(column, "month") || strings.Contains(column, "месяц") || column == "extract" ||
		column == "date_part"
}

// monthPair is a column of years and a column of their months, by number or by name.
type monthPair struct{ year, month int }

func monthPairs(t *pb.Table) (pairs []monthPair) {
	// Each column is tried beside a known month or year, so that the time grows with the columns and not with their pairs.
	var years, months []int
	for i := range t.Columns {
		if allCells(t, i, func(text string) bool { return monthText(text, "1") != "" }) {
			years = append(years, i)
		} else if allCells(t, i, func(text string) bool { return monthText("2000", text) != "" }) {
			months = append(months, i)
		}
	}
	for _, year := range years {
		for _, month := range months {
			if len(pairs) == maxMonthPairs {
				return pairs
			}
			if !slices.ContainsFunc(t.Rows, func(row *pb.Row) bool {
				return row.Cells[year].GetNull() != row.Cells[month].GetNull()
			}) {
				pairs = append(pairs, monthPair{year, month})
			}
		}
	}
	return pairs
}

func allCells(t *pb.Table, column int, fits func(text string) bool) bool {
	return !slices.ContainsFunc(t.Rows, func(row *pb.Row) bool {
		return !row.Cells[column].GetNull() && !fits(row.Cells[column].GetText())
	})
}

// monthText joins a year and a month as table.ParseMoment reads them, or returns "" if they are not that.
func monthText(year, month string) string {
	year, month = strings.TrimSpace(year), strings.TrimSpace(month)
	text := month + " " + year
	if number, err := strconv.Atoi(month); err == nil {
		text = fmt.Sprintf("%s-%02d", year, number)
	}
	if moment, ok := table.ParseMoment(text); !ok || moment.Grain != table.Month || len(year) != len("2000") {
		return ""
	}
	return text
}

// join returns the table with whole months in the year's column, and without the month's.
func (p monthPair) join(t *pb.Table) *pb.Table {
	columns := slices.Clone(t.Columns)
	columns[p.year] = &pb.Column{Name: columns[p.month].Name, Type: "text"}
	joined := &pb.Table{Columns: slices.Delete(columns, p.month, p.month+1), TotalRows: t.TotalRows}
	for _, row := range t.Rows {
		cells := slices.Clone(row.Cells)
		if !cells[p.year].GetNull() {
			cells[p.year] = &pb.Cell{Text: monthText(cells[p.year].GetText(), cells[p.month].GetText())}
		}
		joined.Rows = append(joined.Rows, &pb.Row{Cells: slices.Delete(cells, p.month, p.month+1)})
	}
	return joined
}
