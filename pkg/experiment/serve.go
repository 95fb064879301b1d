package experiment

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
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/worker"
)

const (
	defaultSlots = 256
	// A stack's servers may start a little after its services.
	startTimeout = 15 * time.Second
)

// ServeOptions are the settings of a process that serves a stack.
type ServeOptions struct {
	// Slots is the most steps that each service works on at once. It replaces WORKER_SLOTS.
	Slots int
	// MetricsListen is where /metrics and /healthz are served. It replaces METRICS_LISTEN.
	MetricsListen string
	// The scripted model listens at DemoListen, tells workers the base URL DemoAdvertise, and takes DemoLatency to reply.
	DemoListen, DemoAdvertise string
	DemoLatency               time.Duration
}

// Serve runs some of Services.Names, or "all", for a stack. When ctx ends they finish the work in hand, unless
// Config.Abort ends too.
func (c *Client) Serve(ctx context.Context, names []string, options ServeOptions) error {
	names, err := c.serviceNames(names)
	if err != nil {
		return err
	}
	if _, err := c.agents(); err != nil && slices.Contains(names, outside.Gateway) {
		return err
	}
	slots, err := config.Parsed(c.settings, "WORKER_SLOTS", config.ParseCount, defaultSlots)
	if err != nil {
		return err
	}
	c.log, options.Slots = c.config.Log, cmp.Or(options.Slots, int(slots))
	if err := c.connectFor(ctx, names); err != nil {
		return err
	}
	p := &process{
		Client: c, ServeOptions: options, bus: c.stack, store: c.db, registry: prometheus.NewRegistry(), drain: ctx.Done(),
	}
	running, stop := context.WithCancel(c.config.Abort)
	defer stop()
	wait, err := p.start(running, names)
	if err != nil {
		return err
	}
	if err := p.serveMetrics(ctx, cmp.Or(options.MetricsListen, c.settings.Get("METRICS_LISTEN"))); err != nil {
		stop()
		return errors.Join(err, wait())
	}
	c.log.Info("serving", zap.Strings("services", names), zap.String("version", c.config.Version))
	defer context.AfterFunc(ctx, func() { c.log.Info("draining; a second signal stops at once") })()
	return wait()
}

func (c *Client) serviceNames(given []string) ([]string, error) {
	known := c.config.Services.Names()
	for _, name := range given {
		if name == all {
			return known, nil
		} else if !slices.Contains(known, name) {
			return nil, usererr.New("there is no service %q (there are %s, or all)%s",
				name, strings.Join(known, ", "), sheet.Suggest(name, known))
		}
	}
	return appendNew(nil, given...), nil
}

// connectFor connects to what the services use, and no more: a role needs no results database.
func (c *Client) connectFor(ctx context.Context, names []string) error {
	keepsRecords := slices.Contains(names, schedulerService) || slices.Contains(names, collectorService)
	switch {
	case !c.OnStack() && slices.Equal(names, []string{worker.DemoService}):
		return nil
	case !c.OnStack():
		return usererr.New("serve needs NATS_URL, such as nats://localhost:4222")
	case keepsRecords && c.resultsURL == "":
		return usererr.New("the scheduler and the collector need RESULTS_URL, " +
			"such as postgres://user:password@localhost/masbench")
	}
	began := time.Now()
	err := retry.While(ctx, func(err error) bool {
		if usererr.Is(err) || time.Since(began) > startTimeout {
			return false
		}
		c.log.Warn("waiting for the stack", zap.Error(err))
		return true
	}, func() (err error) {
		if err = c.connectStack(ctx, "masbench "+strings.Join(names, " ")); err == nil && keepsRecords {
			err = c.openStore(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.openSQL()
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
	p.closers.add(func() { _ = server.Close() })
	return nil
}
