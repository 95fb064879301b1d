package main

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report"
)

type compareCmd struct {
	Before           string `arg:"" help:"The baseline: a run's id or its report's folder."`
	After            string `arg:"" help:"The run to judge."`
	Format           string `enum:"text,md" default:"text" help:"text or md."`
	FailOnRegression bool   `help:"Exit with status 3 if a variant got worse, or if missing data could hide that."`
	stateFlag
}

func (c *compareCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State}); err != nil {
		return err
	}
	after, err := a.client.FindExperiment(ctx, c.After, "")
	if err != nil {
		return err
	}
	judged := ""
	if c.FailOnRegression {
		judged = after.ID
	}
	before, err := a.client.FindExperiment(ctx, c.Before, judged)
	if err != nil {
		return err
	}
	var analyses [2]*report.Analysis
	var both errgroup.Group
	for i, id := range []string{before.ID, after.ID} {
		both.Go(func() (err error) {
			analyses[i], err = a.client.Analyze(ctx, id)
			return err
		})
	}
	if err := both.Wait(); err != nil {
		return err
	}
	comparison := report.Compare(analyses[0], analyses[1])
	if c.Format == "md" {
		err = comparison.Markdown(a.stdout)
	} else {
		err = comparison.Terminal(a.stdout, a.color())
	}
	if err != nil || !c.FailOnRegression {
		return err
	}
	return thresholdMissed(comparison.Regression())
}
