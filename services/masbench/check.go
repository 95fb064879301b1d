package main

import (
	"context"
	"fmt"

	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

type checkCmd struct {
	ShowSent bool `help:"Print the schema, example values, rules and questions that a run would send to the provider."`
	experimentFlags
}

func (c *checkCmd) Run(ctx context.Context, a *app) error {
	d, err := c.draft(ctx, a)
	if err != nil {
		return usererr.Join(err, c.checkWholeTasks(ctx, a))
	}
	if d.Run.GetBackend() == backendLive {
		if err := d.enterModels(a); err != nil {
			return err
		}
	}
	h, err := a.newHost(c.State)
	if err != nil {
		return err
	}
	defer h.close()
	if err := h.checkAgents(ctx, d.Run); err != nil {
		return err
	}
	if err := d.ground(ctx, h); err != nil {
		return err
	}
	for _, warning := range d.warnings {
		a.say("warning: %s", warning)
	}
	if c.ShowSent {
		if err := writeSent(a.stdout, d.Setup); err != nil {
			return err
		}
	}
	run := d.Run
	lines := []string{fmt.Sprintf("Suite %s: %s accepted, with %s.",
		run.GetSuite(), counted(int64(len(d.Tasks)), "task"), counted(int64(len(d.warnings)), "warning"))}
	if len(run.GetModels()) > 0 {
		if err := c.checkProviders(ctx, h, run, d.fitModels); err != nil {
			return err
		}
		for _, model := range run.GetModels() {
			wire := model.GetWire()
			lines = append(lines, fmt.Sprintf("Model %s answers at %s (%s, JSON mode %s).",
				model.GetName(), wire.GetEndpointHost(), wire.GetCapField(), wire.GetJsonMode()))
		}
	} else {
		lines = append(lines, "No model was tried: add --model NAME or --backend live to check the provider.")
		// The plan is counted for one model.
		run.Models, run.Notes = []*pb.Model{{}}, append(run.Notes, d.raised...)
	}
	lines = append(append(lines, run.GetNotes()...), describeLimits(run.GetVariants()[0].GetLimits()),
		describePlan(run, d.Tasks))
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.stdout, textfmt.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// checkWholeTasks runs the references that can be read in a suite with faults, so that one check finds all to mend.
func (c *checkCmd) checkWholeTasks(ctx context.Context, a *app) error {
	s, faults := c.load(c.Suite, c.Rules...)
	if s == nil || faults == nil || s.Select(c.Task) != nil || len(s.Setup) == 0 && c.url(a) == "" {
		return nil //nolint:nilerr // The caller has these faults.
	}
	h, tasks, err := c.bind(ctx, a, c.State, s)
	if err != nil {
		return err
	}
	defer h.close()
	_, err = plan.CheckReferences(ctx, grade.NewJudge(h.databases.SQL), s, tasks, c.typed())
	return err
}

func (c *checkCmd) checkProviders(ctx context.Context, h *host, run *pb.Run, fit fitter) error {
	if h.onStack() {
		if err := h.connectBus(ctx, "masbench"); err != nil {
			return err
		}
		if err := h.greetWorkers(ctx, run, c.providers(h.app)); err != nil {
			return err
		}
		return h.app.settleModels(ctx, run, h.probeByWorker(run), fit)
	}
	providers := worker.NewProviders(nil, c.providers(h.app))
	defer providers.Close()
	return h.app.settleModels(ctx, run, func(ctx context.Context, probe *pb.Probe) (*pb.ProbeReply, error) {
		return providers.Probe(ctx, probe), nil
	}, fit)
}

func describeLimits(l *pb.Limits) string {
	return fmt.Sprintf("Each trial may use %d calls, %d tokens (%d of output a call), %s and %d attempts; "+
		"each query %s and %d rows.",
		l.GetMaxCalls(), l.GetMaxTokens(), l.GetMaxOutputTokens(), l.MaxWorking(), l.GetMaxAttempts(), l.SQLTimeout(),
		l.GetMaxRows())
}
