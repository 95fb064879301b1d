package pb

import (
	"slices"
	"strings"
)

// Wording returns the task's own question for 0, and otherwise that paraphrase.
func (t *Task) Wording(paraphrase int32) string {
	if paraphrase == 0 {
		return t.GetQuestion()
	}
	return t.GetParaphrases()[paraphrase-1]
}

// ExpectsRefusal reports whether the data cannot answer the task. It then has no reference.
func (t *Task) ExpectsRefusal() bool { return t.GetExpect() == ExpectDecline }

// Graded reports whether the task has a right reply. A question from `masbench ask` has none.
func (t *Task) Graded() bool { return len(t.GetReferences()) > 0 || t.ExpectsRefusal() }

// WithClarification returns a wording of the task, followed by its clarification if it has one.
func (t *Task) WithClarification(wording string) string {
	if t.GetClarification() == "" {
		return wording
	}
	return wording + "\n" + t.GetClarification()
}

// Clarified returns the question with its clarification.
func (t *Task) Clarified() string { return t.WithClarification(t.GetQuestion()) }

// EarlierQuestions returns the questions that the task follows, each with a line end. It is "" if there are none.
func (t *Task) EarlierQuestions() string {
	var text strings.Builder
	for _, earlier := range t.GetConversation() {
		text.WriteString(earlier.GetQuestion() + "\n")
	}
	return text.String()
}

// AllAsked returns all that the user says: the earlier questions, the question and its clarification.
func (t *Task) AllAsked() string { return t.EarlierQuestions() + t.Clarified() }

// ConversationText returns each question and answer of a conversation, with a line end after each.
func ConversationText(conversation []*EarlierQuestion) string {
	var text strings.Builder
	for _, earlier := range conversation {
		text.WriteString(earlier.GetQuestion() + "\n" + earlier.GetAnswer() + "\n")
	}
	return text.String()
}

// MatchTasks returns, for each earlier task, the index of the later one that stands for it, or -1. It pairs tasks that
// have the same id and question, then those that alone have a question, since ids move when a table loses a row, then
// those that a review has reworded, and last those with the same id, whose question was edited. A follow-up's
// question includes those that it follows.
func MatchTasks(earlier, later []*Task) []int {
	matches, taken := slices.Repeat([]int{-1}, len(earlier)), make([]bool, len(later))
	for _, keyOf := range []func(*Task) [2]string{
		func(t *Task) [2]string { return [2]string{t.GetId(), t.AllAsked()} },
		func(t *Task) [2]string { return [2]string{t.GetHints(), t.AllAsked()} },
		func(t *Task) [2]string { return [2]string{t.AllAsked()} },
		func(t *Task) [2]string { return [2]string{t.EarlierQuestions(), t.GetQuestion()} },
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
		t.GetTolerance() == other.GetTolerance() && (t.Tolerance == nil) == (other.Tolerance == nil) &&
		t.GetExpect() == other.GetExpect() && t.GetClarification() == other.GetClarification()
}
