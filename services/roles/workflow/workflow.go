// Package workflow is the design that calls no model: it picks a prepared query by keywords and fills in a summary.
package workflow

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Design is the fixed workflow.
var Design = &agent.Design{
	Name:       "workflow",
	Roles:      []*agent.Role{{Name: "workflow", Act: act}},
	PerAttempt: agent.CostEstimate{Queries: 1},
	Unfit: func(run *pb.Run) string {
		if len(run.GetTemplates()) == 0 {
			return "the suite has no workflow templates"
		}
		return ""
	},
}

const plainSummary = "Rows: {count}. The leading one is {label} with {value}."

func act(ctx context.Context, t *agent.Turn) (string, error) {
	template := pick(t.Run.GetTemplates(), t.Board.GetQuestion())
	if template == nil {
		return "", agent.Fail(pb.NoTemplate, "no template's keywords all occur in the question")
	}
	t.Note("template", template.GetName())
	if err := t.Propose(ctx, template.GetSql()); err != nil {
		return "", err
	}
	answer := t.Board.GetAnswer()
	label, value := leading(answer)
	fill := strings.NewReplacer("{label}", label, "{value}", value, "{count}",
		strconv.FormatInt(table.Count(answer.GetTable()), 10))
	err := t.Report(agent.ReportReply{
		Chart:   cmp.Or(template.GetChart(), pb.ChartBar),
		Summary: fill.Replace(cmp.Or(template.GetSummary(), plainSummary)), Claim: value,
	})
	if err != nil {
		return "", err
	}
	return t.Finish()
}

// pick returns the template with the most keywords, of those whose keywords all occur. The earlier one wins a tie.
func pick(templates []*pb.Template, question string) (best *pb.Template) {
	question = strings.ToLower(question)
	missing := func(keyword string) bool {
		return !slices.ContainsFunc(strings.Split(strings.ToLower(keyword), "|"), func(word string) bool {
			return strings.Contains(question, word)
		})
	}
	for _, template := range templates {
		if !slices.ContainsFunc(template.GetKeywords(), missing) &&
			(best == nil || len(template.GetKeywords()) > len(best.GetKeywords())) {
			best = template
		}
	}
	return best
}

// leading returns the first cell of the leading row, and its last number or else its last cell.
func leading(answer *pb.Candidate) (label, value string) {
	cells := answer.GetStatistics().GetLeadingRow().GetCells()
	if len(cells) == 0 {
		return "none", "none"
	}
	at := len(cells) - 1
	for i, column := range answer.GetTable().GetColumns() {
		if table.IsNumeric(column.GetType()) {
			at = i
		}
	}
	return text(cells[0]), text(cells[at])
}

func text(cell *pb.Cell) string {
	if cell.GetNull() {
		return "NULL"
	}
	return cell.GetText()
}
