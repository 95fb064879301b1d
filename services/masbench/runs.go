package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/terminal"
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
	if err := a.connect(experiment.Config{State: c.State}); err != nil {
		return err
	}
	runs, err := a.client.Runs(ctx)
	if err != nil {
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
			if r.Stalled() {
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

func statusText(r experiment.Status) string {
	switch {
	case r.Stalled():
		return "stalled: " + causeStalled
	case r.Cause != "":
		return r.Status + ": " + textfmt.Clip(textfmt.Line(r.Cause), 60)
	}
	return r.Status
}
