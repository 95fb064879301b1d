package experiment

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/runtime/worker"
)

const (
	schedulerService = "scheduler"
	collectorService = "collector"
)

// Services is the code that a client runs, as an embedded run's workers or under Serve.
type Services struct {
	// Designs are those that variants can use. Each of their roles is a service, as is each of OtherRoles.
	Designs    []*agent.Design
	OtherRoles []*agent.Role

	Scheduler, Collector func(context.Context, *service.Env, *store.Store) error
	Gateway              func(context.Context, *worker.Runtime, outside.Settings) error
	Demo                 Demo
}

// Demo is the scripted model.
type Demo struct {
	Model string
	// Questions returns those that it has a script for.
	Questions func() []string
	// Serve answers, each time after a delay, until drained is closed or ctx ends.
	Serve func(ctx context.Context, listener net.Listener, delay time.Duration, drained <-chan struct{}) error
}

// DesignNames returns the designs' names.
func (s Services) DesignNames() (names []string) {
	for _, design := range s.Designs {
		names = append(names, design.Name)
	}
	return names
}

// Names returns the name of every service.
func (s Services) Names() []string {
	names := []string{schedulerService, collectorService}
	for _, role := range s.roles() {
		names = append(names, role.Name)
	}
	return append(names, outside.Gateway, worker.DemoService)
}

// Prompts returns the built-in prompts, by name.
func (s Services) Prompts() map[string]*agent.Prompt { return promptsOf(s.roles()) }

func (s Services) roles() (roles []*agent.Role) {
	for _, design := range s.Designs {
		roles = appendNew(roles, design.Roles...)
	}
	return append(roles, s.OtherRoles...)
}

// role returns the role that has a name, or nil.
func (s Services) role(name string) *agent.Role {
	for _, role := range s.roles() {
		if role.Name == name {
			return role
		}
	}
	return nil
}

// process runs services. Serve and an embedded run both use it, so there is one code path.
type process struct {
	*Client
	ServeOptions
	bus      *bus.Bus
	store    *store.Store
	registry *prometheus.Registry
	drain    <-chan struct{}

	runtime *worker.Runtime
}

// start returns once every service answers requests. wait returns when they have drained, or when ctx has ended.
func (p *process) start(ctx context.Context, names []string) (wait func() error, err error) {
	ready := make(chan struct{}, len(names))
	p.runtime = &worker.Runtime{Providers: worker.NewProviders(p.bus, p.endpoints()), Env: &service.Env{
		Bus: p.bus, Boards: blackboard.NewStore(p.bus, names...), Metrics: metrics.New(p.registry), Log: p.log,
		SQL: p.databases.SQL, DatabaseFingerprint: sqltool.Fingerprint(p.databaseURL()),
		Setting: p.settings.Get, Patience: p.Patience(), Slots: p.Slots, Drain: p.drain,
		Ready: func() { ready <- struct{}{} },
	}}
	group, ctx := errgroup.WithContext(ctx)
	var callers sync.WaitGroup
	for _, name := range names {
		if name != worker.DemoService {
			callers.Add(1)
			group.Go(func() error {
				defer callers.Done()
				return p.serve(ctx, name)
			})
		}
	}
	if slices.Contains(names, worker.DemoService) {
		group.Go(func() error { return p.serveDemo(ctx, callers.Wait) })
	}
	wait = func() error {
		defer p.runtime.Providers.Close()
		return group.Wait()
	}
	for range names {
		select {
		case <-ready:
		case <-ctx.Done():
			return wait, cmp.Or(wait(), ctx.Err())
		}
	}
	return wait, nil
}

func (p *process) serve(ctx context.Context, name string) error {
	services := p.config.Services
	switch name {
	case schedulerService:
		return services.Scheduler(ctx, p.runtime.Env, p.store)
	case collectorService:
		return services.Collector(ctx, p.runtime.Env, p.store)
	case outside.Gateway:
		agents, err := p.agents()
		if err != nil {
			return err
		}
		return services.Gateway(ctx, p.runtime, agents)
	}
	if role := services.role(name); role != nil {
		return p.runtime.Serve(ctx, role)
	}
	return usererr.New("this masbench has no service %q", name)
}

// serveDemo runs the scripted model. It outlasts the roles beside it, which may call it while they drain.
func (p *process) serveDemo(ctx context.Context, waitForCallers func()) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.DemoListen)
	if err != nil {
		return fmt.Errorf("%s: %w", worker.DemoService, err)
	}
	address := cmp.Or(p.DemoAdvertise, "http://"+dialable(listener.Addr())+"/v1")
	if p.bus != nil {
		stop, err := p.runtime.AnswerHello(worker.DemoService, map[string]string{service.SettingEndpoint: address})
		if err != nil {
			return err
		}
		defer stop()
	}
	p.log.Info("the scripted model is listening", zap.String("role", worker.DemoService), zap.String("endpoint", address))
	p.runtime.Ready()
	drained := make(chan struct{})
	go func() {
		select {
		case <-p.drain:
			waitForCallers()
			close(drained)
		case <-ctx.Done():
		}
	}()
	return p.config.Services.Demo.Serve(ctx, listener, p.DemoLatency, drained)
}

// dialable returns a listener's address as this machine can dial it.
func dialable(listening net.Addr) string {
	if tcp, ok := listening.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	return listening.String()
}
