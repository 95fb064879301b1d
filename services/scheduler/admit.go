package scheduler

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Trials whose first blackboard is being written at once.
const startsAtOnce = 64

// admit fills the window, as far as the run's caps allow.
func (d *driver) admit(ctx context.Context, info store.RunInfo) error {
	pending := int(info.Planned - info.Stored - info.InFlight)
	count := min(d.windowSize()-int(info.InFlight), pending)
	if count <= 0 {
		return nil
	}
	g := grantFor(d.setup.Run, info, count)
	if g.spentCap != "" {
		defer d.Bus.Signal(bus.ProgressSubject(d.run), &pb.Progress{})
		return d.db.Pause(ctx, d.run, pb.CauseCapReached(g.spentCap))
	}
	if g.count == 0 {
		return nil
	}
	admitted, err := d.db.Admit(ctx, info, g.count, g.each)
	if err != nil {
		return err
	}
	var starts errgroup.Group
	starts.SetLimit(startsAtOnce)
	for _, trial := range admitted {
		starts.Go(func() error { return d.Boards.Start(ctx, d.admittedBoard(trial, g)) })
	}
	return starts.Wait()
}

// admittedBoard returns the blackboard that a trial starts or goes on from, with its key and its allowance.
func (d *driver) admittedBoard(trial store.Admitted, g grant) *pb.Blackboard {
	variant, board := d.setup.Run.GetVariants()[trial.Variant], trial.Parked
	if board == nil {
		board = blackboard.New(d.setup.Run, d.setup.Tasks, trial.Task, trial.Paraphrase, trial.Repeat, trial.Variant)
	}
	board.Key = &pb.TrialKey{Run: d.run, Seq: trial.Seq, Epoch: trial.Epoch}
	board.Generation, board.Suspension = d.generation, nil
	if trial.Lost && variant.GetCallsModel() {
		board.Spending.Usage.Incomplete = true
	}
	allowed := board.GetSpending().Charge()
	allowed.Tokens += g.each.GetTokens()
	allowed.Usd += g.each.GetUsd()
	board.Allowance = &pb.Allowance{Amount: allowed, Last: g.last}
	return board
}
