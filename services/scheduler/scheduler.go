// Package scheduler admits each run's trials, a window at a time, and sends again whatever NATS loses.
// Any number of schedulers can run: a lease in the results database gives each run to one of them.
package scheduler

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Name is the service's name.
const Name = "scheduler"

const (
	claimEvery = time.Second
	lease      = 5 * time.Second
)

type scheduler struct {
	*service.Env
	db *store.Store
	id string

	work sync.WaitGroup
	wake chan struct{}

	mu      sync.Mutex
	running map[string]context.CancelFunc
}

// Serve schedules runs until the process drains or ctx ends. Trials in flight go on without it.
func Serve(ctx context.Context, env *service.Env, db *store.Store) error {
	s := &scheduler{
		Env: env, db: db, id: rand.Text(), wake: make(chan struct{}, 1), running: map[string]context.CancelFunc{},
	}
	stopWakes, err := bus.Listen(env.Bus, bus.WakeSubject, func(*pb.Progress) { notify(s.wake) })
	if err != nil {
		return err
	}
	defer stopWakes()
	stopHellos, err := env.AnswerHello(Name, nil)
	if err != nil {
		return err
	}
	defer stopHellos()
	env.Ready()

	defer s.work.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.work.Go(func() { s.watchQueues(ctx) })
	ticks := time.Tick(claimEvery)
	for {
		s.claim(ctx)
		select {
		case <-ticks:
		case <-s.wake:
		case <-env.Drain:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func notify(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *scheduler) claim(ctx context.Context) {
	attempt, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	runs, err := s.db.Claim(attempt, s.id, lease)
	if err != nil {
		if ctx.Err() == nil {
			s.Log.Warn("cannot claim runs; trying again", zap.String("role", Name), zap.Error(err))
		}
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, stop := range s.running {
		if !slices.Contains(runs, id) {
			stop()
		}
	}
	for _, id := range runs {
		if s.running[id] != nil {
			continue
		}
		ctx, stop := context.WithCancel(ctx)
		s.running[id] = stop
		s.work.Go(func() {
			defer stop()
			s.schedule(ctx, id)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.running, id)
		})
	}
}

// watchQueues reports queue depths. Workers cannot: a role with no worker left has the deepest queue.
func (s *scheduler) watchQueues(ctx context.Context) {
	for retry.Sleep(ctx, claimEvery) {
		// Workers log an outage of NATS, and the gauges keep their last values through it.
		depths, _ := s.Bus.Depths(ctx)
		for role, depth := range depths {
			s.Metrics.QueueDepth.WithLabelValues(role).Set(float64(depth))
		}
	}
}
