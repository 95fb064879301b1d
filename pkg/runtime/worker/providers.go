package worker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/probing"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// DemoProvider names the scripted model. Its service tells its own address, and is sent no key.
	DemoProvider = "demo"
	// DemoService is the service that serves the scripted model.
	DemoService = "demo-model"
)

// Providers holds a process's model clients, one for each provider, so that its roles share a rate limit.
type Providers struct {
	bus      *bus.Bus
	settings endpoints.Settings

	mu      sync.Mutex
	clients map[string]*chat.Client
}

// NewProviders returns the providers that settings define.
func NewProviders(b *bus.Bus, settings endpoints.Settings) *Providers {
	return &Providers{bus: b, settings: settings, clients: map[string]*chat.Client{}}
}

// Close drops idle connections.
func (p *Providers) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		client.Close()
	}
}

func (p *Providers) resolve(ctx context.Context, name string) (endpoints.Provider, error) {
	if name != DemoProvider {
		return endpoints.Resolve(name, p.settings)
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	hello := &pb.Hello{}
	if err := p.bus.Ask(ctx, bus.HelloSubject(DemoService), &pb.Model{}, hello); err != nil {
		return endpoints.Provider{}, fmt.Errorf("find the demo's model (start it with `masbench serve %s`): %w",
			DemoService, err)
	}
	return endpoints.Provider{Name: DemoProvider, Endpoint: hello.GetSettings()[service.SettingEndpoint]}, nil
}

func (p *Providers) client(provider endpoints.Provider) *chat.Client {
	name := provider.Name + " " + provider.Endpoint
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients[name] == nil {
		p.clients[name] = chat.NewClient(provider)
	}
	return p.clients[name]
}

// connect returns a model's client. It pauses the run if this worker's provider cannot be resolved, or is not the one
// that the run began with.
func (r *Runtime) connect(ctx context.Context, model *pb.Model) (*chat.Client, error) {
	var provider endpoints.Provider
	began := time.Now()
	err := retry.While(ctx, func(err error) bool {
		return !usererr.Is(err) && time.Since(began) < r.Patience
	}, func() (err error) {
		provider, err = r.Providers.resolve(ctx, model.GetProvider())
		return err
	})
	switch host := model.GetWire().GetEndpointHost(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, agent.Pause("%v", err)
	case model.GetProvider() != DemoProvider && provider.Host() != host:
		return nil, agent.Pause("a worker's endpoint is at %s, and the run's is at %s", provider.Host(), host)
	}
	return r.Providers.client(provider), nil
}

// Probe tries a model. Workers do it for whoever submits a run, who needs no key.
func (p *Providers) Probe(ctx context.Context, request *pb.Probe) *pb.ProbeReply {
	reply := &pb.ProbeReply{}
	provider, err := p.resolve(ctx, request.GetModel().GetProvider())
	if err == nil {
		reply.Wire, err = probing.Run(ctx, p.client(provider), request.GetModel(), int(request.GetMaxOutputTokens()))
	}
	if err == nil && request.GetTools() {
		err = probing.CheckTools(ctx, p.client(provider), request.GetModel(), reply.Wire, int(request.GetMaxOutputTokens()))
	}
	if err != nil {
		return &pb.ProbeReply{Error: blackboard.Clip(err.Error()), BadSettings: usererr.Is(err)}
	}
	return reply
}
