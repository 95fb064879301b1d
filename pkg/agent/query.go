package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// These bound the failed looks that a blackboard carries.
	maxFailedLooks, maxLookBytes = 12, 8 << 10
	// freePerLook is how many statements that are not looks a trial may send, for each look that it has.
	freePerLook = 500
	// Once a turn has recorded freeTextBytes of such statements, it keeps only the start of each.
	freeTextBytes, freeStartBytes = 1 << 20, 100
)

// Query runs a query on the trial's database, behind the guard and within the limits, and records it. It waits for a
// database that is unavailable, or whose tables are missing or emptied. A query that is refused, fails or is stopped is
// a Fault, which wraps the *sqltool.QueryError. It is safe for concurrent use.
func (t *Turn) Query(ctx context.Context, sql string) (*pb.Table, error) {
	record := &pb.QueryRun{StartedUnixNanos: time.Now().UnixNano(), Sql: sql, Kind: pb.QueryAnswer}
	result, err := t.run(ctx, sqltool.NewQuery(sql), t.Limits())
	t.record(record, result, err)
	return result.Table, err
}

// LooksLeft returns how many more times the agent may Look.
func (t *Turn) LooksLeft() int32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.Board.ReadBudget = true
	return t.Limits().MaxLooks() - t.Board.GetSpending().GetLooks()
}

// Look is Query for a look at the data, which may also be SHOW or EXPLAIN. Whether it works or fails, it uses no
// attempt, and one of the trial's looks unless it only reads the catalog or samples a table. It removes a code fence,
// as Propose does.
func (t *Turn) Look(ctx context.Context, sql string) (*pb.Table, error) {
	result, _, err := t.LookVia(ctx, "", sqltool.NewStatement(syntax.Unfence(sql), sqltool.Options{}))
	return result.Table, err
}

// LookVia is Look for an outside agent, whose way of sending the statement is recorded. It also returns the statement's
// kind. One that is only described counts, and is recorded, only if that fails.
func (t *Turn) LookVia(
	ctx context.Context, via string, s *sqltool.Statement,
) (result sqltool.Result, kind string, err error) {
	kind, limits := s.Kind(t.ColumnsOf), t.Limits()
	if kind != pb.QueryLook {
		limits = catalogLimits(limits)
	}
	record := &pb.QueryRun{StartedUnixNanos: time.Now().UnixNano(), Sql: s.SQL, Kind: kind, Via: via}
	if s.DescribeOnly {
		if result, err = t.run(ctx, s, limits); Repairable(err) == nil {
			return result, kind, err
		}
	}
	if overBudget := t.count(kind); overBudget != nil {
		return sqltool.Result{}, kind, overBudget
	}
	if !s.DescribeOnly {
		result, err = t.run(ctx, s, limits)
	}
	t.record(record, result, err)
	if fault := Repairable(err); fault != nil {
		t.announce("error", fault.Reason)
		t.mu.Lock()
		defer t.mu.Unlock()
		if kind != pb.QueryCatalog && len(t.Board.GetFailedLooks()) < maxFailedLooks && len(s.SQL) <= maxLookBytes {
			t.Board.FailedLooks = append(t.Board.FailedLooks, &pb.Candidate{Sql: s.SQL, Failure: fault.Failure()})
		}
	}
	return result, kind, err
}

// Consult is Query for a statement that masbench has written to serve the agent. It is neither counted nor recorded.
func (t *Turn) Consult(ctx context.Context, s *sqltool.Statement) (sqltool.Result, error) {
	return t.run(ctx, s, catalogLimits(t.Limits()))
}

// RecordCommand records a statement such as BEGIN, which did not go to the database. failure is nil if it worked.
// The error is a Fault if the trial has sent too many.
func (t *Turn) RecordCommand(via, sql string, failure error) error {
	if err := t.count(pb.QuerySession); err != nil {
		return err
	}
	t.record(&pb.QueryRun{StartedUnixNanos: time.Now().UnixNano(), Sql: sql, Kind: pb.QuerySession, Via: via},
		sqltool.Result{}, failure)
	return nil
}

// catalogLimits leaves room to reflect a large schema, however small the task's results are.
func catalogLimits(trial *pb.Limits) *pb.Limits {
	return &pb.Limits{
		SqlTimeoutNanos: max(trial.GetSqlTimeoutNanos(), int64(10*time.Second)),
		MaxRows:         max(trial.GetMaxRows(), 50_000), MaxResultBytes: max(trial.GetMaxResultBytes(), 8<<20),
	}
}

// ColumnsOf returns the fewest columns that a table of the brief with this bare name has, or 0 if there is none.
func (t *Turn) ColumnsOf(name string) (columns int) {
	for _, known := range t.Brief.AllTables() {
		if known.GetBareName() == name && (columns == 0 || len(known.GetColumns()) < columns) {
			columns = len(known.GetColumns())
		}
	}
	return columns
}

// count takes one statement of a kind from the trial's budget.
func (t *Turn) count(kind string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch spending, most := t.Board.GetSpending(), t.Limits().MaxLooks(); {
	case kind == pb.QueryLook && spending.GetLooks() >= most:
		return OverBudget(pb.LimitCalls, "all %d queries are used", most)
	case kind == pb.QueryLook:
		spending.Looks++
	case spending.GetFreeStatements()/freePerLook >= most:
		return OverBudget(pb.LimitCalls, "all %d reads of the catalog, samples and session commands are used",
			spending.GetFreeStatements())
	default:
		spending.FreeStatements++
	}
	return nil
}

// record adds a statement to the log, with what came of it.
func (t *Turn) record(record *pb.QueryRun, result sqltool.Result, err error) {
	record.WorkingNanos, record.Rows, record.Failed = int64(result.Working), table.Count(result.Table), err != nil
	if err != nil {
		record.Error = blackboard.Clip(err.Error())
	}
	record.Sql = textfmt.Valid(record.GetSql())
	own := record.GetKind() == pb.QueryAnswer || record.GetKind() == pb.QueryLook
	if own || record.GetVia() == "" {
		t.announce("sql", record.GetSql())
		if err == nil {
			t.announce("rows", fmt.Sprintf("%d returned", record.GetRows()))
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !own {
		if t.freeText += len(record.GetSql()) + len(record.GetError()); t.freeText > freeTextBytes {
			record.Sql = textfmt.ClipBytes(record.GetSql(), freeStartBytes, "…")
			record.Error = textfmt.ClipBytes(record.GetError(), freeStartBytes, "…")
		}
	}
	record.Step = int32(len(t.Board.GetHistory()))
	t.Board.Log.Queries = append(t.Board.Log.Queries, record)
}

// run is Query with neither a budget nor a record.
func (t *Turn) run(ctx context.Context, statement *sqltool.Statement, limits *pb.Limits) (sqltool.Result, error) {
	var result sqltool.Result
	if _, err := t.TimeLeft(); err != nil {
		return result, err
	}
	database := t.Brief.GetDatabase()
	if !database.GetOwn() && t.Run.GetDatabaseFingerprint() != t.env.DatabaseFingerprint {
		return result, Pause("the DATABASE_URL of a %s worker is not the run's database", t.entry.GetRole())
	}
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
		result, err = t.sql.Run(ctx, database, statement, limits)
		return err
	})
	t.end(s, result.Working, stalled)
	t.env.Metrics.SQLSeconds.WithLabelValues(t.entry.GetRole()).Observe(result.Working.Seconds())
	if err == nil {
		return result, nil
	}
	result.Table = nil
	switch fault, isFault := errors.AsType[*sqltool.QueryError](err); {
	case isFault:
		return result, QueryFault(fault, statement.SQL, t.Brief)
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	case sqltool.Unavailable(err), usererr.Is(err):
		return result, Pause("%v", err)
	}
	return result, err
}

// QueryFault returns the Fault of a query that was refused, failed or was stopped, with advice from the brief.
func QueryFault(err *sqltool.QueryError, sql string, brief *pb.Brief) *Fault {
	return &Fault{
		Outcome: pb.SQLError, Reason: err.Message + advice(err.Message, sql, brief), Flag: err.Limit(), cause: err,
	}
}
