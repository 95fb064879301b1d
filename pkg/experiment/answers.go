package experiment

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/proto/pb"
)

// Grading is the result of grading queries that were made elsewhere.
type Grading struct {
	// Verdicts grades each answer as it is ranged over, in the files' order.
	Verdicts iter.Seq2[Verdict, error]
	// Tasks counts the suite's tasks that are not dropped, and Unanswered those with no answer.
	Tasks, Unanswered int
	// Broken lists the references that could not be run, or is nil.
	Broken error
}

// Verdict is the grade of one answer. Its JSON is a line of `masbench grade --json`.
type Verdict struct {
	Task string `json:"task"`
	// Correct is nil when the task's reference is broken, or the task is dropped.
	Correct *bool  `json:"correct"`
	Reason  string `json:"reason"`
	// NearMiss is the main kind of near miss if the answer is wrong only by one, and otherwise nil.
	NearMiss *string `json:"near_miss"`
	// Dropped is set if a review has dropped the task.
	Dropped bool `json:"-"`
}

func verdictOf(task string, match *pb.Match) Verdict {
	v := Verdict{Task: task, Correct: new(match.GetCorrect()), Reason: match.GetReason()}
	if kind := match.NearMiss(); kind != "" {
		v.NearMiss = &kind
	}
	return v
}

// Grade grades files of answers against a spec's suite, under its limits on a query. It stores nothing.
func (c *Client) Grade(ctx context.Context, spec Spec, files ...string) (*Grading, error) {
	s, err := loadSuite(spec.Suite, spec.suiteOptions(), c.config.DatabaseURL != "")
	if err != nil {
		return nil, err
	}
	var answers []suite.Answer
	var faults []error
	for _, path := range files {
		more, err := s.ReadAnswers(path)
		answers, faults = append(answers, more...), append(faults, err)
	}
	if err := usererr.Join(faults...); err != nil {
		return nil, err
	}
	c.notifyAll(Warning, slices.Concat(s.ReviewWarnings, s.Warnings))
	c.notifyAll(Note, s.Notes)
	g := &Grading{Tasks: countUndropped(s)}
	keepAnswered(s, answers)
	g.Unanswered = g.Tasks - countUndropped(s)
	tasks, err := c.bind(ctx, s)
	if err != nil {
		return nil, err
	}
	c.notifyAll(Warning, s.SetupWarnings)
	if err := c.databases.CheckReader(ctx, tasks); err != nil {
		return nil, err
	}
	judge := grade.NewJudge(c.databases.SQL)
	needs, err := plan.CheckReferences(ctx, judge, s, tasks, spec.Limits)
	if g.Broken = err; err != nil && len(needs.Broken) == 0 {
		return nil, err
	}
	limits, raised := plan.FitQueries(spec.Limits, needs)
	c.notifyAll(Warning, needs.Warnings)
	c.notifyAll(Note, raised)
	gradeOne := func(ctx context.Context, answer suite.Answer) (Verdict, error) {
		if tasks[answer.Task].Excluded() != "" {
			return Verdict{Task: answer.ID, Reason: "the task was dropped in a review", Dropped: true}, nil
		}
		if _, broken := needs.Broken[answer.Task]; broken {
			return Verdict{Task: answer.ID, Reason: "the task's reference is broken"}, nil
		}
		if answer.Decline != nil {
			refusal := grade.Refusal(tasks[answer.Task], *answer.Decline)
			return Verdict{Task: answer.ID, Correct: new(refusal.GetOutcome() == pb.Success), Reason: refusal.GetReason()}, nil
		}
		match, err := judge.Query(ctx, tasks[answer.Task], limits, answer.SQL)
		if err != nil {
			return Verdict{}, fmt.Errorf("%s: %w", answer.Place, err)
		}
		return verdictOf(answer.ID, match), nil
	}
	g.Verdicts = ordered.Map(ctx, judge.Parallel(), ordered.Of(answers), gradeOne)
	return g, nil
}

func countUndropped(s *suite.Suite) (n int) {
	for _, task := range s.Tasks {
		if task.Excluded() == "" {
			n++
		}
	}
	return n
}

// keepAnswered cuts the suite down to the tasks that are answered, and points the answers at their new positions.
func keepAnswered(s *suite.Suite, answers []suite.Answer) {
	var answered []suite.Task
	kept := map[int]int{}
	for i, answer := range answers {
		if _, ok := kept[answer.Task]; !ok {
			kept[answer.Task], answered = len(answered), append(answered, s.Tasks[answer.Task])
		}
		answers[i].Task = kept[answer.Task]
	}
	s.Tasks = answered
}
