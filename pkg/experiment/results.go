package experiment

import (
	"context"

	"github.com/masbench/masbench/pkg/report"
)

// Source returns a stored run as package report reads it. Its trials are read each time that they are ranged over.
func (c *Client) Source(ctx context.Context, id string) (report.Source, error) {
	if err := c.attach(ctx); err != nil {
		return report.Source{}, err
	}
	setup, err := c.db.Setup(ctx, id)
	if err != nil {
		return report.Source{}, err
	}
	state, err := c.db.State(ctx, id)
	return report.Source{
		Run: setup.Run, Tasks: setup.Tasks, Briefs: setup.Briefs, State: state, Trials: c.db.Trials(ctx, id),
	}, err
}

// Analyze returns a stored run's figures and verdict.
func (c *Client) Analyze(ctx context.Context, id string) (*report.Analysis, error) {
	source, err := c.Source(ctx, id)
	if err != nil {
		return nil, err
	}
	return report.Analyze(source)
}

// SetReportDir records where a run's report goes, for Status.ReportDir. Find or Submit must have returned the run.
func (c *Client) SetReportDir(ctx context.Context, id, dir string) error {
	return c.db.SetReportDir(ctx, id, Absolute(dir))
}
