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
	// Warnings each name the task. One of a kind stands for all its references.
	Warnings []string
}

const (
	warnEmpty    = "returns no rows, so any query that finds nothing is right"
	warnBlank    = "gives only NULLs and zeros, so any query that finds nothing is right"
	warnUnsorted = "has no ORDER BY though the task is ordered, so an answer must repeat an order that nothing fixes"
	warnCutTie   = "has a LIMIT that cuts a tie, so an answer that keeps another of the tied rows is wrong"
)

// Check runs each of a task's references under the ceiling, on its database and on its twins, and keeps the results for
// grading. A reference that fails, or that doesn't match itself, is an error.
func (j *Judge) Check(ctx context.Context, task *pb.Task, ceiling *pb.Limits) (Checked, error) {
	var checked Checked
	var warned []string
	for i, db := range databasesOf(task) {
		for index := range task.References {
			r, err := inspection{j, task, ceiling, db, index, i > 0}.reference(ctx)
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
				}
			}
		}
	}
	return checked, nil
}

// inspection is the check of one reference on one database.
type inspection struct {
	*Judge
	task    *pb.Task
	ceiling *pb.Limits
	db      *pb.Database
	index   int
	isTwin  bool
}

func (in inspection) reference(ctx context.Context) (*reference, error) {
	key := keyFor(in.task, in.index, in.db)
	r := in.references.peek(key)
	if r != nil && r.checked && in.underCeiling(r) {
		return r, nil // another task has the same reference
	}
	repeats := true
	err := in.tool.Snapshot(ctx, in.db, func(run sqltool.QueryFunc) (err error) {
		if r, err = runReference(run, key, in.ceiling, r); err != nil {
			return err
		}
		// Chance is in the query, so one database is enough to find it.
		if !in.isTwin {
			again, err := run(key.sql, in.ceiling)
			if err != nil {
				return err
			}
			repeats = compare(&r.expectation, newResult(again.Table), toleranceOf(in.task)).matches()
		}
		r.warnings, err = in.warnings(run, r)
		return err
	})
	if err != nil {
		return nil, referenceError(in.task, in.index, in.db, err)
	}
	if !repeats {
		return nil, usererr.New("%s is nondeterministic: it gave two different results on the same data; "+
			"look for random(), clock_timestamp() or a LIMIT with no ORDER BY", referenceName(in.task, in.index, in.db))
	}
	r.checked = true
	in.references.put(key, r)
	return r, nil
}

func (in inspection) underCeiling(r *reference) bool {
	return table.Count(r.Table) <= in.ceiling.GetMaxRows() && r.bytes <= in.ceiling.GetMaxResultBytes() &&
		r.took <= in.ceiling.SQLTimeout()
}

func (in inspection) warnings(run sqltool.QueryFunc, r *reference) (warnings []string, err error) {
	if len(r.Rows) == 0 && !in.isTwin {
		warnings = append(warnings, warnEmpty)
	} else if table.Blank(r.Table) && !in.isTwin {
		warnings = append(warnings, warnBlank)
	}
	if in.task.Ordered && len(r.Rows) > 1 && len(r.analysis.keys) == 0 {
		warnings = append(warnings, warnUnsorted)
	}
	cuts, err := cutsTie(run, in.task.References[in.index], r.Table, in.ceiling)
	if cuts {
		warnings = append(warnings, warnCutTie)
	}
	return warnings, err
}
