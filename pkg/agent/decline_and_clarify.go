package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// NoAnswer is the part of a model's reply with which it asks the user or declines.
type NoAnswer struct {
	Ask     structured.Text `json:"ask" jsonschema:"maxLength=300"`
	Decline structured.Text `json:"decline" jsonschema:"maxLength=300"`
}

// filled reports whether a field holds more than a model's way to leave it empty.
func filled(field structured.Text) bool {
	return !slices.Contains([]string{"", "no", "none", "null", "false", "n/a"}, strings.ToLower(string(field)))
}

// Given reports whether the model asks or declines.
func (n NoAnswer) Given() bool { return filled(n.Ask) || filled(n.Decline) }

// Asks reports whether a NoAnswer is a question. One that also declines is a question while that is allowed.
func (t *Turn) Asks(n NoAnswer) bool { return filled(n.Ask) && (t.CanAskUser() || !filled(n.Decline)) }

// AskOrDecline does what a NoAnswer says. Either drops any query that the present attempt has run.
func (t *Turn) AskOrDecline(n NoAnswer) error {
	if !t.Asks(n) {
		t.Decline(string(n.Decline))
		return nil
	}
	err := t.AskUser(string(n.Ask))
	if err == nil {
		t.Board.Answer = nil
	}
	return err
}

// Declined reports whether the answer so far is a refusal.
func (t *Turn) Declined() bool { return t.Board.GetAnswer() != nil && t.Board.Answer.Decline != nil }

// Decline makes a refusal the trial's answer: the data cannot answer the question. Finish then ends the trial with it.
func (t *Turn) Decline(why string) {
	why = blackboard.Clip(strings.TrimSpace(why))
	t.Board.Answer = &pb.Candidate{Decline: &why}
	t.Note("decline", why)
}

// NeutralReply is what an agent is told if it asks about a question that has no clarification.
const NeutralReply = "I have nothing to add. Please go by the question as it stands."

// CanAskUser reports whether the agent may still ask what is meant. It may do so once in a trial.
func (t *Turn) CanAskUser() bool { return len(t.Board.GetClarifications()) == 0 }

// AskUser puts a question to the user, which uses no attempt. A second one is a Fault. The role then ends its turn by
// naming who goes on, and from the next turn Input and Task have the reply: a person's, for whom the trial is parked,
// or else the task's scripted or neutral one, which they have at once.
func (t *Turn) AskUser(question string) error {
	if !t.CanAskUser() {
		return Fail(pb.BadFormat, "you have already asked the user once: now answer or decline")
	}
	question = blackboard.Clip(strings.TrimSpace(question))
	asked := &pb.Clarification{Questions: []string{question}}
	t.Board.Clarifications = append(t.Board.Clarifications, asked)
	t.Note("clarification", question)
	if !t.Run.GetInteractive() {
		asked.Reply = new(cmp.Or(t.Board.GetScriptedReply(), NeutralReply))
		t.Note("reply", asked.GetReply())
	}
	return nil
}
