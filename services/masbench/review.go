package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
)

type reviewCmd struct {
	ID       string   `arg:"" name:"run" optional:"" default:"latest" help:"The run's id, its report's folder, or latest."`
	JSON     bool     `help:"Only list the tasks, as lines of JSON: task, why, reasons, in_doubt."`
	Task     []string `placeholder:"ID" help:"Review these tasks, in doubt or not: ids, ranges such as 1-60, or tag:NAME."`
	Suite    string   `placeholder:"NAME|FILE" help:"Where the run's suite is now. Decisions go beside it."`
	Database string   `placeholder:"URL" help:"The database that the run read, if DATABASE_URL does not name it."`
	stateFlag
}

func (c *reviewCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, DatabaseURL: c.Database}); err != nil {
		return err
	}
	run, err := a.client.FindExperiment(ctx, c.ID, "")
	if err != nil {
		return err
	}
	opened, err := a.client.Review(ctx, run.ID, c.Suite)
	if err != nil {
		return err
	}
	err = c.review(ctx, a, opened)
	if opened.Changes() > 0 {
		// Decisions are saved one by one, so even an interrupt leaves a report that follows them.
		err = errors.Join(err, c.rewriteReport(context.WithoutCancel(ctx), a, run.ID))
	}
	return err
}

func (c *reviewCmd) review(ctx context.Context, a *app, opened *experiment.Review) error {
	queue, err := opened.Queue(ctx, c.Task)
	if err != nil {
		return err
	}
	if c.JSON {
		lines := json.NewEncoder(a.stdout)
		for _, item := range queue {
			err = errors.Join(err, lines.Encode(item))
		}
		return err
	}
	if len(queue) == 0 {
		_, err := fmt.Fprintln(a.stdout, "No task needs a person. --task opens any task.")
		return err
	}
	if err := writeQueue(a, queue); err != nil {
		return err
	}
	a.editLines()
	return (&reviewSession{app: a, Review: opened, queue: queue}).run(ctx)
}

func writeQueue(a *app, queue []*review.Item) error {
	table := terminal.Table{Header: []string{"", "Task", "Why"}, Right: []int{0}, Color: a.color(), WholeLast: true}
	for i, item := range queue {
		table.Rows = append(table.Rows, []string{strconv.Itoa(i + 1), item.Task, item.Why})
	}
	fmt.Fprintf(a.stdout, "%s to look at, most doubtful first.\n\n", textfmt.Plural(len(queue), "task"))
	return table.Write(a.stdout)
}

func (c *reviewCmd) rewriteReport(ctx context.Context, a *app, id string) error {
	analysis, out, err := a.client.RewriteReport(ctx, id)
	if err != nil || c.JSON {
		return a.explainUnwritten(id, err)
	}
	fmt.Fprintln(a.stdout)
	return a.showReport(ctx, analysis, out, false)
}
