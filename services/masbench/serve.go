package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/scheduler"
)

const (
	defaultSlots = 256
	// A stack's servers may start a little after its services.
	startPatience = 15 * time.Second
)

type demoFlags struct {
	Listen    string        `default:"127.0.0.1:8089" placeholder:"ADDR" help:"Where demo-model listens (default ${default})."`
	Advertise string        `placeholder:"URL" help:"The base URL at which workers on other machines reach demo-model."`
	Latency   time.Duration `placeholder:"1s" help:"How long demo-model takes over each reply."`
}

type serveCmd struct {
	Services      []string   `arg:"" name:"service" help:"Services to run, or all."`
	Slots         smallCount `placeholder:"256" help:"Steps that each service works on at once (or WORKER_SLOTS)."`
	MetricsListen string     `placeholder:"ADDR" help:"Serve /metrics and /healthz here (or METRICS_LISTEN)."`
	outsideFlag
	demoFlags
}

func (c *serveCmd) Run(ctx context.Context, a *app) error {
	names, err := c.names()
	if err != nil {
		return err
	}
	if slices.Contains(names, outside.Gateway) {
		if err := c.readAgents(a); err != nil {
			return err
		}
	}
	slots, err := a.countSetting("WORKER_SLOTS")
	if err != nil {
		return err
	}
	h, err := a.newHost("")
	if err != nil {
		return err
	}
	defer h.close()
	if h.log, err = a.newLogger(true); err != nil {
		return err
	}
	if err := h.openForServices(ctx, names); err != nil {
		return err
	}
	p := &process{
		host: h, providers: endpointFlag{}.providers(a), slots: cmp.Or(int(c.Slots), slots, defaultSlots),
		demo: c.demoFlags, drain: ctx.Done(), registry: prometheus.NewRegistry(),
	}
	running, stop := context.WithCancel(a.forced)
	defer stop()
	wait, err := p.start(running, names)
	if err != nil {
		return err
	}
	if err := p.serveMetrics(ctx, cmp.Or(c.MetricsListen, a.settings.Get("METRICS_LISTEN"))); err != nil {
		stop()
		return errors.Join(err, wait())
	}
	h.log.Info("serving", zap.Strings("services", names), zap.String("version", versionText()))
	defer context.AfterFunc(ctx, func() { h.log.Info("draining; a second signal stops at once") })()
	return wait()
}

func (c *serveCmd) names() (names []string, err error) {
	if c.Latency < 0 {
		return nil, usererr.New("--latency must not be negative")
	}
	known := serviceNames()
	for _, name := range c.Services {
		switch {
		case name == "all":
			return known, nil
		case !slices.Contains(known, name):
			return nil, usererr.New("there is no service %q (there are %s, or all)%s",
				name, strings.Join(known, ", "), sheet.Suggest(name, known))
		case !slices.Contains(names, name):
			names = append(names, name)
		}
	}
	return names, nil
}

// openForServices connects to what the services use, and no more: a role needs no results database.
func (h *host) openForServices(ctx context.Context, names []string) error {
	keepsRecords := slices.Contains(names, scheduler.Name) || slices.Contains(names, collector.Name)
	switch {
	case !h.onStack() && slices.Equal(names, []string{worker.DemoService}):
		return nil
	case !h.onStack():
		return usererr.New("serve needs NATS_URL, such as nats://localhost:4222")
	case keepsRecords && h.resultsURL == "":
		return usererr.New("the scheduler and the collector need RESULTS_URL, " +
			"such as postgres://user:password@localhost/masbench")
	}
	began := time.Now()
	err := retry.While(ctx, func(err error) bool {
		if usererr.Is(err) || time.Since(began) > startPatience {
			return false
		}
		h.log.Warn("waiting for the stack", zap.Error(err))
		return true
	}, func() (err error) {
		if err = h.connectBus(ctx, "masbench "+strings.Join(names, " ")); err == nil && keepsRecords {
			err = h.openStore(ctx)
		}
		return err
	})
	if err == nil {
		_, err = h.openSQL(h.app.settings.Get("DATABASE_URL"))
	}
	return err
}

func (p *process) serveMetrics(ctx context.Context, address string) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("--metrics-listen: %w", err)
	}
	p.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(p.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if p.bus != nil && !p.bus.Conn.IsConnected() {
			http.Error(w, "not connected to NATS", http.StatusServiceUnavailable)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends only by Close.
	p.onClose(func() { _ = server.Close() })
	return nil
}
