// Package review finds the tasks of a run that need a person, because their references or conventions, and not the
// variants, may be at fault. It needs no database. docs/review.md has the rules.
package review

import (
	"cmp"
	"slices"

	"github.com/masbench/masbench/proto/pb"
)

// Evidence is what a run's trials say about one task. Its zero value has no trials.
type Evidence struct {
	trials, right int
	// rightBy counts the right trials by the index of their variant.
	rightBy map[int]int
	// attempted is set once a trial has ended in a way that the task may have caused: not by a limit, its summary or the
	// lack of a template.
	attempted bool
	groups    map[uint64]*Group
}

// Group is an answer with the trials that gave it.
type Group struct {
	Answer
	Trials int
	// ByVariant counts those trials by the index of their variant.
	ByVariant map[int]int

	// refusal is set if the answer is one, and asked if any of its trials asked the user what was meant.
	refusal, asked bool
}

// Result is what Evidence takes from a finished trial.
type Result struct {
	Variant int
	Outcome string
	// Answer is what AnswerOf returned.
	Answer *Answer
	// Forced is set if a limit or a failed request made the trial fail.
	Forced bool
	// Asked is set if it asked the user what was meant.
	Asked bool
}

// Add counts a trial.
func (e *Evidence) Add(r Result) {
	if e.trials++; r.Outcome == pb.Success {
		if e.right++; e.rightBy == nil {
			e.rightBy = map[int]int{}
		}
		e.rightBy[r.Variant]++
	}
	e.attempted = e.attempted || r.Answer != nil ||
		!r.Forced && r.Outcome != pb.NoTemplate && r.Outcome != pb.NoAnswer && r.Outcome != pb.BadReport
	if r.Answer == nil {
		return
	}
	if e.groups == nil {
		e.groups = map[uint64]*Group{}
	}
	group := e.groups[r.Answer.key]
	if group == nil {
		group = &Group{Answer: *r.Answer, ByVariant: map[int]int{}}
		e.groups[r.Answer.key] = group
	} else if cmp.Or(r.Answer.columns-group.columns, int(r.Answer.Seq-group.Seq)) < 0 {
		group.Answer = *r.Answer
	}
	group.refusal, group.asked = r.Outcome == pb.Declined, group.asked || r.Asked
	group.Trials++
	group.ByVariant[r.Variant]++
}

// Groups returns the distinct wrong answers, those of most variants first. The order says nothing of who gave them.
func (e *Evidence) Groups() (groups []*Group) {
	for _, group := range e.groups {
		groups = append(groups, group)
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(len(b.ByVariant)-len(a.ByVariant), b.Trials-a.Trials, cmp.Compare(a.key, b.key))
	})
	return groups
}

// isChart reports whether only the chart is wrong.
func (g *Group) isChart() bool { return slices.Contains(g.NearMisses, pb.NearChart) }

// isNearMiss reports whether the table is a near miss.
func (g *Group) isNearMiss() bool { return len(g.NearMisses) > 0 && !g.isChart() }

// backers counts the variants that gave an answer more often than the reference's. Otherwise every repeat would make
// it likelier that two variants slip alike.
func (e *Evidence) backers(g *Group) (variants int) {
	for variant, trials := range g.ByVariant {
		if trials > e.rightBy[variant] {
			variants++
		}
	}
	return variants
}

// agreed reports whether several variants back a table that is plainly not the reference's, or decline a task that
// none has answered rightly.
func (e *Evidence) agreed(g *Group) bool {
	return e.backers(g) > 1 && len(g.NearMisses) == 0 && !g.OnlyOnTwin && (!g.refusal || e.right == 0)
}

// isGuess reports whether the answer is another reading of a question that needs clarifying, by trials that did not
// ask. The task is meant to fail those, so they cast no doubt on it.
func (g *Group) isGuess(task *pb.Task) bool {
	return task.GetExpect() == pb.ExpectClarify && !g.asked && !g.refusal && len(g.NearMisses) == 0 && !g.OnlyOnTwin
}
