package main

import (
	"context"

	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// findRun returns the run that was typed. With none, it is the newest that has stopped short, or else the latest.
// --repeat and --retry-errors also give a finished run work to do, so they look back past regrades alone.
func (c *resumeCmd) findRun(ctx context.Context, h *host) (store.RunInfo, error) {
	if c.ID != nil {
		return h.findRun(ctx, *c.ID, store.Filter{})
	}
	runs, err := h.db.Runs(ctx, store.Filter{})
	if err != nil {
		return store.RunInfo{}, err
	}
	// A regrade is a copy that takes its original's place. last holds while only such copies are newer.
	copied, last := map[string]bool{}, true
	for _, info := range runs {
		stopped := info.Status == pb.StatusPaused || info.Status == pb.StatusRunning && info.Scheduler == ""
		if !copied[info.ID] && (stopped || last && info.Status != pb.StatusFinished) {
			return info, nil
		}
		run, err := h.db.Run(ctx, info.ID)
		if err != nil {
			return info, err
		}
		copied[run.GetRegradeOf()], last = true, last && run.GetRegradeOf() != ""
		if !last && (c.Repeat != 0 || c.RetryErrors) {
			break
		}
	}
	return h.findRun(ctx, "latest", store.Filter{})
}
