package store

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OnFault has report called, from any goroutine, each time that the database is away or cannot do its work.
// The call comes before the method that met the fault returns it.
func (s *Store) OnFault(report func(error)) { s.faults.report.Store(&report) }

// faultTracer sees the end of every statement and of every wait for a connection.
type faultTracer struct{ report atomic.Pointer[func(error)] }

func (t *faultTracer) observe(ctx context.Context, err error) {
	const rolledBack = "40" // by a conflict with another transaction
	if err == nil || ctx.Err() != nil || !Passing(err) || strings.HasPrefix(code(err), rolledBack) {
		return
	}
	if report := t.report.Load(); report != nil {
		(*report)(err)
	}
}

func (*faultTracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (t *faultTracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	t.observe(ctx, data.Err)
}

func (*faultTracer) TraceAcquireStart(
	ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData,
) context.Context {
	return ctx
}

func (t *faultTracer) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	t.observe(ctx, data.Err)
}
