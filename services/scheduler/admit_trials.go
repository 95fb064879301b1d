package scheduler

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Trials whose first blackboard is being written at once.
const startsAtOnce = 64

// admitTrials starts pending trials until the window is full or the run's caps allow no more.
// It pauses the run once a cap is spent and nothing is in flight.
func (l *runLoop) admitTrials(ctx context.Context, info store.RunInfo) error {
	pending := int(info.Planned - info.Stored - info.InFlight)
	count := min(l.windowSize()-int(info.InFlight), pending)
	if count <= 0 {
		return nil
	}
	s := shareOfCaps(l.setup.Run, info, count)
	if s.spentCap != "" {
		defer l.Bus.Signal(bus.ProgressSubject(l.run), &pb.Progress{})
		return l.db.Pause(ctx, l.run, pb.CauseCapReached(s.spentCap))
	}
	if s.count == 0 {
		return nil
	}
	admitted, err := l.db.Admit(ctx, info, s.count, s.each, lanesOf(l.setup.Run)...)
	if err != nil {
		return err
	}
	var starts errgroup.Group
	starts.SetLimit(startsAtOnce)
	for _, trial := range admitted {
		starts.Go(func() error { return l.Boards.Start(ctx, l.admittedBoard(trial, s)) })
	}
	return starts.Wait()
}

// lanesOf returns a lane for each agent with a concurrency of its own and one for all other variants, or nil if no
// agent has one. A trial that waits for its agent then takes no place in the window.
func lanesOf(run *pb.Run) []store.Lane {
	if !slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool { return v.GetConcurrency() > 0 }) {
		return nil
	}
	lanes := map[string]store.Lane{}
	for i, variant := range run.GetVariants() {
		var agent string
		if variant.GetConcurrency() > 0 {
			agent = variant.GetDesign()
		}
		lanes[agent] = store.Lane{
			Variants: append(lanes[agent].Variants, int32(i)), Most: cmp.Or(variant.GetConcurrency(), math.MaxInt32),
		}
	}
	return slices.Collect(maps.Values(lanes))
}

// admittedBoard returns the blackboard that a trial starts or goes on from, with its key and its allowance.
func (l *runLoop) admittedBoard(trial store.Admitted, s capShare) *pb.Blackboard {
	variant, board := l.setup.Run.GetVariants()[trial.Variant], trial.Parked
	if board == nil {
		board = blackboard.New(l.setup.Run, l.setup.Tasks, trial.Task, trial.Paraphrase, trial.Repeat, trial.Variant)
	}
	board.Key = &pb.TrialKey{Run: l.run, Seq: trial.Seq, Epoch: trial.Epoch}
	board.Generation, board.Suspension = l.generation, nil
	if trial.Lost && variant.GetCallsModel() {
		board.Spending.Usage.Incomplete = true
	}
	allowed := board.GetSpending().Charge()
	allowed.Tokens += s.each.GetTokens()
	allowed.Usd += s.each.GetUsd()
	board.Allowance = &pb.Allowance{Amount: allowed, Last: s.last}
	return board
}
