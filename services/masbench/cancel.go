package main

import (
	"context"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

type cancelCmd struct {
	ID string `arg:"" name:"run" help:"The run's id, or latest."`
	stateFlag
}

func (c *cancelCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State}); err != nil {
		return err
	}
	run, err := a.client.Cancel(ctx, c.ID)
	if err != nil {
		return err
	}
	a.say("Run %s is cancelled. Its %s are kept.", run.ID, textfmt.Plural(run.Stored, "stored trial"))
	return nil
}
