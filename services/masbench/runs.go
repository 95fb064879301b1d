package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/masbench/masbench/pkg/embedded"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/store"
	"github.com/masbench/masbench/pkg/terminal"
	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/proto/pb"
)

type runsCmd struct {
	JSON bool `help:"Print a line of JSON for each run."`
	stateFlag
}

// runLine is the contract of `runs --json`.
type runLine struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Suite    string    `json:"suite"`
	Scripted bool      `json:"scripted"`
	Created  time.Time `json:"created"`
	Status   string    `json:"status"`
	Cause    string    `json:"cause"`
	Stored   int32     `json:"stored"`
	Planned  int32     `json:"planned"`
}

func (c *runsCmd) Run(ctx context.Context, a *app) error {
	var runs []store.Standing
	h, err := a.openRecords(ctx, c.State)
	if err == nil {
		defer h.close()
		runs, err = h.db.Runs(ctx, "", 0)
	}
	if err != nil && !errors.Is(err, embedded.ErrNoData) {
		return err
	}
	if len(runs) == 0 {
		a.say("No runs are stored yet.")
		return nil
	}
	lines := json.NewEncoder(a.stdout)
	table := terminal.Table{Header: []string{"Run", "Kind", "Suite", "Trials", "Status"}, Right: []int{3}, Color: a.color()}
	for _, r := range runs {
		if c.JSON {
			if err := lines.Encode(runLine{r.ID, r.Kind, r.Suite, r.Scripted, r.Created.UTC(), r.Status, r.Cause, r.Stored, r.Planned}); err != nil {
				return err
			}
			continue
		}
		if r.Scripted {
			r.Kind += " (scripted)"
		}
		table.Rows = append(table.Rows, []string{r.ID, r.Kind, r.Suite, fmt.Sprintf("%d/%d", r.Stored, r.Planned), statusText(r)})
	}
	if c.JSON {
		return nil
	}
	return table.Write(a.stdout)
}

func statusText(r store.Standing) string {
	switch {
	case r.Status == pb.StatusRunning && r.Scheduler == "":
		return "stalled: no scheduler is driving it"
	case r.Cause != "":
		return r.Status + ": " + terminal.Clip(terminal.Line(r.Cause), 60)
	}
	return r.Status
}

// findRun resolves what a user types for a run: its id, a part that only its id has, its report's folder, or latest.
func (h *host) findRun(ctx context.Context, typed string) (store.Standing, error) {
	part := typed
	if info, err := os.Stat(typed); err == nil && info.IsDir() {
		if id, err := report.RunIn(typed); err == nil && id != "" {
			part = id
		}
	} else if typed == "latest" {
		part = ""
	}
	runs, err := h.db.Runs(ctx, part, 2)
	switch {
	case err != nil:
		return store.Standing{}, err
	case len(runs) == 0 && part == "":
		return store.Standing{}, usererr.New("no runs are stored yet")
	case len(runs) == 0:
		return store.Standing{}, usererr.New("there is no run %q: `masbench runs` lists them", part)
	case len(runs) > 1 && part != "":
		return store.Standing{}, usererr.New("%q fits more than one run, such as %s and %s", typed, runs[0].ID, runs[1].ID)
	}
	return runs[0], nil
}

func (h *host) findExperiment(ctx context.Context, typed string) (store.Standing, error) {
	found, err := h.findRun(ctx, typed)
	if err == nil && found.Kind != pb.KindExperiment {
		err = usererr.New("run %s is not an experiment but one question: `masbench resume %[1]s` shows its answer", found.ID)
	}
	return found, err
}
