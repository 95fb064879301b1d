package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/stats"
	"github.com/masbench/masbench/proto/pb"
)

// Tally gathers a run's trials, in any order.
type Tally struct {
	run   *pb.Run
	tasks []*pb.Task
	arms  []*armTally
	// open holds the cells that some arm has yet to finish. A cell's trials run close together, so there are few.
	open             map[cell][]*facts
	stored, finished int
}

// cell is what every arm does once.
type cell struct{ task, paraphrase, repeat int32 }

// NewTally starts the analysis of a run.
func NewTally(run *pb.Run, tasks []*pb.Task) *Tally {
	tally := &Tally{run: run, tasks: tasks, open: map[cell][]*facts{}}
	for _, identity := range ArmsOf(run) {
		tally.arms = append(tally.arms, newArmTally(identity, len(tasks)))
	}
	return tally
}

// Add counts a trial, and returns the unbacked numbers in its summary, which are too costly to look for twice.
// It fails on a trial that is not of this run's tasks and arms.
func (t *Tally) Add(trial *pb.Trial) (unbacked []string, err error) {
	at := slices.IndexFunc(t.arms, func(a *armTally) bool { return a.arm.Ran(trial) })
	if at < 0 {
		return nil, fmt.Errorf("trial %d is of variant %q and model %q, which the run does not have",
			trial.GetSeq(), trial.GetVariant(), trial.GetModel())
	}
	task := trial.GetTask()
	if task < 0 || int(task) >= len(t.tasks) {
		return nil, fmt.Errorf("trial %d is of task number %d, and the run has %d", trial.GetSeq(), task+1, len(t.tasks))
	}
	arm := t.arms[at]
	t.stored++
	arm.total.Trials++
	arm.total.Right += one(trial.GetFinalSuccess())
	arm.totalUsage.Add(trial.GetBoard().GetSpending().GetUsage())
	if trial.GetOutcome() == pb.Cancelled {
		return nil, nil
	}
	t.finished++

	key := cell{task, trial.GetParaphrase(), trial.GetRepeat()}
	if t.open[key] == nil {
		t.open[key] = make([]*facts, len(t.arms))
	}
	row := t.open[key]
	if row[at] = factsOf(trial); !slices.Contains(row, nil) {
		delete(t.open, key)
		for i, f := range row {
			t.arms[i].addCompared(f, task, t.tasks[task].GetId())
		}
	}
	return row[at].unbacked, nil
}

// Ran reports whether a trial is this arm's.
func (i Identity) Ran(trial *pb.Trial) bool {
	return i.Variant == trial.GetVariant() && i.Model == trial.GetModel()
}

// Finish returns the analysis of the trials that were added.
func (t *Tally) Finish(state *pb.RunState) *Analysis {
	a := &Analysis{Run: t.run, Tasks: t.tasks, Arms: []*Arm{}, Totals: []Total{}}
	var trials pb.Usage
	for _, arm := range t.arms {
		trials.Add(&arm.totalUsage)
		arm.total.Usage = UsageOf(&arm.totalUsage)
		a.Totals = append(a.Totals, arm.total)
		if arm.arm.Trials > 0 {
			a.Arms = append(a.Arms, arm.finish(t.tasks, int(t.run.GetRepeats())))
		}
	}
	a.Coverage = t.coverage(state, a.Arms)
	a.account(&trials, state.GetReplaced())
	a.Pairs = pairUp(a.Arms)
	a.Verdict = a.judge()
	a.Notes = a.notes()
	return a
}

func (t *Tally) coverage(state *pb.RunState, arms []*Arm) Coverage {
	c := Coverage{
		Status: state.GetStatus(), Cause: state.GetCause(),
		Planned: int(state.GetPlanned()), Stored: t.stored, Finished: t.finished,
	}
	if len(arms) > 0 {
		c.Compared, c.Tasks = arms[0].Trials*len(arms), len(arms[0].scores(finalRight))
	}
	c.Partial = c.Status != pb.StatusFinished || c.Compared < max(c.Planned, c.Stored, 1)
	return c
}

func (a *Analysis) account(trials, restarts *pb.Usage) {
	var probes, all pb.Usage
	for _, model := range a.Run.GetModels() {
		for _, exchange := range model.GetWire().GetProbe() {
			probes.Add(exchange.GetUsage())
		}
	}
	all.Add(trials)
	all.Add(restarts)
	all.Add(&probes)
	a.Spent, a.SpentOnTrials, a.SpentOnRestarts, a.SpentOnProbes = UsageOf(&all), UsageOf(trials), UsageOf(restarts), UsageOf(&probes)
}

// pairUp compares every two arms, the one that did better first, and lists the largest gaps first.
func pairUp(arms []*Arm) []Pair {
	pairs := []Pair{}
	for i, a := range arms {
		for _, b := range arms[:i] {
			pair := newPair(a, b, a.scores(finalRight), b.scores(finalRight))
			pairs = append(pairs, pair.leaderFirst())
		}
	}
	slices.SortStableFunc(pairs, func(x, y Pair) int { return cmp.Compare(y.Difference.Value, x.Difference.Value) })
	correct(pairs)
	return pairs
}

func newPair(a, b *Arm, aScores, bScores []stats.Score) Pair {
	return Pair{A: a.Name, B: b.Name, Paired: stats.Pair(aScores, bScores), a: a, b: b}
}

func (p Pair) reversed() Pair {
	p.A, p.B, p.a, p.b, p.Paired = p.B, p.A, p.b, p.a, p.Reversed()
	return p
}

func (p Pair) leaderFirst() Pair {
	if p.Difference.Value < 0 {
		return p.reversed()
	}
	return p
}

// correct applies Holm's correction to a family of pairs.
func correct(pairs []Pair) {
	p := make([]float64, len(pairs))
	for i, pair := range pairs {
		p[i] = pair.P
	}
	for i, adjusted := range stats.Holm(p) {
		pairs[i].AdjustedP, pairs[i].Significant = adjusted, adjusted <= stats.Alpha
	}
}
