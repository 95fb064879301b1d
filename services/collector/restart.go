package collector

import (
	"context"
	"errors"
	"slices"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

var errRecovered = errors.New("a query that failed in the trial works now")

// checkFailures returns errRecovered for a trial that should start again, since the database failed one of its queries.
func (s *lazySetup) checkFailures(ctx context.Context, task *pb.Task, board *pb.Blackboard) error {
	if board.GetRestarts() >= pb.MostRestarts || board.GetFailure().GetOutcome() == pb.Cancelled {
		return nil
	}
	limits := s.Run.VariantOf(board).GetLimits()
	for _, candidate := range slices.Concat(board.GetLog().GetCandidates(), board.GetFailedLooks()) {
		if recovered, err := s.judge.Recovered(ctx, task, limits, candidate); err != nil {
			return err
		} else if recovered {
			return errRecovered
		}
	}
	return nil
}

// restarted returns a trial's blackboard as it was before its first turn. What it has spent goes to the run's account.
func (s *lazySetup) restarted(board *pb.Blackboard, cause string) *pb.Blackboard {
	spent := &pb.Spending{Usage: &pb.Usage{}, Unknown: board.GetSpending().GetUnknown()}
	spent.Usage.Add(board.GetSpending().GetUsage())
	spent.Usage.Add(board.GetSpending().GetProbes())
	first := blackboard.New(s.Run, s.Tasks, board.GetTask(), board.GetParaphrase(), board.GetRepeat(), board.GetVariant())
	first.Key, first.Generation, first.Allowance = board.GetKey(), board.GetGeneration(), board.GetAllowance()
	first.Restarts = board.GetRestarts() + 1
	first.Suspension = &pb.Suspension{Cause: cause, Spending: spent, Exchanges: board.GetLog().GetExchanges()}
	return first
}
