package main

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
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
	plan, err := c.plan(ctx, a, spec)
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
	lines = slices.Concat(lines, run.GetNotes(), report.DescribeVariants(run),
		[]string{describeLimits(run), describePlan(plan)})
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.stdout, textfmt.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// describeLimits gives the first variant's. Any limit in which variants differ is in each one's own line.
func describeLimits(run *pb.Run) string {
	l, lead := run.GetVariants()[0].GetLimits(), "Each trial"
	if slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool { return !proto.Equal(v.GetLimits(), l) }) {
		lead = "Unless its variant's line says otherwise, each trial"
	}
	return fmt.Sprintf("%s may use %d calls, %d tokens (%d of output a call), %s and %s; each query %s and %d rows.",
		lead, l.GetMaxCalls(), l.GetMaxTokens(), l.GetMaxOutputTokens(), l.MaxWorking(),
		textfmt.Plural(l.GetMaxAttempts(), "attempt"), l.SQLTimeout(), l.GetMaxRows())
}
