package baseline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/proto/pb"
)

// Tool is the SQL tool, with an error that is sqltool.Unavailable in place of a failure or a result that comes from a
// table being missing or reloaded. It is safe for concurrent use.
type Tool struct {
	*sqltool.Tool
	databases map[pb.DatabaseKey]*database
}

// database is one database's baseline, and what has been seen to differ from it.
type database struct {
	patience time.Duration
	tables   []*pb.TableState
	byName   map[string]*pb.TableState
	// columns has the names that agents are shown, by the table's written name.
	columns map[string][]string
	// findsRows maps each reference that gave more than NULLs and zeros to its task.
	findsRows map[string]string

	mu sync.Mutex
	// since is when each change that still holds was first seen.
	since map[change]time.Time
}

type change struct{ kind, subject string }

// NewTool returns a tool that holds the briefs' databases to their baselines, and the tasks' references to their
// expected results. A change that may only be data that moved is accepted after a tenth of patience.
func NewTool(tool *sqltool.Tool, patience time.Duration, briefs []*pb.Brief, tasks []*pb.Task) *Tool {
	t := &Tool{Tool: tool, databases: map[pb.DatabaseKey]*database{}}
	for _, brief := range briefs {
		d := &database{
			patience: patience, tables: brief.GetBaseline(), byName: map[string]*pb.TableState{},
			columns: map[string][]string{}, findsRows: map[string]string{}, since: map[change]time.Time{},
		}
		for _, state := range d.tables {
			for _, name := range namesOf(state) {
				d.byName[name] = state
			}
		}
		for _, shown := range brief.AllTables() {
			d.columns[shown.Name] = shown.Columns
		}
		t.databases[brief.GetDatabase().Key()] = d
	}
	for _, task := range tasks {
		if d := t.databases[task.GetDatabase().Key()]; d != nil && !table.Blank(task.GetExpected()) {
			d.findsRows[task.GetReferences()[0]] = task.GetId()
		}
	}
	return t
}

// Query looks at the tables only if the query fails, or finds nothing but NULLs and zeros.
func (t *Tool) Query(ctx context.Context, db *pb.Database, sql string, limits *pb.Limits) (sqltool.Result, error) {
	result, err := t.Tool.Query(ctx, db, sql, limits)
	d := t.databases[db.Key()]
	if d == nil || !suspect(result, err) || len(d.named(sql)) == 0 {
		return result, err
	}
	err = t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) (err error) {
		result, err = d.again(run, sql, limits)
		return err
	})
	return result, err
}

// Snapshot looks at the tables of every query, in the same snapshot.
func (t *Tool) Snapshot(ctx context.Context, db *pb.Database, use func(sqltool.QueryFunc) error) error {
	d := t.databases[db.Key()]
	if d == nil {
		return t.Tool.Snapshot(ctx, db, use)
	}
	return t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) error {
		return use(func(sql string, limits *pb.Limits) (sqltool.Result, error) {
			result, err := run(sql, limits)
			if suspect(result, err) {
				return d.again(run, sql, limits)
			} else if err != nil {
				return result, err
			}
			return result, d.checkResult(run, sql, result.Table)
		})
	})
}

// suspect reports whether a query failed, or found nothing but NULLs and zeros.
func suspect(result sqltool.Result, err error) bool {
	if fault, ok := errors.AsType[*sqltool.QueryError](err); ok {
		return fault.Kind == sqltool.Failed
	}
	return err == nil && table.Blank(result.Table)
}

// again runs a suspect query between checks of its tables. What it gave is its own only if it gives it again after
// they were found well, since they may have come back in the meantime.
func (d *database) again(run sqltool.QueryFunc, sql string, limits *pb.Limits) (sqltool.Result, error) {
	named := d.named(sql)
	if err := d.checkReadable(run, named, strings.ToLower(sql)); err != nil {
		return sqltool.Result{}, err
	}
	if _, err := d.checkRows(run, named); err != nil {
		return sqltool.Result{}, err
	}
	result, err := run(sql, limits)
	if err != nil {
		return result, err
	}
	return result, d.checkResult(run, sql, result.Table)
}

func (d *database) checkResult(run sqltool.QueryFunc, sql string, result *pb.Table) error {
	bulkLoss, err := d.checkRows(run, d.named(sql))
	if err != nil {
		return err
	}
	task, isReference := d.findsRows[sql]
	if blank := table.Blank(result); isReference && (d.unsettled(change{"blank", sql}, blank) || blank && bulkLoss) {
		return sqltool.Outage("the reference of task %s gives only NULLs and zeros, which it did not when the run began",
			task)
	}
	return nil
}

func (d *database) named(sql string) (tables []*pb.TableState) {
	for _, name := range sqltool.Relations(sql) {
		if state := d.byName[name]; state != nil && !slices.Contains(tables, state) {
			tables = append(tables, state)
		}
	}
	return tables
}

const checkTimeout = 30 * time.Second

// checkReadable tries each table with those of its columns that the query's text may mean.
func (d *database) checkReadable(run sqltool.QueryFunc, tables []*pb.TableState, sql string) error {
	for _, state := range tables {
		columns := slices.DeleteFunc(slices.Clone(d.columns[state.GetWritten()]), func(column string) bool {
			// In the brief of an old run, a quoted name that holds a comma is in pieces.
			return strings.Count(column, `"`)%2 == 1 || !strings.Contains(sql, strings.ToLower(strings.Trim(column, `"`)))
		})
		_, err := run(fmt.Sprintf("SELECT %s FROM %s LIMIT 0", strings.Join(columns, ", "), state.GetWritten()),
			sqltool.CatalogLimits(checkTimeout))
		if err != nil && !isQueryError(err) {
			return err
		}
		lasted := d.lasted(change{"unreadable", state.GetWritten()}, err != nil)
		if err == nil {
			continue
		}
		cause := fmt.Sprintf("%s cannot be read as it could when the run began: %v", state.GetWritten(), err)
		if !state.GetNeeded() && lasted > d.patience/2 {
			// The run can go on without it, and only this trial cannot.
			return errors.New(cause)
		}
		return sqltool.Outage("%s", cause)
	}
	return nil
}

func isQueryError(err error) bool { return errors.As(err, new(*sqltool.QueryError)) }

const bulkRows = 20

// checkRows looks for a table that has lost all its rows, or more than half of them. Where such a loss has lasted,
// bulkLoss says whether it is of a table too large for that to be everyday change.
func (d *database) checkRows(run sqltool.QueryFunc, named []*pb.TableState) (bulkLoss bool, err error) {
	var tables []*pb.TableState
	var counts []string
	add := func(state *pb.TableState) {
		if state.GetRows() > 0 && !slices.Contains(tables, state) {
			tables, counts = append(tables, state), append(counts, countOf(state.GetWritten(), half(state)))
		}
	}
	for _, state := range named {
		add(state)
		for _, source := range state.GetSources() {
			add(d.tables[source])
		}
	}
	if len(tables) == 0 {
		return false, nil
	}
	result, err := run("SELECT "+strings.Join(counts, ", "), sqltool.CatalogLimits(checkTimeout))
	if isQueryError(err) {
		// A table behind a view may be gone for good while the view still works.
		if d.unsettled(change{"uncounted", tables[0].GetWritten()}, true) {
			return false, sqltool.Outage("the tables cannot be read as they could when the run began: %v", err)
		}
		return false, nil
	} else if err != nil {
		return false, err
	}
	for i, state := range tables {
		rows, name := number(result.Table, i), state.GetWritten()
		emptied, shrunk := d.unsettled(change{"empty", name}, rows == 0), d.unsettled(change{"shrunk", name},
			rows > 0 && rows < half(state))
		if emptied || rows == 0 && state.GetNeeded() {
			return false, sqltool.Outage("%s has no rows, and had some when the run began", name)
		} else if shrunk {
			return false, sqltool.Outage("%s has lost most of its rows since the run began", name)
		}
		bulkLoss = bulkLoss || rows < half(state) && state.GetRows() >= bulkRows
	}
	return bulkLoss, nil
}

func half(state *pb.TableState) int32 { return (state.GetRows() + 1) / 2 }

// unsettled reports whether a change holds, and is too recent to be taken for data that has moved.
func (d *database) unsettled(c change, holds bool) bool {
	return d.lasted(c, holds) < d.patience/10 && holds
}

// lasted notes whether a change holds, and returns how long it has.
func (d *database) lasted(c change, holds bool) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !holds {
		delete(d.since, c)
		return 0
	}
	if _, seen := d.since[c]; !seen {
		d.since[c] = awake.Now()
	}
	return awake.Since(d.since[c])
}
