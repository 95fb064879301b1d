package plan

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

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
		tasks[i].EarlierReferences = earlierReferences(task)
		for at, earlier := range task.Earlier() {
			tasks[i].Conversation[at].Answer = *answers[earlier.Id]
		}
	}
	return nil
}

func earlierReferences(task suite.Task) (versions []string) {
	for _, earlier := range task.Earlier() {
		versions = append(versions, earlier.AnswerVersion())
	}
	return versions
}

// ExcludeChangedConversations excludes each follow-up of a run that would now be told another conversation: an earlier
// question has changed, or an earlier reference has and gives another answer than was told. Data that moves under the
// same reference changes nothing. now has the asked tasks as their suite has them. judge is called only at need.
func ExcludeChangedConversations(
	ctx context.Context, judge func() (*grade.Judge, error), now []suite.Task, asked []*pb.Task,
) error {
	edited := &suite.Suite{}
	var told, retold []*pb.Task
	for i, task := range asked {
		switch was := task.GetEarlierReferences(); {
		case task.Excluded() != "":
		case task.EarlierQuestions() != now[i].EarlierQuestions():
			task.Exclude(pb.ConversationChanged)
		case len(was) > 0 && !slices.Equal(was, earlierReferences(now[i])):
			again := proto.CloneOf(&pb.Task{Database: task.GetDatabase(), Conversation: now[i].GetConversation()})
			edited.Tasks, told, retold = append(edited.Tasks, now[i]), append(told, task), append(retold, again)
		}
	}
	if len(told) == 0 {
		return nil
	}
	j, err := judge()
	if err == nil {
		err = AnswerConversations(ctx, j, edited, retold)
	}
	if err != nil {
		return err
	}
	for i, task := range told {
		for at, was := range task.GetConversation() {
			if task.EarlierReferences[at] != retold[i].EarlierReferences[at] &&
				was.GetAnswer() != retold[i].Conversation[at].GetAnswer() {
				task.Exclude(pb.ConversationChanged)
			}
		}
	}
	return nil
}
