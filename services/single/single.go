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
	answer := t.Board.GetAnswer()
	if answer.GetTable() == nil {
		return afterQuery(t, t.AskQuery(ctx, prompt, t.Task()))
	}

	shown := worker.Rows(answer.GetTable(), answer.GetStatistics())
	dialogue := []string{t.Task(), said(answer.GetSql()), shown + askReview}
	q := worker.Question{Prompt: prompt, WithBrief: true, Dialogue: dialogue, Schema: reviewSchema}
	if t.LastAttempt() {
		q.Dialogue[len(q.Dialogue)-1], q.Schema = shown+askReport, worker.ReportSchema
	}
	var r review
	err := t.Ask(ctx, q, &r)
	if corrected := strings.TrimSpace(r.Corrected); err == nil && !t.LastAttempt() &&
		strings.EqualFold(r.QueryIs, "wrong") && corrected != "" && corrected != answer.GetSql() {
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

// said returns a query as the model's own reply.
func said(sql string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(worker.QueryReply{SQL: sql}) // A string always encodes.
	return strings.TrimSpace(out.String())
}
