package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
)

// The findings of a pair.
const (
	better       = "better"
	worse        = "worse"
	limitDecided = "limit decided"
	cannotTell   = "cannot tell"
)

// Pair compares two variants by task, with a conversation as one task. Its difference is A minus B.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	stats.Paired
	// The p-value after Holm's correction over all the pairs.
	AdjustedP float64 `json:"adjusted_p"`
	// The adjusted p-value is at most 0.05.
	Significant bool `json:"significant"`
	// The gap is significant, and would not be had the trials that a limit decided gone the other way.
	DecidedByLimit bool `json:"decided_by_limit"`

	a, b *Variant
	// aTasks and bTasks score the same tasks, in the same order.
	aTasks, bTasks []TaskScore
}

// Sample returns what the pair's statistics rest on.
func (p Pair) Sample() Sample { return Sample{len(p.aTasks), p.Tasks()} }

// Shown reports whether the pair shows one variant to be better than the other.
func (p Pair) Shown() bool { return p.Significant && !p.DecidedByLimit }

// Finding says in a word or two how A compares with B.
func (p Pair) Finding() string {
	switch {
	case !p.Significant:
		return cannotTell
	case p.DecidedByLimit:
		return limitDecided
	case p.Difference.Value < 0:
		return worse
	default:
		return better
	}
}

// pairUp compares every two variants, the one that did better first, and lists the largest gaps first.
func pairUp(variants []*Variant) []Pair {
	pairs := []Pair{}
	tasks := make([][]TaskScore, len(variants))
	for i, a := range variants {
		tasks[i] = a.comparedTasks()
		for j, b := range variants[:i] {
			pairs = append(pairs, newPair(a, b, tasks[i], tasks[j]).leaderFirst())
		}
	}
	slices.SortStableFunc(pairs, func(x, y Pair) int { return cmp.Compare(y.Difference.Value, x.Difference.Value) })
	testPairs(pairs)
	return pairs
}

func newPair(a, b *Variant, aTasks, bTasks []TaskScore) Pair {
	return Pair{
		A: a.Name, B: b.Name, Paired: stats.Pair(scores(aTasks, finalRight), scores(bTasks, finalRight)),
		a: a, b: b, aTasks: aTasks, bTasks: bTasks,
	}
}

func (p Pair) reversed() Pair {
	p.A, p.B, p.a, p.b, p.aTasks, p.bTasks, p.Paired = p.B, p.A, p.b, p.a, p.bTasks, p.aTasks, p.Reversed()
	return p
}

func (p Pair) leaderFirst() Pair {
	if p.Difference.Value < 0 {
		return p.reversed()
	}
	return p
}

// testPairs applies Holm's correction to a family of pairs, and marks the significant gaps that a limit decided.
func testPairs(pairs []Pair) {
	p := pValues(pairs)
	for i, adjusted := range stats.Holm(p) {
		pair := &pairs[i]
		if pair.AdjustedP, pair.Significant = adjusted, adjusted <= stats.Alpha; !pair.Significant {
			continue
		}
		lifted, family := pair.leaderFirst().withoutLimits(), slices.Clone(p)
		family[i] = lifted.P
		pair.DecidedByLimit = lifted.Difference.Value <= 0 || stats.Holm(family)[i] > stats.Alpha
	}
}

func pValues(pairs []Pair) []float64 {
	p := make([]float64, len(pairs))
	for i, pair := range pairs {
		p[i] = pair.P
	}
	return p
}

// withoutLimits compares the pair as if B's trials that a limit decided had been right. A's own such trials count as
// right only where B had as many on the same task.
func (p Pair) withoutLimits() stats.Paired {
	a := slices.Clone(p.aTasks)
	for i, b := range p.bTasks {
		a[i].Final += int32(min(int(a[i].Limited), int(b.Limited)*int(a[i].Trials)/int(b.Trials)))
	}
	return stats.Pair(scores(a, finalRight), scores(p.bTasks, func(s TaskScore) int32 { return s.Final + s.Limited }))
}

// evidence gives a pair's gap with its interval and adjusted p-value.
func (p Pair) evidence() string { return figure.Gap(p.Difference.Value) + p.statistics() }

func (p Pair) statistics() string {
	significance := "p = " + figure.P(p.AdjustedP)
	if text := figure.P(p.AdjustedP); text[0] == '<' {
		significance = "p < " + text[1:]
	}
	return fmt.Sprintf(" (95%% interval %s to %s, %s)",
		figure.Signed(p.Difference.Low), figure.Signed(p.Difference.High), significance)
}

// wideIntervalNote explains a significant pair whose interval, which is cautious on few tasks, still holds zero.
func (p Pair) wideIntervalNote() string {
	if p.Difference.Low > 0 || p.Difference.High < 0 {
		return ""
	}
	return " The direction is consistent, but the " + p.Sample().Unit() + "s are too few to say how large the gap is."
}

// limitNote explains a gap that a limit decided. behind names the side with the lower score.
func (p Pair) limitNote(behind string) string {
	p = p.leaderFirst()
	var limited int
	for _, task := range p.bTasks {
		limited += int(task.Limited)
	}
	return fmt.Sprintf(" A limit decided %s of %s, and with right answers there the gap would not stand. "+
		"Raise %s and run again.", textfmt.Plural(limited, "trial"), behind, p.b.limitsToRaise())
}
