package main

import (
	"cmp"
	"context"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/proto/pb"
)

type resumeCmd struct {
	ID          *string    `arg:"" name:"run" optional:"" help:"${resume_run}"`
	RetryErrors bool       `help:"${retry_errors}"`
	Repeat      smallCount `placeholder:"N" help:"Extend the run to this many repeats."`
	paceFlags
	Model []string `placeholder:"NAME" help:"Refused unless it is the run's own."`
	outsideFlag
	endpointFlag
	databaseFlag
	stateFlag
	outputFlags `group:"Report"`
}

func (c *resumeCmd) Run(ctx context.Context, a *app) error {
	err := a.connect(c.with(experiment.Config{State: c.State, DatabaseURL: c.Database, Endpoint: c.Endpoint}))
	if err == nil {
		err = a.client.Connect(ctx)
	}
	if err != nil {
		return err
	}
	changes := experiment.Changes{RetryErrors: c.RetryErrors, Repeats: int32(c.Repeat), Pace: c.pace(), Models: c.Model}
	var status experiment.Status
	if c.ID != nil {
		status, err = a.client.Find(ctx, *c.ID)
	} else {
		status, err = a.client.FindResumable(ctx, changes)
	}
	if err != nil {
		return err
	}
	out, err := c.checkOutput(ctx, a, status)
	if err != nil {
		return err
	}
	defer out.Release()
	run, resumed, err := a.client.Resume(ctx, status.ID, changes)
	if err != nil {
		return err
	}
	if len(c.Answers) > 0 {
		a.say("note: --answers is not read again: a run keeps the answers that it began with.")
	}
	if resumed {
		a.say("Resuming run %s, with %d of its trials stored.", status.ID, status.Stored)
	} else {
		a.say("Run %s has finished already.", status.ID)
	}
	switch status.Kind {
	case pb.KindAsk:
		_, err := a.followAsk(ctx, run, false)
		return err
	case pb.KindResearch:
		return a.followResearch(ctx, run, out.Path)
	}
	return a.followExperiment(ctx, run, out, c.outputFlags)
}

// checkOutput makes sure, before anything is spent, that the run's report can be written and judged.
func (c *resumeCmd) checkOutput(ctx context.Context, a *app, status experiment.Status) (*experiment.ReportDir, error) {
	switch status.Kind {
	case pb.KindAsk:
		return &experiment.ReportDir{}, nil
	case pb.KindResearch:
		dir := cmp.Or(c.Out, status.ReportDir, a.reportsDir())
		return &experiment.ReportDir{Path: dir}, checkReportsDir(dir)
	}
	run, err := a.client.Stored(ctx, status.ID)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.checkGates(run), c.findBaseline(ctx, a, status.ID)); err != nil {
		return nil, err
	}
	return experiment.ReportDirAgain(c.Out, status.ReportDir, run)
}
