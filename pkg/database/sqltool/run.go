package sqltool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/masbench/masbench/proto/pb"
)

const (
	begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
	// settings last for one transaction, so they also hold behind a pooler. They fix the text of values, make the
	// server read strings as the guard did, and start each scan at the table's first row.
	settings = `pg_catalog.set_config('DateStyle', 'ISO', true), pg_catalog.set_config('IntervalStyle', 'postgres', true),
		pg_catalog.set_config('extra_float_digits', '1', true), pg_catalog.set_config('bytea_output', 'hex', true),
		pg_catalog.set_config('standard_conforming_strings', 'on', true),
		pg_catalog.set_config('synchronize_seqscans', 'off', true), ` + allowAnyBytes
	// A SQL_ASCII database holds any bytes, and would fail a result that is not UTF-8. resultReader replaces those.
	allowAnyBytes = `CASE WHEN pg_catalog.getdatabaseencoding() = 'SQL_ASCII'
		THEN pg_catalog.set_config('client_encoding', 'SQL_ASCII', true) END`
	timeLimits = "pg_catalog.set_config('statement_timeout', $1, true), pg_catalog.set_config('lock_timeout', $2, true)"
	// setCarried keeps the text of dates, whatever DateStyle a query carries.
	setCarried = "SELECT pg_catalog.set_config($1, $2, true), pg_catalog.set_config('DateStyle', 'ISO', true)"
	// A rollback leaves prepared statements and a session's advisory locks in place.
	rollback      = "ROLLBACK; DEALLOCATE ALL; SELECT pg_catalog.pg_advisory_unlock_all()"
	beginSnapshot = begin + "; SELECT " + settings + "; SAVEPOINT query"
)

// wrapper is the statements around a query. The last one before it takes the time limits.
type wrapper struct {
	before []string
	after  string
	// shared is set when later queries need this very connection.
	shared bool
}

var (
	alone      = wrapper{before: []string{begin, "SELECT " + settings + ", " + timeLimits}, after: rollback}
	inSnapshot = wrapper{before: []string{"SELECT " + timeLimits}, after: "ROLLBACK TO query", shared: true}
)

type query struct {
	*Statement
	bounds
}

type bounds struct {
	timeout     time.Duration
	rows, bytes int64
}

func boundsOf(limits *pb.Limits) bounds {
	defaults := pb.DefaultLimits()
	return bounds{
		timeout: min(cmp.Or(max(limits.SQLTimeout(), 0), defaults.SQLTimeout()), math.MaxInt32*time.Millisecond),
		rows:    min(cmp.Or(max(limits.GetMaxRows(), 0), defaults.GetMaxRows()), math.MaxInt32-1),
		bytes:   cmp.Or(max(limits.GetMaxResultBytes(), 0), defaults.GetMaxResultBytes()),
	}
}

// run runs a query and undoes its effects, in one round trip.
func (c *conn) run(ctx context.Context, w wrapper, q query) (Result, error) {
	carried, _ := carriedBy(q.SQL)
	_, ownPath := carried[SearchPath]
	if err := c.refuseLeaks(q.names, ownPath); err != nil {
		return Result{}, err
	}
	start := time.Now()
	rows := c.newResultReader(q.bounds)
	rows.preamble = len(w.before) + len(carried)
	if w.shared {
		rows.interrupt = func() { c.cancel(ctx) }
	}
	var failure, afterFailure *pgconn.PgError
	err := c.exchange(ctx, q.timeout+gracePeriod, c.messages(w, q, carried), func() (err error) {
		if failure, err = c.untilReady(rows); err == nil {
			afterFailure, err = c.untilReady(nil)
		}
		return err
	})
	result := Result{Relations: q.names.relations, Working: time.Since(start)}
	if afterFailure != nil {
		// A cancel request may have hit the rollback. If it fails again, the connection is left broken.
		_ = c.command(ctx, w.after, nil)
	}
	switch {
	case err != nil:
		return result, c.abandon(ctx, q, rows.stopped, err)
	case rows.stopped != nil:
		return result, rows.stopped
	case failure != nil && rows.preamble > len(carried):
		return result, setupError(failure)
	case failure != nil:
		return result, c.classify(q, failure, result.Working)
	}
	result.Table, result.Bytes = rows.table(), rows.size
	result.Fields, result.Parameters = rows.fields, rows.parameters
	return result, nil
}

// messages puts the query under one Sync with the statements before it, so that the server skips it if they fail.
func (c *conn) messages(w wrapper, q query, carried map[string]string) []pgproto3.FrontendMessage {
	messages := make([]pgproto3.FrontendMessage, 0, 12)
	for i, sql := range w.before {
		bind := &pgproto3.Bind{}
		if i == len(w.before)-1 {
			// Waiting for someone else's lock ends first, so that it is not taken for a slow query.
			bind.Parameters = [][]byte{milliseconds(q.timeout), milliseconds(max(q.timeout/2, minLockWait))}
		}
		messages = append(messages, &pgproto3.Parse{Query: sql}, bind, &pgproto3.Execute{})
	}
	for name, value := range carried {
		messages = append(messages, &pgproto3.Parse{Query: setCarried},
			&pgproto3.Bind{Parameters: [][]byte{[]byte(name), []byte(value)}}, &pgproto3.Execute{})
	}
	messages = append(messages, &pgproto3.Parse{Query: c.padding + q.SQL, ParameterOIDs: q.ParameterTypes})
	if q.DescribeOnly {
		messages = append(messages, &pgproto3.Describe{ObjectType: 'S'})
	} else {
		messages = append(messages,
			&pgproto3.Bind{
				ParameterFormatCodes: q.ParameterFormats, Parameters: q.Parameters, ResultFormatCodes: q.ResultFormats,
			},
			&pgproto3.Describe{ObjectType: 'P'},
			&pgproto3.Execute{MaxRows: uint32(q.rows + 1)}) //nolint:gosec // boundsOf keeps it in range.
	}
	return append(messages, &pgproto3.Sync{}, &pgproto3.Query{String: w.after})
}

const minLockWait = 50 * time.Millisecond

func milliseconds(d time.Duration) []byte {
	return strconv.AppendInt(nil, (d + time.Millisecond - 1).Milliseconds(), 10)
}

// abandon cancels a query whose connection is given up. It returns a *QueryError if the query passed a limit.
func (c *conn) abandon(ctx context.Context, q query, stopped *QueryError, err error) error {
	overdue := errors.Is(err, os.ErrDeadlineExceeded)
	answered := (overdue || stopped != nil) && c.cancel(ctx)
	switch {
	case stopped != nil:
		return stopped
	case overdue && answered && ctx.Err() == nil:
		return errTooSlow(q)
	}
	return connectionLost(ctx, err)
}

// classify returns a *QueryError if the query caused the failure, and otherwise an outage.
func (c *conn) classify(q query, failure *pgconn.PgError, took time.Duration) error {
	switch {
	case failure.Code == "57014" && took >= q.timeout:
		return errTooSlow(q)
	case transient(failure):
		return Outage("the database could not run the query just now: %s", shorten(failure.Message, 300))
	}
	kind := Failed
	if failure.Code == readOnlyTransaction {
		kind = Refused
	}
	return serverError(kind, q.SQL, pgconn.PgError{
		Code: failure.Code, Message: failure.Message, Detail: failure.Detail, Hint: failure.Hint,
		Position: max(0, failure.Position-int32(len(c.padding))),
	})
}

func errTooSlow(q query) error {
	return queryError(TooSlow,
		"the query was stopped after %s: check the join conditions, and filter or aggregate earlier",
		q.timeout)
}

func setupError(failure *pgconn.PgError) error {
	err := fmt.Errorf("cannot set up a read-only transaction: %w", failure)
	if transient(failure) {
		return unavailableError{err}
	}
	return err
}
