package experiment

import (
	"context"
	"slices"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// Queue returns the tasks that need a person, most doubtful first. With choices, which are as Spec.Tasks, it returns
// those tasks, whether they need one or not.
func (r *Review) Queue(ctx context.Context, choices []string) ([]*review.Item, error) {
	analysis, err := r.client.Analyze(ctx, r.setup.Run.GetId())
	if err != nil {
		return nil, err
	}
	return r.QueueIn(analysis, choices)
}

// QueueIn is Queue for a caller that has the run's analysis.
func (r *Review) QueueIn(analysis *report.Analysis, choices []string) ([]*review.Item, error) {
	chosen, err := selectTasks(r.setup, choices)
	if err != nil {
		return nil, err
	}
	open := map[int]bool{}
	for _, i := range chosen {
		open[i] = r.suite == nil || r.inSuite[i] >= 0
	}
	queue := slices.DeleteFunc(slices.Clone(analysis.Doubt.Queue), func(item *review.Item) bool {
		return !open[item.Index]
	})
	if len(choices) == 0 {
		return queue, nil
	}
	for _, item := range queue {
		delete(open, item.Index)
	}
	for _, i := range chosen {
		if open[i] {
			queue = append(queue,
				&review.Item{Index: i, Task: r.setup.Tasks[i].GetId(), Why: "it was asked for", Reasons: []string{}})
		}
	}
	return queue, nil
}

// Case returns what a person needs to decide about the task at a position, with its grades as they are now.
func (r *Review) Case(ctx context.Context, task int) (*review.Case, error) {
	if task < 0 || task >= len(r.setup.Tasks) {
		return nil, usererr.New("the run has no task number %d", task+1)
	}
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	var trials []*pb.Trial
	for trial, err := range r.client.db.TrialsOf(ctx, r.setup.Run.GetId(), []int{task}) {
		if err != nil {
			return nil, err
		}
		trials = append(trials, trial)
	}
	return review.NewCase(r.setup.Tasks[task], trials), nil
}
