package main

import (
	"context"

	"github.com/masbench/masbench/pkg/store"
	"github.com/masbench/masbench/proto/pb"
)

// findRun returns the run that was typed. With none, it is the newest that has stopped short, or else the latest.
// --repeat and --retry-errors also give a finished run work to do, so they look back past regrades alone.
func (c *resumeCmd) findRun(ctx context.Context, h *host) (store.Standing, error) {
	if c.ID != nil {
		return h.findRun(ctx, *c.ID, store.Filter{})
	}
	runs, err := h.db.Runs(ctx, store.Filter{})
	if err != nil {
		return store.Standing{}, err
	}
	// A regrade is a copy that takes its original's place. last holds while only such copies are newer.
	copied, last := map[string]bool{}, true
	for _, standing := range runs {
		stopped := standing.Status == pb.StatusPaused || standing.Status == pb.StatusRunning && standing.Scheduler == ""
		if !copied[standing.ID] && (stopped || last && standing.Status != pb.StatusFinished) {
			return standing, nil
		}
		run, err := h.db.Run(ctx, standing.ID)
		if err != nil {
			return standing, err
		}
		copied[run.GetRegradeOf()], last = true, last && run.GetRegradeOf() != ""
		if !last && (c.Repeat != 0 || c.RetryErrors) {
			break
		}
	}
	return h.findRun(ctx, "latest", store.Filter{})
}
