package sqltool

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// grace is how long a server may take to act on its own time limit, or on a cancel request.
	grace = 2 * time.Second
	// commandTimeout bounds the tool's own statements.
	commandTimeout = 30 * time.Second
	bufferBytes    = 32 << 10
)

// conn is one connection. pgconn opens it, and then its messages are framed here, because pgconn can neither
// ask for a limited number of rows nor pass over a huge value without reading it into memory.
type conn struct {
	pool     *pool
	database string
	pg       *pgconn.PgConn
	in       *bufio.Reader
	out      []byte
	expiry   *time.Timer
	// broken is set when the session's state is unknown, so that it can only be closed.
	broken bool
	facts
}

// adopt takes over a new connection and inspects it. On failure it closes it.
func (p *pool) adopt(ctx context.Context, database string, pg *pgconn.PgConn, config *pgconn.Config) (*conn, error) {
	c := &conn{pool: p, database: database, pg: pg, in: bufio.NewReaderSize(pg.Conn(), bufferBytes)}
	// After a slow write, as on a busy machine, pgconn has a read of its own under way that would take our first reply.
	syncing, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	err := pg.SyncConn(syncing)
	if err != nil {
		err = lost(ctx, err)
	} else {
		err = c.inspect(ctx, config)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *conn) version() string {
	version, _, _ := strings.Cut(c.pg.ParameterStatus("server_version"), " ")
	return version
}

func (c *conn) close() {
	if c.expiry != nil {
		c.expiry.Stop()
	}
	_ = c.pg.Conn().SetDeadline(time.Now().Add(grace))
	_ = c.pg.Close(context.Background()) // The socket is closed even if the farewell cannot be sent.
}

// cancel asks the server to stop the running statement, and reports whether the server answered.
func (c *conn) cancel(ctx context.Context) bool {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer stop()
	return c.pg.CancelRequest(ctx) == nil && ctx.Err() == nil
}

// exchange sends the messages in one write and calls receive, within the timeout and for as long as ctx lives.
// Any error leaves the connection broken.
func (c *conn) exchange(
	ctx context.Context, timeout time.Duration, messages []pgproto3.FrontendMessage, receive func() error,
) (err error) {
	if c.broken {
		return errors.New("it was lost during an earlier query")
	}
	defer func() { c.broken = c.broken || err != nil }()
	c.out = c.out[:0]
	for _, message := range messages {
		if c.out, err = message.Encode(c.out); err != nil {
			return err
		}
	}
	socket := c.pg.Conn()
	if err := socket.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })
	defer func() { c.broken = !stop() }()
	if _, err := socket.Write(c.out); err != nil {
		return err
	}
	return receive()
}

// header reads the type of the next message, and the length of its body.
func (c *conn) header() (kind byte, length int, err error) {
	head, err := c.body(5)
	if err != nil {
		return 0, 0, err
	}
	if length = int(int32(binary.BigEndian.Uint32(head[1:]))) - 4; length < 0 { //nolint:gosec // The field is signed.
		return 0, 0, errors.New("the server sent a malformed message")
	}
	return head[0], length, nil
}

// body reads length bytes, which are valid until the next read.
func (c *conn) body(length int) ([]byte, error) {
	if length > bufferBytes {
		body := make([]byte, length)
		_, err := io.ReadFull(c.in, body)
		return body, err
	}
	body, err := c.in.Peek(length)
	if err != nil {
		return nil, err
	}
	return body, c.skip(length)
}

func (c *conn) skip(length int) error {
	_, err := c.in.Discard(length)
	return err
}

func (c *conn) decode(message pgproto3.BackendMessage, length int) error {
	body, err := c.body(length)
	if err != nil {
		return err
	}
	return message.Decode(body)
}

// serverError reads an error message. One that is too long to hold, because it quotes a huge value, is cut short.
func (c *conn) serverError(length int) (*pgconn.PgError, error) {
	kept := min(length, bufferBytes)
	body, err := c.body(kept)
	if err != nil {
		return nil, err
	}
	if kept < length {
		body = append(body[:kept:kept], 0, 0)
	}
	var response pgproto3.ErrorResponse
	if err := response.Decode(body); err != nil {
		return nil, err
	}
	failure := pgconn.ErrorResponseToPgError(&response)
	if fatal(failure) {
		return nil, failure
	}
	return failure, c.skip(length - kept)
}

// untilReady reads messages until the server is ready for more, and returns the error that it reported, if any.
// handle gets the other messages, and must read or skip each one's body.
func (c *conn) untilReady(handle func(kind byte, length int) error) (failure *pgconn.PgError, err error) {
	for err == nil {
		var kind byte
		var length int
		if kind, length, err = c.header(); err != nil {
			break
		}
		switch {
		case kind == 'Z':
			return failure, c.skip(length)
		case kind == 'E':
			failure, err = c.serverError(length)
		case handle != nil:
			err = handle(kind, length)
		default:
			err = c.skip(length)
		}
	}
	return nil, err
}

// command runs statements of the tool's own, and drops their rows.
func (c *conn) command(ctx context.Context, sql string) error {
	return c.commandWith(ctx, sql, nil)
}

func (c *conn) commandWith(ctx context.Context, sql string, handle func(kind byte, length int) error) error {
	var failure *pgconn.PgError
	err := c.exchange(ctx, commandTimeout, []pgproto3.FrontendMessage{&pgproto3.Query{String: sql}}, func() (err error) {
		failure, err = c.untilReady(handle)
		return err
	})
	if err != nil {
		return lost(ctx, err)
	}
	if failure != nil {
		c.broken = true
		return setupError(failure)
	}
	return nil
}

func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return Outage("the connection to the database failed: %w", err)
}
