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
	pg, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	socket.stall = 0
	c, err := f.tool.user.adopt(t.Context(), "", pg, config)
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	if got := text(c.run(t.Context(), alone, query{sql: "SELECT 1", bounds: boundsOf(nil)})); got != "1" {
		t.Errorf("got %s", got)
	}
}
