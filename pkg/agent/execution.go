package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// Execution is the worker loop's side of one Turn. The loop calls Start, then Act, then Suspension or End.
// Roles do not use it.
type Execution struct {
	turn *Turn
	// Where the log and the unknown spending stood at Start.
	firstExchange int
	unknownBefore *pb.Amount
}

// Prepare returns the execution of a blackboard's next turn. It reads the run and the brief if they are not cached.
func (c *RunCache) Prepare(ctx context.Context, board *pb.Blackboard) (*Execution, error) {
	run, brief, err := c.load(ctx, board)
	if err != nil {
		return nil, err
	}
	return &Execution{turn: &Turn{
		Board: board, Run: run, Variant: run.VariantOf(board), Brief: brief.Brief,
		env: c.env, cache: c, briefText: brief.text, sql: brief.sql, entry: &pb.Entry{Role: c.role.Name},
	}}, nil
}

// Limits returns the trial's budget.
func (e *Execution) Limits() *pb.Limits { return e.turn.Limits() }

// BookLostCall records that an earlier worker may have paid for a call in this turn. It goes before Start.
func (e *Execution) BookLostCall() {
	if t := e.turn; t.cache.role.UsesModel() {
		t.book(t.maxSpendPerTurn(t.cache.role), &pb.Exchange{
			Lost: true, Usage: &pb.Usage{Incomplete: true}, Error: "the worker went silent, perhaps during a call",
		})
	}
}

// Start begins the turn, and books the time that its step was queued.
func (e *Execution) Start(queued time.Duration) {
	t := e.turn
	t.entry.StartedUnixNanos = time.Now().UnixNano()
	e.firstExchange, e.unknownBefore = len(t.Board.GetLog().GetExchanges()), t.Board.GetSpending().GetUnknown()
	t.Spend(0, queued)
}

// Act calls the role, unless ctx has ended. A panic is returned as an error.
func (e *Execution) Act(ctx context.Context) (next string, err error) {
	t := e.turn
	defer func() {
		if crash := recover(); crash != nil {
			t.env.Log.Error("role panicked", append(t.logFields(), zap.Any("panic", crash), zap.Stack("stack"))...)
			err = fmt.Errorf("%s panicked: %v", t.entry.GetRole(), crash)
		}
	}()
	if err := context.Cause(ctx); err != nil {
		return "", err
	}
	return t.cache.role.Act(ctx, t)
}

// Suspension returns nil unless err says that the turn must be undone. It then returns the cause and what the turn
// spent, and whether this counts as one of the trial's restarts.
func (e *Execution) Suspension(err error) (_ *pb.Suspension, restart bool) {
	stop, ok := errors.AsType[*suspension](err)
	if !ok {
		return nil, false
	}
	t := e.turn
	exchanges, unknown := t.Board.GetLog().GetExchanges()[e.firstExchange:], t.Board.GetSpending().GetUnknown()
	spending := &pb.Spending{Usage: &pb.Usage{}, Unknown: &pb.Amount{
		Tokens: unknown.GetTokens() - e.unknownBefore.GetTokens(), Usd: unknown.GetUsd() - e.unknownBefore.GetUsd(),
	}}
	spending.Usage.Add(&t.probes)
	for _, exchange := range exchanges {
		spending.Usage.Add(exchange.GetUsage())
	}
	return &pb.Suspension{
		Cause: blackboard.Clip(stop.cause), PausesRun: stop.pausesRun, Spending: spending, Exchanges: exchanges,
	}, stop.restart
}

// End writes the turn into the blackboard's history, and names the next role. An error ends the trial.
func (e *Execution) End(next string, err error) {
	t := e.turn
	if err != nil {
		fault, ok := errors.AsType[*Fault](err)
		if !ok {
			t.env.Log.Error("step failed", append(t.logFields(), zap.Error(err))...)
			fault = Fail(pb.HarnessError, "%v", err)
		}
		t.Note("error", fault.Reason)
		t.closeAnswer(fault)
		t.Board.Failure, next = fault.Failure(), Done
	}
	if next == Done {
		t.Board.Scratch = nil
	}
	t.Board.Next, t.Board.Takeovers = next, 0
	t.Board.History = append(t.Board.History, t.entry)
}
