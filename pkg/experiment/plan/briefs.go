package plan

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/catalog"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// Briefs reads the schema of each of the tasks' databases, and points each task at its brief.
func (d Databases) Briefs(
	ctx context.Context, tasks []*pb.Task, rules string, options catalog.Options,
) ([]*pb.Brief, error) {
	briefs := emptyBriefs(tasks)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(d.SQL.Parallel())
	for _, brief := range briefs {
		brief.Rules = strings.TrimSpace(rules)
		group.Go(func() error {
			schema, err := catalog.Read(ctx, d.SQL, brief.GetDatabase(), options)
			if err != nil {
				return err
			}
			brief.Schema, brief.Tables = schema.Text, schema.Tables
			return checkBriefSize(brief, len(schema.Tables))
		})
	}
	return briefs, group.Wait()
}

// WithRules returns copies of briefs that have more rules after their own.
func WithRules(briefs []*pb.Brief, rules string) (copies []*pb.Brief, err error) {
	for _, brief := range briefs {
		brief = proto.CloneOf(brief)
		brief.Rules = strings.TrimSpace(brief.GetRules() + "\n" + rules)
		if err := checkBriefSize(brief, len(brief.GetTables())); err != nil {
			return nil, err
		}
		copies = append(copies, brief)
	}
	return copies, nil
}

// emptyBriefs returns a brief for each of the tasks' databases, and points each task at its own.
func emptyBriefs(tasks []*pb.Task) []*pb.Brief {
	var briefs []*pb.Brief
	places := map[pb.DatabaseKey]int32{}
	for _, task := range tasks {
		k := task.GetDatabase().Key()
		if _, ok := places[k]; !ok {
			places[k] = int32(len(briefs))
			briefs = append(briefs, &pb.Brief{Database: task.GetDatabase()})
		}
		task.Brief = places[k]
	}
	return briefs
}

// The most that a brief may take once packed: if a prompt is to hold it, and at all.
const mostReadBytes, mostBriefBytes = 1 << 20, 32 << 20

// CheckReadable refuses briefs that are too large for any prompt.
func CheckReadable(briefs []*pb.Brief) error {
	for _, brief := range briefs {
		if packed, _ := blackboard.Pack(brief); len(packed) > mostReadBytes { // Briefs has packed it before.
			return usererr.New("the schema of %d tables and the rules take %d bytes, more than a model could read: "+
				"narrow them with --tables, or use only --variant tools, which is not handed the schema",
				len(brief.GetTables()), len(brief.Text()))
		}
	}
	return nil
}

func checkBriefSize(brief *pb.Brief, tables int) error {
	packed, err := blackboard.Pack(brief)
	if len(packed) > mostBriefBytes {
		return usererr.New("the schema of %d tables and the rules take %d bytes, more than a run can hold: "+
			"narrow them with --tables", tables, len(brief.Text()))
	}
	return err
}
