package blackboard

import (
	"context"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// losesOneAck stores its first write, and reports that no answer came.
type losesOneAck struct {
	jetstream.KeyValue
	lost bool
}

func (kv *losesOneAck) Update(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	revision, err := kv.KeyValue.Update(ctx, key, value, revision)
	if !kv.lost {
		kv.lost = true
		return 0, nats.ErrTimeout
	}
	return revision, err
}

func TestAWorkerIsNotSupersededByItsOwnWrite(t *testing.T) {
	s := started(t)
	s.bus.KV = &losesOneAck{KeyValue: s.bus.KV}
	board := latest(t, s)
	for _, board.Question = range []string{"unacknowledged", "next"} {
		if err := s.Save(t.Context(), board); err != nil {
			t.Fatal(err)
		}
	}
	if got := latest(t, s).GetQuestion(); got != "next" {
		t.Errorf("the bucket has %q", got)
	}
}
