package sqltool

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	// gracePeriod is how long a server may take to act on its own time limit, or on a cancel request.
	gracePeriod = 2 * time.Second
	// commandTimeout bounds the tool's own statements.
	commandTimeout = 30 * time.Second
)

// conn is one connection. It sends the protocol's messages through pgx's frontend, because pgconn's own calls cannot
// ask for a limited number of rows.
type conn struct {
	pool     *pool
	database string
	pg       *pgconn.PgConn
	limiter  messageLimiter
	expiry   *time.Timer
	// broken is set when the session's state is unknown, so that it can only be closed.
	broken bool
	session
}

// open connects and inspects the database. On failure it leaves nothing open.
func (c *conn) open(ctx context.Context, config *pgconn.Config) (err error) {
	config.BuildFrontend = c.limiter.buildFrontend
	c.pg, err = pgconn.ConnectConfig(ctx, config)
	// The role's connection limit may be filled by our own idle connections to other databases.
	if SQLState(err) == "53300" && c.pool.closeIdle() {
		c.pg, err = pgconn.ConnectConfig(ctx, config)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), ConnectError(c.pool.setting, config, err))
	}
	if err = c.inspect(ctx, config); err != nil {
		c.close()
	}
	return err
}

func (c *conn) version() string {
	version, _, _ := strings.Cut(c.pg.ParameterStatus("server_version"), " ")
	return version
}

func (c *conn) close() {
	if c.expiry != nil {
		c.expiry.Stop()
	}
	_ = c.pg.Conn().SetDeadline(time.Now().Add(gracePeriod))
	_ = c.pg.Close(context.Background()) // The socket is closed even if the server cannot be told.
}

// cancel asks the server to stop the running statement, and reports whether the server answered.
func (c *conn) cancel(ctx context.Context) bool {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), gracePeriod)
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
	socket := c.pg.Conn()
	if err := socket.SetDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })
	defer func() { c.broken = !stop() }()
	for _, message := range messages {
		c.pg.Frontend().Send(message)
	}
	if err := c.pg.Frontend().Flush(); err != nil {
		return err
	}
	return receive()
}

// untilReady reads messages until the server is ready for more, and returns the error that it reported, if any.
// The other messages go to rows, if it is not nil.
func (c *conn) untilReady(rows *resultReader) (failure *pgconn.PgError, err error) {
	for {
		message, err := c.pg.Frontend().Receive()
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.ReadyForQuery:
			return failure, nil
		case *pgproto3.ErrorResponse:
			if failure = pgconn.ErrorResponseToPgError(message); fatal(failure) {
				return nil, failure
			}
		}
		if rows != nil && !rows.handle(message) {
			return nil, rows.stopped
		}
	}
}

// command runs statements of the tool's own. Their rows go to rows, if it is not nil.
func (c *conn) command(ctx context.Context, sql string, rows *resultReader) error {
	var failure *pgconn.PgError
	err := c.exchange(ctx, commandTimeout, []pgproto3.FrontendMessage{&pgproto3.Query{String: sql}}, func() (err error) {
		failure, err = c.untilReady(rows)
		return err
	})
	if err != nil {
		return connectionLost(ctx, err)
	}
	if failure != nil {
		c.broken = true
		return setupError(failure)
	}
	return nil
}

// connectionLost returns the context's error, or else an outage.
func connectionLost(ctx context.Context, err error) error {
	return cmp.Or(ctx.Err(), Outage("the connection to the database failed: %w", err))
}
