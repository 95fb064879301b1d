package broker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/masbench/masbench/pkg/runtime/embedded"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// increment starts a server, writes a key once more and returns the key's revision.
func increment(t testing.TB, dir string) uint64 {
	t.Helper()
	n, err := Start(dir, func(err error) { t.Error(err) })
	check(t, err)
	defer n.Close()
	if addr := n.server.Load().Addr(); addr != nil {
		t.Errorf("listens on %v", addr)
	}
	conn, err := n.Connect()
	check(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	check(t, err)
	bucket, err := js.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "b"})
	check(t, err)
	revision, err := bucket.Put(t.Context(), "key", nil)
	check(t, err)
	return revision
}

func TestStreamsSurviveARestartAndAMove(t *testing.T) {
	dir, moved := filepath.Join(t.TempDir(), "a b"), filepath.Join(t.TempDir(), "c")
	increment(t, dir)
	check(t, os.Rename(dir, moved))
	if revision := increment(t, moved); revision != 2 {
		t.Errorf("got revision %d, want 2", revision)
	}
}

func TestFailedStartGivesItsReason(t *testing.T) {
	state := t.TempDir()
	dir, err := embedded.NATSDir(state)
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "jetstream"), nil, 0o600))
	if _, err := Start(dir, func(error) {}); err == nil || !strings.Contains(err.Error(), "not a directory") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkWarmStart(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		increment(b, dir)
	}
}
