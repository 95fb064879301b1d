package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	lines = slices.Concat(lines, run.GetNotes(), report.DescribeVariants(run), describeLimits(run),
		[]string{describePlan(plan)})
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.stdout, textfmt.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

// describeLimits has a line for each set of limits that the run's variants have.
func describeLimits(run *pb.Run) (lines []string) {
	var budgets []string
	names := map[string][]string{}
	for _, variant := range run.GetVariants() {
		l := variant.GetLimits()
		budget := fmt.Sprintf("may use %d calls, %d tokens (%d of output a call), %s and %d attempts; "+
			"each query %s and %d rows.",
			l.GetMaxCalls(), l.GetMaxTokens(), l.GetMaxOutputTokens(), l.MaxWorking(), l.GetMaxAttempts(), l.SQLTimeout(),
			l.GetMaxRows())
		if names[budget] == nil {
			budgets = append(budgets, budget)
		}
		names[budget] = append(names[budget], variant.GetName())
	}
	if len(budgets) == 1 {
		return []string{"Each trial " + budgets[0]}
	}
	for _, budget := range budgets {
		lines = append(lines, "Each trial of "+strings.Join(names[budget], ", ")+" "+budget)
	}
	return lines
}
