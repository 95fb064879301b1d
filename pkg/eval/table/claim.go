package table

import (
	"fmt"
	"slices"
	"strconv"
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
	column   *pb.Column
}

func readCell(cell *pb.Cell, column *pb.Column) value {
	v := value{null: cell.GetNull(), label: NormalizeLabel(cell.GetText()), column: column}
	var isNumber bool
	v.number, isNumber = ParseNumber(cell.GetText(), column.GetType())
	if !IsNumeric(column.GetType()) {
		if v.moment, v.isMoment = ParseMoment(cell.GetText()); !v.isMoment && !isNumber {
			v.number, _ = ParseFormatted(cell.GetText())
		}
	}
	return v
}

// knownRows parses the rows that a trial has of its table: all of them, or the head and the others that were shown.
func knownRows(t *pb.Table, s *pb.Statistics) [][]value {
	stored := t.GetRows()
	if IsHead(t) {
		stored = slices.Concat(stored, t.Excerpt, []*pb.Row{s.GetLeadingRow(), s.GetLowestRow()})
	}
	rows := make([][]value, 0, len(stored))
	for _, row := range stored {
		if row == nil {
			continue
		}
		values := make([]value, len(row.Cells))
		for i, cell := range row.Cells[:min(len(row.Cells), len(t.Columns))] {
			values[i] = readCell(cell, t.Columns[i])
		}
		rows = append(rows, values)
	}
	return rows
}

// figures returns the row count and the statistics of each column.
func figures(t *pb.Table, s *pb.Statistics) []value {
	values := []value{numberValue(strconv.FormatInt(Count(t), 10))}
	for _, column := range s.GetColumns() {
		for _, figure := range []string{column.Sum, column.Mean, column.Minimum, column.Maximum} {
			if figure != "" {
				values = append(values, numberValue(figure))
			}
		}
	}
	return values
}

func numberValue(text string) value {
	number, _ := ParseNumber(text, "")
	return value{number: number}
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
	case !slices.Contains(pb.Charts, chart):
		return fmt.Sprintf("the chart kind %q is not one of %s", shownLabel(report.Chart), strings.Join(pb.Charts, ", "))
	case strings.TrimSpace(report.Summary) == "":
		return "the summary is empty"
	case Count(c.GetTable()) == 0:
		return ""
	}
	facts, supported := factsOf(report.Claim, c.Table, c.GetStatistics())
	switch {
	case !supported && strings.TrimSpace(report.Claim) == "":
		return "the claim is empty: copy a cell, a statistic or the row count that the summary states"
	case !supported:
		return fmt.Sprintf("the table does not hold the claim %q: copy a cell, a statistic or the row count, "+
			"with no other words, and not a column's name", shownLabel(report.Claim))
	case !readProse(report.Summary).statesAll(facts):
		return fmt.Sprintf("the summary does not state the claim %q: write that value in the summary, "+
			"or claim one that it gives", shownLabel(report.Claim))
	}
	return ""
}

// fact is a part of a claim, as the table holds it.
type fact struct {
	// values has each value that the part may mean. A summary must state one.
	values []value
	// row is where a label was found.
	row []value
}

// factsOf finds a claim among a table's cells, its row count and its statistics, at the precision that the claim
// prints.
func factsOf(claim string, t *pb.Table, s *pb.Statistics) (facts []fact, supported bool) {
	claim = NormalizeLabel(claim)
	bare := strings.Trim(claim, "\"'`*«»“”. ")
	moment, isMoment := ParseMoment(bare)
	rows := knownRows(t, s)
	for _, row := range rows {
		for _, v := range row {
			if v.matchesText(claim) || bare != "" && v.matchesText(bare) || isMoment && (mention{moment: &moment}).refersTo(v) {
				meanings := []value{v}
				if isMoment {
					meanings = append(meanings, value{moment: moment, isMoment: true})
				}
				return []fact{{meanings, row}}, true
			}
		}
	}
	isNumber := func(v value) bool { return v.number.Finite() }
	if claim == "" {
		// A model that cites a NULL in JSON writes null, which arrives as no text.
		// That will do when there is no number to cite.
		return nil, Count(t) == 1 && len(rows) > 0 && !slices.ContainsFunc(rows[0], isNumber) &&
			slices.ContainsFunc(rows[0], func(v value) bool { return v.label == "" })
	}
	overall := figures(t, s)
	if Count(t) == 1 && len(rows) > 0 && !slices.ContainsFunc(rows[0], value.isText) {
		overall = overall[1:] // a lone total or count is not "1" of anything
	}
	return factsOfParts(claim, rows, overall)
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

// factsOfParts reads a claim such as "513.57", "21 customers" or "Kazan: 513.57". If it names some rows by a label or
// a date, its numbers must be theirs, though the table's own figures may follow: "Kazan: 513.57 of 1090".
func factsOfParts(claim string, all [][]value, overall []value) (facts []fact, supported bool) {
	rows := all
	named, labels, rest := withoutLabels(rows, claim)
	parts := mentions(rest)
	if len(named) > 0 {
		rows = named
	} else if len(parts) == 0 {
		parts = spelledNumbers(words(rest))
	}
	if dated := rowsWithDate(rows, parts); len(dated) > 0 {
		rows = dated
	}
	// A label that every row has, such as a caption, adds nothing to a number.
	if len(parts) == 0 || len(named) < len(all) {
		facts = labels
	}
	cells := slices.Concat(rows...)
	if len(rows) == len(all) || slices.ContainsFunc(parts, func(m mention) bool {
		return m.moment == nil && slices.ContainsFunc(cells, m.refersTo)
	}) {
		cells = append(cells, overall...)
	}
	for _, part := range parts {
		meanings := part.meanings(cells)
		if len(meanings) == 0 {
			return nil, false
		}
		facts = append(facts, fact{values: meanings})
	}
	return facts, len(facts) > 0
}

// meanings returns the values that the mention cites, each also as the mention rounds it.
func (m mention) meanings(values []value) (cited []value) {
	for _, v := range values {
		if m.refersTo(v) {
			cited = append(cited, v)
		}
	}
	for _, r := range m.numbers {
		if slices.ContainsFunc(cited, func(v value) bool { return r.fits(v.number) }) {
			cited = append(cited, numberValue(r.value.String()))
		}
	}
	return cited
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

// withoutLabels returns the rows whose labels the normalized prose names, those labels, and the prose without them.
func withoutLabels(rows [][]value, prose string) (named [][]value, labels []fact, rest string) {
	var found []fact
	for _, row := range rows {
		before := len(found)
		for _, v := range row {
			if v.isText() && utf8.RuneCountInString(v.label) > 1 && indexWord(prose, v.label) >= 0 {
				found = append(found, fact{[]value{v}, row})
			}
		}
		if len(found) > before {
			named = append(named, row)
		}
	}
	slices.SortStableFunc(found, func(a, b fact) int { return len(b.values[0].label) - len(a.values[0].label) })
	for _, f := range found {
		label := f.values[0].label
		if indexWord(prose, label) >= 0 {
			labels = append(labels, f)
		}
		for at := indexWord(prose, label); at >= 0; at = indexWord(prose, label) {
			prose = prose[:at] + "\n" + prose[at+len(label):] // no normalized label holds a line break
		}
	}
	return named, labels, prose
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
