package plan

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/baseline"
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
			brief.Baseline, err = baseline.Read(ctx, d.SQL, brief, references[i])
			return err
		})
	}
	return group.Wait()
}
