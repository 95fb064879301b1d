package analysis

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// unbackedExamples is how many summaries with unbacked numbers are named for each arm.
const unbackedExamples = 10

// ArmsOf lists a run's variants.
func ArmsOf(run *pb.Run) (arms []Identity) {
	for _, v := range run.GetVariants() {
		arms = append(arms, Identity{Name: v.GetName(), Variant: v.GetBaseName(), Model: v.GetModelName()})
	}
	return arms
}

// armTally gathers one arm's trials.
type armTally struct {
	arm           Arm
	usage         pb.Usage
	seconds       []float64
	waitingNanos  int64
	roles         []*roleTally
	critic        Critic
	saved, harmed []bool

	// These count every stored trial, and the fields above only the compared ones.
	total      Total
	totalUsage pb.Usage
	leftOut    []LeftOut
}

func newArmTally(identity Identity, tasks int) *armTally {
	return &armTally{
		arm:    Arm{Identity: identity, Outcomes: map[string]int{}, ByTask: make([]TaskScore, tasks)},
		saved:  make([]bool, tasks),
		harmed: make([]bool, tasks),
		total:  Total{Identity: identity},
	}
}

func (t *armTally) addCompared(f *facts, task int32, id string) {
	arm := &t.arm
	arm.Trials++
	arm.Outcomes[f.outcome]++
	arm.StrictChanges += one(f.final != f.exact)
	score := &arm.ByTask[task]
	score.Trials++
	score.First += int32(one(f.first))
	score.Final += int32(one(f.final))
	score.Exact += int32(one(f.exact))
	score.Limited += int32(one(f.accident.byLimit()))
	arm.addAccident(f.accident)
	arm.UnseenQueries += one(f.unseenQueries)
	arm.Summaries += one(f.checked)
	if len(f.unbacked) > 0 {
		if arm.UnbackedSummaries++; len(arm.Unbacked) < unbackedExamples {
			arm.Unbacked = append(arm.Unbacked, Unbacked{Seq: f.seq, Task: id, Numbers: f.unbacked})
		}
	}
	t.addSpending(f)
	t.addReviews(f.critic, task)
}

func (t *armTally) addSpending(f *facts) {
	t.arm.Calls += int(f.spending.GetCalls())
	t.arm.LostCalls += int(f.spending.GetLostCalls())
	t.arm.PastMeter += one(PastMeter(f.spending))
	t.arm.Unmetered += one(f.usage.GetIncomplete())
	t.usage.Add(f.usage)
	t.seconds = append(t.seconds, seconds(f.spending.GetWorkingNanos()))
	t.waitingNanos += f.spending.GetWaitingNanos()
	for _, part := range f.roles {
		sum := role(&t.roles, part.name)
		sum.calls += part.calls
		sum.nanos += part.nanos
		sum.usage.Add(&part.usage)
	}
}

func (t *armTally) addReviews(reviews Critic, task int32) {
	t.critic.WrongCaught += reviews.WrongCaught
	t.critic.WrongMissed += reviews.WrongMissed
	t.critic.RightRejected += reviews.RightRejected
	t.critic.RightAccepted += reviews.RightAccepted
	t.critic.Saved += reviews.Saved
	t.critic.Harmed += reviews.Harmed
	t.saved[task] = t.saved[task] || reviews.Saved > 0
	t.harmed[task] = t.harmed[task] || reviews.Harmed > 0
}

// finish works out the figures of an arm that has compared trials.
func (t *armTally) finish(tasks []*pb.Task, repeats int) *Arm {
	arm := t.arm
	compared := arm.comparedTasks()
	final := scores(compared, finalRight)
	arm.First = successOf(scores(compared, func(s TaskScore) int32 { return s.First }))
	arm.Final = successOf(final)
	arm.Exact = successOf(scores(compared, func(s TaskScore) int32 { return s.Exact }))
	arm.K = max(repeats, 1)
	for _, score := range final {
		arm.K = min(arm.K, score.Trials)
	}
	arm.PassK = stats.PassK(final, arm.K)
	arm.Seconds = timingOf(t.seconds)
	arm.QueueSeconds = seconds(t.waitingNanos) / float64(arm.Trials)
	arm.Usage = UsageOf(&t.usage)
	if arm.Usage.CostUSD != nil && arm.Final.Right > 0 {
		arm.CostPerRight = new(*arm.Usage.CostUSD / float64(arm.Final.Right))
	}
	slices.SortFunc(arm.Accidents, func(a, b Accident) int {
		return cmp.Or(b.Trials-a.Trials, cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Flag, b.Flag))
	})
	for _, r := range t.roles {
		arm.Roles = append(arm.Roles, Role{Name: r.name, Calls: r.calls, Seconds: seconds(r.nanos), Usage: UsageOf(&r.usage)})
	}
	if critic := t.critic; critic.reviews() > 0 {
		critic.SavedTasks, critic.HarmedTasks = marked(tasks, t.saved), marked(tasks, t.harmed)
		arm.Critic = &critic
	}
	return &arm
}

func finalRight(s TaskScore) int32 { return s.Final }

func (a *Arm) comparedTasks() []TaskScore {
	return slices.DeleteFunc(slices.Clone(a.ByTask), func(task TaskScore) bool { return task.Trials == 0 })
}

// scores returns each task's score, counting as right the trials that right says.
func scores(tasks []TaskScore, right func(TaskScore) int32) []stats.Score {
	all := make([]stats.Score, len(tasks))
	for i, task := range tasks {
		all[i] = stats.Score{Right: int(right(task)), Trials: int(task.Trials)}
	}
	return all
}

// someTrials writes a count of the arm's trials: "3 of 20 trials of mas".
func (a *Arm) someTrials(n int) string {
	return textfmt.Count(n) + " of " + textfmt.Plural(a.Trials, "trial") + " of " + a.Name
}

func successOf(scores []stats.Score) Success {
	success := Success{Rate: stats.Rate(scores)}
	for _, score := range scores {
		success.Right += score.Right
	}
	return success
}

func timingOf(durations []float64) Timing {
	slices.Sort(durations)
	var sum float64
	for _, duration := range durations {
		sum += duration
	}
	return Timing{
		Mean: sum / float64(len(durations)), Median: stats.Quantile(durations, 0.5), P95: stats.Quantile(durations, 0.95),
	}
}

func marked(tasks []*pb.Task, marks []bool) []string {
	var ids []string
	for i, task := range tasks {
		if marks[i] {
			ids = append(ids, task.GetId())
		}
	}
	return ids
}
