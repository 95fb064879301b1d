package pb

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// What a person may decide about a task.
const (
	Accept         = "accept"
	Replace        = "replace"
	AcceptNearMiss = "accept-near-miss"
	Decline        = "decline"
	Reword         = "reword"
	Drop           = "drop"
	Uphold         = "uphold"
)

// Why a task's trials count for no variant.
const (
	Dropped  = "dropped"
	Reworded = "reworded"
	// ConversationChanged marks a follow-up that would now be told other earlier questions or answers.
	ConversationChanged = "conversation changed"
)

// How a reader may mark a summary.
const (
	Faithful   = "faithful"
	Unfaithful = "unfaithful"
	Skipped    = "skipped"
)

// NearChart stands beside the kinds of near miss in a review: a right table under another chart than the task's.
const NearChart = "chart"

// Version identifies a task's question, hints, references, expected reply and earlier questions as its suite's own file
// has them, whatever their spacing.
func (t *Task) Version() string {
	if version := t.GetReview().GetVersion(); version != "" {
		return version
	}
	texts := append([]string{t.GetQuestion(), t.GetHints()}, t.GetReferences()...)
	if t.GetExpect() != "" || len(t.GetConversation()) > 0 {
		texts = append(texts, t.GetExpect(), t.GetClarification(), t.EarlierQuestions())
	}
	return versionOf(texts)
}

// AnswerVersion identifies the first reference, whose rows a follow-up is told, whatever its spacing.
func (t *Task) AnswerVersion() string {
	return versionOf(t.GetReferences()[:min(1, len(t.GetReferences()))])
}

func versionOf(texts []string) string {
	sum := sha256.New()
	for _, text := range texts {
		fmt.Fprintln(sum, strings.Join(strings.Fields(text), " "))
	}
	return "v" + hex.EncodeToString(sum.Sum(nil)[:5])
}

// Excluded returns why a task's trials count for no variant, or "" if they count.
func (t *Task) Excluded() string { return t.GetReview().GetExcluded() }

// OwnDecisions returns the decisions about this very task, without those about its whole suite.
func (t *Task) OwnDecisions() (own []*Decision) {
	for _, d := range t.GetReview().GetDecisions() {
		if d.GetTask() != "" {
			own = append(own, d)
		}
	}
	return own
}

// Exclude makes the task's trials count for no variant.
func (t *Task) Exclude(why string) {
	if t.Review == nil {
		t.Review = &TaskReview{Version: t.Version()}
	}
	t.Review.Excluded = why
}

// Decided reports whether one of the task's own decisions is among the actions.
func (t *Task) Decided(actions ...string) bool {
	return slices.ContainsFunc(t.OwnDecisions(), func(d *Decision) bool { return slices.Contains(actions, d.GetAction()) })
}

// Settled reports whether a person has answered the doubts about a task's reference, or excluded it.
func (t *Task) Settled() bool { return t.Excluded() != "" || t.Decided(Uphold, Replace, Decline) }
