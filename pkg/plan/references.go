package plan

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/grade"
	"github.com/masbench/masbench/pkg/suite"
	"github.com/masbench/masbench/proto/pb"
)

// Needs is the most that any of a suite's references takes.
type Needs struct {
	Rows, Bytes int64
	Took        time.Duration
	Warnings    []string
}

// CheckReferences runs every task's references and records their results in the tasks, which are the suite's, in its order.
// A reference must fit each limit that is set in typed. The error is that of the earliest task at fault.
func CheckReferences(ctx context.Context, judge *grade.Judge, s *suite.Suite, tasks []*pb.Task, typed *pb.Limits) (Needs, error) {
	ceiling := &pb.Limits{SqlTimeoutNanos: int64(10 * time.Minute), MaxRows: 1_000_000, MaxResultBytes: 64 << 20}
	proto.Merge(ceiling, typed)

	checked, faults := make([]grade.Checked, len(tasks)), make([]error, len(tasks))
	// A fault stops later tasks from starting, and lets the earlier ones finish.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(judge.Parallel())
	for i, task := range tasks {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			checked[i], faults[i] = judge.Check(ctx, task, ceiling)
			return faults[i]
		})
	}
	_ = group.Wait() // Each fault is in faults.

	var needs Needs
	for i, c := range checked {
		if faults[i] != nil {
			return needs, fmt.Errorf("%s: %w", s.Tasks[i].Place, faults[i])
		}
		tasks[i].Expected = c.Expected
		needs = Needs{max(needs.Rows, c.Rows), max(needs.Bytes, c.Bytes), max(needs.Took, c.Took), needs.Warnings}
		for _, warning := range c.Warnings {
			needs.Warnings = append(needs.Warnings, s.Tasks[i].Place+": "+warning)
		}
	}
	return needs, ctx.Err()
}
