package agent

import (
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Task returns the question, its hints and every earlier failure, in the same words for every role of every variant.
// Each role must put it in its prompt. Ask adds the rules.
func (t *Turn) Task() string {
	text := Sections("Question", t.Board.GetQuestion(), "Hints", t.Board.GetHints())
	for i, problem := range t.Board.GetErrors() {
		query := "Earlier query"
		if i == len(t.Board.GetErrors())-1 {
			query = "Last query"
		}
		title := "What went wrong"
		if problem.GetTarget() != pb.TargetSQL {
			title += " with the " + problem.GetTarget()
		}
		text += Sections(query, problem.GetSql(), title, problem.GetReason())
	}
	return text
}

// ShownRows is how many rows of a result a role is shown. The statistics cover them all.
const ShownRows = 20

// Result returns the answer's query and its Rows, for a role that reports on it or checks it.
func (t *Turn) Result() string {
	answer := t.Board.GetAnswer()
	return Sections("Query", answer.GetSql()) + Rows(answer.GetTable(), answer.GetStatistics())
}

// Rows returns the head of a table, and its statistics where there is more than one row to sum up.
func Rows(result *pb.Table, statistics *pb.Statistics) string {
	shown := Sections("Rows", table.Text(result, ShownRows))
	if table.Count(result) > 1 {
		shown += Sections("Statistics", table.StatisticsText(statistics))
	}
	return shown
}

// Sections writes pairs of a title and a text as part of a prompt, leaving out each pair whose text is empty.
func Sections(pairs ...string) string {
	var out strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		text := strings.TrimSpace(pairs[i+1])
		if text == "" {
			continue
		}
		separator := ": "
		if strings.Contains(text, "\n") {
			separator = ":\n"
		}
		out.WriteString(pairs[i] + separator + text + "\n")
	}
	return out.String()
}
