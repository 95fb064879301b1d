package plan

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/proto/pb"
)

// RecordBaselines notes in each brief the state of its tables. It refuses a reader who cannot see the rows that the
// references need.
func (d Databases) RecordBaselines(ctx context.Context, briefs []*pb.Brief, tasks []*pb.Task) error {
	references := make([][]string, len(briefs))
	for _, task := range tasks {
		references[task.GetBrief()] = append(references[task.GetBrief()], task.GetReferences()...)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(d.SQL.Parallel())
	for i, brief := range briefs {
		group.Go(func() (err error) {
			if brief.Baseline, err = baseline.Read(ctx, d.SQL, brief, references[i]); err != nil {
				return err
			}
			return checkBriefSize(brief, len(brief.GetBaseline()))
		})
	}
	return group.Wait()
}

// CheckReader refuses a reader who cannot see the rows that the tasks' references need, where no run is planned.
func (d Databases) CheckReader(ctx context.Context, tasks []*pb.Task) error {
	return d.RecordBaselines(ctx, emptyBriefs(tasks), tasks)
}
