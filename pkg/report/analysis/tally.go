package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/proto/pb"
)

// Tally gathers a run's trials, in any order.
type Tally struct {
	run      *pb.Run
	tasks    []*pb.Task
	briefs   []*pb.Brief
	variants []*variantTally
	// open holds the cells that lack some variant's trial. A cell's trials run close together, so there are few.
	open                                map[cell][]*pb.Digest
	uncompared                          []int32
	stored, finished, leftOut, excluded int
	evidence                            []review.Evidence
	// trials and probes are what this run spent, and reused what earlier runs did.
	trials, probes, reused pb.Usage
}

// cell is a task, paraphrase and repeat. Every variant that workers run has one trial of it.
type cell struct{ task, paraphrase, repeat int32 }

// NewTally starts the analysis of a run.
func NewTally(run *pb.Run, tasks []*pb.Task, briefs []*pb.Brief) *Tally {
	tally := &Tally{run: run, tasks: tasks, briefs: briefs, open: map[cell][]*pb.Digest{}}
	tally.evidence = make([]review.Evidence, len(tasks))
	unscored := make([]TaskScore, len(tasks))
	for i, cluster := range clustersOf(tasks) {
		expect := tasks[i].GetExpect()
		unscored[i] = TaskScore{
			cluster: cluster, expectsRefusal: expect == pb.ExpectDecline, expectsQuestion: expect == pb.ExpectClarify,
		}
	}
	for _, variant := range run.GetVariants() {
		tally.variants = append(tally.variants, newVariantTally(run, variant, slices.Clone(unscored)))
	}
	return tally
}

// Add counts a trial, and returns the unbacked numbers in its summary, which the exports need too.
// It fails on a trial that is not of this run's tasks and variants.
func (t *Tally) Add(trial *pb.Trial) (unbacked []string, err error) {
	d := DigestOf(trial)
	if err := t.AddDigest(d); err != nil || !t.counts(d) {
		return nil, err
	}
	return d.GetUnbacked(), nil
}

// counts reports whether a trial was finished, and is of a task that no review has excluded.
func (t *Tally) counts(d *pb.Digest) bool {
	return d != nil && t.tasks[d.GetTask()].Excluded() == "" && !d.GetLeftOut() && d.GetOutcome() != pb.Cancelled
}

// AddDigest is Add for a trial's digest, which it does not change.
func (t *Tally) AddDigest(trial *pb.Digest) error {
	at := VariantIndex(t.run, trial)
	if at < 0 {
		return fmt.Errorf("trial %d is of variant %q and model %q, which the run does not have",
			trial.GetSeq(), trial.GetVariant(), trial.GetModel())
	}
	task := trial.GetTask()
	if task < 0 || int(task) >= len(t.tasks) {
		return fmt.Errorf("trial %d is of task number %d, and the run has %d", trial.GetSeq(), task+1, len(t.tasks))
	}
	variant := t.variants[at]
	t.stored++
	variant.total.Trials++
	variant.total.Right += one(trial.GetFinalSuccess())
	spending := trial.GetSpending()
	variant.totalUsage.Add(spending.GetUsage())
	if reuse := trial.GetReused(); reuse != nil {
		variant.addReused(reuse)
		t.reused.Add(spending.GetUsage())
	} else if !variant.variant.setup.FromFile() {
		t.trials.Add(spending.GetUsage())
		t.probes.Add(spending.GetProbes())
	}
	switch {
	case t.tasks[task].Excluded() != "":
		t.excluded++
		variant.total.Trials--
	case trial.GetLeftOut():
		t.leftOut++
		variant.total.LeftOut++
		variant.addLeftOut(trial)
	case trial.GetOutcome() != pb.Cancelled:
		t.finished++
	}

	if variant.variant.setup.FromFile() {
		variant.fromFile = append(variant.fromFile, trial)
		return nil
	}
	key := cell{task, trial.GetParaphrase(), trial.GetRepeat()}
	if t.open[key] == nil {
		t.open[key] = make([]*pb.Digest, len(t.variants))
	}
	row := t.open[key]
	if row[at] = trial; t.everyInCell(row, func(d *pb.Digest) bool { return d != nil }) {
		t.close(key)
	}
	return nil
}

// close compares a cell's trials if every variant finished its own, and otherwise none of them.
func (t *Tally) close(key cell) {
	row := t.open[key]
	delete(t.open, key)
	whole := t.everyInCell(row, t.counts)
	for i, d := range row {
		if d != nil {
			t.place(i, d, whole)
		}
	}
}

// everyInCell reports whether something holds of each trial that a cell should have.
func (t *Tally) everyInCell(row []*pb.Digest, holds func(*pb.Digest) bool) bool {
	for i, d := range row {
		if !t.variants[i].variant.setup.FromFile() && !holds(d) {
			return false
		}
	}
	return true
}

// place counts a trial of the variant at an index in the figures, or else as uncompared.
func (t *Tally) place(at int, d *pb.Digest, compared bool) {
	if !compared {
		t.uncompared = append(t.uncompared, d.GetSeq())
		return
	}
	forced := forcedFailureOf(d, t.variants[at].variant.setup.GetLimits())
	t.variants[at].addCompared(d, forced, t.tasks[d.GetTask()].GetId())
	t.evidence[d.GetTask()].Add(review.Result{
		Variant: at, Outcome: d.GetOutcome(), Answer: review.AnswerIn(d), Forced: forced.Trials > 0, Asked: d.GetAsked(),
	})
}

// Finish returns the analysis of the trials that were added.
func (t *Tally) Finish(state *pb.RunState) *Analysis {
	for key := range t.open {
		t.close(key)
	}
	t.addFromFiles()
	slices.Sort(t.uncompared)
	a := &Analysis{
		Run: t.run, Tasks: t.tasks, briefs: t.briefs, evidence: t.evidence, Decisions: decisionsOf(t.tasks),
		Variants: []*Variant{}, LeftOut: []LeftOut{}, Uncompared: t.uncompared, Totals: []Total{},
	}
	for _, variant := range t.variants {
		a.Reused = append(a.Reused, variant.reused...)
		variant.total.Usage = UsageOf(&variant.totalUsage)
		a.Totals, a.LeftOut = append(a.Totals, variant.total), append(a.LeftOut, variant.leftOut...)
		if variant.variant.Trials > 0 {
			a.Variants = append(a.Variants, variant.finish(t.tasks, int(t.run.GetRepeats())))
		}
	}
	a.Coverage, a.TablesOnly = t.coverage(state, a.Variants), state.GetTablesOnly()
	t.addSpending(a, state.GetReplaced())
	a.Pairs = pairUp(a.Variants)
	a.Doubt = a.weighDoubts()
	a.Verdict = a.writeVerdict()
	a.Notes = a.notes()
	return a
}

func (t *Tally) coverage(state *pb.RunState, variants []*Variant) Coverage {
	c := Coverage{
		Status: state.GetStatus(), Cause: state.GetCause(),
		Planned: int(state.GetPlanned()), Stored: t.stored, Finished: t.finished, LeftOut: t.leftOut, Excluded: t.excluded,
	}
	for _, variant := range variants {
		sample := sampleOf(variant.comparedTasks())
		c.Compared, c.Tasks, c.Clusters = c.Compared+variant.Trials, sample.Tasks, sample.Clusters
	}
	c.Partial = c.Status != pb.StatusFinished || c.Compared < max(c.Planned-c.Excluded, c.Stored-c.Excluded, 1)
	return c
}

func (t *Tally) addSpending(a *Analysis, restarts *pb.Usage) {
	probes, all := t.run.SpentOnProbes(), &pb.Usage{}
	probes.Add(&t.probes)
	for _, part := range []*pb.Usage{&t.trials, restarts, probes} {
		all.Add(part)
	}
	a.Spent, a.ReusedUsage = UsageOf(all), UsageOf(&t.reused)
	a.SpentOnTrials, a.SpentOnRestarts, a.SpentOnProbes = UsageOf(&t.trials), UsageOf(restarts), UsageOf(probes)
}
