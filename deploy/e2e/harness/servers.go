//go:build unix

package harness

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/nats-io/nats.go"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

// NATS is a nats-server with JetStream. It keeps its address and its data over restarts.
type NATS struct {
	*Process
	URL string
	// Dir holds the streams.
	Dir string
}

// StartNATS runs the version of nats-server that the product's go.mod names.
func StartNATS(t testing.TB, args ...string) *NATS {
	t.Helper()
	program := build(t, "nats-server", "github.com/nats-io/nats-server/v2")
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	n := &NATS{URL: "nats://" + address, Dir: filepath.Join(t.TempDir(), "nats")}
	args = append([]string{"--jetstream", "--store_dir", n.Dir, "--addr", host, "--port", port}, args...)
	n.Process = launch(&Process{
		t: t, name: "nats-server", quit: syscall.SIGKILL,
		command: func() *exec.Cmd { return exec.Command(program, args...) },
		ready: func(context.Context) error {
			conn, err := nats.Connect(n.URL)
			if err == nil {
				conn.Close()
			}
			return err
		},
	})
	return n
}

// Wipe kills the server and starts it again with no data.
func (n *NATS) Wipe() {
	n.t.Helper()
	n.Kill()
	must(n.t, os.RemoveAll(n.Dir))
	n.Restart()
}

// Postgres is a server on loopback. It keeps its address and its data over restarts.
type Postgres struct {
	*Process
	// URL names the superuser and an empty database.
	URL string
}

// StartPostgres runs a new server. It does not flush to disk, which only a power cut could show.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	password := rand.Text()
	programs, data := initCluster(t, password)
	address := FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	p := &Postgres{URL: "postgres://postgres:" + password + "@" + address + "/postgres?sslmode=disable"}
	p.Process = launch(&Process{
		t: t, name: "postgres", quit: syscall.SIGQUIT, // unlike SIGKILL, this frees its shared memory
		command: func() *exec.Cmd {
			return programs.Command(context.Background(), "postgres", "-D", data, "-h", host, "-p", port, "-k", "",
				"-F", "-N", "300")
		},
		ready: func(ctx context.Context) error {
			conn, err := pgconn.Connect(ctx, p.URL)
			if err != nil {
				return err
			}
			return conn.Close(ctx)
		},
	})
	return p
}

func initCluster(t testing.TB, password string) (programs pgbin.Installation, data string) {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "masbench-e2e-") //nolint:usetesting // the server's account cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	data, passwordFile := filepath.Join(dir, "data"), filepath.Join(dir, "password")
	must(t, os.WriteFile(passwordFile, []byte(password), 0o600))
	account, err := pgbin.Adopt(dir)
	must(t, err)
	programs, err = pgbin.Find(t.Context(), account, 0)
	must(t, err)
	initdb := programs.Command(t.Context(), "initdb", pgbin.InitArgs(data, passwordFile)...)
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	return programs, data
}
