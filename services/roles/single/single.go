// Package single is one agent in a loop: it writes a query, sees the rows or the error, may repair it, and reports.
package single

import (
	"context"
	"encoding/json"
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
	PerAttempt: agent.CostEstimate{Calls: 2, CallsWithSchema: 2, Queries: 1},
}

var prompt = &agent.Prompt{
	Name: name,
	Text: `You are a data analyst. ` + agent.QueryAdvice + agent.QueryFormat + `. You will then see its result.`,
}

const (
	askReport = `Answer the question from the rows. Reply in JSON: {` + agent.ReportFields + `}`
	askReview = `Answer the question from the rows. Reply in JSON: {` + agent.ReportFields +
		`, "query_is": "right" or "wrong", "corrected_sql": "" unless it is wrong}`
)

type review struct {
	agent.ReportReply
	QueryIs   string `json:"query_is" jsonschema:"enum=right,enum=wrong"`
	Corrected string `json:"corrected_sql"`
}

var reviewSchema = structured.SchemaOf[review]("report_or_repair")

func act(ctx context.Context, t *agent.Turn) (string, error) {
	answer := t.Board.GetAnswer()
	if answer.GetTable() == nil {
		return afterQuery(t, t.AskQuery(ctx, prompt, t.Task()))
	}

	shown := agent.Rows(answer.GetTable(), answer.GetStatistics())
	dialogue := []string{t.Task(), asReply(answer.GetSql()), shown + askReview}
	q := agent.Question{Prompt: prompt, WithBrief: true, Dialogue: dialogue, Schema: reviewSchema}
	if t.LastAttempt() {
		q.Dialogue[len(q.Dialogue)-1], q.Schema = shown+askReport, agent.ReportSchema
	}
	var r review
	err := t.Ask(ctx, q, &r)
	if corrected := syntax.Unfence(r.Corrected); err == nil && !t.LastAttempt() &&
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

func afterQuery(t *agent.Turn, err error) (string, error) {
	if err != nil {
		return t.Retry(err, pb.TargetSQL, name)
	}
	return name, nil
}

// asReply returns a query as the model's own reply.
func asReply(sql string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(agent.QueryReply{SQL: sql}) // A string always encodes.
	return strings.TrimSpace(out.String())
}
