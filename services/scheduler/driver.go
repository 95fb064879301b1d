package scheduler

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A driver looks at its run at least this often, should signals be lost.
	pollEvery  = 250 * time.Millisecond
	auditEvery = 2 * time.Second
)

// driver takes one run as far as it can go.
type driver struct {
	*scheduler
	run string
	log *zap.Logger

	setup      store.Setup
	generation int32
	audited    time.Time
	// reported is this run's part of the window gauge.
	reported int

	mu      sync.Mutex
	window  *window
	settled []*pb.EndedTrial
}

func (s *scheduler) drive(ctx context.Context, id string) {
	d := &driver{scheduler: s, run: id, log: s.Log.With(zap.String("run", id), zap.String("role", Name))}
	defer d.release(ctx)
	wake := make(chan struct{}, 1)
	stop, err := bus.Listen(s.Bus, bus.ProgressSubject(id), func(progress *pb.Progress) {
		d.mu.Lock()
		d.settled = append(d.settled, progress.GetEnded()...)
		d.mu.Unlock()
		nudge(wake)
	})
	if err != nil {
		d.log.Error("cannot follow the run", zap.Error(err))
		return
	}
	defer stop()

	d.log.Info("driving the run")
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		done, err := d.advance(ctx)
		if done || ctx.Err() != nil {
			return
		} else if err != nil {
			d.log.Warn("cannot advance the run; trying again", zap.Error(err))
		}
		select {
		case <-wake:
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// advance does what the run needs now, and reports whether this driver is done with it.
func (d *driver) advance(ctx context.Context) (done bool, err error) {
	info, err := d.db.RunInfo(ctx, d.run)
	if err != nil || info.Scheduler != d.id {
		return err == nil, err
	}
	if info.Status != pb.StatusRunning && info.InFlight == 0 {
		err := d.Bus.Clear(ctx, d.run)
		if err != nil {
			err = errors.Join(err, d.Bus.Restore(ctx))
		}
		return err == nil, err
	}
	if info.Generation != d.generation {
		if err := d.load(ctx, info.Generation); err != nil {
			return false, d.pauseIfTooLarge(ctx, err)
		}
	}
	if info.Status == pb.StatusCancelled {
		d.Bus.Signal(bus.CancelSubject, &pb.Cancel{Run: d.run, Generation: info.Generation})
	}
	if info.InFlight > 0 && time.Since(d.audited) > auditEvery {
		if err := d.audit(ctx); err != nil {
			return false, err
		}
	}
	if info.Status != pb.StatusRunning {
		return false, nil
	}
	return false, d.pauseIfTooLarge(ctx, d.admit(ctx, info))
}

func (d *driver) load(ctx context.Context, generation int32) error {
	setup, err := d.db.Setup(ctx, d.run)
	if err != nil {
		return err
	}
	if err := d.Boards.Publish(ctx, setup.Run, setup.Briefs); err != nil {
		return err
	}
	d.setup, d.generation, d.window = setup, generation, newWindow(setup.Run)
	return nil
}

// pauseIfTooLarge pauses the run on the one error that trying again cannot mend.
func (d *driver) pauseIfTooLarge(ctx context.Context, err error) error {
	if errors.Is(err, blackboard.ErrTooLarge) {
		return d.db.Pause(ctx, d.run, "a schema or a question is larger than NATS's max_payload")
	}
	return err
}

func (d *driver) windowSize() int {
	d.mu.Lock()
	settled := d.settled
	d.settled = nil
	d.mu.Unlock()
	for _, trial := range settled {
		d.window.observe(trial)
	}
	d.report(d.window.size)
	return d.window.size
}

func (d *driver) report(window int) {
	d.Metrics.Window.Add(float64(window - d.reported))
	d.reported = window
}

func (d *driver) release(ctx context.Context) {
	d.report(0)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := d.db.Release(ctx, d.run, d.id); err != nil {
		d.log.Warn("cannot release the run; its lease will run out", zap.Error(err))
	}
	d.Bus.Signal(bus.ProgressSubject(d.run), &pb.Progress{})
}
