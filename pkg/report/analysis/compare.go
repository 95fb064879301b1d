package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// Comparison pairs two runs by task.
type Comparison struct {
	// Before is the baseline.
	Before, After *Analysis
	Verdict       Verdict
	Changes       []Change
	Differences   []Difference

	// common and matches hold the indexes, in Before and in After, of the tasks and the variants that are paired.
	common, matches [][2]int
	// lostTasks and lostVariants have figures in Before and no counterpart in After.
	lostTasks, lostVariants []string
}

// Change compares one variant across the runs, on their common tasks. Its difference is after minus before.
type Change struct {
	Pair
	Name          string
	Before, After float64
	// RepliesBefore and RepliesAfter split each run's trials of those tasks.
	RepliesBefore, RepliesAfter *Replies
	// Improved and Worsened list the ids of the tasks whose share of right trials moved.
	Improved, Worsened []string
	// Moved has the same tasks, each by its index in the baseline and in the later run.
	Moved [][2]int
}

// Compare pairs a run with its baseline. If either is scored on tables alone, it compares both on tables.
func Compare(before, after *Analysis) *Comparison {
	if before.TablesOnly != after.TablesOnly {
		before, after = before.onTables(), after.onTables()
	}
	c := &Comparison{Before: before, After: after}
	c.matchTasks()
	c.matchVariants()
	c.Differences = c.setupDifferences()
	if len(c.common) > 0 {
		for _, pair := range c.pairs() {
			c.Changes = append(c.Changes, c.change(pair))
		}
	}
	c.Verdict = Verdict{Caveats: c.caveats()}
	c.writeVerdict()
	return c
}

// Compared reports whether the task at an index has figures.
func (a *Analysis) Compared(task int) bool {
	return len(a.Variants) > 0 && a.Variants[0].ByTask[task].Trials > 0
}

func (c *Comparison) matchTasks() {
	for i, j := range pb.MatchTasks(c.Before.Tasks, c.After.Tasks) {
		switch {
		case !c.Before.Compared(i):
		case j >= 0 && c.After.Compared(j):
			c.common = append(c.common, [2]int{i, j})
		default:
			c.lostTasks = append(c.lostTasks, c.Before.Tasks[i].GetId())
		}
	}
}

// matchVariants pairs each baseline variant with the later one of the same name and model. Where there is none, it
// pairs it with each of that name whose model is new.
func (c *Comparison) matchVariants() {
	before, after := c.Before.Run.GetVariants(), c.After.Run.GetVariants()
	among := func(variants []*pb.Variant, v *pb.Variant) bool {
		return slices.ContainsFunc(variants, func(other *pb.Variant) bool {
			return other.GetBaseName() == v.GetBaseName() && other.GetModelName() == v.GetModelName()
		})
	}
	for i, old := range before {
		matched := len(c.matches)
		for j, v := range after {
			if v.GetBaseName() == old.GetBaseName() &&
				(v.GetModelName() == old.GetModelName() || !among(after, old) && !among(before, v)) {
				c.matches = append(c.matches, [2]int{i, j})
			}
		}
		if len(c.Before.Variants) > 0 && (len(c.matches) == matched || len(c.After.Variants) == 0) {
			c.lostVariants = append(c.lostVariants, old.GetName())
		}
	}
}

// pairs compares the matched variants. The runs must have a common task.
func (c *Comparison) pairs() []Pair {
	var pairs []Pair
	for _, match := range c.matches {
		before, after := c.Before.Variants[match[0]], c.After.Variants[match[1]]
		later, earlier := c.commonTasks(after, 1), c.commonTasks(before, 0)
		shareClusters(later, earlier)
		pairs = append(pairs, newPair(after, before, later, earlier))
	}
	testPairs(pairs)
	return pairs
}

// commonTasks returns a variant's scores on the common tasks. The baseline is side 0.
func (c *Comparison) commonTasks(variant *Variant, side int) []TaskScore {
	tasks := make([]TaskScore, len(c.common))
	for i, indexes := range c.common {
		tasks[i] = variant.ByTask[indexes[side]]
	}
	return tasks
}

func (c *Comparison) change(pair Pair) Change {
	before, after := pair.bTasks, pair.aTasks
	change := Change{
		Pair: pair, Name: pair.A, RepliesBefore: repliesOf(before), RepliesAfter: repliesOf(after),
		Before: stats.Rate(scores(before, finalRight)).Value, After: stats.Rate(scores(after, finalRight)).Value,
	}
	share := func(task TaskScore) float64 { return float64(task.Final) / float64(task.Trials) }
	if pair.a.Model != pair.b.Model {
		change.Name = fmt.Sprintf("%s (%s → %s)", pair.a.BaseName, pair.b.Model, pair.a.Model)
	}
	for i, indexes := range c.common {
		switch id := c.Before.Tasks[indexes[0]].GetId(); {
		case share(after[i]) > share(before[i]):
			change.Improved = append(change.Improved, id)
		case share(after[i]) < share(before[i]):
			change.Worsened = append(change.Worsened, id)
		default:
			continue
		}
		change.Moved = append(change.Moved, indexes)
	}
	return change
}

// Variants returns the two variants that a change compares.
func (c Change) Variants() (before, after *Variant) { return c.b, c.a }

func (c *Comparison) caveats() []string {
	caveats := c.tablesCaveat()
	for _, side := range []*Analysis{c.Before, c.After} {
		for _, caveat := range side.Verdict.Caveats {
			caveats = append(caveats, side.Run.GetId()+": "+caveat)
		}
	}
	var edited []string
	for _, indexes := range c.common {
		if before, after := c.Before.Tasks[indexes[0]], c.After.Tasks[indexes[1]]; !sameTask(before, after) {
			edited = append(edited, before.GetId())
		}
	}
	for _, gap := range []struct {
		what  string
		names []string
	}{
		{"Paired by id, although the question or its grading differs between the runs", edited},
		{"Left out, since the second run has no result for them", slices.Concat(c.lostVariants, c.lostTasks)},
	} {
		if len(gap.names) > 0 {
			caveats = append(caveats, gap.what+": "+figure.List(gap.names)+".")
		}
	}
	return caveats
}

func sameTask(a, b *pb.Task) bool {
	return a.AllAsked() == b.AllAsked() && a.GetHints() == b.GetHints() && a.SameGrading(b) &&
		slices.Equal(a.GetParaphrases(), b.GetParaphrases()) &&
		slices.Equal(a.GetAcceptedNearMisses(), b.GetAcceptedNearMisses())
}

func (c *Comparison) writeVerdict() {
	if len(c.Changes) == 0 {
		c.Verdict.Headline = "The runs cannot be compared: " + c.nothingInCommon() + "."
		return
	}
	var findings []string
	sample := c.Sample()
	for _, change := range c.Changes {
		detail := fmt.Sprintf("%s went from %s to %s, a change of %s.", change.Name,
			figure.Percent(change.Before), figure.Percent(change.After), change.evidence())
		switch {
		case change.DecidedByLimit:
			direction, behind := "higher", c.Before
			if change.Difference.Value < 0 {
				direction, behind = "lower", c.After
			}
			findings = append(findings, change.Name+" scored "+direction+" (a limit decided the gap)")
			detail += change.limitNote("it in run " + behind.Run.GetId())
		case change.Significant:
			findings = append(findings, change.Name+" got "+change.Finding())
			detail += change.wideIntervalNote()
		case len(change.Moved) == 0:
			continue
		default:
			tasks, gap := change.TasksNeeded(len(c.Changes))
			detail += fmt.Sprintf(" Chance can explain that: it would take about %s to show a change of %s.",
				textfmt.Plural(tasks, sample.Unit()), figure.Gap(gap))
		}
		c.Verdict.Details = append(c.Verdict.Details, detail)
	}
	common := sample.phrase(textfmt.Plural, "common task")
	switch {
	case len(findings) > 0:
		c.Verdict.Headline = fmt.Sprintf("On %s, %s.", common, figure.List(findings))
	case len(c.Verdict.Details) == 0:
		c.Verdict.Headline = fmt.Sprintf("No score changed on %s.", common)
	default:
		c.Verdict.Headline = sample.phrase(figure.Opening, "common task") + " cannot tell these runs apart."
	}
	c.Verdict.Details = append(c.Verdict.Details, c.wrongAnswerWarnings()...)
}

// Sample returns what the comparison's statistics rest on.
func (c *Comparison) Sample() Sample {
	if len(c.Changes) == 0 {
		return Sample{}
	}
	return c.Changes[0].Sample()
}

func (c *Comparison) nothingInCommon() string {
	if len(c.common) == 0 {
		return "they have no finished task in common"
	}
	return "they have no variant in common"
}
