package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/store"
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
	var runs []store.RunInfo
	h, err := a.openRecords(ctx, c.State)
	if err == nil {
		defer h.close()
		runs, err = h.db.Runs(ctx, store.Filter{})
	}
	if err != nil && !errors.Is(err, embedded.ErrNoData) {
		return err
	}
	if len(runs) == 0 {
		a.say("No runs are stored yet.")
		return nil
	}
	lines := json.NewEncoder(a.stdout)
	table := terminal.Table{
		Header: []string{"Run", "Kind", "Suite", "Trials", "Status"}, Right: []int{3}, Color: a.color(),
	}
	for _, r := range runs {
		if c.JSON {
			if stalled(r) {
				r.Cause = causeStalled
			}
			if err := lines.Encode(
				runLine{r.ID, r.Kind, r.Suite, r.Scripted, r.Created.UTC(), r.Status, r.Cause, r.Stored, r.Planned}); err != nil {
				return err
			}
			continue
		}
		if r.Scripted {
			r.Kind += " (scripted)"
		}
		table.Rows = append(table.Rows,
			[]string{r.ID, r.Kind, r.Suite, fmt.Sprintf("%d/%d", r.Stored, r.Planned), statusText(r)})
	}
	if c.JSON {
		return nil
	}
	return table.Write(a.stdout)
}

const causeStalled = "no scheduler is driving it"

// stalled is true of a run on a stack whose schedulers are all down. It goes on when one starts.
func stalled(r store.RunInfo) bool { return r.Status == pb.StatusRunning && r.Scheduler == "" }

func statusText(r store.RunInfo) string {
	switch {
	case stalled(r):
		return "stalled: " + causeStalled
	case r.Cause != "":
		return r.Status + ": " + textfmt.Clip(textfmt.Line(r.Cause), 60)
	}
	return r.Status
}
