package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/pkg/runtime/ordered"
)

type gradeCmd struct {
	Suite   string   `default:"sales" placeholder:"NAME|FILE" help:"The suite that holds the references."`
	Answers []string `required:"" sep:"none" placeholder:"FILE" help:"A table with a task and an sql in each row, or BIRD's, Spider's or Defog's predictions. Repeat it for several."`
	JSON    bool     `help:"Print a line of JSON for each answer, in order: task, correct, reason."`
	dataFlags
	queryLimitFlags
	stateFlag
}

// verdict is the contract of `grade --json`.
type verdict struct {
	Task string `json:"task"`
	// Correct is nil when the task's reference is broken.
	Correct *bool  `json:"correct"`
	Reason  string `json:"reason"`
}

func (c *gradeCmd) Run(ctx context.Context, a *app) error {
	s, answers, err := c.read()
	if err != nil {
		return err
	}
	a.sayAll("warning", s.Warnings)
	a.sayAll("note", s.Notes)
	score := tally{tasks: len(s.Tasks), unanswered: keepAnswered(s, answers)}
	h, tasks, err := c.bind(ctx, a, c.State, s)
	if err != nil {
		return err
	}
	defer h.close()
	a.sayAll("warning", s.SetupWarnings)
	if err := h.databases.CheckReader(ctx, tasks); err != nil {
		return err
	}
	judge := grade.NewJudge(h.databases.SQL)
	needs, broken := plan.CheckReferences(ctx, judge, s, tasks, c.typed())
	if broken != nil && len(needs.Broken) == 0 {
		return broken
	}
	limits, raised := plan.FitQueries(c.typed(), needs)
	a.sayAll("warning", needs.Warnings)
	a.sayAll("note", raised)

	verdicts := ordered.Map(ctx, judge.Parallel(), ordered.Of(answers),
		func(ctx context.Context, answer suite.Answer) (verdict, error) {
			if _, isBroken := needs.Broken[answer.Task]; isBroken {
				return verdict{Task: answer.ID, Reason: "the task's reference is broken"}, nil
			}
			match, err := judge.Query(ctx, tasks[answer.Task], limits, answer.SQL)
			if err != nil {
				return verdict{}, fmt.Errorf("%s: %w", answer.Place, err)
			}
			return verdict{answer.ID, new(match.GetCorrect()), match.GetReason()}, nil
		})
	if err := c.print(a, verdicts, &score); err != nil {
		return err
	}
	a.say("%s", score)
	return broken
}

func (c *gradeCmd) read() (s *suite.Suite, answers []suite.Answer, err error) {
	if s, err = c.load(c.Suite); err != nil {
		return nil, nil, err
	}
	var faults []error
	for _, path := range c.Answers {
		more, err := s.ReadAnswers(path)
		answers, faults = append(answers, more...), append(faults, err)
	}
	return s, answers, usererr.Join(faults...)
}

// keepAnswered cuts the suite down to the tasks that are answered, points the answers at their new positions,
// and returns how many tasks it dropped.
func keepAnswered(s *suite.Suite, answers []suite.Answer) (dropped int) {
	var answered []suite.Task
	kept := map[int]int{}
	for i, answer := range answers {
		if _, ok := kept[answer.Task]; !ok {
			kept[answer.Task], answered = len(answered), append(answered, s.Tasks[answer.Task])
		}
		answers[i].Task = kept[answer.Task]
	}
	s.Tasks, dropped = answered, len(s.Tasks)-len(answered)
	return dropped
}

func (c *gradeCmd) print(a *app, verdicts iter.Seq2[verdict, error], score *tally) error {
	lines := json.NewEncoder(a.stdout)
	table := terminal.Table{Header: []string{"Task", "Verdict", "Reason"}, Color: a.color(), WholeLast: true}
	for v, err := range verdicts {
		if err == nil && c.JSON {
			err = lines.Encode(v)
		}
		if err != nil {
			return err
		}
		if word := score.add(v); !c.JSON {
			table.Rows = append(table.Rows, []string{v.Task, word, v.Reason})
		}
	}
	if c.JSON {
		return nil
	}
	return table.Write(a.stdout)
}

// tally counts the suite's tasks and the verdicts on their answers.
type tally struct {
	tasks, unanswered        int
	answers, right, ungraded int
}

// add counts a verdict, and returns the word for it.
func (t *tally) add(v verdict) string {
	switch t.answers++; {
	case v.Correct == nil:
		t.ungraded++
		return "not graded"
	case *v.Correct:
		t.right++
		return "right"
	}
	return "wrong"
}

// String counts a task with no answer as not right, and leaves out the answers that could not be graded.
func (t tally) String() string {
	text := fmt.Sprintf("%d of %s right", t.right, counted(int64(t.answers-t.ungraded), "answer"))
	switch {
	case t.unanswered == 0:
	case t.answers+t.unanswered == t.tasks:
		text = fmt.Sprintf("%d of %s right, and %d with no answer", t.right, counted(int64(t.tasks-t.ungraded), "task"),
			t.unanswered)
	default:
		text += fmt.Sprintf(", and %d of %s with no answer", t.unanswered, counted(int64(t.tasks), "task"))
	}
	if t.ungraded > 0 {
		text += fmt.Sprintf("; %s not graded, for a broken reference", counted(int64(t.ungraded), "answer"))
	}
	return text + "."
}
