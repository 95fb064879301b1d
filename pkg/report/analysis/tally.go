package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// Tally gathers a run's trials, in any order.
type Tally struct {
	run   *pb.Run
	tasks []*pb.Task
	arms  []*armTally
	// open holds the cells that lack some arm's trial. A cell's trials run close together, so there are few.
	open                      map[cell][]*facts
	uncompared                []int32
	stored, finished, leftOut int
	probes                    pb.Usage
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
	t.probes.Add(trial.GetBoard().GetSpending().GetProbes())
	f := &facts{seq: trial.GetSeq()}
	switch {
	case trial.LeftOut():
		t.leftOut++
		arm.total.LeftOut++
		arm.addLeftOut(trial)
	case trial.GetOutcome() != pb.Cancelled:
		t.finished++
		f = factsOf(trial, t.run.GetVariants()[at].GetLimits())
	}

	key := cell{task, trial.GetParaphrase(), trial.GetRepeat()}
	if t.open[key] == nil {
		t.open[key] = make([]*facts, len(t.arms))
	}
	row := t.open[key]
	if row[at] = f; !slices.Contains(row, nil) {
		t.close(key)
	}
	return f.unbacked, nil
}

// close compares a cell's trials if every arm finished its own, and otherwise none of them.
func (t *Tally) close(key cell) {
	row := t.open[key]
	delete(t.open, key)
	whole := !slices.ContainsFunc(row, func(f *facts) bool { return f == nil || !f.finished })
	for i, f := range row {
		if whole {
			t.arms[i].addCompared(f, key.task, t.tasks[key.task].GetId())
		} else if f != nil {
			t.uncompared = append(t.uncompared, f.seq)
		}
	}
}

// Ran reports whether a trial is this arm's.
func (i Identity) Ran(trial *pb.Trial) bool {
	return i.Variant == trial.GetVariant() && i.Model == trial.GetModel()
}

// Finish returns the analysis of the trials that were added.
func (t *Tally) Finish(state *pb.RunState) *Analysis {
	for key := range t.open {
		t.close(key)
	}
	slices.Sort(t.uncompared)
	a := &Analysis{
		Run: t.run, Tasks: t.tasks, Arms: []*Arm{}, LeftOut: []LeftOut{}, Uncompared: t.uncompared, Totals: []Total{},
	}
	var trials pb.Usage
	for _, arm := range t.arms {
		trials.Add(&arm.totalUsage)
		arm.total.Usage = UsageOf(&arm.totalUsage)
		a.Totals, a.LeftOut = append(a.Totals, arm.total), append(a.LeftOut, arm.leftOut...)
		if arm.arm.Trials > 0 {
			a.Arms = append(a.Arms, arm.finish(t.tasks, int(t.run.GetRepeats())))
		}
	}
	a.Coverage = t.coverage(state, a.Arms)
	a.account(&trials, &t.probes, state)
	a.Pairs = pairUp(a.Arms)
	a.Verdict = a.judge()
	a.Notes = a.notes()
	return a
}

func (t *Tally) coverage(state *pb.RunState, arms []*Arm) Coverage {
	c := Coverage{
		Status: state.GetStatus(), Cause: state.GetCause(),
		Planned: int(state.GetPlanned()), Stored: t.stored, Finished: t.finished, LeftOut: t.leftOut,
	}
	if len(arms) > 0 {
		c.Compared, c.Tasks = arms[0].Trials*len(arms), len(arms[0].comparedTasks())
	}
	c.Partial = c.Status != pb.StatusFinished || c.Compared < max(c.Planned, c.Stored, 1)
	return c
}

func (a *Analysis) account(trials, controlCalls *pb.Usage, state *pb.RunState) {
	var probes, all pb.Usage
	restarts := state.GetReplaced()
	probes.Add(controlCalls)
	probes.Add(a.Run.SpentOnProbes())
	all.Add(trials)
	all.Add(restarts)
	all.Add(&probes)
	a.Spent, a.SpentOnTrials, a.SpentOnRestarts, a.SpentOnProbes = UsageOf(&all), UsageOf(trials), UsageOf(restarts),
		UsageOf(&probes)
}
