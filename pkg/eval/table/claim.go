package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/masbench/masbench/proto/pb"
)

// value is a cell, parsed in every way that prose may cite it.
type value struct {
	null     bool
	label    string
	number   Number
	moment   Moment
	isMoment bool
}

func readCell(cell *pb.Cell, typeName string) value {
	v := value{null: cell.GetNull(), label: NormalizeLabel(cell.GetText())}
	v.number, _ = ParseNumber(cell.GetText(), typeName)
	if !IsNumeric(typeName) {
		v.moment, v.isMoment = ParseMoment(cell.GetText())
	}
	return v
}

func readRow(row *pb.Row, columns []*pb.Column) []value {
	values := make([]value, len(row.GetCells()))
	for i, cell := range row.GetCells() {
		typeName := ""
		if i < len(columns) {
			typeName = columns[i].Type
		}
		values[i] = readCell(cell, typeName)
	}
	return values
}

// isText reports whether the value is cited by its text and not as a number.
func (v value) isText() bool { return v.label != "" && !v.number.Finite() }

// ReportFault says why a candidate's report is invalid, in words that its author can act on.
// It returns "" for a valid report. It doesn't know which chart the task asks for.
func ReportFault(c *pb.Candidate) string {
	report := c.GetReport()
	switch chart := NormalizeLabel(report.GetChart()); {
	case report == nil:
		return "there is no report: give a chart kind, a summary and a claim"
	case chart != pb.ChartBar && chart != pb.ChartLine:
		return fmt.Sprintf("the chart kind %q is neither bar nor line", shownLabel(report.Chart))
	case strings.TrimSpace(report.Summary) == "":
		return "the summary is empty"
	case Supports(withExtremes(c.GetTable(), c.GetStatistics()), report.Claim):
		return ""
	case strings.TrimSpace(report.Claim) == "":
		return "the claim is empty: copy one value from a row of the table"
	}
	return fmt.Sprintf("no row holds the claim %q: copy one cell from the rows, with no other words, "+
		"and not its column's name", shownLabel(report.Claim))
}

// withExtremes adds to a table that was cut short the leading row, minima and maxima from its statistics.
func withExtremes(t *pb.Table, s *pb.Statistics) *pb.Table {
	if !IsHead(t) {
		return t
	}
	rows := append(slices.Clone(t.Rows), s.GetLeadingRow())
	for _, column := range s.GetColumns() {
		for _, extreme := range []string{column.Minimum, column.Maximum} {
			rows = append(rows, &pb.Row{Cells: []*pb.Cell{{Text: extreme}}})
		}
	}
	return &pb.Table{Columns: t.Columns, Rows: rows, TotalRows: t.TotalRows}
}

// Supports reports whether a row holds the claim, at the precision that the claim prints. An empty table supports any
// claim. A claim of several words is supported when each number in it is in some row. If it also names labels or dates,
// only their rows count.
func Supports(t *pb.Table, claim string) bool {
	if Count(t) == 0 {
		return true
	}
	claim = NormalizeLabel(claim)
	bare := strings.Trim(claim, "\"'`*«»“”. ")
	moment, isMoment := ParseMoment(bare)
	rows := make([][]value, len(t.Rows))
	for i, row := range t.Rows {
		rows[i] = readRow(row, t.Columns)
		for _, v := range rows[i] {
			if v.matchesText(claim) || bare != "" && v.matchesText(bare) || isMoment && (mention{moment: &moment}).refersTo(v) {
				return true
			}
		}
	}
	if claim == "" {
		// A model that cites a NULL in JSON writes null, which arrives as no text.
		// That will do when there is no number to cite.
		return len(rows) == 1 && slices.ContainsFunc(rows[0], func(v value) bool { return v.label == "" }) &&
			!slices.ContainsFunc(rows[0], func(v value) bool { return v.number.Finite() })
	}
	return supportsParts(rows, claim)
}

func (v value) matchesText(claim string) bool {
	if v.null {
		return claim == "null" || claim == "none" || claim == "n/a" || claim == "nil"
	}
	if claim == v.label {
		return claim != ""
	}
	if truth, ok := ParseBool(v.label); ok {
		claimed, ok := ParseBool(claim)
		return ok && claimed == truth
	}
	// Text cuts a long cell, and a model may copy the mark in its own way or not at all.
	start := strings.TrimSuffix(strings.TrimSuffix(claim, "..."), ellipsis)
	return utf8.RuneCountInString(start) > shownRunes/2 && strings.HasPrefix(v.label, start)
}

// supportsParts checks a claim such as "513.57", "$15,260" or "Kazan: 513.57".
func supportsParts(rows [][]value, claim string) bool {
	named, rest := withoutLabels(rows, claim)
	parts := mentions(rest)
	if len(named) > 0 {
		rows = named
	}
	// A date is a label too: the numbers must be in its row.
	if dated := rowsWithDate(rows, parts); len(dated) > 0 {
		rows = dated
	}
	for _, part := range parts {
		if !slices.ContainsFunc(rows, func(row []value) bool { return slices.ContainsFunc(row, part.refersTo) }) {
			return false
		}
	}
	return len(parts) > 0 || len(named) > 0
}

func rowsWithDate(rows [][]value, parts []mention) (dated [][]value) {
	for _, row := range rows {
		if slices.ContainsFunc(parts, func(m mention) bool {
			return m.moment != nil && slices.ContainsFunc(row, m.refersTo)
		}) {
			dated = append(dated, row)
		}
	}
	return dated
}

// withoutLabels returns the rows whose labels the normalized prose names, and the prose with those labels taken out.
func withoutLabels(rows [][]value, prose string) (named [][]value, rest string) {
	var labels []string
	for _, row := range rows {
		before := len(labels)
		for _, v := range row {
			if v.isText() && utf8.RuneCountInString(v.label) > 1 && indexWord(prose, v.label) >= 0 {
				labels = append(labels, v.label)
			}
		}
		if len(labels) > before {
			named = append(named, row)
		}
	}
	slices.SortFunc(labels, func(a, b string) int { return len(b) - len(a) })
	for _, label := range labels {
		for at := indexWord(prose, label); at >= 0; at = indexWord(prose, label) {
			prose = prose[:at] + "\n" + prose[at+len(label):] // no normalized label holds a line break
		}
	}
	return named, prose
}

// indexWord finds the label in the prose, where it is not a part of a longer word, number or date.
func indexWord(prose, label string) int {
	for from := 0; ; {
		at := strings.Index(prose[from:], label)
		if at < 0 {
			return -1
		}
		at += from
		tail := prose[at+len(label):]
		before, _ := utf8.DecodeLastRuneInString(prose[:at])
		after, _ := utf8.DecodeRuneInString(tail)
		goesOn := len(tail) > 1 && isDigit(label[len(label)-1]) && strings.ContainsRune("-.,:/", after) && isDigit(tail[1])
		if !isWordRune(before) && !isWordRune(after) && !goesOn {
			return at
		}
		from = at + 1
	}
}
