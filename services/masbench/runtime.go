package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/embedded"
	"github.com/masbench/masbench/pkg/embedded/broker"
	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/scheduler"
)

// openRuntime is for commands that run trials. It joins a stack, or else takes the state folder and starts its servers.
func (a *app) openRuntime(ctx context.Context, state string) (*host, error) {
	h, err := a.newHost(state)
	switch {
	case err != nil:
	case h.onStack():
		err = h.joinStack(ctx)
	case h.resultsURL != "":
		err = usererr.New("RESULTS_URL is set and NATS_URL is not: set both to use a stack, or neither for the embedded servers")
	default:
		err = h.startEmbedded(ctx)
	}
	return h.orClosed(err)
}

func (h *host) joinStack(ctx context.Context) error {
	if err := h.openPostgres(ctx, embedded.StartPostgres); err != nil {
		return err
	}
	if err := h.connectBus(ctx, "masbench"); err != nil {
		return err
	}
	return h.openStore(ctx)
}

func (h *host) startEmbedded(ctx context.Context) error {
	lock, err := embedded.Lock(h.state)
	if errors.Is(err, embedded.ErrInUse) {
		return usererr.New("%w", err)
	} else if err != nil {
		return err
	}
	h.onClose(func() { _ = lock.Close() })

	// A busy run makes garbage fast over a small live heap. Memory that is held and never touched costs
	// nothing, and lets that much more garbage gather between collections.
	headroom := make([]byte, 64<<20)
	h.onClose(func() { runtime.KeepAlive(headroom) })

	var nats *broker.NATS
	var starting errgroup.Group
	starting.Go(func() (err error) {
		nats, err = broker.Start(h.state)
		return err
	})
	if err = h.openPostgres(ctx, embedded.StartPostgres); err == nil {
		err = h.openStore(ctx)
	}
	if natsErr := starting.Wait(); natsErr != nil {
		return errors.Join(err, natsErr)
	}
	h.onClose(nats.Close)
	if err != nil {
		return err
	}
	conn, err := nats.Connect(bus.ConnectOptions("masbench")...)
	if err != nil {
		return fmt.Errorf("connect to the embedded NATS: %w", err)
	}
	if err := h.openBus(ctx, conn); err != nil {
		return err
	}
	// What an earlier process left going must not go on, and spend, beside this one. It waits for `resume`.
	return errors.Join(h.db.PauseAll(ctx, "its process ended"), h.bus.DropSteps(ctx))
}

// startWorkers runs in this process the services that a run needs. On a stack they are running already.
func (h *host) startWorkers(run *pb.Run, providers llm.Settings) error {
	names := append(roleNames(run), collector.Name)
	switch {
	case h.onStack() && !h.standsIn(names):
		return nil
	case h.onStack():
		h.app.say("note: the stack's workers are not running, so this command does their work. `docker compose up -d` starts them.")
	case len(run.GetModels()) > 0 && run.GetBackend() == backendDemo:
		names = append(names, scheduler.Name, worker.DemoService)
	default:
		names = append(names, scheduler.Name)
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &process{host: h, providers: providers, slots: max(1024, int(run.GetConcurrency())), demo: demoFlags{Listen: "127.0.0.1:0"}}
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
		return !errors.Is(h.bus.Ask(ctx, bus.HelloSubject(name), &pb.Model{Provider: worker.DemoProvider}, &pb.Hello{}), bus.ErrNobody)
	})
}
