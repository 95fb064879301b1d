package scheduler

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

// recoverLostSteps finds trials that the results database has in flight and NATS has no step for, and
// resends or restarts them. It covers every way to lose a step: a scheduler that died while admitting, a power cut,
// a wiped store.
func (l *runLoop) recoverLostSteps(ctx context.Context) error {
	published, err := l.Boards.Published(ctx, l.run)
	if err == nil && !published {
		err = l.Boards.Publish(ctx, l.setup.Run, l.setup.Briefs)
	}
	if err != nil {
		return err
	}
	// In this order, a trial that is stored between the two reads is in neither or only in the first.
	queued, err := l.Bus.Queued(ctx, l.run)
	if err != nil {
		return errors.Join(err, l.Bus.Restore(ctx))
	}
	inFlight, err := l.db.InFlight(ctx, l.run)
	if err != nil {
		return err
	}
	var recoveries errgroup.Group
	recoveries.SetLimit(startsAtOnce)
	for _, key := range inFlight {
		if !queued[bus.TrialName(key)] {
			recoveries.Go(func() error { return l.recoverTrial(ctx, key) })
		}
	}
	l.lastRecovery = time.Now()
	return recoveries.Wait()
}

func (l *runLoop) recoverTrial(ctx context.Context, key *pb.TrialKey) error {
	board, err := l.Boards.Latest(ctx, key)
	if err == nil {
		l.log.Info("sending a lost step again", zap.Int32("trial", key.GetSeq()))
		return l.Boards.Requeue(ctx, board, true)
	} else if !errors.Is(err, blackboard.ErrGone) {
		return err
	}
	lost, err := l.db.Lose(ctx, key)
	if lost {
		l.log.Warn("a trial's blackboard is lost; starting it again", zap.Int32("trial", key.GetSeq()))
		l.Metrics.Restarts.Inc()
	}
	return err
}
