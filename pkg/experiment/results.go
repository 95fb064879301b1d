package experiment

import (
	"context"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Selection chooses some of a stored run's tasks. Its zero value chooses them all.
type Selection struct {
	// Tasks is as in Spec.
	Tasks []string
	// Suite, if set, leaves out the tasks that this suite does not have.
	Suite string
}

// All reports whether the selection is the zero one.
func (s Selection) All() bool { return len(s.Tasks) == 0 && s.Suite == "" }

// Source returns a stored run as package report reads it. Its trials are read each time that they are ranged over.
func (c *Client) Source(ctx context.Context, id string, only Selection) (source report.Source, err error) {
	if err := c.attach(ctx); err != nil {
		return source, err
	}
	setup, err := c.db.Setup(ctx, id)
	if err != nil {
		return source, err
	}
	state, err := c.db.State(ctx, id)
	source = report.Source{
		Run: setup.Run, Tasks: setup.Tasks, Briefs: setup.Briefs, State: state, Trials: c.db.Trials(ctx, id),
	}
	if err != nil || only.All() {
		return source, err
	}
	keep, err := selectTasks(setup, only.Tasks)
	if err == nil && only.Suite != "" {
		var s *suite.Suite
		if s, err = suite.Load(only.Suite, suite.Options{}); err == nil {
			keep, err = c.keepAsked(s, setup.Tasks, keep)
		}
	}
	if err != nil {
		return source, err
	}
	part, err := c.subsetOf(ctx, id, &setup, keep)
	source.Tasks, source.Trials, state.Planned = setup.Tasks, part.filter(source.Trials), int32(len(part.planned))
	return source, err
}

// Analyze returns a stored run's figures and verdict.
func (c *Client) Analyze(ctx context.Context, id string) (*report.Analysis, error) {
	source, err := c.Source(ctx, id, Selection{})
	if err != nil {
		return nil, err
	}
	return report.Analyze(source)
}

// SetReportDir records where a run's report goes, for Status.ReportDir. Find or Submit must have returned the run.
func (c *Client) SetReportDir(ctx context.Context, id, dir string) error {
	return c.db.SetReportDir(ctx, id, Absolute(dir))
}

// Gap is a range of seqs, without its end.
type Gap = store.Gap

// Digests returns the digests of a run's stored trials whose seqs are in the gaps, in no order.
func (c *Client) Digests(ctx context.Context, id string, gaps []Gap) ([]*pb.Digest, error) {
	if err := c.attach(ctx); err != nil {
		return nil, err
	}
	return c.db.Digests(ctx, id, gaps)
}

// State returns where a stored run stands, as Source does.
func (c *Client) State(ctx context.Context, id string) (*pb.RunState, error) {
	if err := c.attach(ctx); err != nil {
		return nil, err
	}
	return c.db.State(ctx, id)
}

// Trial returns the stored trial with a seq.
func (c *Client) Trial(ctx context.Context, id string, seq int32) (*pb.Trial, error) {
	if err := c.attach(ctx); err != nil {
		return nil, err
	}
	return c.db.Trial(ctx, id, seq)
}
