package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report"
)

// publish writes a run's report, and prints its summary and its place.
func (a *app) publish(ctx context.Context, id string, out *experiment.ReportDir, open bool) (*report.Analysis, error) {
	analysis, err := a.writeReport(ctx, id, out)
	if err != nil {
		return nil, err
	}
	return analysis, a.showReport(ctx, analysis, out, open)
}

func (a *app) writeReport(ctx context.Context, id string, out *experiment.ReportDir) (*report.Analysis, error) {
	analysis, err := a.client.WriteReport(ctx, id, out)
	return analysis, a.explainUnwritten(id, err)
}

// explainUnwritten adds the way out to an error from writing a report.
func (a *app) explainUnwritten(id string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("write the report (the run is stored, and `%s` tries again): %w", a.commandOn("report", id), err)
}

func (a *app) showReport(ctx context.Context, analysis *report.Analysis, out *experiment.ReportDir, open bool) error {
	if err := analysis.Terminal(a.stdout, a.color()); err != nil {
		return err
	}
	a.say("Report: %s", out.Page())
	if open {
		if err := openInBrowser(ctx, experiment.Absolute(out.Page())); err != nil {
			a.say("warning: cannot open the report: %v", err)
		}
	}
	return nil
}

func openInBrowser(ctx context.Context, path string) error {
	opener := "xdg-open"
	switch runtime.GOOS {
	case "darwin":
		opener = "open"
	case "windows":
		opener = "explorer"
	}
	return exec.CommandContext(context.WithoutCancel(ctx), opener, path).Start()
}
