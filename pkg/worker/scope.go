package worker

import (
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/blackboard"
	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/pkg/retry"
	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// scope is what a worker keeps of one generation of a run. All of it can be read again.
type scope struct {
	// ctx ends when the run is cancelled.
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	run     *pb.Run
	briefs  map[int32]sharedBrief
	clients map[*pb.Model]*llm.Client
	// losingSince is when each model's present streak of lost calls began.
	losingSince map[*pb.Model]time.Time
}

type sharedBrief struct {
	*pb.Brief
	text string
}

func (s *scope) load(ctx context.Context, boards *blackboard.Store, board *pb.Blackboard) (*pb.Run, sharedBrief, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := board.GetKey().GetRun()
	if s.run == nil {
		run, err := boards.Run(ctx, id)
		if err != nil {
			return nil, sharedBrief{}, err
		}
		s.run = run
	}
	if _, ok := s.briefs[board.GetBrief()]; !ok {
		brief, err := boards.Brief(ctx, id, board.GetBrief())
		if err != nil {
			return nil, sharedBrief{}, err
		}
		s.briefs[board.GetBrief()] = sharedBrief{brief, brief.Text()}
	}
	return s.run, s.briefs[board.GetBrief()], nil
}

// client returns the client for one of the run's models, if this worker's provider is the one that the run began with.
func (s *scope) client(ctx context.Context, runtime *Runtime, model *pb.Model) (*llm.Client, error) {
	s.mu.Lock()
	client := s.clients[model]
	s.mu.Unlock()
	if client != nil {
		return client, nil
	}
	var provider llm.Provider
	began := time.Now()
	err := retry.While(ctx, func(err error) bool { return !usererr.Is(err) && time.Since(began) < runtime.Patience }, func() (err error) {
		provider, err = runtime.Providers.resolve(ctx, model.GetProvider())
		return err
	})
	switch host := model.GetWire().GetEndpointHost(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, Pause("%v", err)
	case model.GetProvider() != DemoProvider && provider.Host() != host:
		return nil, Pause("a worker's endpoint is at %s, and the run's is at %s", provider.Host(), host)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients[model] = runtime.Providers.client(provider)
	return s.clients[model], nil
}

// losing notes whether a call was lost, and returns how long every call to its model has been.
func (s *scope) losing(model *pb.Model, lost bool, now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !lost {
		delete(s.losingSince, model)
		return 0
	}
	if _, ok := s.losingSince[model]; !ok {
		s.losingSince[model] = now
	}
	return now.Sub(s.losingSince[model])
}

func newScope(ctx context.Context) *scope {
	s := &scope{briefs: map[int32]sharedBrief{}, clients: map[*pb.Model]*llm.Client{}, losingSince: map[*pb.Model]time.Time{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}
