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
func (t *Turn) Adopt(sql string, result *pb.Table) { t.Board.Answer = NewCandidate(sql, result) }

// NewCandidate returns an answer with as much of a query's whole result as a blackboard carries.
func NewCandidate(sql string, result *pb.Table) *pb.Candidate {
	return &pb.Candidate{
		Sql: sql, Table: table.HeadWithExcerpt(result, boardRows, boardTableBytes), Statistics: table.Describe(result),
	}
}

// QueryReply is a model's reply to a request for a query. A query wins over a NoAnswer, since small models fill in
// every field.
type QueryReply struct {
	// Approach is where the model reasons before it writes the query. Nothing reads it.
	Approach structured.Text `json:"approach" jsonschema:"maxLength=500"`
	SQL      string          `json:"sql"`
	NoAnswer
}

var querySchema = structured.SchemaOf[QueryReply]("query")

// AskQuery asks the model for a query and proposes it, unless the model asks the user or declines. The trial then has
// an answer with a table, no answer, or one that is Declined.
func (t *Turn) AskQuery(ctx context.Context, prompt *Prompt, dialogue ...string) error {
	switch reply, err := t.GenerateQuery(ctx, Question{Prompt: prompt, Dialogue: dialogue}); {
	case err != nil:
		return err
	case reply.SQL == "":
		return t.AskOrDecline(reply.NoAnswer)
	default:
		return t.Propose(ctx, reply.SQL)
	}
}

// GenerateQuery asks the model for a query, with the brief, and does not run it. The reply has a query, or else a
// NoAnswer that is Given.
func (t *Turn) GenerateQuery(ctx context.Context, q Question) (reply QueryReply, err error) {
	q.WithBrief, q.Schema = true, querySchema
	q.Dialogue[len(q.Dialogue)-1] += t.repairRequest()
	if err := t.Ask(ctx, q, &reply); err != nil {
		return QueryReply{}, err
	}
	if reply.SQL = syntax.Unfence(reply.SQL); reply.SQL == "" && !reply.Given() {
		return reply, Fail(pb.BadFormat, `the reply has no query under "sql"`)
	}
	return reply, nil
}

// ReportReply is the part of a model's reply that reports on a table.
type ReportReply struct {
	Chart   string `json:"chart" jsonschema:"enum=bar,enum=line,enum=table,enum=number,enum=pie"`
	Summary string `json:"summary" jsonschema:"maxLength=600"`
	Claim   string `json:"claim" jsonschema:"maxLength=300"`
}

// Complete reports whether the reply has both a summary and a claim. If so, it wins over a NoAnswer beside it.
func (r ReportReply) Complete() bool {
	return strings.TrimSpace(r.Summary) != "" && strings.TrimSpace(r.Claim) != ""
}

func (r ReportReply) report() *pb.Report {
	return &pb.Report{
		Chart:   strings.ToLower(strings.TrimSpace(r.Chart)),
		Summary: strings.TrimSpace(r.Summary),
		Claim:   strings.TrimSpace(r.Claim),
	}
}

// Supports reports whether Report would take the reply.
func (t *Turn) Supports(reply ReportReply) bool {
	answer := t.Board.GetAnswer()
	return table.ReportFault(
		&pb.Candidate{Table: answer.GetTable(), Statistics: answer.GetStatistics(), Report: reply.report()}) == ""
}

// Report completes the answer. It returns a Fault if the table lacks the claim or the summary does not state it.
func (t *Turn) Report(reply ReportReply) error {
	t.Board.Answer.Report = reply.report()
	t.Note("report", reply.Summary)
	if reason := table.ReportFault(t.Board.GetAnswer()); reason != "" {
		return Fail(pb.BadReport, "%s", reason)
	}
	return nil
}

type reportOrRefusal struct {
	ReportReply
	Decline structured.Text `json:"decline" jsonschema:"maxLength=300"`
}

var reportSchema = structured.SchemaOf[reportOrRefusal]("report")

// AskReport asks the model for a report and completes the answer with it, unless the rows lead the model to decline.
func (t *Turn) AskReport(ctx context.Context, q Question) error {
	var reply reportOrRefusal
	q.Schema = reportSchema
	if err := t.Ask(ctx, q, &reply); err != nil {
		return err
	}
	if refusal := (NoAnswer{Decline: reply.Decline}); refusal.Given() && !reply.Complete() {
		return t.AskOrDecline(refusal)
	}
	return t.Report(reply.ReportReply)
}
