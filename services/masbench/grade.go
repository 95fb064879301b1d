package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/masbench/masbench/pkg/grade"
	"github.com/masbench/masbench/pkg/ordered"
	"github.com/masbench/masbench/pkg/plan"
	"github.com/masbench/masbench/pkg/suite"
	"github.com/masbench/masbench/pkg/terminal"
)

type gradeCmd struct {
	Suite   string `default:"sales" placeholder:"NAME|FILE" help:"The suite that holds the references."`
	Answers string `required:"" placeholder:"FILE" help:"A table or JSON file with a task and an sql in each row."`
	JSON    bool   `help:"Print a line of JSON for each answer, in order: task, correct, reason."`
	dataFlags
	queryLimitFlags
	stateFlag
}

// verdict is the contract of `grade --json`.
type verdict struct {
	Task    string `json:"task"`
	Correct bool   `json:"correct"`
	Reason  string `json:"reason"`
}

func (c *gradeCmd) Run(ctx context.Context, a *app) error {
	s, answers, taskOf, err := c.read()
	if err != nil {
		return err
	}
	a.sayAll("warning", s.Warnings)
	h, err := a.newHost(c.State)
	if err != nil {
		return err
	}
	defer h.close()
	if err := h.openDatabases(ctx, c.url(a), len(s.Setup) > 0); err != nil {
		return err
	}
	tasks, err := h.databases.Bind(ctx, s)
	if err != nil {
		return err
	}
	judge := grade.NewJudge(h.databases.SQL)
	needs, err := plan.CheckReferences(ctx, judge, s, tasks, c.typed())
	if err != nil {
		return err
	}
	limits, raised := plan.FitQueries(c.typed(), needs)
	a.sayAll("note", raised)

	verdicts := ordered.Map(ctx, judge.Parallel(), ordered.Of(answers), func(ctx context.Context, answer suite.Answer) (verdict, error) {
		if strings.TrimSpace(answer.SQL) == "" {
			return verdict{Task: answer.Task, Reason: "the answer has no query"}, nil
		}
		match, err := judge.Query(ctx, tasks[taskOf[answer.Task]], limits, answer.SQL)
		if err != nil {
			return verdict{}, fmt.Errorf("%s: %w", answer.Place, err)
		}
		return verdict{answer.Task, match.GetCorrect(), match.GetReason()}, nil
	})
	return c.print(a, verdicts)
}

// read returns the suite cut down to the tasks that are answered, the answers, and each answer's place among the tasks.
func (c *gradeCmd) read() (s *suite.Suite, answers []suite.Answer, taskOf map[string]int, err error) {
	if s, err = c.load(c.Suite, ""); err != nil {
		return nil, nil, nil, err
	}
	if answers, err = suite.ReadAnswers(c.Answers); err != nil {
		return nil, nil, nil, err
	}
	var answered []suite.Task
	taskOf, kept := map[string]int{}, map[int]int{}
	for _, answer := range answers {
		i, err := s.Find(answer.Task)
		if err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", answer.Place, err)
		}
		if _, ok := kept[i]; !ok {
			kept[i], answered = len(answered), append(answered, s.Tasks[i])
		}
		taskOf[answer.Task] = kept[i]
	}
	s.Tasks = answered
	return s, answers, taskOf, nil
}

func (c *gradeCmd) print(a *app, verdicts iter.Seq2[verdict, error]) error {
	lines := json.NewEncoder(a.stdout)
	table := terminal.Table{Header: []string{"Task", "Verdict", "Reason"}, Color: a.color(), WholeLast: true}
	right, all := 0, 0
	for v, err := range verdicts {
		if err == nil && c.JSON {
			err = lines.Encode(v)
		}
		if err != nil {
			return err
		}
		word := "wrong"
		if all++; v.Correct {
			word = "right"
			right++
		}
		if !c.JSON {
			table.Rows = append(table.Rows, []string{v.Task, word, v.Reason})
		}
	}
	if !c.JSON {
		if err := table.Write(a.stdout); err != nil {
			return err
		}
	}
	a.say("%d of %s right.", right, counted(int64(all), "answer"))
	return nil
}
