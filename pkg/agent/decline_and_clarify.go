package agent

import (
	"cmp"
	"strings"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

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
