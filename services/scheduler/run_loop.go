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
	// A loop looks at its run at least this often, should signals be lost.
	pollEvery    = 250 * time.Millisecond
	recoverEvery = 2 * time.Second
)

// runLoop schedules one run, until the run is at rest or another scheduler has its lease.
type runLoop struct {
	*scheduler
	run string
	log *zap.Logger

	setup        store.Setup
	generation   int32
	lastRecovery time.Time
	// reported is this run's part of the window gauge.
	reported int

	mu     sync.Mutex
	window *window
	ended  []*pb.EndedTrial
}

func (s *scheduler) schedule(ctx context.Context, id string) {
	l := &runLoop{scheduler: s, run: id, log: s.Log.With(zap.String("run", id), zap.String("role", Name))}
	defer l.release(ctx)
	wake := make(chan struct{}, 1)
	stop, err := bus.Listen(s.Bus, bus.ProgressSubject(id), func(progress *pb.Progress) {
		l.mu.Lock()
		l.ended = append(l.ended, progress.GetEnded()...)
		l.mu.Unlock()
		notify(wake)
	})
	if err != nil {
		l.log.Error("cannot follow the run", zap.Error(err))
		return
	}
	defer stop()

	l.log.Info("driving the run")
	ticks := time.Tick(pollEvery)
	for {
		done, err := l.advance(ctx)
		if done || ctx.Err() != nil {
			return
		} else if err != nil {
			l.log.Warn("cannot advance the run; trying again", zap.Error(err))
		}
		select {
		case <-wake:
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// advance does what the run needs now, and reports whether this loop is done with it.
func (l *runLoop) advance(ctx context.Context) (done bool, err error) {
	info, err := l.db.RunInfo(ctx, l.run)
	if err != nil || info.Scheduler != l.id {
		return err == nil, err
	}
	if info.Status != pb.StatusRunning && info.InFlight == 0 {
		err := l.Bus.Clear(ctx, l.run)
		if err != nil {
			err = errors.Join(err, l.Bus.Restore(ctx))
		}
		return err == nil, err
	}
	if info.Generation != l.generation {
		// With no trial in flight, whatever an earlier generation left in NATS would only make calls that nobody records.
		if info.Generation > 1 && info.InFlight == 0 {
			if err := l.Bus.Clear(ctx, l.run); err != nil {
				return false, errors.Join(err, l.Bus.Restore(ctx))
			}
		}
		if err := l.load(ctx, info.Generation); err != nil {
			return false, l.pauseIfTooLarge(ctx, err)
		}
	}
	if info.Status == pb.StatusCancelled {
		l.Bus.Signal(bus.CancelSubject, &pb.Cancel{Run: l.run, Generation: info.Generation})
	}
	if info.InFlight > 0 && time.Since(l.lastRecovery) > recoverEvery {
		if err := l.recoverLostSteps(ctx); err != nil {
			return false, err
		}
	}
	if info.Status != pb.StatusRunning {
		return false, nil
	}
	return false, l.pauseIfTooLarge(ctx, l.admitTrials(ctx, info))
}

func (l *runLoop) load(ctx context.Context, generation int32) error {
	setup, err := l.db.Setup(ctx, l.run)
	if err != nil {
		return err
	}
	if err := l.Boards.Publish(ctx, setup.Run, setup.Briefs); err != nil {
		return err
	}
	l.setup, l.generation, l.window = setup, generation, newWindow(setup.Run)
	return nil
}

// pauseIfTooLarge pauses the run on the one error that trying again cannot fix.
func (l *runLoop) pauseIfTooLarge(ctx context.Context, err error) error {
	if errors.Is(err, blackboard.ErrTooLarge) {
		return l.db.Pause(ctx, l.run, "a schema or a question is larger than NATS's max_payload")
	}
	return err
}

func (l *runLoop) windowSize() int {
	l.mu.Lock()
	ended := l.ended
	l.ended = nil
	l.mu.Unlock()
	for _, trial := range ended {
		l.window.observe(trial)
	}
	l.report(l.window.size)
	return l.window.size
}

func (l *runLoop) report(window int) {
	l.Metrics.Window.Add(float64(window - l.reported))
	l.reported = window
}

func (l *runLoop) release(ctx context.Context) {
	l.report(0)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := l.db.Release(ctx, l.run, l.id); err != nil {
		l.log.Warn("cannot release the run; its lease will run out", zap.Error(err))
	}
	l.Bus.Signal(bus.ProgressSubject(l.run), &pb.Progress{})
}
