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
	Reword         = "reword"
	Drop           = "drop"
	Uphold         = "uphold"
)

// Why a task's trials count for no variant.
const (
	Dropped  = "dropped"
	Reworded = "reworded"
)

// How a reader may mark a summary.
const (
	Faithful   = "faithful"
	Unfaithful = "unfaithful"
	Skipped    = "skipped"
)

// NearChart stands beside the kinds of near miss in a review: a right table under another chart than the task's.
const NearChart = "chart"

// Version identifies a task's question, hints and references as its suite's own file has them, whatever their spacing.
func (t *Task) Version() string {
	if version := t.GetReview().GetVersion(); version != "" {
		return version
	}
	sum := sha256.New()
	for _, text := range append([]string{t.GetQuestion(), t.GetHints()}, t.GetReferences()...) {
		fmt.Fprintln(sum, strings.Join(strings.Fields(text), " "))
	}
	return "v" + hex.EncodeToString(sum.Sum(nil)[:5])
}

// Excluded returns Dropped or Reworded for a task whose trials count for no variant, and otherwise "".
func (t *Task) Excluded() string { return t.GetReview().GetExcluded() }

// Decided reports whether a person has taken one of the actions on this very task, and not for its whole suite.
func (t *Task) Decided(actions ...string) bool {
	return slices.ContainsFunc(t.GetReview().GetDecisions(), func(d *Decision) bool {
		return d.GetTask() != "" && slices.Contains(actions, d.GetAction())
	})
}
