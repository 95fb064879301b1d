package bus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A draining worker lets its last fetch run out, so that no step is left delivered and unseen.
	fetchWait = time.Second
	// Each fetch has a buffer of its size.
	largestFetch = 512
)

// Delivery is a step as a worker receives it.
type Delivery struct {
	*pb.Step
	// Again is set when a worker may have begun this step before.
	Again bool
	// Abandoned is set when one did take it, and went silent.
	Abandoned bool
}

// Queue describes one process's share of a role's work.
type Queue struct {
	Role string
	// Slots is the most steps that this process works on at once.
	Slots int
	// Handle works on a step. On an error the step is left to be delivered again.
	Handle func(context.Context, Delivery) error
	// Drain is closed to take no more steps and finish those that have begun.
	Drain <-chan struct{}
}

type consumer struct {
	Queue
	bus   *Bus
	slots chan struct{}
	work  sync.WaitGroup

	mu     sync.Mutex
	active map[string]jetstream.Msg
}

// Consume works on a role's steps until it has drained or ctx ends. It outlasts any fault of NATS.
func (b *Bus) Consume(ctx context.Context, queue Queue) {
	c := &consumer{Queue: queue, bus: b, slots: make(chan struct{}, queue.Slots), active: map[string]jetstream.Msg{}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go c.heartbeat(ctx)
	defer c.work.Wait()

	var durable jetstream.Consumer
	for {
		free, ok := c.freeSlots(ctx)
		if !ok {
			return
		}
		var err error
		if durable == nil {
			durable, err = b.durable(ctx, c.Role)
		}
		if err == nil {
			err = c.fetch(ctx, durable, free)
		}
		if err != nil && ctx.Err() == nil {
			b.log.Warn("cannot fetch steps; trying again", zap.String("role", c.Role), zap.Error(err))
			durable = nil
			retry.Sleep(ctx, fetchWait/2)
		}
	}
}

func (b *Bus) durable(ctx context.Context, role string) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	durable, err := b.js.Consumer(ctx, StreamName, role)
	if err == nil && durable.CachedInfo().Config.AckWait == b.options.AckWait {
		return durable, nil
	}
	if err := b.Restore(ctx); err != nil {
		return nil, err
	}
	return b.js.CreateOrUpdateConsumer(ctx, StreamName, jetstream.ConsumerConfig{
		Durable:       role,
		FilterSubject: stepPrefix + role + ".>",
		AckWait:       b.options.AckWait,
		// The scheduler's window and the workers' slots are the limits.
		MaxAckPending: -1,
		MaxWaiting:    1 << 16,
		MemoryStorage: b.options.Private,
	})
}

// freeSlots waits until a slot is free and counts the free ones. It reports false when it is time to stop.
func (c *consumer) freeSlots(ctx context.Context) (int, bool) {
	select {
	case c.slots <- struct{}{}:
		<-c.slots
	case <-c.Drain:
	case <-ctx.Done():
	}
	select {
	case <-c.Drain:
		return 0, false
	default:
		return min(cap(c.slots)-len(c.slots), largestFetch), ctx.Err() == nil
	}
}

func (c *consumer) fetch(ctx context.Context, durable jetstream.Consumer, free int) error {
	batch, err := durable.Fetch(free, jetstream.FetchMaxWait(fetchWait))
	if err != nil {
		return err
	}
	for messages := batch.Messages(); ; {
		select {
		case msg, ok := <-messages:
			if !ok {
				if err := batch.Error(); !errors.Is(err, nats.ErrTimeout) {
					return err
				}
				return nil
			}
			c.start(ctx, msg)
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *consumer) start(ctx context.Context, msg jetstream.Msg) {
	c.mu.Lock()
	_, begun := c.active[msg.Subject()]
	c.active[msg.Subject()] = msg
	c.mu.Unlock()
	if begun {
		// Heartbeats were missed during an outage, but the work goes on here.
		return
	}
	c.slots <- struct{}{}
	c.work.Go(func() {
		err := c.handle(ctx, msg)
		c.mu.Lock()
		msg = c.active[msg.Subject()]
		delete(c.active, msg.Subject())
		c.mu.Unlock()
		if err == nil {
			// A lost acknowledgement only brings a delivery that finds its turn over.
			_ = msg.Ack()
		}
		<-c.slots
	})
}

func (c *consumer) handle(ctx context.Context, msg jetstream.Msg) error {
	step := &pb.Step{}
	meta, err := msg.Metadata()
	if err = errors.Join(err, proto.Unmarshal(msg.Data(), step)); err != nil {
		c.bus.log.Error("dropping a step that cannot be read", zap.String("subject", msg.Subject()), zap.Error(err))
		return nil
	}
	err = c.Handle(ctx,
		Delivery{Step: step, Again: meta.NumDelivered > 1 || step.GetResent(), Abandoned: meta.NumDelivered > 1})
	if err != nil && ctx.Err() == nil {
		c.bus.log.Warn("step left unfinished", append(LogFields(step.GetKey(), c.Role), zap.Error(err))...)
	}
	return err
}

func (c *consumer) heartbeat(ctx context.Context) {
	for retry.Sleep(ctx, c.bus.options.AckWait/3) {
		c.mu.Lock()
		for _, msg := range c.active {
			// If heartbeats are lost, the blackboard's revision decides whose work counts.
			_ = msg.InProgress()
		}
		c.mu.Unlock()
	}
}

// LogFields names a trial and a role in a log line.
func LogFields(key *pb.TrialKey, role string) []zap.Field {
	return []zap.Field{
		zap.String("run", key.GetRun()), zap.Int32("trial", key.GetSeq()), zap.Int32("epoch", key.GetEpoch()),
		zap.String("role", role),
	}
}
