package experiment

import (
	"context"
	"fmt"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// Submit checks the workers, probes the models, stores the run and sets it going. Without a stack, this process does
// the work until the run or the client is closed.
func (c *Client) Submit(ctx context.Context, p *Plan) (_ *Run, err error) {
	if err := c.CheckModels(p); err != nil {
		return nil, err
	}
	if err := c.Connect(ctx); err != nil {
		return nil, err
	}
	if err := c.Prepare(ctx, p); err != nil {
		return nil, err
	}
	p.Run.Notes = append(p.Run.Notes, Abridge(p.Warnings)...)
	r := c.newRun(p.Run)
	defer r.closeOn(&err)
	if err := r.startWorkers(); err != nil {
		return nil, err
	}
	if err := c.checkWorkers(ctx, r.bus, p.Run); err != nil {
		return nil, err
	}
	if err := c.probeModels(ctx, p, probeByWorker(r.bus, p.Run)); err != nil {
		return nil, err
	}
	// An interrupt during the commit must not leave a run going that nobody was told of.
	if err := c.db.Create(c.config.Abort, p.Setup, plan.Trials(p.Run, p.Tasks, 1)); err != nil {
		return nil, fmt.Errorf("store the run: %w", err)
	}
	if own := c.databases.Own; own != nil {
		// The stored run keeps its databases from here on.
		own.Release()
	}
	r.bus.Signal(bus.WakeSubject, &pb.Progress{})
	return r, nil
}

// Check does all that Submit does before it stores a run. It probes no model for the demo.
func (c *Client) Check(ctx context.Context, p *Plan) error {
	live := p.Run.GetBackend() == BackendLive && len(p.Run.GetModels()) > 0
	if live {
		if err := c.CheckModels(p); err != nil {
			return err
		}
	}
	if err := c.Prepare(ctx, p); err != nil {
		return err
	}
	if !live {
		p.Run.Notes = append(p.Run.Notes, p.Raised...)
		return nil
	}
	if c.OnStack() {
		if err := c.connectStack(ctx, "masbench"); err != nil {
			return err
		}
		if err := c.checkWorkers(ctx, c.stack, p.Run); err != nil {
			return err
		}
		return c.probeModels(ctx, p, probeByWorker(c.stack, p.Run))
	}
	providers := worker.NewProviders(nil, c.endpoints())
	defer providers.Close()
	return c.probeModels(ctx, p, func(ctx context.Context, _ *pb.Model, probe *pb.Probe) (*pb.ProbeReply, error) {
		return providers.Probe(ctx, probe), nil
	})
}

// CheckReferences runs the references that can be read in a suite that Plan refused, so that one pass finds all faults.
// It returns only the faults that Plan did not.
func (c *Client) CheckReferences(ctx context.Context, spec Spec) error {
	s, faults := loadSuite(spec.Suite, spec.suiteOptions(), c.config.DatabaseURL != "")
	if s == nil || faults == nil || s.Select(spec.Tasks) != nil || len(s.Setup) == 0 && c.databaseURL() == "" {
		return nil //nolint:nilerr // The caller has these faults.
	}
	tasks, err := c.bind(ctx, s)
	if err == nil {
		_, err = plan.CheckReferences(ctx, grade.NewJudge(c.databases.SQL), s, tasks, spec.Limits)
	}
	return err
}
