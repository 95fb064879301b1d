package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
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
	ID       string             `json:"id"`
	Kind     string             `json:"kind"`
	Suite    string             `json:"suite"`
	Scripted bool               `json:"scripted"`
	Created  time.Time          `json:"created"`
	Status   string             `json:"status"`
	Cause    string             `json:"cause"`
	Stored   int32              `json:"stored"`
	Planned  int32              `json:"planned"`
	Label    string             `json:"label"`
	Models   []string           `json:"models"`
	Scores   []experiment.Score `json:"scores"`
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
	if c.JSON {
		return encodeRuns(a.stdout, runs)
	}
	table := terminal.Table{
		Header: []string{"Run", "Label", "Kind", "Suite", "Models", "Trials", "Status", "Scores"},
		Right:  []int{5}, Color: a.color(), WholeLast: true,
	}
	for _, r := range runs {
		if r.Scripted {
			r.Kind += " (scripted)"
		}
		var scores []string
		for _, score := range r.Scores {
			scores = append(scores, fmt.Sprintf("%s %d/%d", score.Variant, score.Right, score.Trials))
		}
		table.Rows = append(table.Rows, []string{
			r.ID, r.Label, r.Kind, r.Suite, strings.Join(r.Models, ", "), fmt.Sprintf("%d/%d", r.Stored, r.Planned),
			statusText(r.Status), strings.Join(scores, ", "),
		})
	}
	return table.Write(a.stdout)
}

func encodeRuns(out io.Writer, runs []experiment.Listing) error {
	for _, r := range runs {
		if r.Stalled() {
			r.Cause = causeStalled
		}
		err := json.NewEncoder(out).Encode(runLine{
			r.ID, r.Kind, r.Suite, r.Scripted, r.Created.UTC(), r.Status.Status, r.Cause, r.Stored, r.Planned,
			r.Label, r.Models, r.Scores,
		})
		if err != nil {
			return err
		}
	}
	return nil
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
