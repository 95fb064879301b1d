package main

import (
	"context"
	"errors"
	"slices"

	"github.com/masbench/masbench/pkg/runtime/store"
)

type deleteCmd struct {
	IDs []string `arg:"" name:"run" help:"Each run's id, its report's folder, or latest."`
	stateFlag
}

func (c *deleteCmd) Run(ctx context.Context, a *app) error {
	h, err := a.openRecords(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	var ids []string
	for _, typed := range c.IDs {
		run, err := h.findRun(ctx, typed, store.Filter{})
		if err != nil {
			return err
		}
		if !slices.Contains(ids, run.ID) {
			ids = append(ids, run.ID)
		}
	}
	if h.onStack() {
		if err := h.connectBus(ctx, "masbench"); err != nil {
			return err
		}
	}
	if err := h.db.Delete(ctx, ids); err != nil {
		return err
	}
	for _, id := range ids {
		a.say("Run %s is deleted. Its report's files are kept.", id)
		if h.onStack() {
			err = errors.Join(err, h.bus.Clear(a.forced, id))
		}
	}
	dropped, sweepErr := h.dropUnneeded(a.forced)
	if len(dropped) > 0 {
		a.say("Dropped %s that no run needs.", counted(int64(len(dropped)), "database"))
	}
	return errors.Join(err, sweepErr, h.removeIdleNATS(a.forced))
}
