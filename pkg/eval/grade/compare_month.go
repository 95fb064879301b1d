package grade

import (
	"fmt"
	"iter"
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
	for joined := range c.joinedMonths() {
		if joined.matches() {
			return true
		}
	}
	return false
}

// joinedMonths yields the comparisons in which one table has a year and its month joined.
func (c *comparison) joinedMonths() iter.Seq[*comparison] {
	return func(yield func(*comparison) bool) {
		for _, pair := range monthPairs(c.got.Table) {
			if !yield(compare(c.want, pair.join(c.got), c.tolerance)) {
				return
			}
		}
		for _, pair := range monthPairs(c.want.Table) {
			// By its values alone, a count of 1 beside a year would be January.
			if namesMonth(c.want.Columns[pair.month].Name) &&
				!yield(compare(c.want.afterJoin(pair.join(c.want.result), pair.year, pair.month), c.got, c.tolerance)) {
				return
			}
		}
	}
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
func (p monthPair) join(t *result) *result {
	year, month := &t.columns[p.year], &t.columns[p.month]
	months := month.mapped("text", func(row int) *pb.Cell {
		if year.cell(row).GetNull() {
			return year.cell(row)
		}
		return &pb.Cell{Text: monthText(year.cell(row).GetText(), month.cell(row).GetText())}
	})
	return t.joined(months, p.year, p.month)
}
