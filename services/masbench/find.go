package main

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// findRun resolves what a user types for a run: its id, a part that only its id has, its report's folder,
// or latest, which is the newest of those that among chooses.
func (h *host) findRun(ctx context.Context, typed string, among store.Filter) (store.RunInfo, error) {
	if strings.TrimSpace(typed) == "" {
		return store.RunInfo{}, usererr.New("the run's id is empty: `masbench runs` lists them")
	}
	among.Limit = 1
	if id, err := report.RunIn(typed); err == nil && id != "" {
		among = store.Filter{Part: id}
	} else if typed != "latest" {
		among = store.Filter{Part: typed, Limit: 2}
	}
	runs, err := h.db.Runs(ctx, among)
	switch {
	case err != nil:
		return store.RunInfo{}, err
	case len(runs) == 0 && among.Part == "":
		return store.RunInfo{}, usererr.New("no such run is stored yet")
	case len(runs) == 0:
		return store.RunInfo{}, usererr.New("there is no run %q: `masbench runs` lists them", among.Part)
	case len(runs) > 1:
		return store.RunInfo{}, usererr.New("%q fits more than one run, such as %s and %s", typed, runs[0].ID, runs[1].ID)
	}
	return runs[0], nil
}

// findExperiment is findRun for an experiment.
// If except is set, it names the run that the one found is to be set against.
func (h *host) findExperiment(ctx context.Context, typed, except string) (store.RunInfo, error) {
	found, err := h.findRun(ctx, typed, store.Filter{Kind: pb.KindExperiment, Except: except})
	switch {
	case err != nil:
	case found.Kind != pb.KindExperiment:
		err = usererr.New("run %s is not an experiment but one question: `masbench resume %[1]s` shows its answer", found.ID)
	case found.ID == except:
		err = usererr.New("run %s cannot be its own baseline", found.ID)
	}
	return found, err
}
