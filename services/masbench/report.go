package main

import (
	"context"
	"errors"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

type reportCmd struct {
	ID     string `arg:"" name:"run" optional:"" default:"latest" help:"The run's id, its report's folder, or latest."`
	Format string `enum:"html,md,json,csv,text" default:"html" help:"${format}"`
	Suite  string `placeholder:"NAME|FILE" help:"Only the tasks that this suite still has. No grade changes."`
	taskFlag
	outputFlags
	stateFlag
}

func (c *reportCmd) Run(ctx context.Context, a *app) error {
	if err := a.connect(experiment.Config{State: c.State}); err != nil {
		return err
	}
	info, err := a.client.FindExperiment(ctx, c.ID, "")
	if err != nil {
		return err
	}
	source, err := a.client.Source(ctx, info.ID, c.selection())
	if err != nil {
		return err
	}
	if err := c.checkGates(source.Run); err != nil {
		return err
	}
	if err := c.findBaseline(ctx, a, info.ID); err != nil {
		return err
	}
	analysis, err := c.write(ctx, a, info, source)
	if err != nil || len(c.FailUnder) == 0 && c.FailOnRegression == "" {
		return err
	}
	if analysis == nil {
		if analysis, err = report.Analyze(source); err != nil {
			return err
		}
	}
	return c.gate(ctx, a, analysis)
}

func (c *reportCmd) selection() experiment.Selection {
	return experiment.Selection{Tasks: c.Task, Suite: c.Suite}
}

// write returns the analysis if the format needed one.
func (c *reportCmd) write(
	ctx context.Context, a *app, info experiment.Status, source report.Source,
) (*report.Analysis, error) {
	stdout := a.stdout
	switch c.Format {
	case "json":
		return nil, report.JSON(stdout, source)
	case "csv":
		return nil, report.CSV(stdout, source)
	case "html":
		if !c.selection().All() {
			return c.writePart(ctx, a, source)
		}
		out, err := experiment.ReportDirAgain(c.Out, info.ReportDir, source.Run)
		if err != nil {
			return nil, err
		}
		defer out.Release()
		return a.publish(ctx, info.ID, out, c.Open)
	}
	analysis, err := report.Analyze(source)
	switch {
	case err != nil:
		return nil, err
	case c.Format == "md":
		return analysis, analysis.Markdown(stdout)
	}
	return analysis, analysis.Terminal(stdout, a.color())
}

// writePart writes a report on some of a run's tasks. It never takes the place of the whole run's report.
func (c *reportCmd) writePart(ctx context.Context, a *app, source report.Source) (*report.Analysis, error) {
	out, err := experiment.ReserveReportDir(c.Out, &pb.Run{Backend: source.Run.GetBackend()})
	if err != nil {
		return nil, err
	}
	defer out.Release()
	analysis, err := report.Write(out.Path, source)
	if err != nil {
		return nil, err
	}
	return analysis, a.showReport(ctx, analysis, out, c.Open)
}

func (c *reportCmd) Validate() error {
	if c.Format != "html" && (c.Out != "" || c.Open) {
		return errors.New("--out and --open are for --format html; other formats go to standard output")
	}
	return nil
}
