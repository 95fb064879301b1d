//go:build unix

package harness

import (
	"errors"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func TestMain(m *testing.M) { Main(m) }

func TestPostgresKeepsItsDataOverAKill(t *testing.T) {
	server := StartPostgres(t)
	before, err := pgx.Connect(t.Context(), server.URL)
	must(t, err)
	defer before.Close(t.Context())
	_, err = before.Exec(t.Context(), "CREATE TABLE kept AS SELECT 7")
	must(t, err)

	server.Kill()
	if before.Ping(t.Context()) == nil {
		t.Error("a connection outlived the server")
	}
	server.Restart()
	after, err := pgx.Connect(t.Context(), server.URL)
	must(t, err)
	defer after.Close(t.Context())
	var n int
	if err := after.QueryRow(t.Context(), "TABLE kept").Scan(&n); n != 7 {
		t.Errorf("got %d, %v", n, err)
	}
}

func TestNATSKeepsItsDataUntilWiped(t *testing.T) {
	server := StartNATS(t)
	connect := func() jetstream.JetStream {
		conn, err := nats.Connect(server.URL, nats.NoReconnect())
		must(t, err)
		t.Cleanup(conn.Close)
		js, err := jetstream.New(conn)
		must(t, err)
		return js
	}
	_, err := connect().CreateStream(t.Context(), jetstream.StreamConfig{Name: "kept"})
	must(t, err)

	server.Restart()
	js := connect()
	server.Freeze()
	for tries := 0; js.Conn().FlushTimeout(100*time.Millisecond) == nil; tries++ { // a signal takes a moment
		if tries == 1000 {
			t.Fatal("a frozen server answers")
		}
	}
	server.Thaw()
	_, err = js.Stream(t.Context(), "kept")
	must(t, err)

	server.Wipe()
	if _, err := connect().Stream(t.Context(), "kept"); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("after a wipe: %v", err)
	}
}

func TestProcessGivesItsOutputAndStatus(t *testing.T) {
	p := Start(t, "sh", func() *exec.Cmd {
		return exec.Command("sh", "-c", "trap 'echo bye; exit 3' TERM; echo up >&2; while :; do sleep 0.1; done")
	})
	p.AwaitOutput("up")
	p.Signal(syscall.SIGTERM)
	if status := p.Wait(); status != 3 || p.Stdout() != "bye\n" {
		t.Errorf("got status %d and %q", status, p.Stdout())
	}
}
