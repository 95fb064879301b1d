// Package sgr is the schema-guided agent on SQL: it plans, looks at the data, runs its final query and reports.
package sgr

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/actionloop"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const (
	name = "sgr"

	// Limits are fitted to an attempt with a plan or a change of plan, two looks, the final query and the report.
	fittedLooks = 2
	fittedSteps = fittedLooks + 3
	// leastSteps are the final query and the report.
	leastSteps = 2
	lookRows   = 10
	// framingBytes allows for the names of the allowed tools, and for what one step adds to the next one's prompt.
	framingBytes = 800
)

// Design is the schema-guided agent.
var Design = &agent.Design{
	Name:  name,
	Roles: []*agent.Role{{Name: name, Prompts: []*agent.Prompt{prompt}, Act: act}},
	PerAttempt: agent.CostEstimate{
		Calls: fittedSteps, CallsWithSchema: fittedSteps, Queries: fittedLooks + 1, CallsToAsk: 1,
		ExtraBytes: framingBytes * fittedLooks,
	},
}

var prompt = &agent.Prompt{Name: name,
	Text: `You are a data analyst. ` + agent.QueryAdvice + "\n" + agent.NoAnswerAdvice + "\n" +
		actionloop.StepFields + actionloop.PlanTools + `
- look_at_data, to check what you would otherwise assume, such as codes, duplicates and NULLs: ` +
		`"sql": a query with few rows
- run_query, for the final query, or to replace a wrong one: "sql"
- report, to answer from its rows: ` + agent.ReportFields + actionloop.NoAnswerTools + `
Before you report, judge the query. ` + agent.CheckAdvice}

// state is stored as JSON in paused runs, so its keys must not change.
type state struct {
	// QueryFinal is set when the agent has given its final query twice, and so has only the report left.
	QueryFinal bool `json:"Settled"`
	// Countdown is the steps left that the agent was last told, or 0 before its first.
	Countdown int `json:",omitempty"`
}

type step = actionloop.Step[state]

var loop = &actionloop.Loop[state]{Name: "sql_step", Actions: []actionloop.Action[state]{
	actionloop.Plan(func(s *step) bool { return !hasRows(s) && canPrepare(s) }),
	actionloop.Adapt(func(s *step) bool { return s.Steps > 1 && canPrepare(s) }),
	actionloop.NewAction("look_at_data", canLook, look),
	actionloop.NewAction("run_query", canQuery, runQuery),
	actionloop.NewAction("report", hasRows, report),
	actionloop.AskUser(func(s *step) bool { return s.Left > leastSteps }),
	actionloop.Decline[state](),
}}

func hasRows(s *step) bool { return s.Board.GetAnswer().GetTable() != nil }

func canQuery(s *step) bool {
	return !hasRows(s) || !s.LastAttempt() && !s.Own.QueryFinal && s.Left >= leastSteps
}

// canPrepare reports whether a step can be spared, with the final query and the report still to come.
// Steps are set aside for another attempt, so that one long attempt cannot use them up.
func canPrepare(s *step) bool {
	if !hasRows(s) && !s.LastAttempt() {
		return s.Left > 2*leastSteps
	}
	return canQuery(s) && s.Left > leastSteps
}

// countDown returns the steps left, which fall with each one taken. They are the calls left, until tokens or time
// run low: the estimate of those is the worst case, and would rise again after a cheap call.
func countDown(s *step, promptBytes int) int {
	left := int(s.Limits().GetMaxCalls() - s.Board.GetSpending().GetCalls())
	if s.Own.Countdown > 0 {
		left = min(left, s.Own.Countdown-1)
	}
	if certain := s.CallsLeft(promptBytes); certain <= 2*leastSteps {
		left = min(left, certain)
	}
	s.Own.Countdown = max(left, 1)
	return left
}

func canLook(s *step) bool { return canPrepare(s) && s.LooksLeft() > 0 }

func act(ctx context.Context, t *agent.Turn) (string, error) {
	s, err := actionloop.Begin[state](t)
	if err != nil {
		return "", err
	}
	var present string
	if hasRows(s) {
		present = t.Result()
	}
	size := len(prompt.In(t.Variant)) + len(t.Task()) + len(strings.Join(s.Journal, "\n")) + len(present) + framingBytes
	s.Left = countDown(s, size)

	q := agent.Question{Prompt: prompt, WithBrief: true}
	// As in every variant, a reply that cannot be read costs an attempt.
	if err = loop.Take(ctx, s, q, "", present); err != nil {
		target := pb.TargetSQL
		if hasRows(s) {
			target = pb.TargetReport
		}
		_, err = t.Retry(err, target, name)
		s.Correction = "" // The record of failures has it.
	}
	return s.End(err)
}

type query struct {
	SQL string `json:"sql"`
}

func look(ctx context.Context, s *step, a query) error {
	result, err := s.Look(ctx, a.SQL)
	seen := table.Text(result, lookRows)
	if fault := agent.Repairable(err); fault != nil {
		seen = "It failed: " + fault.Reason
	} else if err != nil {
		return err
	}
	s.Record("Looked with %s\n%s", textfmt.Clip(a.SQL, 500), seen)
	return nil
}

func runQuery(ctx context.Context, s *step, a query) error {
	sql, before := syntax.Unfence(a.SQL), s.Board.GetAnswer().GetSql()
	switch {
	case sql == "":
		return actionloop.BadReply(`run_query has no query under "sql"`)
	case hasRows(s) && sql == before:
		s.Own.QueryFinal = true
		return nil
	case hasRows(s):
		s.Withdraw()
	}
	return s.Propose(ctx, sql)
}

func report(_ context.Context, s *step, a agent.ReportReply) error {
	if err := s.Report(a); err != nil {
		return err
	}
	s.Done()
	return nil
}
