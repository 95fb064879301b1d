package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/demomodel"
	"github.com/masbench/masbench/services/gateway"
	"github.com/masbench/masbench/services/scheduler"
)

// process runs services. `serve` and an embedded run both use it, so there is one code path.
type process struct {
	*host
	providers endpoints.Settings
	slots     int
	demo      demoFlags
	drain     <-chan struct{}
	registry  *prometheus.Registry

	runtime *worker.Runtime
}

// serviceNames lists every service.
func serviceNames() []string {
	names := []string{scheduler.Name, collector.Name}
	for _, role := range allRoles() {
		names = append(names, role.Name)
	}
	return append(names, outside.Gateway, worker.DemoService)
}

// roleNames returns the roles that a run uses, each once.
func roleNames(run *pb.Run) (names []string) {
	for _, variant := range run.GetVariants() {
		for _, name := range variant.GetRoles() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (p *process) serve(ctx context.Context, name string) error {
	switch name {
	case scheduler.Name:
		return scheduler.Serve(ctx, p.runtime.Env, p.db)
	case collector.Name:
		return collector.Serve(ctx, p.runtime.Env, p.db)
	case outside.Gateway:
		return gateway.Serve(ctx, p.runtime, p.app.gateway)
	}
	for _, role := range allRoles() {
		if role.Name == name {
			return p.runtime.Serve(ctx, role)
		}
	}
	return usererr.New("this masbench has no service %q", name)
}

// start returns once every service answers requests. wait returns when they have drained, or when ctx has ended.
func (p *process) start(ctx context.Context, names []string) (wait func() error, err error) {
	patience, err := p.app.patience()
	if err != nil {
		return func() error { return nil }, err
	}
	ready := make(chan struct{}, len(names))
	p.registry = cmp.Or(p.registry, prometheus.NewRegistry())
	p.runtime = &worker.Runtime{Providers: worker.NewProviders(p.bus, p.providers), Env: &service.Env{
		Bus: p.bus, Boards: blackboard.NewStore(p.bus, names...), Metrics: metrics.New(p.registry), Log: p.log,
		SQL: p.databases.SQL, DatabaseFingerprint: sqltool.Fingerprint(p.databases.UserURL),
		Setting: p.app.settings.Get, Patience: patience, Slots: p.slots, Drain: p.drain, Ready: func() {
			ready <- struct{}{}
		},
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

// serveDemo runs the scripted model. It outlasts the roles beside it, which may call it while they drain.
func (p *process) serveDemo(ctx context.Context, waitForCallers func()) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", p.demo.Listen)
	if err != nil {
		return fmt.Errorf("%s: %w", worker.DemoService, err)
	}
	address := cmp.Or(p.demo.Advertise, "http://"+reachable(listener.Addr())+"/v1")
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
	return demomodel.Serve(ctx, listener, p.demo.Latency, drained)
}

// reachable returns a listener's address as this machine can dial it.
func reachable(listening net.Addr) string {
	if tcp, ok := listening.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	return listening.String()
}
