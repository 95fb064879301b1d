package gateway

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/pgwire"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/proto/pb"
)

// mostConnections is how many a trial may have open, which is above the default pool of any driver.
const mostConnections = 100

// connection is a session as one of its PostgreSQL connections sees it.
type connection struct {
	*session
	release func()
}

// login opens a connection to the session whose token is the password. It lasts as long as the token.
func (g *gateway) login(password string) (context.Context, pgwire.Database, error) {
	s := g.sessions.enter(password)
	if s == nil {
		return nil, nil, &pgconn.PgError{
			Code: "28P01", Message: "password authentication failed: the password is not the token of a trial in progress",
		}
	}
	s.startClock(func() agentTime { return s.entry.noteFirstSign(byCallBack, s.left) })
	ctx, end := context.WithCancelCause(context.WithoutCancel(s.accepting))
	stop := context.AfterFunc(s.accepting, func() { end(postgresError(context.Cause(s.accepting))) })
	c := connection{s, func() {
		stop()
		end(nil)
	}}
	if s.connections.Add(1) > mostConnections {
		c.Close()
		return nil, nil, &pgconn.PgError{Code: "53300", Message: "too many connections for one trial"}
	}
	return ctx, c, nil
}

func (c connection) Close() {
	c.release()
	c.connections.Add(-1)
	c.requests.Done()
}

func (c connection) Run(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error) {
	return c.during(ctx, func(ctx context.Context) (sqltool.Result, error) {
		return c.look(ctx, pb.ViaPostgres, sql, options)
	})
}

func (c connection) Consult(ctx context.Context, sql string, options sqltool.Options) (sqltool.Result, error) {
	return c.during(ctx, func(ctx context.Context) (sqltool.Result, error) {
		result, err := c.session.Consult(ctx, sqltool.NewStatement(sql, options))
		return result, c.haltUnlessOwn(err)
	})
}

// during runs a statement until the session stops accepting, or the client cancels it through its context.
func (c connection) during(
	client context.Context, run func(context.Context) (sqltool.Result, error),
) (sqltool.Result, error) {
	ctx, cancel := context.WithCancelCause(c.accepting)
	defer cancel(nil)
	defer context.AfterFunc(client, func() { cancel(pgwire.ErrCancelled) })()
	result, err := run(ctx)
	if errors.Is(err, pgwire.ErrCancelled) || errors.Is(err, errTrialEnded) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.hungUp = true
	}
	return result, postgresError(err)
}

func (c connection) Record(sql string, failure error) error {
	var hidden error
	if own, ok := errors.AsType[*pgconn.PgError](failure); ok {
		hidden = errors.New(c.secrets.forRecord(own.Message))
	}
	if err := c.RecordCommand(pb.ViaPostgres, c.secrets.forRecord(sql), hidden); err != nil {
		return postgresError(c.haltUnlessOwn(err))
	}
	return failure
}

// postgresError returns an error as a PostgreSQL server would send it. One that ends the trial ends the connection.
func postgresError(err error) error {
	if err == nil || errors.Is(err, pgwire.ErrCancelled) {
		return err
	}
	if own, ok := errors.AsType[*sqltool.QueryError](err); ok {
		// The advice that follows the message is what every variant is given.
		server := own.Server
		server.Hint = strings.TrimSpace(server.Hint + strings.TrimPrefix(err.Error(), own.Message))
		return &server
	}
	fatal := &pgconn.PgError{Severity: "FATAL", Code: "57P01", Message: "the trial has ended"}
	if !errors.Is(err, errTrialEnded) {
		fatal.Message = apiErrorFor(err).message
	}
	if fault, ok := errors.AsType[*agent.Fault](err); ok && fault.Outcome == pb.Budget {
		fatal.Code = "53400"
	}
	return fatal
}
