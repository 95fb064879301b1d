package main

import (
	"context"
	"errors"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/runtime/store"
)

type reportCmd struct {
	ID     string `arg:"" name:"run" optional:"" default:"latest" help:"The run's id, its report's folder, or latest."`
	Format string `enum:"html,md,json,csv,text" default:"html" help:"html writes the three report files; md, json, csv and text go to standard output."`
	outputFlags
	stateFlag
}

func (c *reportCmd) Run(ctx context.Context, a *app) error {
	h, err := a.openRecords(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	info, err := h.findExperiment(ctx, c.ID, "")
	if err != nil {
		return err
	}
	source, err := h.source(ctx, info.ID)
	if err != nil {
		return err
	}
	if err := c.checkGates(source.Run); err != nil {
		return err
	}
	if err := c.findBaseline(ctx, h, source.Run); err != nil {
		return err
	}
	analysis, err := c.write(ctx, h, info, source)
	if err != nil || len(c.FailUnder) == 0 && c.FailOnRegression == "" {
		return err
	}
	if analysis == nil {
		if analysis, err = report.Analyze(source); err != nil {
			return err
		}
	}
	return c.gate(ctx, h, analysis)
}

// write returns the analysis if the format needed one.
func (c *reportCmd) write(
	ctx context.Context, h *host, info store.RunInfo, source report.Source,
) (*report.Analysis, error) {
	stdout := h.app.stdout
	switch c.Format {
	case "json":
		return nil, report.JSON(stdout, source)
	case "csv":
		return nil, report.CSV(stdout, source)
	case "html":
		out, err := reportAgainIn(c.Out, info.ReportDir, source.Run)
		if err != nil {
			return nil, err
		}
		defer out.release()
		return h.publish(ctx, info.ID, out, c.Open)
	}
	analysis, err := report.Analyze(source)
	switch {
	case err != nil:
		return nil, err
	case c.Format == "md":
		return analysis, analysis.Markdown(stdout)
	}
	return analysis, analysis.Terminal(stdout, h.app.color())
}

func (c *reportCmd) Validate() error {
	if c.Format != "html" && (c.Out != "" || c.Open) {
		return errors.New("--out and --open are for --format html; other formats go to standard output")
	}
	return nil
}
