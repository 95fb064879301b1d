package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/embedded/broker"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/scheduler"
)

// causeAbandoned is why a run is paused whose command was killed.
const causeAbandoned = "its process ended"

// openRuntime is for commands that run trials. It joins a stack, or else starts or joins the state folder's PostgreSQL.
func (a *app) openRuntime(ctx context.Context, state string) (*host, error) {
	h, err := a.newHost(state)
	if err == nil && !h.onStack() && h.resultsURL != "" {
		err = usererr.New("RESULTS_URL is set and NATS_URL is not: set both to use a stack, " +
			"or neither for the embedded servers")
	}
	if err == nil {
		err = h.openPostgres(ctx, embedded.StartPostgres)
	}
	if err == nil && h.onStack() {
		err = h.connectBus(ctx, "masbench")
	}
	if err == nil {
		err = h.openStore(ctx)
	}
	return h.orClosed(err)
}

// pauseAbandoned makes the record true of the state folder's runs whose commands were killed.
func (h *host) pauseAbandoned(ctx context.Context) error {
	runs, err := h.db.Runs(ctx, store.Filter{})
	for _, run := range runs {
		if err == nil && (run.Status == pb.StatusRunning || run.Scheduler != "") {
			err = h.postgres.IfUnclaimed(ctx, run.ID, func() error { return h.db.Abandon(ctx, run.ID, causeAbandoned) })
		}
	}
	return err
}

// startEmbedded makes a run this process's, and starts a NATS for it alone.
func (h *host) startEmbedded(ctx context.Context, run *pb.Run) error {
	dir, err := embedded.NATSDir(h.state)
	if err != nil {
		return err
	}
	id, experiment := run.GetId(), run.GetKind() == pb.KindExperiment
	if experiment {
		lock, err := embedded.Lock(h.state)
		if err != nil {
			return err
		}
		h.onClose(func() { _ = lock.Close() })
	}
	release, err := h.postgres.ClaimRun(ctx, id)
	if err != nil {
		return err
	}
	h.onClose(release)
	h.db.ClaimOnly(id)
	if !experiment {
		// A question has a folder of its own, so that any number can be asked beside an experiment.
		parent := dir
		dir = filepath.Join(parent, id)
		h.onClose(func() { _ = h.removeNATS(context.WithoutCancel(ctx), parent, id) }) // A later sweep tries again.
	}

	// A busy run makes garbage fast over a small live heap. Memory that is held and never touched costs
	// nothing, and lets that much more garbage gather between collections.
	headroom := make([]byte, 64<<20)
	h.onClose(func() { runtime.KeepAlive(headroom) })

	nats, err := broker.Start(dir, h.outage.of("the embedded NATS"))
	if err != nil {
		return err
	}
	h.onClose(nats.Close)
	conn, err := nats.Connect(bus.ConnectOptions("masbench")...)
	if err != nil {
		return fmt.Errorf("connect to the embedded NATS: %w", err)
	}
	if err := h.openBus(ctx, conn); err != nil {
		return err
	}
	// What an earlier process left going must not go on, and spend, before it is resumed.
	return errors.Join(h.db.Abandon(ctx, id, causeAbandoned), h.bus.DropSteps(ctx), h.clearDeleted(ctx))
}

// startWorkers runs in this process the services that a run needs. On a stack they are running already.
func (h *host) startWorkers(run *pb.Run, providers endpoints.Settings) error {
	if !h.onStack() {
		if err := h.startEmbedded(h.app.forced, run); err != nil {
			return err
		}
	}
	names := append(roleNames(run), collector.Name)
	switch {
	case h.onStack() && !h.standsIn(names):
		return nil
	case h.onStack():
		h.app.say("note: the stack's workers are not running, so this command does their work. " +
			"`docker compose up -d` starts them.")
	case len(run.GetModels()) > 0 && run.GetBackend() == backendDemo:
		names = append(names, scheduler.Name, worker.DemoService)
	default:
		names = append(names, scheduler.Name)
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &process{
		host: h, providers: providers, slots: max(1024, int(run.GetConcurrency())), demo: demoFlags{Listen: "127.0.0.1:0"},
	}
	wait, err := p.start(ctx, names)
	h.onClose(func() {
		stop()
		_ = wait() // A service fails only as it starts.
	})
	return err
}

// standsIn reports whether this command may serve a stack's services itself, and none of them is running.
// Compose's app needs it: were they its dependencies, each `docker compose run` would scale them back to one.
func (h *host) standsIn(names []string) bool {
	ctx, cancel := context.WithTimeout(h.app.forced, helloPatience)
	defer cancel()
	return h.app.settings.Get("STAND_IN") == "true" && !slices.ContainsFunc(names, func(name string) bool {
		return !errors.Is(h.bus.Ask(ctx, bus.HelloSubject(name), &pb.Model{Provider: worker.DemoProvider}, &pb.Hello{}),
			bus.ErrNobody)
	})
}
