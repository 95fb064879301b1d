package agent

import (
	"context"
	"sync"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// RunCache holds what one role's turns in one run share: the run's set-up and briefs, and what is known of its models.
// It is for the worker loop. Roles do not use it.
type RunCache struct {
	env     *service.Env
	role    *Role
	connect func(context.Context, *pb.Model) (*chat.Client, error)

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
	variant int32
	schema  string
}

// NewRunCache returns an empty cache. It gets each model's client from connect, whose error is passed on to the role.
func NewRunCache(
	env *service.Env, role *Role, connect func(context.Context, *pb.Model) (*chat.Client, error),
) *RunCache {
	return &RunCache{
		env: env, role: role, connect: connect,
		briefs: map[int32]sharedBrief{}, models: map[*pb.Model]*modelState{}, paces: map[paceKey]*pace{},
	}
}

func (c *RunCache) load(ctx context.Context, board *pb.Blackboard) (*pb.Run, sharedBrief, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := board.GetKey().GetRun()
	if c.run == nil {
		run, err := c.env.Boards.Run(ctx, id)
		if err != nil {
			return nil, sharedBrief{}, err
		}
		c.run = run
	}
	if _, ok := c.briefs[board.GetBrief()]; !ok {
		brief, err := c.env.Boards.Brief(ctx, id, board.GetBrief())
		if err != nil {
			return nil, sharedBrief{}, err
		}
		c.briefs[board.GetBrief()] = sharedBrief{
			brief, brief.Text(), baseline.NewTool(c.env.SQL, c.env.Patience, []*pb.Brief{brief}, nil),
		}
	}
	return c.run, c.briefs[board.GetBrief()], nil
}

func (c *RunCache) model(ctx context.Context, model *pb.Model) (*modelState, error) {
	c.mu.Lock()
	known := c.models[model]
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	client, err := c.connect(ctx, model)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.models[model] == nil {
		c.models[model] = &modelState{
			client: client, health: health{checking: make(chan struct{}, 1)},
		}
	}
	return c.models[model], nil
}

func (c *RunCache) pace(board *pb.Blackboard, schema string) *pace {
	key := paceKey{board.GetVariant(), schema}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.paces[key] == nil {
		c.paces[key] = &pace{}
	}
	return c.paces[key]
}
