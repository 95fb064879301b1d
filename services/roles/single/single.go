// Package single is one agent in a loop: it writes a query, sees the rows or the error, may repair it, and reports.
package single

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

const name = "single"

// Design is the single agent.
var Design = &agent.Design{
	Name:       name,
	Roles:      []*agent.Role{{Name: name, Prompts: []*agent.Prompt{prompt}, Act: act}},
	PerAttempt: agent.CostEstimate{Calls: 2, CallsWithSchema: 2, Queries: 1, CallsToAsk: 2},
}

var prompt = &agent.Prompt{Name: name, Text: agent.QueryPrompt + "\nYou will then see the query's result."}

const askReview = `First judge your query. ` + agent.CheckAdvice +
	` If it is right, answer the question from the rows. If not, correct it, ask or decline, and leave "summary" ` +
	`and "claim" empty.
Reply in JSON: {"check": a sentence or two, "query_is": "right" or "wrong", ` +
	`"corrected_sql": "" unless it is wrong, ` + agent.ReportFields + `, ` + agent.NoAnswerFields + `}`

// The judgement comes first, so that no summary has yet committed the model to its query.
type review struct {
	Check     structured.Text `json:"check" jsonschema:"maxLength=400"`
	QueryIs   string          `json:"query_is" jsonschema:"enum=right,enum=wrong"`
	Corrected string          `json:"corrected_sql"`
	agent.ReportReply
	agent.NoAnswer
}

var reviewSchema = structured.SchemaOf[review]("report_or_repair")

func act(ctx context.Context, t *agent.Turn) (string, error) {
	answer, task := t.Board.GetAnswer(), t.AttemptsLeft()+t.Task()
	if answer.GetTable() == nil {
		return afterQuery(t, t.AskQuery(ctx, prompt, task))
	}

	shown := agent.Rows(answer.GetTable(), answer.GetStatistics())
	question := func(request string) agent.Question {
		return agent.Question{
			Prompt: prompt, WithBrief: true, Schema: reviewSchema,
			Dialogue: []string{task, agent.AsReply(map[string]string{"sql": answer.GetSql()}), shown + request},
		}
	}
	if t.LastAttempt() {
		return afterReport(t, t.AskReport(ctx, question(agent.ReportAdvice)))
	}
	var r review
	if err := t.Ask(ctx, question(askReview), &r); err != nil {
		return afterReport(t, err)
	}
	switch corrected := syntax.Unfence(r.Corrected); {
	case strings.EqualFold(r.QueryIs, "wrong") && corrected != "" && corrected != answer.GetSql():
		t.Withdraw()
		return afterQuery(t, t.Propose(ctx, corrected))
	case r.Given() && !r.Complete():
		return afterQuery(t, t.AskOrDecline(r.NoAnswer))
	}
	return afterReport(t, t.Report(r.ReportReply))
}

func afterQuery(t *agent.Turn, err error) (string, error) {
	switch {
	case err != nil:
		return t.Retry(err, pb.TargetSQL, name)
	case t.Declined():
		return t.Finish()
	}
	return name, nil
}

func afterReport(t *agent.Turn, err error) (string, error) {
	if err != nil {
		return t.Retry(err, pb.TargetReport, name)
	}
	return t.Finish()
}
