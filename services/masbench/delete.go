package main

import (
	"context"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
)

type deleteCmd struct {
	IDs []string `arg:"" name:"run" help:"Each run's id, its report's folder, or latest."`
	stateFlag
}

func (c *deleteCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State}); err != nil {
		return err
	}
	ids, dropped, err := a.client.Delete(ctx, c.IDs...)
	for _, id := range ids {
		a.say("Run %s is deleted. Its report's files are kept.", id)
	}
	if len(dropped) > 0 {
		a.say("Dropped %s that no run needs.", textfmt.Plural(len(dropped), "database"))
	}
	return err
}
