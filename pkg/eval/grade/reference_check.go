package grade

import (
	"context"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Checked is what Check learnt about a task.
type Checked struct {
	// Expected is the head of the first reference's result.
	Expected *pb.Table
	// Rows, Bytes and Took are the most that any reference needed, on any of the task's databases,
	// measured as the limits measure them.
	Rows, Bytes int64
	Took        time.Duration
	// Warnings each name the task. Each kind is given once, for the first reference that has it.
	Warnings []string
	// Suspicions repeats the warnings that suggest a wrong reference, as Task.Suspicions has them.
	Suspicions []string
}

const (
	warnEmpty    = "returns no rows, so any query that finds nothing is right"
	warnBlank    = "gives only NULLs and zeros, so any query that finds nothing is right"
	warnUnsorted = "has no ORDER BY though the task is ordered, so an answer must repeat an order that nothing fixes"
	warnCutTie   = "has a LIMIT that cuts a tie, so an answer that keeps other tied rows may be failed"
)

// Check runs each of a task's references under the ceiling, on its database and on its twins, and caches the results
// for grading. A reference that fails, or that gives another result when run again, is an error.
func (j *Judge) Check(ctx context.Context, task *pb.Task, ceiling *pb.Limits) (Checked, error) {
	var checked Checked
	var warned []string
	for i, db := range databasesOf(task) {
		for index := range task.References {
			r, err := referenceCheck{j, task, ceiling, db, index, i > 0}.reference(ctx)
			if err != nil {
				return Checked{}, err
			}
			if checked.Expected == nil {
				checked.Expected = table.Head(r.Table, headRows, headBytes)
			}
			checked.Rows = max(checked.Rows, table.Count(r.Table))
			checked.Bytes = max(checked.Bytes, r.bytes)
			checked.Took = max(checked.Took, r.took)
			for _, warning := range r.warnings {
				if !slices.Contains(warned, warning) {
					warned = append(warned, warning)
					checked.Warnings = append(checked.Warnings, referenceName(task, index, db)+" "+warning)
					if index == 0 && (warning == warnEmpty || warning == warnBlank) {
						checked.Suspicions = append(checked.Suspicions, "the reference "+warning)
					}
				}
			}
		}
	}
	return checked, nil
}

// referenceCheck is the check of one reference on one database.
type referenceCheck struct {
	*Judge
	task    *pb.Task
	ceiling *pb.Limits
	db      *pb.Database
	index   int
	isTwin  bool
}

func (c referenceCheck) reference(ctx context.Context) (*reference, error) {
	key := keyFor(c.task, c.index, c.db)
	r := c.references.peek(key)
	if r != nil && r.checked && c.underCeiling(r) {
		return r, nil // another task has the same reference
	}
	repeats := true
	err := c.tool.Snapshot(ctx, c.db, func(run sqltool.QueryFunc) (err error) {
		if r, err = runReference(run, key, c.ceiling, r); err != nil {
			return err
		}
		// Randomness comes from the query, so running it twice on one database is enough to find it.
		if !c.isTwin {
			again, err := run(key.sql, c.ceiling)
			if err != nil {
				return err
			}
			second := chance{run, c.ceiling, r, key.sql, newResult(again.Table), toleranceOf(c.task)}
			if repeats = second.matches(&r.expectation); !repeats {
				if repeats, err = second.allows(); err != nil {
					return err
				}
			}
		}
		r.warnings, err = c.warnings(run, r)
		return err
	})
	if err != nil {
		return nil, referenceError(c.task, c.index, c.db, err)
	}
	if !repeats {
		return nil, usererr.New("%s is nondeterministic: it gave two different results on the same data; "+
			"look for random() or clock_timestamp()", referenceName(c.task, c.index, c.db))
	}
	r.checked = true
	c.references.put(key, r)
	return r, nil
}

func (c referenceCheck) underCeiling(r *reference) bool {
	return table.Count(r.Table) <= c.ceiling.GetMaxRows() && r.bytes <= c.ceiling.GetMaxResultBytes() &&
		r.took <= c.ceiling.SQLTimeout()
}

func (c referenceCheck) warnings(run sqltool.QueryFunc, r *reference) (warnings []string, err error) {
	if len(r.Rows) == 0 && !c.isTwin {
		warnings = append(warnings, warnEmpty)
	} else if table.Blank(r.Table) && !c.isTwin {
		warnings = append(warnings, warnBlank)
	}
	if r.parsed.ordered && len(r.Rows) > 1 && len(r.parsed.keys) == 0 {
		warnings = append(warnings, warnUnsorted)
	}
	cuts, err := chance{run: run, limits: c.ceiling, want: r, tolerance: toleranceOf(c.task)}.cutMayFailRightAnswer()
	if cuts {
		warnings = append(warnings, warnCutTie)
	}
	return warnings, err
}
