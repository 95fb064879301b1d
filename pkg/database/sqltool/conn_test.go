package sqltool

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// stallingSocket returns late from each write, as a process does that has lost its CPU.
type stallingSocket struct {
	net.Conn
	stall time.Duration
}

func (s *stallingSocket) Write(p []byte) (int, error) {
	defer time.Sleep(s.stall)
	return s.Conn.Write(p)
}

// pgx checks this option with a query of its own, before the tool has set any limit.
func TestConnectionMayAskForASessionsAttributes(t *testing.T) {
	f := newFixture(t)
	tool := newTool(t, Config{UserURL: f.roleURL + "&target_session_attrs=primary"})
	if got := text(tool.Query(t.Context(), nil, "SELECT 1", nil)); got != "1" {
		t.Errorf("got %s", got)
	}
}

func TestConnectionWorksAfterASlowStart(t *testing.T) {
	f := newFixture(t)
	config, err := pgconn.ParseConfig(f.roleURL)
	if err != nil {
		t.Fatal(err)
	}
	socket := &stallingSocket{stall: 100 * time.Millisecond}
	config.AfterNetConnect = func(_ context.Context, _ *pgconn.Config, raw net.Conn) (net.Conn, error) {
		socket.Conn = raw
		return socket, nil
	}
	c := &conn{pool: f.tool.user}
	if err := c.open(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	socket.stall = 0
	defer c.close()
	if got := text(c.run(t.Context(), alone, query{NewQuery("SELECT 1"), boundsOf(nil)})); got != "1" {
		t.Errorf("got %s", got)
	}
}
