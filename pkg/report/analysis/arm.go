package analysis

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/pkg/stats"
	"github.com/masbench/masbench/proto/pb"
)

// unbackedExamples is how many summaries with unbacked numbers are named for each arm.
const unbackedExamples = 10

// ArmsOf lists a run's arms: each variant with each model, or once if it calls none.
func ArmsOf(run *pb.Run) []Identity {
	var arms []Identity
	for _, variant := range run.GetVariants() {
		name := variant.GetName()
		if !variant.GetCallsModel() {
			arms = append(arms, Identity{Name: name, Variant: name})
			continue
		}
		for _, model := range run.GetModels() {
			arm := Identity{Name: name, Variant: name, Model: model.GetName()}
			if len(run.GetModels()) > 1 {
				arm.Name += "@" + arm.Model
			}
			arms = append(arms, arm)
		}
	}
	return arms
}

// armTally gathers one arm's trials.
type armTally struct {
	arm           Arm
	usage         pb.Usage
	seconds       []float64
	waitingNanos  int64
	accidents     map[Accident]int
	roles         []*roleTally
	critic        Critic
	saved, harmed []bool

	// These count every stored trial, and the fields above only the compared ones.
	total      Total
	totalUsage pb.Usage
}

func newArmTally(identity Identity, tasks int) *armTally {
	return &armTally{
		arm:       Arm{Identity: identity, Outcomes: map[string]int{}, ByTask: make([]TaskScore, tasks)},
		accidents: map[Accident]int{},
		saved:     make([]bool, tasks),
		harmed:    make([]bool, tasks),
		total:     Total{Identity: identity},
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
	score.Errors += int32(one(isError(f.outcome)))
	if f.accident.Outcome != "" {
		t.accidents[f.accident]++
	}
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
	t.arm.Unmetered += one(f.spending.GetUsage().GetIncomplete())
	t.usage.Add(f.spending.GetUsage())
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
	final := arm.scores(finalRight)
	arm.First = successOf(arm.scores(func(s TaskScore) int32 { return s.First }))
	arm.Final = successOf(final)
	arm.Exact = successOf(arm.scores(func(s TaskScore) int32 { return s.Exact }))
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
	for accident, trials := range t.accidents {
		accident.Trials = trials
		arm.Accidents = append(arm.Accidents, accident)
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

// scores returns the score of each compared task, counting as right the trials that right says.
func (a *Arm) scores(right func(TaskScore) int32) []stats.Score {
	scores := make([]stats.Score, 0, len(a.ByTask))
	for _, task := range a.ByTask {
		if task.Trials > 0 {
			scores = append(scores, stats.Score{Right: int(right(task)), Trials: int(task.Trials)})
		}
	}
	return scores
}

// errors counts the compared trials that the provider or the harness left without a result.
func (a *Arm) errors() int { return a.Outcomes[pb.ProviderError] + a.Outcomes[pb.HarnessError] }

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
	return Timing{Mean: sum / float64(len(durations)), Median: stats.Quantile(durations, 0.5), P95: stats.Quantile(durations, 0.95)}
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
