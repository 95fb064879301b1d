package experiment

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/embedded/broker"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// causeAbandoned is why a run is paused whose process was killed.
const causeAbandoned = "its process ended"

// startWorkers connects a run to its workers. Without a stack it starts them, and a NATS, in this process.
func (r *Run) startWorkers() error {
	c := r.client
	if r.bus = c.stack; !c.OnStack() {
		if err := r.startEmbeddedNATS(c.config.Abort); err != nil {
			return err
		}
	}
	if err := r.listen(); err != nil {
		return err
	}
	names := append(r.Roles(), collectorService)
	switch {
	case c.OnStack() && !c.mustStandIn(names):
		return nil
	case c.OnStack():
		c.notify(Note, "the stack's workers are not running, so this command does their work. "+
			"`docker compose up -d` starts them.")
	case len(r.GetModels()) > 0 && r.GetBackend() == BackendDemo:
		names = append(names, schedulerService, worker.DemoService)
	default:
		names = append(names, schedulerService)
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &process{Client: c, bus: r.bus, store: c.db.Only(r.GetId()), registry: prometheus.NewRegistry()}
	p.Slots, p.DemoListen = max(1024, int(r.GetConcurrency())), "127.0.0.1:0"
	wait, err := p.start(ctx, names)
	r.closers.add(func() {
		stop()
		_ = wait() // A service fails only as it starts.
	})
	return err
}

// startEmbeddedNATS makes the run this process's, and starts a NATS for it alone.
func (r *Run) startEmbeddedNATS(ctx context.Context) error {
	c, id := r.client, r.GetId()
	dir, err := embedded.NATSDir(c.config.State)
	if err != nil {
		return err
	}
	if r.GetKind() == pb.KindExperiment {
		lock, err := embedded.Lock(c.config.State)
		if err != nil {
			return err
		}
		r.closers.add(func() { _ = lock.Close() })
	}
	release, err := c.postgres.ClaimRun(ctx, id)
	if err != nil {
		return err
	}
	r.closers.add(release)
	if r.GetKind() != pb.KindExperiment {
		// A question has a folder of its own, so that any number can be asked beside an experiment.
		parent := dir
		dir = filepath.Join(parent, id)
		r.closers.add(func() { _ = c.removeNATS(context.WithoutCancel(ctx), parent, id) }) // A later command tries again.
	}
	server, err := broker.Start(dir, c.outage.of("the embedded NATS"))
	if err != nil {
		return err
	}
	r.closers.add(server.Close)
	conn, err := server.Connect(bus.ConnectOptions("masbench")...)
	if err != nil {
		return fmt.Errorf("connect to the embedded NATS: %w", err)
	}
	if r.bus, err = c.openBus(ctx, conn, &r.closers); err != nil {
		return err
	}
	// What an earlier process left going must not go on, and spend, before it is resumed.
	return errors.Join(c.db.Abandon(ctx, id, causeAbandoned), r.bus.DropSteps(ctx), c.clearDeleted(ctx, r.bus))
}

// mustStandIn reports whether this process may serve a stack's services itself, and none of them is running.
// Compose's app needs it: were they its dependencies, each `docker compose run` would scale them back to one.
func (c *Client) mustStandIn(names []string) bool {
	ctx, cancel := context.WithTimeout(c.config.Abort, helloTimeout)
	defer cancel()
	return c.settings.Get("STAND_IN") == "true" && !slices.ContainsFunc(names, func(name string) bool {
		err := c.stack.Ask(ctx, bus.HelloSubject(name), &pb.Model{Provider: worker.DemoProvider}, &pb.Hello{})
		return !errors.Is(err, bus.ErrNobody)
	})
}
