package pgwire

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// flushBytes is how much output may wait for the client's Sync or Flush.
const flushBytes = 32 << 10

// conn is one client's connection. Only cancelQuery is called from another goroutine.
type conn struct {
	socket net.Conn
	in     *pgproto3.Backend
	out    []byte
	// broken is the error of a write.
	broken error

	ctx      context.Context
	database Database
	cancel   atomic.Pointer[context.CancelCauseFunc]

	statements map[string]*statement
	portals    map[string]*portal
	transaction
	settings
}

func newConn(socket net.Conn) *conn {
	c := &conn{
		socket: socket, in: pgproto3.NewBackend(socket, nil),
		statements: map[string]*statement{}, portals: map[string]*portal{}, transaction: transaction{status: idle},
	}
	c.in.SetMaxBodyLen(largestMessage)
	return c
}

// serve answers messages until the client leaves. After an error in the extended protocol it skips to the next Sync.
func (c *conn) serve() error {
	c.ready()
	for skipping := false; c.broken == nil && c.ctx.Err() == nil; {
		message, err := c.receive()
		if err != nil {
			return err
		}
		_, simple := message.(*pgproto3.Query)
		switch message.(type) {
		case *pgproto3.Terminate:
			return nil
		case *pgproto3.Sync:
			skipping = false
			c.ready()
			continue
		}
		if skipping {
			continue
		}
		if err := c.handle(message); err != nil {
			if err := c.fail(err); err != nil {
				return err
			}
			skipping = !simple
		}
		if simple {
			c.ready()
		}
	}
	return c.broken
}

func (c *conn) handle(message pgproto3.FrontendMessage) error {
	switch m := message.(type) {
	case *pgproto3.Query:
		return c.simpleQuery(m.String)
	case *pgproto3.Parse:
		return c.parse(m)
	case *pgproto3.Bind:
		return c.bind(m)
	case *pgproto3.Describe:
		return c.describe(m)
	case *pgproto3.Execute:
		return c.execute(m)
	case *pgproto3.Close:
		if m.ObjectType == 'S' {
			delete(c.statements, m.Name)
		} else {
			delete(c.portals, m.Name)
		}
		c.send(&pgproto3.CloseComplete{})
	case *pgproto3.Flush:
		c.flush()
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail:
		// The protocol has these ignored after a COPY that failed.
	default:
		refusal := failure(protocolViolation, "only queries are served, by the simple or the extended protocol")
		refusal.Severity = "FATAL"
		return refusal
	}
	return nil
}

// simpleQuery runs a text's statements in turn, up to the first that fails.
func (c *conn) simpleQuery(text string) error {
	delete(c.statements, "")
	delete(c.portals, "")
	statements := syntax.Split(syntax.Unfence(text))
	if len(statements) == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	done := 0
	for _, sql := range statements {
		start := done + max(0, strings.Index(text[done:], sql))
		done = start + len(sql)
		s := newStatement(sql)
		p := &portal{statement: s, sql: s.query}
		if err := c.run(p); err != nil {
			return moved(err, utf8.RuneCountInString(text[:start]))
		}
		if p.fields != nil {
			c.send(&pgproto3.RowDescription{Fields: p.fields})
		}
		c.sendRows(p, 0)
	}
	return nil
}

// fail tells the client of an error, or returns it if it ends the connection.
func (c *conn) fail(err error) error {
	own, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		own = failure(internalError, "%v", err)
	}
	if own.Severity == "FATAL" {
		return own
	}
	if c.status == inTransaction {
		c.status = failed
	}
	c.sendError(own, "ERROR")
	return nil
}

// ready ends a cycle of queries. Outside a transaction block, that is the end of a transaction.
func (c *conn) ready() {
	if c.status == idle {
		c.endTransaction()
	}
	c.reportSettings()
	c.send(&pgproto3.ReadyForQuery{TxStatus: c.status})
	c.flush()
}

// receive returns the next message, which is valid until the one after it is read.
func (c *conn) receive() (pgproto3.FrontendMessage, error) {
	message, err := c.in.Receive()
	if err != nil {
		return nil, unreadable(err)
	}
	return message, nil
}

func (c *conn) send(message pgproto3.BackendMessage) {
	if c.broken == nil {
		c.out, c.broken = message.Encode(c.out)
	}
	if len(c.out) > flushBytes {
		c.flush()
	}
}

func (c *conn) flush() {
	if c.broken == nil && len(c.out) > 0 {
		_, c.broken = c.socket.Write(c.out)
	}
	c.out = c.out[:0]
}

func (c *conn) sendError(e *pgconn.PgError, severity string) {
	c.send(&pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: e.Code, Message: withoutNUL(e.Message),
		Detail: withoutNUL(e.Detail), Hint: withoutNUL(e.Hint), Position: e.Position,
	})
	c.flush()
}

func (c *conn) warn(e *pgconn.PgError) {
	c.send(&pgproto3.NoticeResponse{
		Severity: "WARNING", SeverityUnlocalized: "WARNING", Code: e.Code, Message: withoutNUL(e.Message),
	})
}

// withoutNUL keeps a text from ending its field early.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// cancellable returns the context of a query, which the client can cancel until done is called.
func (c *conn) cancellable() (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(c.ctx)
	c.cancel.Store(&cancel)
	return ctx, func() { cancel(nil) }
}

func (c *conn) cancelQuery() {
	if cancel := c.cancel.Load(); cancel != nil {
		(*cancel)(ErrCancelled)
	}
}
