package bus

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/testenv/natstest"
	"github.com/masbench/masbench/proto/pb"
)

const shortAckWait = 300 * time.Millisecond

func open(t *testing.T, url string) *Bus {
	conn, err := nats.Connect(url, ConnectOptions(t.Name())...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	b, err := Open(t.Context(), conn, Options{AckWait: shortAckWait}, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func hand(t *testing.T, b *Bus, run string, seq, turn int32) {
	t.Helper()
	if err := b.Enqueue(t.Context(), "role",
		&pb.Step{Key: &pb.TrialKey{Run: run, Seq: seq, Epoch: 1}, Number: turn}); err != nil {
		t.Fatal(err)
	}
}

// consume works on the role's steps until the test ends, or until the returned function drains it.
func consume(t *testing.T, b *Bus, slots int, handle func(context.Context, Delivery) error) (drain func()) {
	draining := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() { b.Consume(t.Context(), Queue{Role: "role", Slots: slots, Handle: handle, Drain: draining}) })
	t.Cleanup(running.Wait)
	return func() {
		close(draining)
		running.Wait()
	}
}

// holding passes each delivery on, and keeps its slot until release is closed.
func holding(got chan<- Delivery, release <-chan struct{}) func(context.Context, Delivery) error {
	return func(ctx context.Context, d Delivery) error {
		got <- d
		select {
		case <-release:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func depth(t *testing.T, b *Bus) uint64 {
	t.Helper()
	depths, err := b.Depths(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return depths["role"]
}

func TestAStepThatIsQueuedIsNotQueuedAgain(t *testing.T) {
	b := open(t, natstest.Start(t))
	if _, err := b.durable(t.Context(), "role"); err != nil {
		t.Fatal(err)
	}
	hand(t, b, "r", 7, 0)
	hand(t, b, "r", 7, 0)
	hand(t, b, "r", 7, 1)
	hand(t, b, "other", 8, 0)
	if got := depth(t, b); got != 3 {
		t.Errorf("%d steps are queued, want 3", got)
	}
	if queued, err := b.Queued(t.Context(), "r"); err != nil || len(queued) != 1 || !queued["r.7.1"] {
		t.Errorf("the run's queued trials are %v (%v)", queued, err)
	}
	if err := b.Clear(t.Context(), "r"); err != nil || depth(t, b) != 1 {
		t.Errorf("clearing one run left %d steps (%v), want the other run's", depth(t, b), err)
	}
}

func TestAWorkerTakesOnlyAsManyStepsAsItHasFreeSlots(t *testing.T) {
	url := natstest.Start(t)
	b := open(t, url)
	// More than JetStream's default MaxAckPending, and more than one fetch.
	const first, second, all = 3, 1100, 1200
	for seq := range int32(all) {
		hand(t, b, "r", seq, 0)
	}
	got := make(chan Delivery, 2*all)
	taken := 0
	for _, slots := range []int{first, second} {
		consume(t, open(t, url), slots, holding(got, nil))
		for range slots {
			<-got
		}
		if taken += slots; depth(t, b) != uint64(all-taken) {
			t.Errorf("with %d slots in all, %d steps are left, want %d", taken, depth(t, b), all-taken)
		}
	}
}

func TestHeartbeatsKeepASlowStepWhileAFailedOneComesAgain(t *testing.T) {
	url := natstest.Start(t)
	b := open(t, url)
	slow, release := make(chan Delivery, 10), make(chan struct{})
	drain := consume(t, b, 1, holding(slow, release))
	hand(t, b, "r", 1, 0)
	<-slow

	// Each failure takes an ack time to come back, which measures how long the slow step has been held.
	failing := make(chan Delivery, 100)
	consume(t, open(t, url), 5, func(_ context.Context, d Delivery) error {
		failing <- d
		return errors.New("not now")
	})
	hand(t, b, "r", 2, 0)
	for delivery := range 5 {
		if d := <-failing; d.GetKey().GetSeq() != 2 || d.Again != (delivery > 0) {
			t.Fatalf("delivery %d is of trial %d, with Again %v", delivery, d.GetKey().GetSeq(), d.Again)
		}
	}
	close(release)
	drain()
	if len(slow) > 0 && (<-slow).GetKey().GetSeq() == 1 {
		t.Error("the slow step came twice")
	}
}

func TestAWorkerOutlivesTheLossOfItsStream(t *testing.T) {
	b := open(t, natstest.Start(t))
	got := make(chan Delivery, 1)
	consume(t, b, 1, func(_ context.Context, d Delivery) error {
		got <- d
		return nil
	})
	hand(t, b, "r", 1, 0)
	<-got
	if err := errors.Join(b.js.DeleteStream(t.Context(), StreamName), b.Restore(t.Context())); err != nil {
		t.Fatal(err)
	}
	hand(t, b, "r", 2, 0)
	if d := <-got; d.GetKey().GetSeq() != 2 {
		t.Errorf("got %v", d)
	}
}

func TestAskingNobodyFailsAtOnce(t *testing.T) {
	b := open(t, natstest.Start(t))
	if err := b.Ask(t.Context(), HelloSubject("absent"), &pb.Model{}, &pb.Hello{}); !errors.Is(err, ErrNobody) {
		t.Errorf("got %v", err)
	}
}
