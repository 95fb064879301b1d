// Package bustest gives tests a bus on a real NATS server.
package bustest

import (
	"testing"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/testenv/natstest"
)

// Open returns a bus on a new server, which stops when the test ends.
func Open(t testing.TB) *bus.Bus {
	t.Helper()
	conn, err := nats.Connect(natstest.Start(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	b, err := bus.Open(t.Context(), conn, bus.Options{}, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	return b
}
