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

// audit finds trials that the results database has in flight and NATS has no step for, and revives them.
// It covers every way to lose a step: a scheduler that died while admitting, a power cut, a wiped store.
func (d *driver) audit(ctx context.Context) error {
	published, err := d.Boards.Published(ctx, d.run)
	if err == nil && !published {
		err = d.Boards.Publish(ctx, d.setup.Run, d.setup.Briefs)
	}
	if err != nil {
		return err
	}
	// In this order, a trial that is stored between the two reads is in neither or only in the first.
	queued, err := d.Bus.Queued(ctx, d.run)
	if err != nil {
		return errors.Join(err, d.Bus.Restore(ctx))
	}
	inFlight, err := d.db.InFlight(ctx, d.run)
	if err != nil {
		return err
	}
	var revivals errgroup.Group
	revivals.SetLimit(startsAtOnce)
	for _, key := range inFlight {
		if !queued[bus.TrialName(key)] {
			revivals.Go(func() error { return d.revive(ctx, key) })
		}
	}
	d.audited = time.Now()
	return revivals.Wait()
}

func (d *driver) revive(ctx context.Context, key *pb.TrialKey) error {
	board, err := d.Boards.Latest(ctx, key)
	if err == nil {
		d.log.Info("sending a lost step again", zap.Int32("trial", key.GetSeq()))
		return d.Boards.Requeue(ctx, board, true)
	} else if !errors.Is(err, blackboard.ErrGone) {
		return err
	}
	lost, err := d.db.Lose(ctx, key)
	if lost {
		d.log.Warn("a trial's blackboard is lost; starting it again", zap.Int32("trial", key.GetSeq()))
		d.Metrics.Restarts.Inc()
	}
	return err
}
