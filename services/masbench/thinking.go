package main

import (
	"context"
	"fmt"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// probeModels records how every variant will call each of a run's models.
// It keeps the calls of earlier probes on record.
func probeModels(ctx context.Context, run *pb.Run, probe prober, maxOutputTokens int32) error {
	for _, model := range run.GetModels() {
		wire, err := probe.wire(ctx, run, model, maxOutputTokens)
		if err != nil {
			return err
		}
		wire.Probe = append(model.GetWire().GetProbe(), wire.GetProbe()...)
		model.Wire, run.Scripted = wire, run.GetScripted() || wire.GetScripted()
	}
	return nil
}

// outputCapFor returns the cap that the run's models need to think in, once their providers have taken it.
func outputCapFor(ctx context.Context, run *pb.Run, probe prober, typed *pb.Limits) (int32, error) {
	taken, refused := run.GetVariants()[0].GetLimits().GetMaxOutputTokens(), int32(0)
	for {
		want := plan.ThinkingCap(typed, run.GetModels())
		if refused > 0 {
			want = min(want, refused/2)
		}
		if want <= taken {
			return max(want, run.GetVariants()[0].GetLimits().GetMaxOutputTokens()), nil
		}
		switch err := probeModels(ctx, run, probe, want); {
		case usererr.Is(err):
			refused = want
		case err != nil:
			return 0, err
		default:
			taken = want
		}
	}
}

// fitLimits sets the run's limits. A built-in suite keeps the default ones, unless its replies need more room.
func (d *draft) fitLimits() {
	typed := d.flags.typed()
	limits := plan.Limits(typed)
	if longReplies := typed.GetMaxOutputTokens() > pb.DefaultLimits().GetMaxOutputTokens(); !d.suite.BuiltIn ||
		longReplies || plan.Thinks(d.demand.Models) {
		limits, d.raised = plan.Fit(typed, d.demand)
	}
	for _, variant := range d.Run.GetVariants() {
		variant.Limits = limits
	}
}

// fitModels is the draft's fitter.
func (d *draft) fitModels(ctx context.Context, probe prober) (warnings []string, err error) {
	run, typed := d.Run, d.flags.typed()
	if d.demand.OutputCap, err = outputCapFor(ctx, run, probe, typed); err != nil {
		return nil, err
	}
	d.demand.Models = run.GetModels()
	d.fitLimits()
	run.Notes = append(run.Notes, d.raised...)
	for _, model := range run.GetModels() {
		if wire := model.GetWire(); wire.Temperature != nil && len(agentsOf(run)) > 0 {
			warnings = append(warnings,
				fmt.Sprintf("the provider's temperature of %g for %s replaces the one that an outside agent asks for",
					wire.GetTemperature(), model.GetName()))
		}
	}
	more, err := plan.CheckThinking(typed, run)
	return append(warnings, more...), err
}

// checkResearchCap is the fitter of a research run, whose cap is a setting.
func checkResearchCap(run *pb.Run) fitter {
	return func(context.Context, prober) ([]string, error) {
		if model := run.GetModels()[0]; model.GetWire().GetEasyQuestion().GetCutOff() {
			return nil, usererr.New("model %s thinks, and could not answer an easy question in %d output tokens: %s",
				model.GetName(), run.GetVariants()[0].GetLimits().GetMaxOutputTokens(),
				plan.OrNoThinking("raise MAX_TOKENS", model))
		}
		return nil, nil
	}
}
