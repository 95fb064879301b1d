package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// stepper takes one role's turns.
type stepper struct {
	*Runtime
	role   *Role
	scopes service.PerRun[*scope]
	// lastChance lets turns that have outlived two workers run one at a time, so that the
	// one that crashes its worker does not use up the last try of those beside it.
	lastChance chan struct{}
}

func (s *stepper) step(ctx context.Context, board *blackboard.Board, delivery bus.Delivery) error {
	scope, release := s.scopes.Use(board.Blackboard)
	defer release()
	run, brief, err := scope.load(ctx, s.Env, board.Blackboard)
	if err != nil {
		return err
	}
	t := &Turn{
		Board: board.Blackboard, Run: run, Variant: run.VariantOf(board.Blackboard), Brief: brief.Brief,
		runtime: s.Runtime, scope: scope, briefText: brief.text, sql: brief.sql, entry: &pb.Entry{Role: s.role.Name},
	}
	var fault error
	if delivery.Again {
		if delivery.Abandoned && board.GetTakeovers() > 0 && board.GetTakeovers() == t.Limits().GetRetries()-1 {
			select {
			case s.lastChance <- struct{}{}:
				defer func() { <-s.lastChance }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		fault = s.takeOver(t, delivery.Abandoned)
		// This write also fences off the silent worker, should it wake.
		if err := s.Boards.Save(ctx, board); err != nil {
			return err
		}
	}
	now := time.Now()
	t.entry.StartedUnixNanos, t.firstExchange = now.UnixNano(), len(board.GetLog().GetExchanges())
	t.Spend(0, board.Queued(now))

	next := Done
	if fault == nil {
		next, fault = s.act(t)
	}
	if fault != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if stop, ok := errors.AsType[*suspension](fault); ok {
		return s.setBack(ctx, t, board, stop)
	}
	s.conclude(t, next, fault)
	if err = s.Boards.Hand(ctx, board); errors.Is(err, blackboard.ErrTooLarge) {
		return s.handWithoutState(ctx, board)
	}
	return err
}

// takeOver accounts for a worker that went silent in this turn, and perhaps in the middle of a paid call.
// Only a step that was abandoned may be the cause: one that was sent again followed an interrupt or a loss in NATS.
func (s *stepper) takeOver(t *Turn, abandoned bool) error {
	if abandoned {
		t.Board.Takeovers++
	}
	s.Log.Warn("taking over a step from a worker that went silent", t.logFields()...)
	if s.role.callsModel() {
		t.book(t.mostPerTurn(s.role), &pb.Exchange{
			Lost: true, Usage: &pb.Usage{Incomplete: true}, Error: "the worker went silent, perhaps during a call",
		})
	}
	if t.Board.GetTakeovers() > t.Limits().GetRetries() {
		return Fail(pb.HarnessError, "%d %s workers in a row went silent on this step", t.Board.GetTakeovers(), s.role.Name)
	}
	return nil
}

func (s *stepper) act(t *Turn) (next string, err error) {
	defer func() {
		if crash := recover(); crash != nil {
			s.Log.Error("role panicked", append(t.logFields(), zap.Any("panic", crash), zap.Stack("stack"))...)
			err = fmt.Errorf("%s panicked: %v", s.role.Name, crash)
		}
	}()
	if err := context.Cause(t.scope.ctx); err != nil {
		return "", err
	}
	return s.role.Act(t.scope.ctx, t)
}

// conclude writes the end of a turn on its blackboard.
func (s *stepper) conclude(t *Turn, next string, err error) {
	if err != nil {
		fault, ok := errors.AsType[*Fault](err)
		if !ok {
			s.Log.Error("step failed", append(t.logFields(), zap.Error(err))...)
			fault = Fail(pb.HarnessError, "%v", err)
		}
		t.Note("error", fault.Reason)
		t.closeAnswer(fault)
		t.Board.Failure, next = fault.failure(), Done
	}
	if next == Done {
		t.Board.Scratch = nil
	}
	t.Board.Next, t.Board.Takeovers = next, 0
	t.Board.History = append(t.Board.History, t.entry)
	if line := s.Log.Check(zap.InfoLevel, "step done"); line != nil {
		line.Write(append(t.logFields(), zap.String("next", next))...)
	}
}

// setBack undoes a turn and sends the trial to be parked, with what the turn spent beside it.
func (s *stepper) setBack(ctx context.Context, t *Turn, board *blackboard.Board, stop *suspension) error {
	s.Log.Info("trial set back", append(t.logFields(), zap.String("cause", stop.cause))...)
	exchanges, after := board.GetLog().GetExchanges()[t.firstExchange:], board.GetSpending()
	if err := s.Boards.Undo(ctx, board); err != nil {
		return err
	}
	spending := undone(board.GetSpending(), after, exchanges, &t.probes)
	if stop.counted {
		board.Restarts++
	}
	board.Suspension = &pb.Suspension{
		Cause: clip(stop.cause), PausesRun: stop.pausesRun, Spending: spending, Exchanges: exchanges,
	}
	err := s.Boards.Hand(ctx, board)
	if errors.Is(err, blackboard.ErrTooLarge) {
		for _, exchange := range exchanges {
			exchange.Messages, exchange.RawRequest, exchange.Reply, exchange.Reasoning = nil, "", clip(exchange.GetReply()), ""
		}
		return s.Boards.Hand(ctx, board)
	}
	return err
}

// undone returns what a turn spent, from the trial's spending before and after it.
func undone(before, after *pb.Spending, exchanges []*pb.Exchange, probes *pb.Usage) *pb.Spending {
	spending := &pb.Spending{Usage: &pb.Usage{}, Unknown: &pb.Amount{
		Tokens: after.GetUnknown().GetTokens() - before.GetUnknown().GetTokens(),
		Usd:    after.GetUnknown().GetUsd() - before.GetUnknown().GetUsd(),
	}}
	spending.Usage.Add(probes)
	for _, exchange := range exchanges {
		spending.Usage.Add(exchange.GetUsage())
	}
	return spending
}

// handWithoutState ends a trial whose working state has outgrown NATS.
// Its log, which is paged, and its spending are kept.
func (s *stepper) handWithoutState(ctx context.Context, board *blackboard.Board) error {
	board.Plan, board.Answer, board.Errors, board.Scratch, board.Document = nil, nil, nil, nil, nil
	for _, entry := range board.GetHistory() {
		entry.Notes = nil
	}
	board.Failure = Fail(pb.HarnessError, "the blackboard grew past NATS's max_payload of %d bytes",
		s.Bus.Conn.MaxPayload()).failure()
	board.Next = Done
	return s.Boards.Hand(ctx, board)
}
