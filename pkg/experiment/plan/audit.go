package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/eval/audit"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Audit looks for wrong references and weak tasks in a suite that passed CheckReferences. Its warnings name the task.
type Audit struct {
	auditor  *audit.Auditor
	parallel int
	suite    *suite.Suite
	tasks    []*pb.Task
	checked  []grade.Checked
}

// NewAudit takes the judge, the suite and the tasks that CheckReferences was given, and the needs that it returned.
func NewAudit(judge *grade.Judge, tool grade.Tool, s *suite.Suite, tasks []*pb.Task, needs Needs) Audit {
	return Audit{audit.New(judge, tool), judge.Parallel(), s, tasks, needs.checked}
}

// Suspicions adds the signs of a wrong reference to each task's, and returns them as warnings.
func (a Audit) Suspicions(ctx context.Context) ([]string, error) {
	return a.each(ctx, func(task *pb.Task, checked grade.Checked) ([]string, error) {
		found, err := a.auditor.Suspicions(ctx, task, checked)
		task.Suspicions = slices.Concat(found, task.GetSuspicions())
		return found, err
	})
}

// WeakTasks returns a warning for each task that a wrong query would pass. It skips those with a suspicion.
func (a Audit) WeakTasks(ctx context.Context) ([]string, error) {
	return a.each(ctx, func(task *pb.Task, checked grade.Checked) ([]string, error) {
		if len(task.GetSuspicions()) > 0 {
			return nil, nil
		}
		weakness, err := a.auditor.Weakness(ctx, task, checked)
		if weakness == "" {
			return nil, err
		}
		return []string{weakness}, err
	})
}

// Notes says which tasks are too slow to audit, in one sentence or none.
func (a Audit) Notes() []string {
	var slow []string
	for i, checked := range a.checked {
		if checked.Took > audit.Slow {
			slow = append(slow, a.tasks[i].GetId())
		}
	}
	if slow == nil {
		return nil
	}
	return []string{fmt.Sprintf("to spare the server, references that take over %s are not searched for mistakes: "+
		"%s, starting with task %s.", audit.Slow, textfmt.Plural(len(slow), "task"), slow[0])}
}

func (a Audit) each(ctx context.Context, find func(*pb.Task, grade.Checked) ([]string, error)) ([]string, error) {
	warnings := make([][]string, len(a.tasks))
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(a.parallel)
	for i, task := range a.tasks {
		if failed.Err() != nil {
			break
		} else if task.Excluded() != "" {
			continue
		}
		group.Go(func() error {
			place := fmt.Sprintf("%s: task %s", a.suite.Tasks[i].Place, task.GetId())
			sentences, err := find(task, a.checked[i])
			if err != nil {
				return fmt.Errorf("%s: the reference could not be checked: %w", place, err)
			}
			for _, sentence := range sentences {
				warnings[i] = append(warnings[i], place+": "+sentence)
			}
			return nil
		})
	}
	err := cmp.Or(group.Wait(), ctx.Err())
	return slices.Concat(warnings...), err
}
