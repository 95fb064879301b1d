package blackboard

import (
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/testenv/bustest"
	"github.com/masbench/masbench/proto/pb"
)

var key = &pb.TrialKey{Run: "r", Seq: 3, Epoch: 1}

func started(t *testing.T) *Store {
	b := bustest.Open(t)
	s := NewStore(b, "local")
	if err := s.Start(t.Context(),
		&pb.Blackboard{Key: key, Next: "remote", Question: "first", Log: &pb.Log{}}); err != nil {
		t.Fatal(err)
	}
	return s
}

func latest(t *testing.T, s *Store) *Board {
	t.Helper()
	board, err := s.Latest(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	return board
}

func TestOfTwoWorkersOnOneRevisionOnlyTheFirstWrites(t *testing.T) {
	s := started(t)
	winner, loser := latest(t, s), latest(t, s)
	winner.Question, loser.Question = "winner", "loser"
	if err := s.Save(t.Context(), winner); err != nil {
		t.Fatal(err)
	}
	if saved, undone := s.HandOff(t.Context(), loser), s.Undo(t.Context(), loser); !errors.Is(saved, ErrSuperseded) ||
		!errors.Is(undone, ErrSuperseded) {
		t.Errorf("the loser got %v and %v", saved, undone)
	}
	winner.Question = "unsaved"
	if err := s.Undo(t.Context(), winner); err != nil || winner.GetQuestion() != "winner" {
		t.Errorf("undoing gave %q (%v)", winner.GetQuestion(), err)
	}
}

func TestTheShortcutNeverStandsInForANewerBlackboard(t *testing.T) {
	s := started(t)
	for _, again := range []bool{false, true} {
		cache := latest(t, s)
		cache.Next, cache.Question = "local", "handed"
		if err := s.HandOff(t.Context(), cache); err != nil {
			t.Fatal(err)
		}
		_, step := cache.step()
		newer := latest(t, s)
		newer.Question = "newer"
		if err := s.Save(t.Context(), newer); err != nil {
			t.Fatal(err)
		}
		if !again {
			_, step = newer.step()
		}
		if got, err := s.Load(t.Context(), bus.Delivery{Step: step, Again: again}); err != nil ||
			got.GetQuestion() != "newer" {
			t.Errorf("again %v: loaded %q (%v)", again, got.GetQuestion(), err)
		}
	}
}

func TestALogOfAnySizeComesBackWholeAndLeavesNothingBehind(t *testing.T) {
	s := started(t)
	board := latest(t, s)
	sizes := []int{10, 3 << 20, 20, 40 << 10, 30}
	for _, size := range sizes {
		board.Log.Exchanges = append(board.Log.Exchanges, &pb.Exchange{Reply: strings.Repeat("x", size)})
		if err := s.Save(t.Context(), board); err != nil {
			t.Fatal(err)
		}
	}
	whole := latest(t, s)
	pages, err := s.GatherLog(t.Context(), whole.Blackboard)
	if err != nil || len(whole.GetLog().GetExchanges()) != len(sizes) {
		t.Fatalf("%d exchanges (%v)", len(whole.GetLog().GetExchanges()), err)
	}
	for i, exchange := range whole.GetLog().GetExchanges() {
		if len(exchange.GetReply()) != sizes[i] {
			t.Errorf("exchange %d has %d bytes, want %d", i, len(exchange.GetReply()), sizes[i])
		}
	}

	s.Delete(key, pages)
	errHeld := errors.New("the bucket still holds something")
	deadline := time.Now().Add(30 * time.Second)
	err = retry.While(t.Context(), func(error) bool { return time.Now().Before(deadline) }, func() error {
		status, err := s.bus.KV.Status(t.Context())
		if err == nil && status.Values() > 0 {
			return errHeld
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	// A worker that wakes late must not bring the trial back.
	if saved := s.Save(t.Context(), board); !errors.Is(saved, ErrSuperseded) {
		t.Errorf("a late write got %v", saved)
	}
	if _, err := s.Latest(t.Context(), key); !errors.Is(err, ErrGone) {
		t.Errorf("a late read got %v", err)
	}
}

func TestStateBeyondMaxPayloadIsAnErrorAndNotAnOutage(t *testing.T) {
	s := started(t)
	board := latest(t, s)
	board.Scratch = make([]byte, 2<<20)
	if err := s.Save(t.Context(), board); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestARunIsPublishedAgainAfterItsBucketIsLost(t *testing.T) {
	s := started(t)
	js, _ := jetstream.New(s.bus.Conn)
	if err := js.DeleteKeyValue(t.Context(), bus.BucketName); err != nil {
		t.Fatal(err)
	}
	if published, err := s.Published(t.Context(), "r"); published || err != nil {
		t.Fatalf("published: %v (%v)", published, err)
	}
	if err := s.Publish(t.Context(), &pb.Run{Id: "r", Notes: []string{"T1 returns no rows"}},
		[]*pb.Brief{{}, {Rules: "second"}}); err != nil {
		t.Fatal(err)
	}
	if run, err := s.Run(t.Context(), "r"); err != nil || len(run.GetNotes()) > 0 {
		t.Errorf("roles can read %v (%v)", run, err)
	}
	if brief, err := s.Brief(t.Context(), "r", 1); err != nil || brief.GetRules() != "second" {
		t.Errorf("got %v (%v)", brief, err)
	}
}

func TestABriefMayBeLargerThanAMessage(t *testing.T) {
	s := started(t)
	noise := make([]byte, partBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // It never fails.
	brief := &pb.Brief{Schema: hex.EncodeToString(noise)}
	if err := s.Publish(t.Context(), &pb.Run{Id: "r"}, []*pb.Brief{brief}); err != nil {
		t.Fatal(err)
	}
	if got, err := s.Brief(t.Context(), "r", 0); err != nil || got.GetSchema() != brief.GetSchema() {
		t.Errorf("got %d of %d bytes (%v)", len(got.GetSchema()), len(brief.GetSchema()), err)
	}
}
