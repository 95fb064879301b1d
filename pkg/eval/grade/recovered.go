package grade

import (
	"context"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/proto/pb"
)

// Recovered runs again a candidate's query that failed in its trial, and reports whether it works, which means that the
// database was at fault. It returns an error if the task's first reference fails too, or if the query had timed out and
// the reference does not fit that time limit either.
func (j *Judge) Recovered(ctx context.Context, task *pb.Task, limits *pb.Limits, c *pb.Candidate) (bool, error) {
	tooSlow := c.GetFailure().Limit() == pb.LimitSQLTimeout
	if c.GetFailure().GetOutcome() != pb.SQLError || c.GetFailure().GetFlag() != "" && !tooSlow ||
		!task.Graded() || len(sqltool.Relations(c.GetSql())) == 0 {
		return false, nil
	}
	forReferences := referenceLimits(limits)
	if tooSlow {
		forReferences.SqlTimeoutNanos = limits.GetSqlTimeoutNanos()
	}
	recovered := false
	err := j.tool.Snapshot(ctx, task.GetDatabase(), func(run sqltool.QueryFunc) error {
		if !task.ExpectsRefusal() {
			if _, err := run(task.GetReferences()[0], forReferences); err != nil {
				return referenceError(task, 0, task.GetDatabase(), err)
			}
		}
		_, err := run(c.GetSql(), limits)
		if recovered = err == nil; !recovered {
			_, err = splitError(err)
		}
		return err
	})
	return recovered, err
}
