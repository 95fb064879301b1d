package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

var errCancelled = agent.Fail(pb.Cancelled, "the run was cancelled")

// worker takes one role's steps.
type worker struct {
	*Runtime
	role *agent.Role
	runs service.PerRun[*activeRun]
	// lastTry lets turns that have outlived two workers run one at a time, so that the
	// one that crashes its worker does not use up the last try of those beside it.
	lastTry chan struct{}
}

// activeRun is what a worker keeps of one generation of a run.
type activeRun struct {
	*agent.RunCache
	// ctx ends when the run is cancelled.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (r *Runtime) newWorker(ctx context.Context, role *agent.Role) *worker {
	w := &worker{Runtime: r, role: role, lastTry: make(chan struct{}, 1)}
	w.runs.New = func() *activeRun {
		run := &activeRun{RunCache: agent.NewRunCache(r.Env, role, r.connect)}
		run.ctx, run.cancel = context.WithCancelCause(ctx)
		return run
	}
	w.runs.Forget = func(idle *activeRun) { idle.cancel(nil) }
	return w
}

// step takes one turn and queues the next. On an error the step is delivered again.
func (w *worker) step(ctx context.Context, board *blackboard.Board, delivery bus.Delivery) error {
	run, release := w.runs.Use(board.Blackboard)
	defer release()
	turn, err := run.Prepare(ctx, board.Blackboard)
	if err != nil {
		return err
	}
	var fault error
	if delivery.Again {
		if delivery.Abandoned && board.GetTakeovers() > 0 && board.GetTakeovers() == turn.Limits().GetRetries()-1 {
			select {
			case w.lastTry <- struct{}{}:
				defer func() { <-w.lastTry }()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		fault = w.takeOver(turn, board, delivery.Abandoned)
		// This write also fences off the silent worker, should it wake.
		if err := w.Boards.Save(ctx, board); err != nil {
			return err
		}
	}
	turn.Start(board.Queued(time.Now()))
	next := agent.Done
	if fault == nil {
		next, fault = turn.Act(run.ctx)
	}
	if fault != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	if suspension, restart := turn.Suspension(fault); suspension != nil {
		return w.suspend(ctx, board, suspension, restart)
	}
	turn.End(next, fault)
	if line := w.Log.Check(zap.InfoLevel, "step done"); line != nil {
		line.Write(w.logFields(board, zap.String("next", board.GetNext()))...)
	}
	if err = w.Boards.HandOff(ctx, board); errors.Is(err, blackboard.ErrTooLarge) {
		return w.failTooLarge(ctx, board)
	}
	return err
}

// takeOver accounts for a worker that went silent in this turn, perhaps in the middle of a paid call. Only an abandoned
// step may have caused that, and counts against the retries: a resent one follows an interrupt or a loss in NATS.
func (w *worker) takeOver(turn *agent.Execution, board *blackboard.Board, abandoned bool) error {
	if abandoned {
		board.Takeovers++
	}
	w.Log.Warn("taking over a step from a worker that went silent", w.logFields(board)...)
	turn.BookLostCall()
	if n := board.GetTakeovers(); n > turn.Limits().GetRetries() {
		return agent.Fail(pb.HarnessError, "%d %s workers in a row went silent on this step", n, w.role.Name)
	}
	return nil
}

// suspend undoes a turn, and sends the trial to the collector to be parked.
func (w *worker) suspend(ctx context.Context, board *blackboard.Board, suspension *pb.Suspension, restart bool) error {
	w.Log.Info("trial suspended", w.logFields(board, zap.String("cause", suspension.GetCause()))...)
	if err := w.Boards.Undo(ctx, board); err != nil {
		return err
	}
	if restart {
		board.Restarts++
	}
	board.Suspension = suspension
	err := w.Boards.HandOff(ctx, board)
	if errors.Is(err, blackboard.ErrTooLarge) {
		for _, e := range suspension.GetExchanges() {
			e.Messages, e.RawRequest, e.Reply, e.Reasoning = nil, "", blackboard.Clip(e.GetReply()), ""
		}
		return w.Boards.HandOff(ctx, board)
	}
	return err
}

// failTooLarge ends a trial whose working state has outgrown NATS. Its log, which is paged, and its spending are kept.
func (w *worker) failTooLarge(ctx context.Context, board *blackboard.Board) error {
	board.Plan, board.Answer, board.Errors, board.Scratch, board.Document = nil, nil, nil, nil, nil
	for _, entry := range board.GetHistory() {
		entry.Notes = nil
	}
	board.Failure = &pb.Failure{
		Outcome: pb.HarnessError,
		Reason:  fmt.Sprintf("the blackboard grew past NATS's max_payload of %d bytes", w.Bus.Conn.MaxPayload()),
	}
	board.Next = agent.Done
	return w.Boards.HandOff(ctx, board)
}

func (w *worker) logFields(board *blackboard.Board, more ...zap.Field) []zap.Field {
	return append(bus.LogFields(board.GetKey(), w.role.Name), more...)
}
