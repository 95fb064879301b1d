//go:build unix

// Package harness runs the real masbench binary, nats-server and PostgreSQL as processes that a test can kill, freeze
// and restart.
package harness

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// waitLimit bounds every wait. It is long because the machine may be busy.
const waitLimit = 2 * time.Minute

// built holds the programs of this test run.
var built struct {
	sync.Mutex
	dir string
}

// Main is the body of a TestMain: it runs the tests, removes the programs that they built, and exits.
func Main(m *testing.M) {
	var err error
	if built.dir, err = os.MkdirTemp("", "masbench-e2e-"); err != nil {
		fmt.Fprintln(os.Stderr, "harness:", err)
		os.Exit(1)
	}
	code := m.Run()
	os.RemoveAll(built.dir)
	os.Exit(code)
}

// Root returns the top folder of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Binary returns the path of masbench, built once a test run.
func Binary(t testing.TB) string {
	t.Helper()
	return build(t, "masbench", "./services/masbench")
}

// build compiles a program with the root module's own versions, as a user's build would.
func build(t testing.TB, name, pkg string) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.dir == "" {
		t.Fatal("harness: TestMain must call harness.Main")
	}
	path := filepath.Join(built.dir, name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", path, pkg)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", name, err, out)
	}
	return path
}

// FreeAddress returns an unused loopback address. Its port is below those that the system gives to
// clients, so none of them takes it while its server is down.
func FreeAddress(t testing.TB) string {
	t.Helper()
	var address string
	Await(t, "a free port", func(context.Context) error {
		address = fmt.Sprint("127.0.0.1:", 10000+rand.IntN(22000))
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	})
	return address
}

// Await repeats check until it returns nil. If that takes too long, the test fails with the last error.
func Await(t testing.TB, what string, check func(context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	for err := check(ctx); err != nil; err = check(ctx) {
		select {
		case <-ctx.Done():
			t.Fatalf("waiting for %s: %v", what, err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
