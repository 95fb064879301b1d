package pb

import "slices"

// Wording returns the task's own question for 0, and otherwise that paraphrase.
func (t *Task) Wording(paraphrase int32) string {
	if paraphrase == 0 {
		return t.GetQuestion()
	}
	return t.GetParaphrases()[paraphrase-1]
}

// MatchTasks returns, for each earlier task, the index of the later one that stands for it, or -1. It pairs tasks that
// have the same id and question, then those that alone have a question, since ids move when a table loses a row, then
// those that a review has reworded, and last those with the same id, whose question was edited.
func MatchTasks(earlier, later []*Task) []int {
	matches, taken := slices.Repeat([]int{-1}, len(earlier)), make([]bool, len(later))
	for _, keyOf := range []func(*Task) [2]string{
		func(t *Task) [2]string { return [2]string{t.GetId(), t.GetQuestion()} },
		func(t *Task) [2]string { return [2]string{t.GetHints(), t.GetQuestion()} },
		func(t *Task) [2]string { return [2]string{t.GetQuestion()} },
		func(t *Task) [2]string { return [2]string{t.Version()} },
		func(t *Task) [2]string { return [2]string{t.GetId()} },
	} {
		was, now := map[[2]string][]int{}, map[[2]string][]int{}
		for i, task := range earlier {
			if matches[i] < 0 {
				was[keyOf(task)] = append(was[keyOf(task)], i)
			}
		}
		for j, task := range later {
			if !taken[j] {
				now[keyOf(task)] = append(now[keyOf(task)], j)
			}
		}
		for key, found := range was {
			if len(found) == 1 && len(now[key]) == 1 {
				matches[found[0]], taken[now[key][0]] = now[key][0], true
			}
		}
	}
	return matches
}

// SameGrading reports whether two tasks give every answer the same grade, but for the near misses that they accept.
func (t *Task) SameGrading(other *Task) bool {
	return t.GetChart() == other.GetChart() && t.GetOrdered() == other.GetOrdered() &&
		t.GetOrderInferred() == other.GetOrderInferred() && slices.Equal(t.GetReferences(), other.GetReferences()) &&
		t.GetTolerance() == other.GetTolerance() && (t.Tolerance == nil) == (other.Tolerance == nil)
}
