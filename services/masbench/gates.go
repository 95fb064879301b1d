package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

type outputFlags struct {
	Out              string   `placeholder:"DIR" help:"${out}"`
	Open             bool     `help:"Open the report in a browser."`
	FailUnder        []string `placeholder:"RATE" help:"${fail_under}"`
	FailOnRegression string   `placeholder:"RUN" help:"Exit with status 3 if a variant is worse than in this stored run."`

	thresholds []report.Threshold
}

// checkGates validates the thresholds before the run that they judge.
func (f *outputFlags) checkGates(run *pb.Run) error {
	for _, text := range f.FailUnder {
		threshold, err := report.ParseThreshold(text)
		if err == nil {
			err = threshold.Check(run)
		}
		if err != nil {
			return usererr.New("%w", err)
		}
		f.thresholds = append(f.thresholds, threshold)
	}
	return nil
}

// findBaseline makes sure that the run to compare with exists, and pins `latest` before another run takes that place.
func (f *outputFlags) findBaseline(ctx context.Context, a *app, judged string) error {
	if f.FailOnRegression == "" {
		return nil
	}
	baseline, err := a.client.FindExperiment(ctx, f.FailOnRegression, judged)
	if err != nil {
		return fmt.Errorf("--fail-on-regression: %w", err)
	}
	f.FailOnRegression = baseline.ID
	return nil
}

func (f *outputFlags) gate(ctx context.Context, a *app, analysis *report.Analysis) error {
	var missed error
	if len(f.thresholds) > 0 {
		missed = analysis.FailUnder(f.thresholds...)
	}
	if f.FailOnRegression != "" {
		baseline, err := a.client.Analyze(ctx, f.FailOnRegression)
		if err != nil {
			return err
		}
		missed = errors.Join(missed, report.Compare(baseline, analysis).Regression())
	}
	return thresholdMissed(missed)
}

func thresholdMissed(err error) error {
	if err != nil {
		return exitError{err, exitMissed}
	}
	return nil
}
