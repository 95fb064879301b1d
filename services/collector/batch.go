package collector

import (
	"context"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const largestBatch = 256

// pending is a result whose step is not acknowledged until it is stored.
type pending struct {
	*store.Result
	setup  store.Setup
	stored chan error
}

func (c *collector) record(setup store.Setup, result *store.Result) error {
	p := &pending{Result: result, setup: setup, stored: make(chan error, 1)}
	c.pending <- p
	return <-p.stored
}

// writeBatches stores together whatever arrived during the last commit, so that load makes batches and not a backlog.
func (c *collector) writeBatches(ctx context.Context) {
	for first := range c.pending {
		byRun := map[string][]*pending{}
		for p, more := first, min(len(c.pending), largestBatch-1); ; more-- {
			run := p.Trial.GetBoard().GetKey().GetRun()
			byRun[run] = append(byRun[run], p)
			if more == 0 {
				break
			}
			p = <-c.pending
		}
		for run, batch := range byRun {
			err := c.write(ctx, run, batch)
			for _, p := range batch {
				p.stored <- err
			}
		}
	}
}

func (c *collector) write(ctx context.Context, run string, batch []*pending) error {
	results := make([]*store.Result, len(batch))
	for i, p := range batch {
		results[i] = p.Result
	}
	var fresh []*pb.Trial
	err := retry.While(ctx, store.Passing, func() (err error) {
		if fresh, err = c.db.Record(ctx, run, results); err != nil && ctx.Err() == nil {
			c.Log.Warn("cannot store results", zap.String("run", run), zap.String("role", Name), zap.Error(err))
		}
		return err
	})
	progress := &pb.Progress{}
	for _, trial := range fresh {
		c.countTrial(trial)
		c.traces.Send(ctx, batch[0].setup, trial)
		progress.Ended = append(progress.Ended, summarize(trial.GetBoard()))
		if line := c.Log.Check(zap.InfoLevel, "trial stored"); line != nil {
			line.Write(append(bus.LogFields(trial.GetBoard().GetKey(), Name), zap.String("outcome", trial.GetOutcome()))...)
		}
	}
	c.Bus.Signal(bus.ProgressSubject(run), progress)
	return err
}

// summarize returns what the scheduler's window needs to know of a stored trial.
func summarize(board *pb.Blackboard) *pb.EndedTrial {
	spending := board.GetSpending()
	ended := &pb.EndedTrial{
		Variant: board.GetVariant(), Refusals: spending.GetRefusals(), Calls: map[string]*pb.CallTotals{},
		WorkingNanos: spending.GetWorkingNanos(), WaitingNanos: max(0, spending.GetWaitingNanos()-spending.GetStalledNanos()),
	}
	for _, call := range board.GetLog().GetExchanges() {
		if !call.GetLost() {
			ended.Calls[call.GetRole()] = ended.Calls[call.GetRole()].Plus(&pb.CallTotals{
				Count: 1, Nanos: call.GetWorkingNanos() + call.GetStalledNanos(),
				InputTokens: call.GetUsage().GetInputTokens(), OutputTokens: call.GetUsage().GetOutputTokens(),
			})
		}
	}
	return ended
}
