package experiment

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// Run plans an experiment, submits it, waits for it and returns its analysis. If the run pauses or is cancelled, it
// returns the analysis so far with an error that names the run. If ctx ends, the run is paused.
func (c *Client) Run(ctx context.Context, spec Spec) (*report.Analysis, error) {
	p, err := c.Plan(ctx, spec)
	if err != nil {
		return nil, err
	}
	run, err := c.Submit(ctx, p)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	status, err := run.Wait(ctx, nil)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("run %s: %w", run.GetId(), err), run.pauseOnce(ctx, "interrupted"))
	}
	analysis, err := c.Analyze(ctx, status.ID)
	if err == nil && status.Status != pb.StatusFinished {
		err = fmt.Errorf("run %s is %s", status.ID, strings.TrimSuffix(status.Status+": "+status.Cause, ": "))
	}
	return analysis, err
}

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
	p.Run.Notes = appendNew(p.Run.Notes, Abridge(p.lasting)...)
	r := c.newRun(p.Run)
	defer r.closeOn(&err)
	if err := r.startWorkers(); err != nil {
		return nil, err
	}
	if p.workers, err = c.checkWorkers(ctx, r.bus, p.Run); err != nil {
		return nil, err
	}
	if err := c.probeModels(ctx, p, probeByWorker(r.bus, p.Run)); err != nil {
		return nil, err
	}
	reuse, err := c.planReuse(ctx, p)
	if err != nil {
		return nil, err
	}
	var reused iter.Seq2[*store.Result, error]
	if reuse != nil {
		reused = c.reusedResults(ctx, p, reuse)
	}
	trials, results := c.withFileTrials(ctx, p, plan.Trials(p.Run, p.Tasks, 1), reused)
	// An interrupt during the commit must not leave a run going that nobody was told of.
	if err := c.db.Create(c.config.Abort, p.Setup, trials, results); err != nil {
		return nil, fmt.Errorf("store the run: %w", err)
	}
	if own := c.databases.Own; own != nil {
		// The stored run keeps its databases from here on.
		own.Release()
	}
	if reuse != nil {
		c.notifyAll(Note, p.describeReuse(reuse))
	}
	r.bus.Signal(bus.WakeSubject, &pb.Progress{})
	return r, nil
}

// Check does all that Submit does before it stores a run. It probes no model for the demo.
// The plan can still be submitted.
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
		if p.Run.GetReuseOf() != "" {
			c.notify(Note, "what --reuse would take depends on the model: add --model NAME or --backend live.")
		}
		p.Run.Notes = appendNew(p.Run.Notes, p.Raised...)
		return nil
	}
	if err := c.probeOnly(ctx, p); err != nil {
		return err
	}
	_ = c.attach(ctx) // With no stored runs there is nothing to reuse.
	reuse, err := c.planReuse(ctx, p)
	if reuse != nil {
		c.notifyAll(Note, p.describeReuse(reuse))
	}
	return err
}

// probeOnly has a stack's workers probe a plan's models, or else probes them itself and starts no worker.
func (c *Client) probeOnly(ctx context.Context, p *Plan) (err error) {
	if c.OnStack() {
		if err := c.connectStack(ctx, "masbench"); err != nil {
			return err
		}
		if p.workers, err = c.checkWorkers(ctx, c.stack, p.Run); err != nil {
			return err
		}
		return c.probeModels(ctx, p, probeByWorker(c.stack, p.Run))
	}
	providers := worker.NewProviders(nil, c.endpoints())
	defer providers.Close()
	p.workers = c.localSettings(p.Run)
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
