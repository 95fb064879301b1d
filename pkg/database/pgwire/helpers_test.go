package pgwire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const setup = `
CREATE TYPE mood AS ENUM ('glad', 'sad');
CREATE TABLE t AS SELECT n, 'glad'::mood AS mood FROM generate_series(1, 5) n;
CREATE SCHEMA "Old"; CREATE TABLE "Old".t AS SELECT 9 AS n;
CREATE VIEW "Old".others AS SELECT query FROM pg_stat_activity;
CREATE ROLE reader LOGIN PASSWORD 'word' IN ROLE pg_read_all_data`

var limits = &pb.Limits{SqlTimeoutNanos: 60e9}

// database is the SQL tool behind a server, and a log of the client's statements that reached it.
type database struct {
	tool *sqltool.Tool
	// running is sent each statement as it starts, if anyone listens.
	running chan string

	mu   sync.Mutex
	last string
}

func (d *database) Run(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error) {
	d.mu.Lock()
	d.last = sql
	d.mu.Unlock()
	select {
	case d.running <- sql:
	default:
	}
	return d.Consult(ctx, sql, options)
}

func (d *database) Consult(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error) {
	result, err := d.tool.Run(ctx, &pb.Database{}, sqltool.NewStatement(sql, options), limits)
	if own := sqltool.AsQueryError(err); own != nil {
		return result, &own.Server
	} else if err != nil && ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	return result, err
}

func (*database) Record(_ string, failure error) error { return failure }
func (*database) Close()                               {}

// rerun runs the client's last query as a grader would, with no connection of the client's.
func (d *database) rerun(t *testing.T) []*pb.Row {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	result, err := d.tool.Query(t.Context(), &pb.Database{}, d.last, limits)
	if err != nil {
		t.Fatalf("%s: %v", d.last, err)
	}
	return result.Table.GetRows()
}

var readerURL struct {
	sync.Once
	text string
}

// directURL returns the reader's address of the one database that these tests read.
func directURL(t testing.TB) string {
	readerURL.Do(func() {
		admin := testenv.Postgres(t)
		if _, err := connect(t, admin).Exec(t.Context(), setup); err != nil {
			t.Fatal(err)
		}
		address, _ := url.Parse(admin)
		address.User = url.UserPassword("reader", "word")
		readerURL.text = address.String()
	})
	return readerURL.text
}

func newServer(t testing.TB) (*Server, *database) {
	d := &database{tool: sqltool.New(sqltool.Config{UserURL: directURL(t)}), running: make(chan string, 1)}
	t.Cleanup(d.tool.Close)
	ctx := t.Context()
	return &Server{Login: func(password string) (context.Context, Database, error) {
		if password != "token" {
			return nil, nil, failure("28P01", "wrong")
		}
		return ctx, d, nil
	}}, d
}

// listen serves a new server on loopback, and returns its URL.
func listen(t *testing.T) (string, *database) {
	server, d := newServer(t)
	port, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { port.Close() })
	go func() {
		for socket, err := port.Accept(); err == nil; socket, err = port.Accept() {
			go server.Serve(socket)
		}
	}()
	return "postgresql://anyone:token@" + port.Addr().String() + "/any", d
}

func connect(t testing.TB, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

type messages = []pgproto3.FrontendMessage

func simple(texts ...string) (all messages) {
	for _, text := range texts {
		all = append(all, &pgproto3.Query{String: text})
	}
	return all
}

// converse sends messages at once on a new connection, and returns a line for each reply. Of an error it keeps the
// code and the position.
func converse(t *testing.T, address string, sent messages) string {
	t.Helper()
	frontend, cycles := connect(t, address).PgConn().Frontend(), 0
	for _, message := range sent {
		switch frontend.Send(message); message.(type) {
		case *pgproto3.Query, *pgproto3.Sync:
			cycles++
		}
	}
	var lines strings.Builder
	for err := frontend.Flush(); cycles > 0; {
		var reply pgproto3.BackendMessage
		if err == nil {
			reply, err = frontend.Receive()
		}
		switch reply := reply.(type) {
		case nil:
			t.Fatalf("after\n%s%v", &lines, err)
		case *pgproto3.ErrorResponse:
			fmt.Fprintln(&lines, "error", reply.Code, reply.Position)
		case *pgproto3.NoticeResponse:
			fmt.Fprintln(&lines, "notice", reply.Code)
		case *pgproto3.ReadyForQuery:
			cycles--
			fmt.Fprintf(&lines, "ready %c\n", reply.TxStatus)
		default:
			encoded, _ := reply.Encode(nil)
			fmt.Fprintf(&lines, "%T %q\n", reply, encoded[5:])
		}
	}
	return lines.String()
}

func codeOf(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}
