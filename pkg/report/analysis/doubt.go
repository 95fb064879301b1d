package analysis

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
)

// fewTasks is the most tasks that a verdict is said to turn on.
const fewTasks = 3

// Doubt says how far the verdict rests on grades that a person should look at.
type Doubt struct {
	// The tasks in doubt: some of their grades may be the suite's fault.
	Tasks int `json:"tasks"`
	// The verdict would change if they, or some of them, went the other way.
	ChangesVerdict bool `json:"changes_verdict"`
	// The headline that it would then have.
	Otherwise string `json:"otherwise,omitempty"`
	// The tasks that need a person, most doubtful first, as `masbench review` lists them.
	Queue []*review.Item `json:"queue"`
}

// ruling is one way that a task could go: the right trials that each variant would then have.
type ruling []int32

// scenario has a ruling for some of the tasks, by their positions.
type scenario map[int]ruling

// weighDoubts finds the tasks that need a person, and tries the verdict with those in doubt going the other way.
func (a *Analysis) weighDoubts() Doubt {
	doubt := Doubt{Queue: review.Queue(a.Tasks, a.evidence, a.decisiveTasks())}
	accepted, replaced := scenario{}, scenario{}
	for _, item := range doubt.Queue {
		doubt.Tasks += one(item.InDoubt)
		if len(item.Doubted) == 0 {
			continue
		}
		accepted[item.Index] = a.accepting(item.Index, item.Doubted)
		replaced[item.Index] = accepted[item.Index]
		if best := item.Doubted[0]; len(best.NearMisses) == 0 && !item.Has(review.AllFail) {
			// The reference is wrong, and so is every answer that matches it.
			replaced[item.Index] = make(ruling, len(a.Variants))
			for variant, trials := range best.ByVariant {
				replaced[item.Index][variant] = int32(trials)
			}
		}
	}
	if len(accepted) == 0 {
		return doubt
	}
	for s := range a.scenarios(accepted, replaced) {
		if other := a.under(s); a.differsFrom(other) {
			doubt.ChangesVerdict, doubt.Otherwise = true, other.headline()
			break
		}
	}
	return doubt
}

// accepting returns the ruling that some wrong answers to a task are right too.
func (a *Analysis) accepting(task int, groups []*review.Group) ruling {
	right := make(ruling, len(a.Variants))
	for i, variant := range a.Variants {
		right[i] = variant.ByTask[task].Final
		for _, group := range groups {
			right[i] += int32(group.ByVariant[i])
		}
	}
	return right
}

// scenarios yields all doubts going one way, then the other. Doubts on both sides of a pair may cancel out there, so
// it goes on to those that favour one side, where that would change the pair's finding.
func (a *Analysis) scenarios(accepted, replaced scenario) iter.Seq[scenario] {
	return func(yield func(scenario) bool) {
		if !yield(accepted) || len(a.Variants) < 2 || !yield(replaced) {
			return
		}
		for _, at := range a.decidingPairs() {
			x, y := a.sidesOf(a.Pairs[at])
			for _, sides := range [][2]int{{y, x}, {x, y}} {
				s := scenario{}
				for task := range accepted {
					gain := func(r ruling) int32 { return a.gain(task, r, sides[0], sides[1]) }
					if best := slices.MaxFunc([]ruling{accepted[task], replaced[task]}, func(r, q ruling) int {
						return cmp.Compare(gain(r), gain(q))
					}); gain(best) > 0 {
						s[task] = best
					}
				}
				if a.overturns(at, s) && !yield(s) {
					return
				}
			}
		}
	}
}

// decidingPairs returns the positions of the pairs that the headline rests on.
func (a *Analysis) decidingPairs() (positions []int) {
	if len(a.Pairs) == 0 {
		return nil
	}
	leader, firstShown := a.ranked()[0], slices.IndexFunc(a.Pairs, Pair.Shown)
	for at, pair := range a.Pairs {
		if pair.a == leader || pair.b == leader || at == firstShown {
			positions = append(positions, at)
		}
	}
	return positions
}

func (a *Analysis) sidesOf(p Pair) (x, y int) {
	return slices.Index(a.Variants, p.a), slices.Index(a.Variants, p.b)
}

// gain returns by how many trials a ruling would move variant x ahead of variant y.
func (a *Analysis) gain(task int, r ruling, x, y int) int32 {
	return r[x] - a.Variants[x].ByTask[task].Final - (r[y] - a.Variants[y].ByTask[task].Final)
}

// overturns reports whether a scenario would change one pair's finding, with the other pairs as they are.
func (a *Analysis) overturns(at int, s scenario) bool {
	if len(s) == 0 {
		return false
	}
	x, y := a.sidesOf(a.Pairs[at])
	first, second := a.variantUnder(x, s), a.variantUnder(y, s)
	then, family := newPair(first, second, first.comparedTasks(), second.comparedTasks()), pValues(a.Pairs)
	family[at] = then.P
	significant := stats.Holm(family)[at] <= stats.Alpha
	return significant != a.Pairs[at].Significant || significant && then.Difference.Value < 0
}

func (a *Analysis) variantUnder(index int, s scenario) *Variant {
	variant := *a.Variants[index]
	variant.ByTask = slices.Clone(variant.ByTask)
	for task, right := range s {
		score := &variant.ByTask[task]
		score.Final = right[index]
		score.Limited = min(score.Limited, score.Trials-score.Final)
	}
	variant.Final = successOf(scores(variant.comparedTasks(), finalRight))
	return &variant
}

// under returns as much of the analysis as a headline needs, as it would be in a scenario.
func (a *Analysis) under(s scenario) *Analysis {
	other := &Analysis{Coverage: a.Coverage}
	for i := range a.Variants {
		other.Variants = append(other.Variants, a.variantUnder(i, s))
	}
	other.Pairs = pairUp(other.Variants)
	return other
}

// differsFrom reports whether another analysis of the same variants has another verdict: other findings in its
// headline, or for one variant a rate well above this one's, and outside its interval.
func (a *Analysis) differsFrom(other *Analysis) bool {
	if len(a.Variants) == 1 {
		rate := a.Variants[0].Final.Rate
		return other.Variants[0].Final.Rate.Value > max(rate.High, rate.Value+widestTie)
	}
	return a.headline() != other.headline() && slices.ContainsFunc(a.Pairs, func(p Pair) bool {
		x, y := a.sidesOf(p)
		return p.Finding() != other.pair(other.Variants[x], other.Variants[y]).Finding()
	})
}

// decisiveTasks returns the tasks on which the verdict turns: accepting the wrong answers to a few of them would make
// or unmake one of the headline's findings.
func (a *Analysis) decisiveTasks() map[int]bool {
	decisive, rulings := map[int]bool{}, scenario{}
	for task := range a.evidence {
		if groups := a.evidence[task].Groups(); len(groups) > 0 && len(a.Pairs) > 0 {
			rulings[task] = a.accepting(task, groups)
		}
	}
	for _, at := range a.decidingPairs() {
		x, y := a.sidesOf(a.Pairs[at])
		if a.Pairs[at].Significant {
			x, y = y, x
		}
		gain := func(task int) int32 { return a.gain(task, rulings[task], x, y) }
		var tasks []int
		for task := range rulings {
			if gain(task) > 0 {
				tasks = append(tasks, task)
			}
		}
		slices.SortFunc(tasks, func(i, j int) int { return cmp.Or(cmp.Compare(gain(j), gain(i)), i-j) })
		few := scenario{}
		for _, task := range tasks[:min(len(tasks), fewTasks)] {
			few[task] = rulings[task]
		}
		if a.overturns(at, few) {
			for _, task := range tasks {
				decisive[task] = true
			}
		}
	}
	return decisive
}

// addDoubt has a verdict say how many tasks are in doubt, and whether it depends on them.
func (a *Analysis) addDoubt(verdict *Verdict) {
	doubt := a.Doubt
	if doubt.Tasks == 0 {
		return
	}
	var ids []string
	for _, item := range doubt.Queue {
		if item.InDoubt {
			ids = append(ids, item.Task)
		}
	}
	subject, they := figure.Opening(doubt.Tasks, "task")+" are", "they"
	if doubt.Tasks == 1 {
		subject, they = "One task is", "it"
	}
	effect := "The verdict would stand if " + they + " went the other way."
	if doubt.ChangesVerdict {
		verdict.Headline += fmt.Sprintf(" This verdict depends on %s in doubt.", textfmt.Plural(doubt.Tasks, "task"))
		effect = fmt.Sprintf("If %s went the other way, the verdict could be: “%s”", they, doubt.Otherwise)
	}
	detail := fmt.Sprintf("%s in doubt: %s. %s `masbench review` shows why, and lets you decide.",
		subject, figure.List(ids), effect)
	if doubt.ChangesVerdict {
		verdict.Details = slices.Insert(verdict.Details, 0, detail)
	} else {
		verdict.Details = append(verdict.Details, detail)
	}
}
