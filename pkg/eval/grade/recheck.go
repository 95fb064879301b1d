package grade

import (
	"context"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/proto/pb"
)

// Recovered reports whether a candidate's query, which failed in its trial, works now, so that the failure was the
// database's. It fails if the task's references cannot be run either, or no longer fit the time limit that stopped it.
func (j *Judge) Recovered(ctx context.Context, task *pb.Task, limits *pb.Limits, c *pb.Candidate) (bool, error) {
	tooSlow := c.GetFailure().Limit() == pb.LimitSQLTimeout
	if c.GetFailure().GetOutcome() != pb.SQLError || c.GetFailure().GetFlag() != "" && !tooSlow ||
		len(task.GetReferences()) == 0 || len(sqltool.Relations(c.GetSql())) == 0 {
		return false, nil
	}
	forReferences := generous(limits)
	if tooSlow {
		forReferences.SqlTimeoutNanos = limits.GetSqlTimeoutNanos()
	}
	recovered := false
	err := j.tool.Snapshot(ctx, task.GetDatabase(), func(run sqltool.QueryFunc) error {
		if _, err := run(task.GetReferences()[0], forReferences); err != nil {
			return referenceError(task, 0, task.GetDatabase(), err)
		}
		_, err := run(c.GetSql(), limits)
		if recovered = err == nil; !recovered {
			_, err = sortError(err)
		}
		return err
	})
	return recovered, err
}
