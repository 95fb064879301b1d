package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// Why a task needs a person.
const (
	Agree     = "variants_agree"
	NearMiss  = "near_miss"
	AllFail   = "all_fail"
	Twin      = "twin"
	Suspect   = "suspect_reference"
	Decisive  = "verdict_turns"
	SpotCheck = "spot_check"
)

// reasons has them all, most doubtful first.
var reasons = []string{Agree, NearMiss, AllFail, Twin, Suspect, Decisive, SpotCheck}

// spotChecks is how many of the tasks that passed are shown to a person.
const spotChecks = 3

// Item is a task with the reasons to look at it.
type Item struct {
	// Index is the task's position in its run.
	Index int `json:"-"`
	// The task's id.
	Task string `json:"task"`
	// The reasons, in words.
	Why string `json:"why"`
	// Most doubtful first: variants_agree, near_miss, all_fail, twin, suspect_reference, verdict_turns or spot_check.
	Reasons []string `json:"reasons"`
	// Some of its grades may be wrong.
	InDoubt bool `json:"in_doubt"`
	// Doubted has the wrong answers that may be right, the likeliest first.
	Doubted []*Group `json:"-"`

	// weight orders the items that share their first reason.
	weight float64
}

func (i *Item) add(reason, format string, args ...any) {
	i.Reasons = append(i.Reasons, reason)
	i.Why = strings.TrimPrefix(i.Why+"; "+fmt.Sprintf(format, args...), "; ")
}

// Has reports whether the item has a reason.
func (i *Item) Has(reason string) bool { return slices.Contains(i.Reasons, reason) }

// SettledIn reports whether a decision about the whole suite has since made right all that was doubted in the task.
func (i *Item) SettledIn(now *Case) bool {
	return len(i.Doubted) > 0 && len(now.Answers) == 0 && !i.Has(Suspect)
}

// Queue returns the tasks that need a person, most doubtful first. evidence has an entry for each task. decisive says
// on which tasks the verdict turns. A task that has been upheld or given a new reference is settled.
func Queue(tasks []*pb.Task, evidence []Evidence, decisive map[int]bool) []*Item {
	queue, checks := []*Item{}, sampleOfPassed(tasks, evidence)
	for i, task := range tasks {
		if evidence[i].trials == 0 || task.Settled() {
			continue
		}
		item := assess(task, &evidence[i])
		if !task.Decided(pb.Accept, pb.AcceptNearMiss) {
			if decisive[i] {
				item.add(Decisive, "the verdict turns on this task and a few like it")
			}
			if slices.Contains(checks, i) && len(item.Reasons) == 0 {
				item.add(SpotCheck, "it passed, and is a check: a model may repeat a reference's mistake")
			}
		}
		if item.Index = i; len(item.Reasons) > 0 {
			queue = append(queue, item)
		}
	}
	slices.SortStableFunc(queue, func(a, b *Item) int {
		return cmp.Or(slices.Index(reasons, a.Reasons[0])-slices.Index(reasons, b.Reasons[0]),
			cmp.Compare(b.weight, a.weight))
	})
	return queue
}

// assess gives a task the reasons that its own trials and references show.
func assess(task *pb.Task, e *Evidence) *Item {
	item := &Item{Task: task.GetId()}
	groups := slices.DeleteFunc(e.Groups(), func(g *Group) bool { return g.isGuess(task) })
	onlyGuesses := len(groups) == 0 && len(e.groups) > 0
	doubt := func(fits func(*Group) bool) (found []*Group) {
		for _, group := range groups {
			if !fits(group) {
				continue
			}
			if found = append(found, group); !slices.Contains(item.Doubted, group) {
				item.Doubted = append(item.Doubted, group)
			}
		}
		return found
	}
	if agreed := doubt(e.agreed); agreed != nil {
		how := "agree with each other against the reference"
		if agreed[0].refusal {
			how = "say that the data cannot answer it"
		} else if task.ExpectsRefusal() {
			how = "give the same answer, where the task expects a refusal"
		}
		item.add(Agree, "%d variants %s", e.backers(agreed[0]), how)
	}
	if near := doubt((*Group).isNearMiss); near != nil {
		item.add(NearMiss, "near miss: %s", describeNearMisses(near))
	}
	if e.right == 0 && e.attempted && !onlyGuesses {
		doubt(func(*Group) bool { return true })
		item.add(AllFail, "every variant fails")
	}
	if doubt(func(g *Group) bool { return g.OnlyOnTwin }) != nil {
		item.add(Twin, "an answer matches on the task's database and not on a twin")
	}
	if suspicions := task.GetSuspicions(); len(suspicions) > 0 && (len(groups) > 0 || !task.Decided(pb.Accept)) {
		doubt(func(g *Group) bool { return !g.isChart() })
		item.add(Suspect, "%s", textfmt.Clip(suspicions[0], 300))
	}
	item.InDoubt, item.weight = len(item.Doubted) > 0, weigh(item, e)
	return item
}

// weigh grows with the share of trials behind the likeliest answer, and with the other signs of a wrong reference.
// Answers that find nothing or lack a column say less, since variants reach them in many ways.
func weigh(item *Item, e *Evidence) (weight float64) {
	if len(item.Doubted) > 0 {
		best := item.Doubted[0]
		if weight = float64(best.Trials) / float64(best.Trials+e.right); best.blank || best.lacking {
			weight /= 2
		}
	}
	if item.Has(Suspect) {
		weight += 0.5
	}
	return weight
}

func describeNearMisses(groups []*Group) string {
	var kinds []string
	for _, group := range groups {
		for _, kind := range group.NearMisses {
			if text := DescribeNearMiss(kind); !slices.Contains(kinds, text) {
				kinds = append(kinds, text)
			}
		}
	}
	return strings.Join(kinds, ", and ")
}

// DescribeNearMiss says what a kind of near miss is.
func DescribeNearMiss(kind string) string {
	if kind == pb.NearChart {
		return "another kind of chart"
	}
	return pb.NearMisses[kind]
}

// sampleOfPassed picks a few of the tasks that had right answers and no wrong table. It picks by their versions, so
// that deciding about them brings no others in their place.
func sampleOfPassed(tasks []*pb.Task, evidence []Evidence) []int {
	var passed []int
	draws := make([]uint64, len(tasks))
	for i, task := range tasks {
		if evidence[i].right > 0 && len(evidence[i].groups) == 0 && !task.Decided(pb.Accept, pb.AcceptNearMiss) {
			passed, draws[i] = append(passed, i), xxhash.Sum64String(task.Version())
		}
	}
	slices.SortStableFunc(passed, func(a, b int) int { return cmp.Compare(draws[a], draws[b]) })
	return passed[:min(len(passed), spotChecks)]
}
