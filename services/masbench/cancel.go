package main

import (
	"context"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/store"
)

type cancelCmd struct {
	ID string `arg:"" name:"run" help:"The run's id, or latest."`
	stateFlag
}

func (c *cancelCmd) Run(ctx context.Context, a *app) error {
	h, err := a.openRecords(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	run, err := h.findRun(ctx, c.ID, store.Filter{})
	if err != nil {
		return err
	}
	switch cancelled, err := h.db.Cancel(ctx, run.ID); {
	case err != nil:
		return err
	case !cancelled:
		return usererr.New("run %s has finished, so there is nothing to cancel", run.ID)
	}
	a.say("Run %s is cancelled. Its %s are kept.", run.ID, counted(int64(run.Stored), "stored trial"))
	return nil
}
