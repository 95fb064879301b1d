package main

import (
	"context"
	"errors"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

type regradeCmd struct {
	ID    string `arg:"" name:"run" optional:"" default:"latest" help:"The run's id, its report's folder, or latest."`
	Suite string `placeholder:"NAME|FILE" help:"Take references from this suite. By default the run's own is read again."`
	taskFlag
	dataFlags
	stateFlag
	outputFlags `group:"Report"`
}

func (c *regradeCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State, DatabaseURL: c.Database}); err != nil {
		return err
	}
	original, err := a.client.FindExperiment(ctx, c.ID, "")
	if err != nil {
		return err
	}
	run, err := a.client.Stored(ctx, original.ID)
	if err != nil {
		return err
	}
	if err := errors.Join(c.checkGates(run), c.findBaseline(ctx, a, "")); err != nil {
		return err
	}
	// The new run has no id yet, and must not take the original's folder.
	out, err := experiment.ReserveReportDir(c.Out, &pb.Run{Backend: run.GetBackend()})
	if err != nil {
		return err
	}
	defer out.Release()
	id, changed, err := a.client.Regrade(ctx, original.ID,
		experiment.Regrading{Suite: c.Suite, Setup: c.Setup, Tasks: c.Task})
	if err != nil {
		return err
	}
	a.say("Run %s scores %s again, which is kept as it was: %s changed.",
		id, original.ID, textfmt.Plural(changed, "outcome"))
	analysis, err := a.publish(ctx, id, out, c.Open)
	if err != nil {
		return err
	}
	return c.gate(ctx, a, analysis)
}
