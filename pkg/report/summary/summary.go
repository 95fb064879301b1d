// Package summary lays out an analysis as a verdict followed by tables, and prints that for a terminal or as
// Markdown. The page shows the same tables.
package summary

import (
	"fmt"
	"io"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/terminal"
)

// Summary is a report in plain text, not yet escaped for any medium.
type Summary struct {
	Title   string
	Verdict analysis.Verdict
	// Variants has a line about each variant.
	Variants []string
	Tables   []Table
	// Appendix holds the tables that Markdown folds away and a terminal leaves to the page.
	Appendix []Table
	Notes    []string
}

// Table is a titled table. One with no rows is not shown.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Labels is the number of leading columns that hold words. The rest hold figures.
	Labels int
	// Note says how to read it.
	Note string
	// explained has a terminal print the note too.
	explained bool
	// wrapped has a terminal break a long first cell into lines.
	wrapped bool
}

func (t *Table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// terminalRows puts a row's other cells on the last line of a wrapped one.
func (t *Table) terminalRows() (rows [][]string) {
	const columns = 40
	if !t.wrapped {
		return t.Rows
	}
	for _, row := range t.Rows {
		lines := terminal.Wrap(row[0], columns)
		for i, line := range lines {
			if i > 0 {
				line = "  " + line
			}
			rows = append(rows, []string{line})
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], row[1:]...)
	}
	return rows
}

// Terminal prints the summary for a terminal.
func (s Summary) Terminal(w io.Writer, color bool) error {
	var out strings.Builder
	paragraph := func(style terminal.Style, bullet, text string) {
		for _, line := range terminal.Wrap(text, terminal.LineWidth-len(bullet)) {
			out.WriteString(style.If(color).Paint(bullet+line) + "\n")
			bullet = strings.Repeat(" ", len(bullet))
		}
	}
	for _, caveat := range s.Verdict.Caveats {
		paragraph(terminal.Yellow, "! ", caveat)
	}
	if len(s.Verdict.Caveats) > 0 {
		out.WriteString("\n")
	}
	paragraph(terminal.Bold, "", s.Verdict.Headline)
	for _, detail := range s.Verdict.Details {
		paragraph("", "- ", detail)
	}
	if len(s.Variants) > 0 {
		out.WriteString("\n")
	}
	for _, line := range s.Variants {
		paragraph("", "* ", line)
	}
	for _, table := range s.Tables {
		if len(table.Rows) == 0 {
			continue
		}
		out.WriteString("\n")
		printed := terminal.Table{Header: table.Header, Rows: table.terminalRows(), Color: color}
		for column := table.Labels; column < len(table.Header); column++ {
			printed.Right = append(printed.Right, column)
		}
		if err := printed.Write(&out); err != nil {
			return err
		}
		if table.explained {
			paragraph(terminal.Dim, "", table.Note)
		}
	}
	out.WriteString("\n")
	for _, note := range s.Notes {
		paragraph(terminal.Dim, "", note)
	}
	paragraph(terminal.Dim, "", s.Title)
	_, err := io.WriteString(w, out.String())
	return err
}

// Markdown prints the summary as GitHub-flavoured Markdown, for a pull request.
func (s Summary) Markdown(w io.Writer) error {
	var out strings.Builder
	for _, caveat := range s.Verdict.Caveats {
		fmt.Fprintf(&out, "> **Note:** %s\n\n", escape(caveat))
	}
	fmt.Fprintf(&out, "## %s\n\n", escape(s.Verdict.Headline))
	markdownList(&out, s.Verdict.Details)
	if len(s.Variants) > 0 {
		out.WriteString("### Variants\n\n")
	}
	markdownList(&out, s.Variants)
	markdownTables(&out, s.Tables)
	if len(s.Appendix) > 0 {
		out.WriteString("<details><summary>More figures, and the set-up</summary>\n\n")
		markdownTables(&out, s.Appendix)
		out.WriteString("</details>\n\n")
	}
	markdownList(&out, s.Notes)
	out.WriteString(escape(s.Title) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownList(out *strings.Builder, items []string) {
	for _, item := range items {
		out.WriteString("- " + escape(item) + "\n")
	}
	if len(items) > 0 {
		out.WriteString("\n")
	}
}

func markdownTables(out *strings.Builder, tables []Table) {
	row := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + escape(cell) + " ")
		}
		out.WriteString("|\n")
	}
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		fmt.Fprintf(out, "### %s\n\n", escape(table.Title))
		row(table.Header)
		out.WriteString(strings.Repeat("|---", table.Labels) + strings.Repeat("|--:", len(table.Header)-table.Labels) + "|\n")
		for _, cells := range table.Rows {
			row(cells)
		}
		out.WriteString("\n")
		if table.Note != "" {
			out.WriteString(escape(table.Note) + "\n\n")
		}
	}
}

// escape keeps text on one line and out of Markdown's, HTML's and GitHub's syntax.
func escape(text string) string {
	// GitHub finds mentions, issue numbers and bare addresses after it has undone escapes, so a word joiner,
	// which is invisible, breaks those up.
	const joiner = "&#8288;"
	text = textfmt.Line(text)
	// Only at the start of a line can a dash, a plus sign or "1." open a list or a rule.
	opening := len(text) - len(strings.TrimLeft(text, "0123456789"))
	var out strings.Builder
	for i, r := range text {
		next := text[i+1:]
		alone := next == "" || next[0] == ' '
		inWord := i > 0 && isLetter(text[i-1]) && !alone && isLetter(next[0])
		switch {
		case strings.ContainsRune("\\`*[]<>|~&$#", r),
			r == '_' && !inWord,
			i == opening && strings.ContainsRune("-+.)", r) && (alone || next[0] == '-'):
			out.WriteByte('\\')
		case r == '.' && strings.HasSuffix(strings.ToLower(text[max(i-3, 0):i]), "www"):
			out.WriteString(joiner)
		}
		if out.WriteRune(r); r == '@' || r == '#' || r == ':' && !alone && (next[0] == '/' || isLetter(next[0])) {
			out.WriteString(joiner)
		}
	}
	return out.String()
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }
