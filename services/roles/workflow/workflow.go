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

const plainSummary = "Rows: {count}. {label} has {value}."

func act(ctx context.Context, t *agent.Turn) (string, error) {
	template := pick(t.Run.GetTemplates(), t.Board.GetQuestion())
	if template == nil {
		return "", agent.Fail(pb.NoTemplate, "no template's keywords all occur in the question")
	}
	t.Note("template", template.GetName())
	if err := t.Propose(ctx, template.GetSql()); err != nil {
		return "", err
	}
	if err := t.Report(report(template, t.Board.GetAnswer())); err != nil {
		return "", err
	}
	return t.Finish()
}

// report fills in the template's summary, and claims the first of {value}, {label} and {count} that it states.
// A summary that states none has the label and the value added.
func report(template *pb.Template, answer *pb.Candidate) agent.ReportReply {
	label, value := leading(answer)
	count := strconv.FormatInt(table.Count(answer.GetTable()), 10)
	fill := strings.NewReplacer("{label}", label, "{value}", value, "{count}", count)
	chart, summary := cmp.Or(template.GetChart(), pb.ChartBar), fill.Replace(cmp.Or(template.GetSummary(), plainSummary))
	for _, claim := range []string{value, label, count} {
		if table.ReportFault(&pb.Candidate{
			Table: answer.GetTable(), Statistics: answer.GetStatistics(),
			Report: &pb.Report{Chart: chart, Summary: summary, Claim: claim},
		}) == "" {
			return agent.ReportReply{Chart: chart, Summary: summary, Claim: claim}
		}
	}
	cited := strings.Join(slices.Compact([]string{label, value}), ": ")
	return agent.ReportReply{Chart: chart, Summary: summary + " (" + cited + ")", Claim: value}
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

// leading returns the first cell of the leading row, and its measure, or else its last number, or else its last cell.
func leading(answer *pb.Candidate) (label, value string) {
	cells := answer.GetStatistics().GetLeadingRow().GetCells()
	if len(cells) == 0 {
		return "none", "none"
	}
	at, measure := len(cells)-1, answer.GetStatistics().GetMeasure()
	for i, column := range answer.GetTable().GetColumns() {
		if table.IsNumeric(column.GetType()) && (measure == "" || column.GetName() == measure) {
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
