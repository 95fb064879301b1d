package plan

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const refusal = "The data cannot answer that."

// EarlierAnswer returns an answer as a follow-up is told it. No table stands for a refusal.
func EarlierAnswer(result *pb.Table) string {
	if result == nil {
		return refusal
	}
	text := table.Text(result, table.ShownRows)
	for rows := table.ShownRows / 2; len(text) > suite.MostEarlierBytes && rows > 0; rows /= 2 {
		text = table.Text(result, rows)
	}
	return textfmt.ClipBytes(text, suite.MostEarlierBytes, "…")
}

// AnswerConversations gives each follow-up the answers to its earlier questions: their first references' rows. The
// tasks are the suite's, after CheckReferences. The reference of an earlier task that is not among them is run here.
func AnswerConversations(ctx context.Context, judge *grade.Judge, s *suite.Suite, tasks []*pb.Task) error {
	results := map[string]*pb.Table{}
	for _, task := range tasks {
		results[task.GetId()] = task.GetExpected()
	}
	answers := map[string]*string{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(judge.Parallel())
	for i, task := range s.Tasks {
		for _, earlier := range task.Earlier() {
			if answers[earlier.Id] != nil {
				continue
			}
			text := new("")
			answers[earlier.Id] = text
			group.Go(func() error {
				result := results[earlier.Id]
				if result == nil && len(earlier.References) > 0 {
					first := &pb.Task{Id: earlier.Id, References: earlier.References[:1], Database: tasks[i].GetDatabase()}
					checked, err := judge.Check(ctx, first, referenceCeiling(nil))
					if err != nil {
						return fmt.Errorf("%s: task %s follows this one, and needs its answer: %w", earlier.Place, task.Id, err)
					}
					result = checked.Expected
				}
				*text = EarlierAnswer(result)
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, task := range s.Tasks {
		for at, earlier := range task.Earlier() {
			tasks[i].Conversation[at].Answer = *answers[earlier.Id]
		}
	}
	return nil
}
