package baseline

import (
	"cmp"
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

const (
	checkTimeout = 30 * time.Second
	// bulkRows is the size from which a table that loses most of its rows is taken to be reloading.
	bulkRows = 20
)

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

// change is one way in which a table, or a reference's result, differs from the baseline.
type change struct{ kind, subject string }

// rerun runs a suspect query again between checks of its tables. The first outcome cannot be trusted, since the tables
// may have come back after it.
func (d *database) rerun(
	run sqltool.QueryFunc, named []*pb.TableState, sql string, limits *pb.Limits,
) (sqltool.Result, error) {
	if err := d.check(run, named, sql); err != nil {
		return sqltool.Result{}, err
	}
	result, err := run(sql, limits)
	if err != nil {
		return result, err
	}
	return result, d.checkResult(run, named, sql, result.Table)
}

// check returns an outage if a query's tables are not as they were.
func (d *database) check(run sqltool.QueryFunc, named []*pb.TableState, sql string) error {
	if err := d.checkReadable(run, named, strings.ToLower(sql)); err != nil {
		return err
	}
	_, err := d.checkRows(run, named)
	return err
}

// checkResult is checkRows, and also reports an outage when a reference has stopped finding rows.
func (d *database) checkResult(run sqltool.QueryFunc, named []*pb.TableState, sql string, result *pb.Table) error {
	bulkLoss, err := d.checkRows(run, named)
	if err != nil {
		return err
	}
	task, isReference := d.findsRows[sql]
	if blank := table.Blank(result); isReference && (d.recent(change{"blank", sql}, blank) || blank && bulkLoss) {
		return sqltool.Outage("the reference of task %s gives only NULLs and zeros, which it did not when the run began",
			task)
	}
	return nil
}

// named returns the baseline's tables among a query's relations.
func (d *database) named(relations []string) (tables []*pb.TableState) {
	for _, name := range relations {
		if state := d.byName[name]; state != nil && !slices.Contains(tables, state) {
			tables = append(tables, state)
		}
	}
	return tables
}

// withSources adds the tables behind views, and lists each table once.
func (d *database) withSources(named []*pb.TableState) []*pb.TableState {
	tables := slices.Clone(named)
	for _, state := range named {
		for _, i := range state.GetSources() {
			if !slices.Contains(tables, d.tables[i]) {
				tables = append(tables, d.tables[i])
			}
		}
	}
	return tables
}

// checkReadable selects from each table the columns that occur in sql, which is in lower case, or all if sql is "".
func (d *database) checkReadable(run sqltool.QueryFunc, tables []*pb.TableState, sql string) error {
	for _, state := range tables {
		name := state.GetWritten()
		columns := slices.DeleteFunc(slices.Clone(d.columns[name]), func(column string) bool {
			// In the brief of an old run, a quoted name that holds a comma is in pieces.
			return strings.Count(column, `"`)%2 == 1 ||
				sql != "" && !strings.Contains(sql, strings.ToLower(strings.Trim(column, `"`)))
		})
		_, err := run("SELECT "+strings.Join(columns, ", ")+" FROM "+name+" LIMIT 0", sqltool.CatalogLimits(checkTimeout))
		if err != nil && sqltool.AsQueryError(err) == nil {
			return err
		}
		lasted := d.observe(change{"unreadable", name}, err != nil)
		if err == nil {
			continue
		}
		cause := fmt.Sprintf("%s cannot be read as it could when the run began: %v", name, err)
		if !state.GetNeeded() && lasted > d.patience/2 {
			// The run can go on without it, and only this trial cannot.
			return errors.New(cause)
		}
		return sqltool.Outage("%s", cause)
	}
	return nil
}

// checkRows reports an outage for a table that has lost all its rows, or more than half of them. Once such a loss is
// accepted, bulkLoss says whether the table had at least bulkRows.
func (d *database) checkRows(run sqltool.QueryFunc, named []*pb.TableState) (bulkLoss bool, outage error) {
	tables := slices.DeleteFunc(d.withSources(named), func(state *pb.TableState) bool { return state.GetRows() == 0 })
	if len(tables) == 0 {
		return false, nil
	}
	counts := make([]*rowCount, len(tables))
	for i, state := range tables {
		counts[i] = &rowCount{table: state.GetWritten(), bound: (state.GetRows() + 1) / 2}
	}
	if err := countRows(run, counts, checkTimeout); err != nil {
		return false, err
	}
	for i, state := range tables {
		c := counts[i]
		counted := c.failure == nil
		uncounted := d.recent(change{"uncounted", c.table}, !counted)
		emptied := d.recent(change{"empty", c.table}, counted && c.rows == 0)
		shrunk := d.recent(change{"shrunk", c.table}, c.rows > 0 && c.rows < c.bound)
		switch {
		case outage != nil:
		case uncounted:
			outage = sqltool.Outage("the tables cannot be read as they could when the run began: %v", c.failure)
		case !counted && state.GetNeeded():
			outage = d.checkViewsOf(run, named, state)
		case emptied || counted && c.rows == 0 && state.GetNeeded():
			outage = sqltool.Outage("%s has no rows, and had some when the run began", c.table)
		case shrunk:
			outage = sqltool.Outage("%s has lost most of its rows since the run began", c.table)
		}
		bulkLoss = bulkLoss || counted && c.rows < c.bound && state.GetRows() >= bulkRows
	}
	return bulkLoss, outage
}

// checkViewsOf stands in for the count of a table that has been renamed or revoked while its views still work.
// It reports an outage if one of the named views that read the table starts with only NULLs and zeros.
func (d *database) checkViewsOf(run sqltool.QueryFunc, named []*pb.TableState, source *pb.TableState) error {
	for _, view := range named {
		if !slices.ContainsFunc(view.GetSources(), func(i int32) bool { return d.tables[i] == source }) {
			continue
		}
		head, err := run("SELECT * FROM "+view.GetWritten()+" LIMIT 100", sqltool.CatalogLimits(checkTimeout))
		if err == nil && table.Blank(head.Table) {
			err = sqltool.Outage("%s gives only NULLs and zeros, and %s behind it cannot be read as it could when the run began",
				view.GetWritten(), source.GetWritten())
		}
		if err != nil && sqltool.AsQueryError(err) == nil {
			return err
		}
	}
	return nil
}

// anyChange reports whether a change to a query's tables, or to its result, was there when last checked.
func (d *database) anyChange(named []*pb.TableState, sql string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.since {
		changed := func(state *pb.TableState) bool { return state.GetWritten() == c.subject }
		if c.subject == sql || slices.ContainsFunc(d.withSources(named), changed) {
			return true
		}
	}
	return false
}

// recent is observe, and reports whether the change holds but has not lasted long enough to be accepted.
func (d *database) recent(c change, holds bool) bool {
	return d.observe(c, holds) < d.patience/10 && holds
}

// observe records whether a change holds, and returns how long it has.
func (d *database) observe(c change, holds bool) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !holds {
		delete(d.since, c)
		return 0
	}
	d.since[c] = cmp.Or(d.since[c], awake.Now())
	return awake.Since(d.since[c])
}
