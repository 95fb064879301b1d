package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report/terminal"
)

type gradeCmd struct {
	Suite   string   `default:"sales" placeholder:"NAME|FILE" help:"The suite that holds the references."`
	Answers []string `required:"" sep:"none" placeholder:"FILE" help:"${answers}"`
	JSON    bool     `help:"Print a line of JSON for each answer, in order: task, correct, reason, near_miss."`
	dataFlags
	queryLimitFlags
	stateFlag
}

func (c *gradeCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, DatabaseURL: c.Database}); err != nil {
		return err
	}
	spec := experiment.Spec{Suite: c.Suite, Setup: c.Setup, Limits: merged(c.SQLTimeout, c.MaxRows, c.MaxResultBytes)}
	grading, err := a.client.Grade(ctx, spec, c.Answers...)
	if err != nil {
		return err
	}
	score := tally{tasks: grading.Tasks, unanswered: grading.Unanswered}
	if err := c.print(a, grading.Verdicts, &score); err != nil {
		return err
	}
	a.say("%s", score)
	return grading.Broken
}

func (c *gradeCmd) print(a *app, verdicts iter.Seq2[experiment.Verdict, error], score *tally) error {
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
			table.Rows = append(table.Rows, []string{v.Task, word, strings.TrimPrefix(v.Reason, word+": ")})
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
	nearMisses               int
}

// add counts a verdict, and returns the word for it.
func (t *tally) add(v experiment.Verdict) string {
	if v.Dropped {
		return "not graded"
	}
	switch t.answers++; {
	case v.Correct == nil:
		t.ungraded++
		return "not graded"
	case *v.Correct:
		t.right++
		return "right"
	case v.NearMiss != nil:
		t.nearMisses++
		return "near miss"
	}
	return "wrong"
}

// String counts a task with no answer as not right, and leaves out the answers that could not be graded.
func (t tally) String() string {
	text := fmt.Sprintf("%d of %s right", t.right, counted(t.answers-t.ungraded, "answer"))
	switch {
	case t.unanswered == 0:
	case t.answers+t.unanswered == t.tasks:
		text = fmt.Sprintf("%d of %s right, and %d with no answer", t.right, counted(t.tasks-t.ungraded, "task"),
			t.unanswered)
	default:
		text += fmt.Sprintf(", and %d of %s with no answer", t.unanswered, counted(t.tasks, "task"))
	}
	if t.nearMisses > 0 {
		text += fmt.Sprintf("; %d wrong only by a near miss", t.nearMisses)
	}
	if t.ungraded > 0 {
		text += fmt.Sprintf("; %s not graded, for a broken reference", counted(t.ungraded, "answer"))
	}
	return text + "."
}
