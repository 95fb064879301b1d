package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Needs is the most that any of a suite's references takes.
type Needs struct {
	Rows, Bytes int64
	Took        time.Duration
	// Notes has those of the warnings that are not among their tasks' suspicions.
	Warnings, Notes []string
	// Broken has the fault of each task with a broken reference, by the task's position.
	Broken map[int]error
	// checked has what was learnt about each task, by its position.
	checked []grade.Checked
}

// CheckReferences runs every task's references and records their results in the tasks, which are the suite's, in its
// order. A reference must fit each limit that is set in chosen. The error lists every task with a broken reference, and
// comes with the needs of the others. Any other failure, such as a lost database, stops the check and leaves Broken
// empty. Tasks that a review has excluded are passed over.
func CheckReferences(
	ctx context.Context, judge *grade.Judge, s *suite.Suite, tasks []*pb.Task, chosen *pb.Limits,
) (Needs, error) {
	ceiling := referenceCeiling(chosen)
	checked, faults := make([]grade.Checked, len(tasks)), make([]error, len(tasks))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(judge.Parallel())
	for i, task := range tasks {
		if failed.Err() != nil {
			break
		} else if task.Excluded() != "" {
			continue
		}
		group.Go(func() (err error) {
			if checked[i], err = judge.Check(ctx, task, ceiling); err != nil {
				faults[i] = fmt.Errorf("%s: %w", s.Tasks[i].Place, err)
			}
			// A marked cause, such as a refused login, is the user's to fix too, but is not this reference's fault.
			if usererr.Is(err) && !usererr.Is(errors.Unwrap(err)) {
				return nil
			}
			return faults[i]
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return Needs{}, err
	}

	needs := Needs{Broken: map[int]error{}, checked: checked}
	for i, c := range checked {
		if faults[i] != nil {
			needs.Broken[i] = faults[i]
		}
		if faults[i] != nil || tasks[i].Excluded() != "" {
			continue
		}
		tasks[i].Expected, tasks[i].Suspicions = c.Expected, c.Suspicions
		needs.Rows, needs.Bytes = max(needs.Rows, c.Rows), max(needs.Bytes, c.Bytes)
		needs.Took = max(needs.Took, c.Took)
		for _, warning := range c.Warnings {
			needs.Warnings = append(needs.Warnings, s.Tasks[i].Place+": "+warning)
			inTask := func(s string) bool { return strings.HasSuffix(warning, strings.TrimPrefix(s, "the reference")) }
			if !slices.ContainsFunc(c.Suspicions, inTask) {
				needs.Notes = append(needs.Notes, s.Tasks[i].Place+": "+warning)
			}
		}
	}
	return needs, usererr.Join(faults...)
}

// referenceCeiling returns the limits that a reference must fit.
func referenceCeiling(chosen *pb.Limits) *pb.Limits {
	ceiling := &pb.Limits{SqlTimeoutNanos: int64(10 * time.Minute), MaxRows: 1_000_000, MaxResultBytes: 64 << 20}
	proto.Merge(ceiling, chosen)
	return ceiling
}
