package experiment

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// fitLimits gives each variant its limits: those that were chosen, and the others raised to fit the suite and, given a
// prober, the models. A variant's limits depend on none with another base name, unless the schema is very large. It
// returns warnings.
func (p *Plan) fitLimits(ctx context.Context, probe *prober) (warnings []string, err error) {
	run := p.Run
	if run.GetKind() == pb.KindResearch {
		return nil, checkResearchCap(ctx, run, probe)
	}
	p.Raised = nil
	p.demand.SchemaUnread = !readsSchema(run)
	raisedFor := map[string][]string{}
	var names []string
	for _, variant := range run.GetVariants() {
		chosen, demand := variant.GetChosenLimits(), p.demand
		demand.Briefs = p.Briefs[variant.GetFirstBrief():][:len(p.demand.Briefs)]
		outputCap := plan.Limits(chosen).GetMaxOutputTokens()
		if probe != nil {
			if demand.Models, outputCap, err = outputCapFor(ctx, probe, modelsToFit(run, variant), chosen); err != nil {
				return nil, err
			}
		}
		demand.OutputCap, variant.Limits = outputCap, plan.Limits(chosen)
		// The sales suite keeps the default limits, unless longer replies or more attempts would not fit them.
		defaults := pb.DefaultLimits()
		larger := chosen.GetMaxOutputTokens() > defaults.GetMaxOutputTokens() ||
			chosen.GetMaxAttempts() > defaults.GetMaxAttempts()
		sales := p.suite.BuiltIn && p.suite.Name == "sales"
		var raised []string
		if !sales || larger || plan.Thinks(demand.Models) {
			variant.Limits, raised = plan.Fit(chosen, demand)
			if len(run.Roles()) == 0 { // Only files of answers take part.
				variant.Limits, raised = plan.FitQueries(chosen, demand.Needs)
			}
		}
		more, err := plan.CheckThinking(variant, demand.Models)
		if err != nil {
			return nil, err
		}
		warnings, p.Raised = appendNew(warnings, more...), appendNew(p.Raised, raised...)
		names = appendNew(names, variant.GetBaseName())
		for _, sentence := range raised {
			raisedFor[sentence] = appendNew(raisedFor[sentence], variant.GetBaseName())
		}
	}
	for i, sentence := range p.Raised {
		if some := raisedFor[sentence]; len(some) < len(names) {
			p.Raised[i] = "For " + strings.Join(some, ", ") + ", " + sentence
		}
	}
	return warnings, nil
}

// readsSchema reports whether any of a run's variants is handed the whole schema.
func readsSchema(run *pb.Run) bool {
	return slices.ContainsFunc(run.GetVariants(), func(v *pb.Variant) bool {
		return len(v.GetRoles()) > 0 && !v.GetCallsTools() && (v.GetCallsModel() || isOutside(v))
	})
}

// modelsToFit returns the models that a variant's limits must leave room for: its own, and those that the same variant
// runs with elsewhere in the run. One that calls no model takes the first that does.
func modelsToFit(run *pb.Run, variant *pb.Variant) (models []*pb.Model) {
	first := slices.IndexFunc(run.GetVariants(), (*pb.Variant).GetCallsModel)
	if !variant.GetCallsModel() && first >= 0 {
		variant = run.GetVariants()[first]
	}
	for _, other := range run.GetVariants() {
		if other.GetBaseName() == variant.GetBaseName() {
			models = appendNew(models, run.ModelsOf(other)...)
		}
	}
	return models
}

// outputCapFor returns the cap that the models need to think in and that their providers take, and the models as they
// were probed under it.
func outputCapFor(
	ctx context.Context, probe *prober, models []*pb.Model, chosen *pb.Limits,
) (probed []*pb.Model, outputCap int32, err error) {
	least := plan.Limits(chosen).GetMaxOutputTokens()
	if probed, err = probe.under(ctx, models, least); err != nil {
		return nil, 0, err
	}
	for taken, refused := least, int32(0); ; {
		want := plan.ThinkingCap(chosen, probed)
		if refused > 0 {
			want = min(want, refused/2)
		}
		if want <= taken {
			return probed, max(want, least), nil
		}
		switch again, err := probe.under(ctx, models, want); {
		case usererr.Is(err):
			refused = want
		case err != nil:
			return nil, 0, err
		default:
			probed, taken = again, want
		}
	}
}

// tightestChosen returns the lowest limits on a query that any variant was given. Every reference must fit them.
func tightestChosen(run *pb.Run) *pb.Limits {
	lower := func(a, b int64) int64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	tightest := &pb.Limits{}
	for _, variant := range run.GetVariants() {
		chosen := variant.GetChosenLimits()
		tightest.SqlTimeoutNanos = lower(tightest.GetSqlTimeoutNanos(), chosen.GetSqlTimeoutNanos())
		tightest.MaxRows = lower(tightest.GetMaxRows(), chosen.GetMaxRows())
		tightest.MaxResultBytes = lower(tightest.GetMaxResultBytes(), chosen.GetMaxResultBytes())
	}
	return tightest
}

// tightVariants names each variant whose own limit on a query may be what references failed under.
func (p *Plan) tightVariants(needs plan.Needs) (faults error) {
	for _, v := range p.spec.Variants {
		if l := v.Limits; len(needs.Broken) > 0 && l.GetSqlTimeoutNanos()+l.GetMaxRows()+l.GetMaxResultBytes() > 0 {
			v.Name = cmp.Or(v.Name, v.Design)
			faults = usererr.Join(faults, faultOf(v, "every reference must fit its sql_timeout, max_rows and max_result_bytes"))
		}
	}
	return faults
}
