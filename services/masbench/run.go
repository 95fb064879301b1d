package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

type runCmd struct {
	experimentFlags
	outputFlags `group:"Report"`
}

func (c *runCmd) Run(ctx context.Context, a *app) error {
	spec, err := c.spec(ctx, a)
	if err != nil {
		return err
	}
	plan, err := c.plan(ctx, a, spec)
	if err != nil {
		return err
	}
	if err := cmp.Or(a.client.CheckModels(plan), c.checkGates(plan.Run)); err != nil {
		return err
	}
	out, err := experiment.ReserveReportDir(c.Out, plan.Run)
	if err != nil {
		return err
	}
	defer out.Release()
	if err := a.client.Connect(ctx); err != nil {
		return err
	}
	if err := c.findBaseline(ctx, a, plan.Run.GetId()); err != nil {
		return err
	}
	if err := a.client.Prepare(ctx, plan); err != nil {
		return err
	}
	a.sayAll(experiment.Warning, plan.Warnings)
	a.sayAll(experiment.Note, plan.Run.GetNotes())
	run, err := a.client.Submit(ctx, plan)
	if err != nil {
		return err
	}
	a.sayAll(experiment.Note, plan.Raised)
	a.say("Run %s: %s", run.GetId(), describePlan(plan))
	return a.followExperiment(ctx, run, out, c.outputFlags)
}

// followExperiment follows a run to its end or its pause, and reports on it either way.
func (a *app) followExperiment(
	ctx context.Context, run *experiment.Run, out *experiment.ReportDir, flags outputFlags,
) error {
	// If this fails, following the run tells why. Writing the report records the folder again.
	_ = a.client.SetReportDir(a.forced, run.GetId(), out.Path)
	stopped := a.follow(ctx, run)
	var analysis *report.Analysis
	err := a.client.RetryOutage(ctx, func() (err error) {
		// Even a second interrupt leaves a report.
		analysis, err = a.writeReport(context.WithoutCancel(ctx), run.GetId(), out)
		return err
	})
	if err == nil {
		err = a.showReport(ctx, analysis, out, flags.Open)
	}
	if err != nil && stopped != nil {
		a.say("warning: %v", err)
	}
	if err := cmp.Or(stopped, err); err != nil {
		return err
	}
	return flags.gate(ctx, a, analysis)
}

// describePlan says how many trials a run has, and the most that they can spend.
func describePlan(plan *experiment.Plan) string {
	run, most := plan.Run, plan.Ceiling()
	var names []string
	for _, variant := range run.GetVariants() {
		names = append(names, variant.GetBaseName())
	}
	text := fmt.Sprintf("%s of %s on %s of %s.",
		counted(most.Trials, "trial"), strings.Join(slices.Compact(names), ", "),
		counted(len(plan.Tasks), "task"), run.GetSuite())
	spending := fmt.Sprintf(" They can spend at most %s and %s",
		counted(most.Calls, "call"), counted(most.Tokens, "token"))
	switch {
	case most.Calls == 0 && len(run.GetModels()) > 0:
		return text + " All that call a model are reused."
	case most.Calls == 0 && slices.ContainsFunc(run.GetVariants(), (*pb.Variant).GetCallsModel):
		return text + " No model is named, so masbench calls none; an agent may call one of its own."
	case most.Calls == 0:
		return text + " They call no model."
	case run.GetScripted():
		return text + spending + ", but the model is scripted: it costs nothing and measures no model."
	case most.USD != nil:
		return text + spending + fmt.Sprintf(", or $%.2f.", *most.USD)
	}
	return text + spending + "."
}

// counted is textfmt.Plural with no separators, for figures that scripts read or users copy into flags.
func counted[N int | int64](n N, noun string) string {
	return strings.ReplaceAll(textfmt.Plural(n, noun), ",", "")
}
