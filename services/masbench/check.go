package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

type checkCmd struct {
	ShowSent bool `help:"Print the schema, example values, rules and questions that a run would send to the provider."`
	experimentFlags
}

func (c *checkCmd) Run(ctx context.Context, a *app) error {
	spec, err := c.spec(ctx, a)
	if err != nil {
		return err
	}
	plan, err := c.plan(a, spec)
	if err != nil {
		return usererr.Join(err, a.client.CheckReferences(ctx, spec))
	}
	run := plan.Run
	live := run.GetBackend() == experiment.BackendLive && len(run.GetModels()) > 0
	if live {
		if err := a.client.CheckModels(plan); err != nil {
			return err
		}
	}
	if err := a.client.CheckAgents(ctx, plan); err != nil {
		return err
	}
	if err := a.client.Prepare(ctx, plan); err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		a.say("warning: %s", warning)
	}
	if c.ShowSent {
		if err := writeSent(a.stdout, plan); err != nil {
			return err
		}
	}
	if err := a.client.Check(ctx, plan); err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Suite %s: %s accepted, with %s.",
		run.GetSuite(), textfmt.Plural(len(plan.Tasks), "task"), textfmt.Plural(len(plan.Warnings), "warning"))}
	for _, model := range run.GetModels() {
		wire := model.GetWire()
		line := fmt.Sprintf("Model %s answers at %s (%s, JSON mode %s).",
			model.GetName(), wire.GetEndpointHost(), wire.GetCapField(), wire.GetJsonMode())
		if live && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if !live {
		lines = append(lines, "No model was tried: add --model NAME or --backend live to check the provider.")
	}
	lines = append(append(lines, run.GetNotes()...), describeLimits(run.GetVariants()[0].GetLimits()), describePlan(plan))
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.stdout, textfmt.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

func describeLimits(l *pb.Limits) string {
	return fmt.Sprintf("Each trial may use %d calls, %d tokens (%d of output a call), %s and %d attempts; "+
		"each query %s and %d rows.",
		l.GetMaxCalls(), l.GetMaxTokens(), l.GetMaxOutputTokens(), l.MaxWorking(), l.GetMaxAttempts(), l.SQLTimeout(),
		l.GetMaxRows())
}
