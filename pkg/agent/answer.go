package agent

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// The most of a table that a blackboard carries. The collector runs the query again for the rest.
const (
	boardRows       = 2000
	boardTableBytes = 64 << 10
)

// Propose runs a query as the trial's answer, without any code fence. The answer keeps the query even if it fails.
func (t *Turn) Propose(ctx context.Context, sql string) error {
	sql = syntax.Unfence(sql)
	t.Board.Answer = &pb.Candidate{Sql: sql}
	result, err := t.Query(ctx, sql)
	if err == nil {
		t.Adopt(sql, result)
	}
	return err
}

// Adopt makes a query that has been run, with its whole result, the trial's answer.
func (t *Turn) Adopt(sql string, result *pb.Table) {
	t.Board.Answer = &pb.Candidate{
		Sql: sql, Table: table.HeadWithExcerpt(result, boardRows, boardTableBytes), Statistics: table.Describe(result),
	}
}

// QueryReply is a model's reply with a query.
type QueryReply struct {
	SQL string `json:"sql"`
}

var querySchema = structured.SchemaOf[QueryReply]("query")

// QueryAdvice tells a model how to write a query, in the same words for every variant.
const QueryAdvice = `Write one PostgreSQL SELECT that answers the question and obeys the rules. ` +
	`Use only the schema's tables and columns. Do not count a row twice through a join.`

// QueryFormat asks for a QueryReply. It follows QueryAdvice.
const QueryFormat = "\n" + `Reply in JSON: {"sql": the query}`

// AskQuery asks the model for a query and proposes it.
func (t *Turn) AskQuery(ctx context.Context, prompt *Prompt, dialogue ...string) error {
	sql, err := t.GenerateQuery(ctx, Question{Prompt: prompt, Dialogue: dialogue})
	if err != nil {
		return err
	}
	return t.Propose(ctx, sql)
}

// GenerateQuery asks the model for a query, with the brief, and does not run it.
func (t *Turn) GenerateQuery(ctx context.Context, q Question) (string, error) {
	var reply QueryReply
	q.WithBrief, q.Schema = true, querySchema
	q.Dialogue[len(q.Dialogue)-1] += t.repairRequest()
	if err := t.Ask(ctx, q, &reply); err != nil {
		return "", err
	}
	if sql := syntax.Unfence(reply.SQL); sql != "" {
		return sql, nil
	}
	return "", Fail(pb.BadFormat, `the reply has no query under "sql"`)
}

// ReportReply is the part of a model's reply that reports on a table.
type ReportReply struct {
	Chart   string `json:"chart" jsonschema:"enum=bar,enum=line,enum=table,enum=number,enum=pie"`
	Summary string `json:"summary" jsonschema:"maxLength=600"`
	Claim   string `json:"claim" jsonschema:"maxLength=300"`
}

// ReportSchema is the shape of a ReportReply.
var ReportSchema = structured.SchemaOf[ReportReply]("report")

// ReportFields tells a model what a ReportReply holds, in the same words for every variant.
const ReportFields = `"chart": "bar", "line", "table", "number" or "pie", ` +
	`"summary": one or two sentences in the question's language, ` +
	`"claim": a cell or statistic the summary states, no other words`

// ReportAdvice is the prompt of a role that writes only the report.
const ReportAdvice = "Answer the question from the rows.\nReply in JSON: {" + ReportFields + "}"

// Report completes the answer. It returns a Fault if the table lacks the claim or the summary does not state it.
func (t *Turn) Report(reply ReportReply) error {
	t.Board.Answer.Report = &pb.Report{
		Chart:   strings.ToLower(strings.TrimSpace(reply.Chart)),
		Summary: strings.TrimSpace(reply.Summary),
		Claim:   strings.TrimSpace(reply.Claim),
	}
	t.Note("report", reply.Summary)
	if reason := table.ReportFault(t.Board.GetAnswer()); reason != "" {
		return Fail(pb.BadReport, "%s", reason)
	}
	return nil
}

// AskReport asks the model for a report and completes the answer with it.
func (t *Turn) AskReport(ctx context.Context, q Question) error {
	var reply ReportReply
	q.Schema = ReportSchema
	if err := t.Ask(ctx, q, &reply); err != nil {
		return err
	}
	return t.Report(reply)
}
