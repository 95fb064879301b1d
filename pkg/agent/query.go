package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

// Query runs a query on the trial's database, behind the guard and within the limits. It waits for a database
// that is unavailable, or whose tables are missing or emptied. A query that is refused, fails or is stopped is a Fault.
// It is safe for concurrent use.
func (t *Turn) Query(ctx context.Context, sql string) (*pb.Table, error) {
	if _, err := t.TimeLeft(); err != nil {
		return nil, err
	}
	database := t.Brief.GetDatabase()
	if !database.GetOwn() && t.Run.GetDatabaseFingerprint() != t.env.DatabaseFingerprint {
		return nil, Pause("the DATABASE_URL of a %s worker is not the run's database", t.entry.GetRole())
	}
	run := &pb.QueryRun{StartedUnixNanos: time.Now().UnixNano()}
	t.addNote(&pb.Note{Kind: "sql", Text: blackboard.Clip(sql), Query: run})

	var result sqltool.Result
	var stalled time.Duration
	s := t.begin()
	err := retry.While(ctx, func(err error) bool {
		if !sqltool.Unavailable(err) {
			return false
		}
		t.retrying(metrics.RetryDatabase)
		if !database.GetOwn() {
			t.env.WarnOfOutage("the database", err)
		}
		stalled = awake.Since(s.began)
		return stalled < t.env.Patience
	}, func() (err error) {
		result, err = t.sql.Query(ctx, database, sql, t.Limits())
		return err
	})
	t.end(s, result.Working, stalled)
	run.WorkingNanos, run.Rows, run.Failed = int64(result.Working), table.Count(result.Table), err != nil
	t.env.Metrics.SQLSeconds.WithLabelValues(t.entry.GetRole()).Observe(result.Working.Seconds())

	if fault, ok := errors.AsType[*sqltool.QueryError](err); ok {
		return nil, &Fault{
			Outcome: pb.SQLError, Reason: fault.Message + advice(fault.Message, sql, t.Brief), Flag: fault.Limit(),
		}
	}
	switch {
	case err == nil:
		t.Note("rows", fmt.Sprintf("%d returned", table.Count(result.Table)))
		return result.Table, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case sqltool.Unavailable(err), usererr.Is(err):
		return nil, Pause("%v", err)
	}
	return nil, err
}

// These bound the failed looks that a blackboard carries.
const maxFailedLooks, maxLookBytes = 12, 8 << 10

// LooksLeft returns how many more times the agent may Look.
func (t *Turn) LooksLeft() int32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Board.ReadBudget = true
	return t.Limits().MaxLooks() - t.Board.GetSpending().GetLooks()
}

// Look is Query for a look at the data. Whether it works or fails, it uses one of the trial's looks and no attempt.
// It removes a code fence, as Propose does.
func (t *Turn) Look(ctx context.Context, sql string) (*pb.Table, error) {
	t.mu.Lock()
	allowed := t.Board.GetSpending().GetLooks() < t.Limits().MaxLooks()
	if allowed {
		t.Board.Spending.Looks++
	}
	t.mu.Unlock()
	if !allowed {
		return nil, OverBudget(pb.LimitCalls, "all %d queries are used", t.Limits().MaxLooks())
	}
	sql = syntax.Unfence(sql)
	result, err := t.Query(ctx, sql)
	if fault := Repairable(err); fault != nil {
		t.Note("error", fault.Reason)
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.Board.GetFailedLooks()) < maxFailedLooks && len(sql) <= maxLookBytes {
			t.Board.FailedLooks = append(t.Board.FailedLooks, &pb.Candidate{Sql: sql, Failure: fault.failure()})
		}
	}
	return result, err
}
