package agent

import (
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// scope is what a worker keeps of one generation of a run. All of it can be read again.
type scope struct {
	// ctx ends when the run is cancelled.
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu     sync.Mutex
	run    *pb.Run
	briefs map[int32]sharedBrief
	models map[*pb.Model]*modelState
	paces  map[paceKey]*pace
}

type sharedBrief struct {
	*pb.Brief
	text string
	sql  *baseline.Tool
}

type modelState struct {
	client *chat.Client
	health
	slowdown slowdown
}

type paceKey struct {
	variant      int32
	role, schema string
}

func (s *scope) load(ctx context.Context, env *service.Env, board *pb.Blackboard) (*pb.Run, sharedBrief, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := board.GetKey().GetRun()
	if s.run == nil {
		run, err := env.Boards.Run(ctx, id)
		if err != nil {
			return nil, sharedBrief{}, err
		}
		s.run = run
	}
	if _, ok := s.briefs[board.GetBrief()]; !ok {
		brief, err := env.Boards.Brief(ctx, id, board.GetBrief())
		if err != nil {
			return nil, sharedBrief{}, err
		}
		s.briefs[board.GetBrief()] = sharedBrief{
			brief, brief.Text(), baseline.NewTool(env.SQL, env.Patience, []*pb.Brief{brief}, nil),
		}
	}
	return s.run, s.briefs[board.GetBrief()], nil
}

// model returns what is kept for one of the run's models, if this worker's provider is the one that the run began with.
func (s *scope) model(ctx context.Context, runtime *Runtime, model *pb.Model) (*modelState, error) {
	s.mu.Lock()
	known := s.models[model]
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}
	var provider endpoints.Provider
	began := time.Now()
	err := retry.While(ctx, func(err error) bool {
		return !usererr.Is(err) && time.Since(began) < runtime.Patience
	}, func() (err error) {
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
	if s.models[model] == nil {
		s.models[model] = &modelState{
			client: runtime.Providers.client(provider), health: health{scout: make(chan struct{}, 1)},
		}
	}
	return s.models[model], nil
}

func (s *scope) pace(board *pb.Blackboard, role, schema string) *pace {
	key := paceKey{board.GetVariant(), role, schema}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paces[key] == nil {
		s.paces[key] = &pace{}
	}
	return s.paces[key]
}

func newScope(ctx context.Context) *scope {
	s := &scope{briefs: map[int32]sharedBrief{}, models: map[*pb.Model]*modelState{}, paces: map[paceKey]*pace{}}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	return s
}
