package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/diff"
	"github.com/masbench/masbench/proto/pb"
)

// The most that is shown of a case's references, of a query's lines and of a table's rows.
const caseReferences, caseLines, caseRows = 3, 60, 10

// caseWriter lays out a case.
type caseWriter struct {
	strings.Builder
	Screen
}

// Screen is what a case is laid out for.
type Screen struct {
	Width int
	Color bool
}

// WriteCase prints a task under review: its question, its references with their rows, and each wrong answer with its
// own. Rows that differ are marked.
func WriteCase(w io.Writer, title, why string, c *review.Case, screen Screen) error {
	out, task := &caseWriter{Screen: screen}, c.Task
	out.paragraph(Bold, "%s: %s", title, task.GetQuestion())
	for _, earlier := range task.GetConversation() {
		out.paragraph(Dim, "It follows: %s", earlier.GetQuestion())
		out.query(earlier.GetAnswer())
	}
	if task.GetClarification() != "" {
		out.paragraph("", "Clarification, for an agent that asks: %s", task.GetClarification())
	}
	if task.GetHints() != "" {
		out.paragraph("", "Hints: %s", task.GetHints())
	}
	out.paragraph(Yellow, "Why: %s.", why)
	for _, suspicion := range task.GetSuspicions() {
		if !strings.Contains(why, suspicion) {
			out.paragraph(Yellow, "Warning: %s.", suspicion)
		}
	}
	for _, d := range task.OwnDecisions() {
		out.paragraph(Dim, "Decided: %s %s by %s: %s", d.GetAction(), d.GetNearMiss(), d.GetBy(), d.GetWhy())
	}
	out.references(c)
	for i, answer := range c.Answers {
		out.answer(i+1, answer, task)
	}
	if len(c.Answers) == 0 && c.RightSQL != "" {
		out.WriteString("\n")
		out.paragraph(Bold, "A query that was graded right")
		out.query(c.RightSQL)
	} else if len(c.Answers) == 0 && c.RightRefusal != "" {
		out.paragraph("", "A refusal that was graded right: %s", textfmt.Clip(c.RightRefusal, 300))
	}
	if c.Others > 0 {
		out.paragraph(Dim, "%s failed in other ways.", textfmt.Plural(c.Others, "trial"))
	}
	if c.SQLError != "" {
		out.paragraph(Dim, "One error: %s", textfmt.Clip(c.SQLError, 300))
	}
	_, err := io.WriteString(w, out.String()+"\n")
	return err
}

func (w *caseWriter) paragraph(style Style, format string, args ...any) {
	for _, line := range Wrap(fmt.Sprintf(format, args...), w.Width) {
		w.WriteString(style.If(w.Color).Paint(line) + "\n")
	}
}

func (w *caseWriter) references(c *review.Case) {
	w.WriteString("\n")
	w.paragraph(Bold, "Reference (%s of %s right)", textfmt.Count(c.Right), textfmt.Plural(c.Trials, "trial"))
	references := c.Task.GetReferences()
	if c.Task.ExpectsRefusal() {
		w.paragraph("", "The right reply is to decline. Accepting an answer makes it the reference, and refusals wrong.")
		return
	}
	w.query(references[0])
	expected := diff.Of(nil, c.Task.GetExpected(), nil).Expected
	if len(c.Answers) > 0 {
		first := c.Answers[0]
		if match := first.Grade.GetMatch(); match.GetTwin() == "" && sameRows(match.GetExpected(), c.Task.GetExpected()) {
			if d := diff.Of(first.Table, c.Task.GetExpected(), match); !d.OnlyOrder {
				expected = d.Expected
			}
		}
	}
	w.table(expected, "-", "not in answer 1")
	// The last are those that a review has added.
	others := references[max(1, len(references)-caseReferences+1):]
	for _, reference := range others {
		w.paragraph(Bold, "Also right")
		w.query(reference)
	}
	if hidden := len(references) - 1 - len(others); hidden > 0 {
		w.paragraph(Dim, "And %s.", textfmt.Plural(hidden, "more reference"))
	}
}

func sameRows(a, b *pb.Table) bool {
	return proto.Equal(&pb.Table{Rows: a.GetRows()}, &pb.Table{Rows: b.GetRows()})
}

func (w *caseWriter) answer(number int, answer review.Shown, task *pb.Task) {
	w.WriteString("\n")
	heading := fmt.Sprintf("Answer %d (%s of %s)", number, textfmt.Plural(answer.Trials, "trial"),
		textfmt.Plural(answer.Variants, "variant"))
	if len(answer.NearMisses) > 0 {
		heading += ", a near miss: " + strings.Join(answer.NearMisses, " and ")
	}
	w.paragraph(Bold, "%s", heading)
	w.paragraph("", "Graded wrong: %s.", answer.Grade.GetReason())
	if answer.IsRefusal() {
		w.paragraph(Dim, "Accepting it makes a refusal the only right reply.")
		return
	}
	w.query(answer.SQL)
	d, sign, note := diff.Of(answer.Table, task.GetExpected(), answer.Grade.GetMatch()), "+", "not in the reference"
	if d.OnlyOrder {
		sign, note = "~", "right, but out of place"
	} else if len(task.GetReferences()) > 1 {
		note = "not in the nearest reference"
	}
	if d.Twin == "" || d.Answer == nil {
		w.table(cmp.Or(d.Answer, d.Own), sign, note)
		return
	}
	w.paragraph("", "On the twin %s, it gives:", d.Twin)
	w.table(d.Answer, sign, note)
	w.paragraph("", "There the reference gives:")
	if !d.OnlyOrder {
		sign, note = "-", "not in the answer"
	}
	w.table(d.Expected, sign, note)
}

func (w *caseWriter) query(sql string) {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(sql)) {
		indent := strings.Repeat(" ", min(len(line)-len(strings.TrimLeft(line, " \t")), w.Width/4))
		for _, part := range Wrap(line, w.Width-len(indent)-4) {
			lines = append(lines, "    "+indent+part+"\n")
		}
	}
	w.WriteString(strings.Join(lines[:min(len(lines), caseLines)], ""))
	if hidden := len(lines) - caseLines; hidden > 0 {
		w.paragraph(Dim, "(and %s)", textfmt.Plural(hidden, "more line"))
	}
}

// table prints the first rows, and keeps up to half of the space for those that are marked. If it skips some on the
// way, the rows are numbered.
func (w *caseWriter) table(side *diff.Side, sign, meaning string) {
	if side == nil {
		return
	}
	var rows []diff.Row
	plain, shownMarks := caseRows-min(int(side.Differing), caseRows/2), 0
	for _, row := range side.Rows {
		if len(rows) < caseRows && (row.Differs || len(rows)-shownMarks < plain) {
			if rows = append(rows, row); row.Differs {
				shownMarks++
			}
		}
	}
	numbered := len(rows) > 0 && rows[len(rows)-1].Number > len(rows)
	printed := Table{Header: []string{"  "}, Color: w.Color}
	if numbered {
		printed.Header, printed.Right = append(printed.Header, "Row"), []int{1}
	}
	for _, column := range side.Columns {
		if table.IsNumeric(column.Type) {
			printed.Right = append(printed.Right, len(printed.Header))
		}
		printed.Header = append(printed.Header, column.Name)
	}
	for _, row := range rows {
		cells := []string{""}
		if row.Differs {
			cells[0] = sign
		}
		if numbered {
			cells = append(cells, textfmt.Count(row.Number))
		}
		for _, cell := range row.Cells {
			cells = append(cells, *cmp.Or(cell, new("NULL")))
		}
		printed.Rows = append(printed.Rows, cells)
	}
	var text strings.Builder
	_ = printed.Write(&text) // A builder never fails.
	w.WriteString("\n")
	for line := range strings.Lines(text.String()) {
		w.WriteString("  " + line)
	}
	footer := textfmt.Plural(side.Total, "row")
	if int64(len(printed.Rows)) < side.Total {
		footer = textfmt.Count(len(printed.Rows)) + " of " + footer
	}
	if shownMarks > 0 {
		footer += "; " + sign + " is " + meaning
	}
	w.WriteString("    " + Dim.If(w.Color).Paint("("+footer+")") + "\n")
}
