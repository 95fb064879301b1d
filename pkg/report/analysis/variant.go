package analysis

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// unbackedExamples is how many summaries with unbacked numbers are named for each variant.
const unbackedExamples = 10

// IdentityOf names a variant.
func IdentityOf(v *pb.Variant) Identity {
	return Identity{Name: v.GetName(), BaseName: v.GetBaseName(), Model: v.GetModelName()}
}

// ofVariant is a trial or its digest.
type ofVariant interface {
	GetVariant() string
	GetModel() string
}

// VariantIndex returns the index of a trial's variant in a run, or -1.
func VariantIndex(run *pb.Run, trial ofVariant) int {
	return slices.IndexFunc(run.GetVariants(), func(v *pb.Variant) bool {
		return v.GetBaseName() == trial.GetVariant() && v.GetModelName() == trial.GetModel()
	})
}

// variantTally gathers one variant's trials.
type variantTally struct {
	variant       Variant
	usage         pb.Usage
	seconds       []float64
	startups      []float64
	waitingNanos  int64
	roles         []*pb.RoleDigest
	critic        Critic
	saved, harmed []bool
	readings      readingTally
	untimed       bool
	// fromFile has every stored trial, if the variant's answers are in a file.
	fromFile []*pb.Digest

	// These count every stored trial, and the fields above only the compared ones.
	total      Total
	totalUsage pb.Usage
	leftOut    []LeftOut
	reused     []Reused
}

func newVariantTally(run *pb.Run, setup *pb.Variant, tasks []TaskScore) *variantTally {
	identity := IdentityOf(setup)
	return &variantTally{
		variant: Variant{
			Identity: identity, Outcomes: map[string]int{}, ByTask: tasks, run: run, setup: setup,
		},
		saved:  make([]bool, len(tasks)),
		harmed: make([]bool, len(tasks)),
		total:  Total{Identity: identity},
	}
}

func (t *variantTally) addCompared(d *pb.Digest, forced ForcedFailure, id string) {
	variant, task := &t.variant, d.GetTask()
	variant.Trials++
	variant.Reused += one(d.GetReused() != nil)
	variant.Outcomes[d.GetOutcome()]++
	variant.StrictChanges += one(d.GetFinalSuccess() != d.GetExactSuccess())
	score := &variant.ByTask[task]
	score.Trials++
	score.First += int32(one(d.GetFirstSuccess()))
	score.Final += int32(one(d.GetFinalSuccess()))
	score.Exact += int32(one(d.GetExactSuccess()))
	score.Limited += int32(one(forced.byLimit()))
	score.LostOverReport += int32(one(d.GetLostOverReport()))
	score.LimitedOverReport += int32(one(d.GetLostOverReport() && forced.byLimit()))
	variant.TableOnly += one(d.GetTableOnly())
	score.addReply(d)
	variant.addForced(forced)
	// Only a claim about the rows needs a look at them.
	variant.UnseenQueries += one(d.GetUnseenQueries() && !d.GetTableOnly() && !d.GetRefused() &&
		d.GetOutcome() != pb.BadFormat)
	variant.Summaries += one(d.GetChecked())
	if len(d.GetUnbacked()) > 0 {
		if variant.UnbackedSummaries++; len(variant.Unbacked) < unbackedExamples {
			variant.Unbacked = append(variant.Unbacked, Unbacked{Seq: d.GetSeq(), Task: id, Numbers: d.GetUnbacked()})
		}
	}
	t.addSpending(d)
	t.addReviews(d.GetReviews(), task)
	t.readings.add(d.GetMark(), task)
}

func (t *variantTally) addSpending(d *pb.Digest) {
	spending := d.GetSpending()
	charged := cmp.Or(d.GetCharged(), spending.GetUsage())
	t.variant.Calls += int(spending.GetCalls())
	t.variant.LostCalls += int(spending.GetLostCalls())
	t.variant.BypassedMeter += one(BypassedMeter(spending))
	t.variant.Unmetered += one(!charged.TokensKnown())
	t.untimed = t.untimed || spending.GetUntimed()
	t.usage.Add(charged)
	t.seconds = append(t.seconds, seconds(spending.GetWorkingNanos()))
	t.waitingNanos += spending.GetWaitingNanos()
	if startup := spending.GetStartupNanos(); startup > 0 {
		t.startups = append(t.startups, seconds(startup))
	}
	for _, part := range d.GetRoles() {
		sum := findRole(&t.roles, part.GetName())
		sum.Calls += part.GetCalls()
		sum.WorkingNanos += part.GetWorkingNanos()
		sum.Usage.Add(part.GetUsage())
	}
}

func (t *variantTally) addReviews(reviews *pb.Reviews, task int32) {
	t.critic.WrongCaught += int(reviews.GetWrongCaught())
	t.critic.WrongMissed += int(reviews.GetWrongMissed())
	t.critic.RightRejected += int(reviews.GetRightRejected())
	t.critic.RightAccepted += int(reviews.GetRightAccepted())
	t.critic.Saved += one(reviews.GetSaved())
	t.critic.Harmed += one(reviews.GetHarmed())
	t.saved[task] = t.saved[task] || reviews.GetSaved()
	t.harmed[task] = t.harmed[task] || reviews.GetHarmed()
}

// finish works out the figures of a variant that has compared trials.
func (t *variantTally) finish(tasks []*pb.Task, repeats int) *Variant {
	variant := t.variant
	compared := variant.comparedTasks()
	variant.First = successOf(scores(compared, func(s TaskScore) int32 { return s.First }))
	variant.Final = successOf(scores(compared, finalRight))
	variant.Exact = successOf(scores(compared, func(s TaskScore) int32 { return s.Exact }))
	variant.K = max(repeats, 1)
	for _, score := range compared {
		variant.K = min(variant.K, int(score.Trials))
	}
	variant.PassK, variant.Replies = passK(compared, variant.K), repliesOf(compared)
	if variant.Reused == 0 && !t.untimed {
		variant.Seconds, variant.QueueSeconds = timingOf(t.seconds), new(seconds(t.waitingNanos)/float64(variant.Trials))
	}
	if len(t.startups) > 0 {
		variant.StartupSeconds = timingOf(t.startups)
	}
	variant.Usage, variant.Faithfulness = UsageOf(&t.usage), t.readings.finish(variant.ByTask)
	if variant.Usage.CostUSD != nil && variant.Final.Right > 0 {
		variant.CostPerRight = new(*variant.Usage.CostUSD / float64(variant.Final.Right))
	}
	slices.SortFunc(variant.Forced, func(a, b ForcedFailure) int {
		return cmp.Or(b.Trials-a.Trials, cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Flag, b.Flag))
	})
	for _, r := range t.roles {
		model := variant.run.ModelFor(variant.setup, r.GetName())
		role := Role{Name: r.GetName(), Model: model.GetName(), Calls: int(r.GetCalls()), Usage: UsageOf(r.GetUsage())}
		if variant.Reused == 0 {
			role.Seconds = new(seconds(r.GetWorkingNanos()))
		}
		variant.Roles = append(variant.Roles, role)
	}
	if critic := t.critic; critic.reviews() > 0 {
		critic.SavedTasks, critic.HarmedTasks = marked(tasks, t.saved), marked(tasks, t.harmed)
		variant.Critic = &critic
	}
	return &variant
}

// NoTime returns the word that stands for the times of a variant whose Seconds are nil.
func (v *Variant) NoTime() string {
	if v.setup.FromFile() {
		return "unknown"
	}
	return "reused"
}

// callsNoModel is false for an agent with a model of its own, and for queries that were made elsewhere.
func (v *Variant) callsNoModel() bool { return !v.setup.GetCallsModel() && !v.setup.FromFile() }

func finalRight(s TaskScore) int32 { return s.Final }

func (v *Variant) comparedTasks() []TaskScore {
	return slices.DeleteFunc(slices.Clone(v.ByTask), func(task TaskScore) bool { return task.Trials == 0 })
}

// trialsPhrase writes a count of the variant's trials: "3 of 20 trials of mas".
func (v *Variant) trialsPhrase(n int) string {
	return textfmt.Count(n) + " of " + textfmt.Plural(v.Trials, "trial") + " of " + v.Name
}

func successOf(scores []stats.Score) Success {
	success := Success{Rate: stats.Rate(scores)}
	for _, score := range scores {
		success.Right += score.Right
	}
	return success
}

func timingOf(durations []float64) *Timing {
	slices.Sort(durations)
	var sum float64
	for _, duration := range durations {
		sum += duration
	}
	return &Timing{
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
