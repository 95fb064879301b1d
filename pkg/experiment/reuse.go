package experiment

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// A run that could be reused is sought among so many of the newest, of which so many are read in full.
const reuseSearched, reuseRead = 200, 5

// reuse pairs the stored trials of an earlier run with trials of a plan.
type reuse struct {
	from store.Setup
	// variants has the index of the plan's variant for each of the earlier run's that is unchanged.
	variants map[int32]int32
	// targets has the plan's trial for each earlier one that can stand in for it, by the earlier one's seq.
	targets map[int32]store.Placed
}

// findReusable returns the id of the run that name means. Latest is the newest on the same backend, so that a demo in
// between does not make a model's trials be paid for again.
func (c *Client) findReusable(ctx context.Context, name, backend string) (string, error) {
	found, err := c.FindExperiment(ctx, name, "")
	if err != nil || name != Latest {
		return found.ID, err
	}
	recent, err := c.db.Recent(ctx, pb.KindExperiment, reuseSearched)
	if at := slices.IndexFunc(recent, func(run *pb.Run) bool { return run.GetBackend() == backend }); at >= 0 {
		return recent[at].GetId(), err
	}
	return found.ID, err
}

// planReuse fingerprints the variants, and finds the trials of the run that the spec names, or returns nil if it
// names none. It tells the user of a run that has more of them.
func (c *Client) planReuse(ctx context.Context, p *Plan) (*reuse, error) {
	run := p.Run
	if run.GetKind() != pb.KindExperiment {
		return nil, nil
	}
	var r *reuse
	if id := run.GetReuseOf(); id != "" {
		earlier, err := c.db.Run(ctx, id)
		if err == nil {
			r, err = c.pairTrials(ctx, p, id, p.unchangedVariants(earlier))
		}
		if err != nil {
			return nil, err
		}
		r.keepHigherLimits(run)
		p.reused = r.count(run)
	}
	if c.db != nil {
		c.suggestReuse(ctx, p)
	}
	for _, variant := range run.GetVariants() {
		variant.Fingerprint = p.fingerprint(variant, variant.GetLimits())
	}
	return r, nil
}

// unchangedVariants pairs an earlier run's variants with the plan's that have their fingerprints, those of one name
// first. A limit that was fitted in both runs may differ, since one more task can move it.
func (p *Plan) unchangedVariants(earlier *pb.Run) map[int32]int32 {
	pairs, taken := map[int32]int32{}, map[int]bool{}
	for _, sameName := range []bool{true, false} {
		for i, old := range earlier.GetVariants() {
			for j, variant := range p.Run.GetVariants() {
				_, paired := pairs[int32(i)]
				if paired || taken[j] || sameName != (old.GetName() == variant.GetName()) || old.GetFingerprint() == "" ||
					!slices.Equal(old.GetRoles(), variant.GetRoles()) {
					continue
				}
				if p.fingerprint(variant, withFitted(variant, old, keepOld)) == old.GetFingerprint() {
					pairs[int32(i)], taken[j] = int32(j), true
				}
			}
		}
	}
	return pairs
}

// withFitted returns a variant's limits, with pick's choice for each that was fitted in both it and old.
// The output cap is not among them, since it is sent to the model.
func withFitted(variant, old *pb.Variant, pick func(now, was int64) int64) *pb.Limits {
	limits, was := proto.CloneOf(variant.GetLimits()), old.GetLimits()
	either := func(get func(*pb.Limits) int64) int64 {
		if get(variant.GetChosenLimits()) != 0 || get(old.GetChosenLimits()) != 0 {
			return get(limits)
		}
		return pick(get(limits), get(was))
	}
	limits.MaxCalls = int32(either(func(l *pb.Limits) int64 { return int64(l.GetMaxCalls()) }))
	limits.MaxTokens, limits.MaxWorkingNanos = either((*pb.Limits).GetMaxTokens), either((*pb.Limits).GetMaxWorkingNanos)
	limits.SqlTimeoutNanos, limits.MaxRows = either((*pb.Limits).GetSqlTimeoutNanos), either((*pb.Limits).GetMaxRows)
	limits.MaxResultBytes = either((*pb.Limits).GetMaxResultBytes)
	return limits
}

func keepOld(_, was int64) int64 { return was }

func keepHigher(now, was int64) int64 { return max(now, was) }

// keepHigherLimits lets no fitted limit fall below the earlier run's, so that its trials are within the new limits.
// Variants that had equal limits keep equal ones.
func (r *reuse) keepHigherLimits(run *pb.Run) {
	for _, i := range slices.Sorted(maps.Keys(r.variants)) {
		old, kept := r.from.Run.GetVariants()[i], run.GetVariants()[r.variants[i]]
		lower, higher := kept.GetLimits(), withFitted(kept, old, keepHigher)
		for _, variant := range run.GetVariants() {
			if !proto.Equal(lower, higher) && proto.Equal(variant.GetLimits(), lower) {
				variant.Limits = withFitted(variant, old, keepHigher)
				run.Notes = appendNew(run.Notes, "Limits that were fitted higher in the reused run stay that high.")
			}
		}
	}
}

// pairTrials gives each finished trial of the paired variants the place of a planned trial that is told the same.
func (c *Client) pairTrials(ctx context.Context, p *Plan, id string, variants map[int32]int32) (*reuse, error) {
	from, err := c.db.Setup(ctx, id)
	if err != nil {
		return nil, err
	}
	earlier, err := c.db.Planned(ctx, id, true)
	if err != nil {
		return nil, err
	}
	type slot struct {
		prompted
		variant, repeat int32
	}
	stored, told := map[slot][]int32{}, promptedIn(from)
	for _, trial := range earlier {
		if variant, unchanged := variants[trial.Variant]; unchanged {
			key := slot{told(trial.Planned), variant, trial.Repeat}
			stored[key] = append(stored[key], trial.Seq)
		}
	}
	r, seq := &reuse{from, variants, map[int32]store.Placed{}}, int32(0)
	told = promptedIn(p.Setup)
	for trial := range plan.Trials(p.Run, p.Tasks, 1) {
		if key := (slot{told(trial), trial.Variant, trial.Repeat}); len(stored[key]) > 0 {
			r.targets[stored[key][0]], stored[key] = store.Placed{Planned: trial, Seq: seq}, stored[key][1:]
		}
		seq++
	}
	return r, nil
}

// count returns how many trials each of the run's variants may take.
func (r *reuse) count(run *pb.Run) []int64 {
	counts := make([]int64, len(run.GetVariants()))
	for _, target := range r.targets {
		counts[target.Variant]++
	}
	return counts
}

// suggestReuse names the recent run that has most of the plan's trials with a model, if that is more than the plan
// takes. A failure to look is no reason to stop.
func (c *Client) suggestReuse(ctx context.Context, p *Plan) {
	ceiling := p.Ceiling()
	best, most, read := "", ceiling.WithModel-ceiling.Paid, 0
	if ceiling.Paid == 0 {
		return
	}
	recent, _ := c.db.Recent(ctx, pb.KindExperiment, reuseSearched)
	for _, earlier := range recent {
		variants := p.unchangedVariants(earlier)
		maps.DeleteFunc(variants, func(_, j int32) bool { return !p.Run.GetVariants()[j].GetCallsModel() })
		if len(variants) == 0 || earlier.GetId() == p.Run.GetReuseOf() {
			continue
		}
		if r, err := c.pairTrials(ctx, p, earlier.GetId(), variants); err == nil && int64(len(r.targets)) > most {
			best, most = earlier.GetId(), int64(len(r.targets))
		}
		if read++; read == reuseRead || most == ceiling.WithModel {
			break
		}
	}
	if best != "" {
		c.notify(Note,
			"run %s has %s of this run's %s with a model already: --reuse %[1]s would take them, and run only the rest.",
			best, textfmt.Count(most), textfmt.Plural(ceiling.WithModel, "trial"))
	}
}

// reusedResults grades afresh the earlier run's trials that the plan takes, and counts them in the plan.
func (c *Client) reusedResults(ctx context.Context, p *Plan, r *reuse) iter.Seq2[*store.Result, error] {
	p.reused = make([]int64, len(p.Run.GetVariants()))
	taken := func(yield func(*pb.Trial, error) bool) {
		for trial, err := range c.db.Trials(ctx, r.from.Run.GetId()) {
			if err == nil {
				target, paired := r.targets[trial.GetSeq()]
				if !paired || !r.move(trial, p.Setup, target) {
					continue
				}
				p.reused[target.Variant]++
			}
			if !yield(trial, err) {
				return
			}
		}
	}
	return gradeAgain(ctx, c.judgeFor(p.Briefs), p.Setup, taken, new(atomic.Int64))
}

// move makes an earlier trial the new run's. It reports false for one that must be run again.
func (r *reuse) move(trial *pb.Trial, to store.Setup, target store.Placed) bool {
	board, from := trial.GetBoard(), r.from.Run
	old, variant := from.VariantOf(board), to.Run.GetVariants()[target.Variant]
	if trial.LeftOut() || dependsOnLimits(board) && !proto.Equal(old.GetLimits(), variant.GetLimits()) {
		return false
	}
	if trial.GetReused() == nil {
		trial.Reused = &pb.Reuse{Run: cmp.Or(from.GetRegradeOf(), from.GetId()), RanUnixNanos: from.GetCreatedUnixNanos()}
		if history := board.GetHistory(); len(history) > 0 {
			trial.Reused.RanUnixNanos = history[0].GetStartedUnixNanos()
		}
	}
	for _, call := range board.GetLog().GetExchanges() {
		was, now := from.ModelFor(old, call.GetRole()).GetPrices(), to.Run.ModelFor(variant, call.GetRole()).GetPrices()
		if !proto.Equal(was, now) && call.GetUsage() != nil {
			board.Spending.Usage.CostUsd += reprice(call.Usage, was, now)
			board.Spending.Usage.Unpriced = slices.ContainsFunc(board.GetLog().GetExchanges(), func(e *pb.Exchange) bool {
				return e.GetUsage().GetUnpriced()
			})
		}
	}
	place(board, to, target)
	return true
}

// dependsOnLimits reports whether a trial met a limit, or planned by its budget.
func dependsOnLimits(board *pb.Blackboard) bool {
	met := func(c *pb.Candidate) bool { return c.GetFailure().Limit() != "" }
	return board.GetReadBudget() || board.GetFailure().Limit() != "" ||
		slices.ContainsFunc(slices.Concat(board.GetLog().GetCandidates(), board.GetFailedLooks()), met)
}

// reprice gives a call its cost at other prices, which may be unknown, and returns by how much that changed it.
func reprice(usage *pb.Usage, was, now *pb.Prices) float64 {
	at := func(p *pb.Prices) float64 {
		return p.Cost(usage.GetInputTokens(), usage.GetCachedTokens(), usage.GetOutputTokens())
	}
	before, cost := usage.GetCostUsd(), at(now)
	if was.GetInput() > 0 { // What is left over is the surcharge for writing to a cache.
		cost += (before - at(was)) * now.GetInput() / was.GetInput()
	}
	usage.CostUsd, usage.Unpriced = cost, now == nil
	return cost - before
}

// place points a stored trial's blackboard at a planned trial of a run.
func place(board *pb.Blackboard, in store.Setup, at store.Placed) {
	board.Key = &pb.TrialKey{Run: in.Run.GetId(), Seq: at.Seq}
	board.Task, board.Paraphrase, board.Variant = at.Task, at.Paraphrase, at.Variant
	board.Brief = in.Run.VariantOf(board).GetFirstBrief() + in.Tasks[at.Task].GetBrief()
}
