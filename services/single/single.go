// Package single is one agent in a loop: it writes a query, sees the rows or the error, may repair it, and reports.
package single

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

const name = "single"

// Variant is the single agent.
var Variant = &worker.Variant{
	Name:    name,
	Roles:   []*worker.Role{{Name: name, Prompts: []*worker.Prompt{prompt}, Act: act}},
	Attempt: worker.Appetite{Calls: 2, CallsWithSchema: 2, Queries: 1},
}

var prompt = &worker.Prompt{Name: name, Text: `You are a data analyst. ` + worker.QueryAdvice + `
Reply in JSON: {"sql": the query}. You will then see its result.`}

const (
	askReport = `Answer the question from the rows. Reply in JSON: {` + worker.ReportFields + `}`
	askReview = `Answer the question from the rows. Reply in JSON: {` + worker.ReportFields +
		`, "query_is": "right" or "wrong", "corrected_sql": "" unless it is wrong}`
)

type review struct {
	worker.ReportReply
	QueryIs   string `json:"query_is" jsonschema:"enum=right,enum=wrong"`
	Corrected string `json:"corrected_sql"`
}

var reviewSchema = llm.SchemaOf[review]("report_or_repair")

func act(ctx context.Context, t *worker.Turn) (string, error) {
	dialogue, answer := pastTries(t), t.Board.GetAnswer()
	if answer.GetTable() == nil {
		return afterQuery(t, t.AskQuery(ctx, prompt, dialogue...))
	}

	shown := t.Result()
	if problem := t.LastProblem(); problem.GetTarget() == pb.TargetReport {
		shown += worker.Sections("Your last report failed", problem.GetReason())
	}
	q := worker.Question{Prompt: prompt, WithBrief: true, Dialogue: append(dialogue, said(answer.GetSql()), shown+askReview), Schema: reviewSchema}
	if t.LastAttempt() {
		q.Dialogue[len(q.Dialogue)-1], q.Schema = shown+askReport, worker.ReportSchema
	}
	var r review
	err := t.Ask(ctx, q, &r)
	if corrected := strings.TrimSpace(r.Corrected); err == nil && !t.LastAttempt() &&
		strings.EqualFold(r.QueryIs, "wrong") && corrected != "" && corrected != answer.GetSql() {
		_ = t.Report(r.ReportReply) // It completes the candidate, whose grade will show any fault.
		t.Withdraw()
		return afterQuery(t, t.Propose(ctx, corrected))
	}
	if err == nil {
		err = t.Report(r.ReportReply)
	}
	if err != nil {
		return t.Retry(err, pb.TargetReport, name)
	}
	return t.Finish()
}

func afterQuery(t *worker.Turn, err error) (string, error) {
	if err != nil {
		return t.Retry(err, pb.TargetSQL, name)
	}
	return name, nil
}

// pastTries rebuilds the conversation up to the present query.
func pastTries(t *worker.Turn) []string {
	dialogue := []string{t.Task()}
	for _, problem := range t.Board.GetErrors() {
		switch {
		case problem.GetTarget() != pb.TargetSQL:
		case problem.GetSql() == "":
			// Shown an empty query as its own reply, a model writes another.
			dialogue[len(dialogue)-1] += "\n" + worker.Sections("Your last reply failed", problem.GetReason())
		default:
			dialogue = append(dialogue, said(problem.GetSql()), worker.Sections("What went wrong", problem.GetReason())+"Write a corrected query.")
		}
	}
	return dialogue
}

// said returns a query as the model's own reply.
func said(sql string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(worker.QueryReply{SQL: sql}) // A string always encodes.
	return strings.TrimSpace(out.String())
}
