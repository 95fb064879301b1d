package agent

import (
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// Input is all that a role is told about its trial. Outside agents are posted it as JSON.
type Input struct {
	Question string `json:"question"`
	Hints    string `json:"hints"`
	Schema   string `json:"schema"`
	Rules    string `json:"rules"`
	// History is the conversation that the question follows, oldest first.
	History []EarlierQuestion `json:"history"`
	// Clarification is set once the agent has asked what is meant.
	Clarification *Clarification `json:"clarification"`
	// Failures are those of earlier attempts, oldest first.
	Failures []EarlierFailure `json:"errors"`
}

// EarlierQuestion is a question of a conversation, with the answer that the user got.
type EarlierQuestion struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// Clarification is what the agent asked, and what the user replied.
type Clarification struct {
	Question string `json:"question"`
	Reply    string `json:"reply"`
}

// EarlierFailure is what went wrong in one attempt.
type EarlierFailure struct {
	SQL    string `json:"sql"`
	Reason string `json:"error"`

	target string
}

// Input gives every role of every design its conversation, question, hints, rules and earlier failures. A built-in role
// puts Task in its prompt, and Ask adds the rules.
func (t *Turn) Input() Input {
	in := Input{
		Question: t.Board.GetQuestion(), Hints: t.Board.GetHints(), Schema: t.Brief.GetSchema(), Rules: t.Brief.GetRules(),
		History: []EarlierQuestion{}, Failures: []EarlierFailure{},
	}
	for _, earlier := range t.Board.GetConversation() {
		in.History = append(in.History, EarlierQuestion{earlier.GetQuestion(), earlier.GetAnswer()})
	}
	for _, asked := range t.Board.GetClarifications() {
		in.Clarification = &Clarification{strings.Join(asked.GetQuestions(), " "), asked.GetReply()}
	}
	for _, problem := range t.Board.GetErrors() {
		in.Failures = append(in.Failures, EarlierFailure{problem.GetSql(), problem.GetReason(), problem.GetTarget()})
	}
	return in
}

// WentWrong is the title under which a role is shown a failure.
const WentWrong = "What went wrong"

// Task returns the conversation, the question, its hints, any clarification and every earlier failure as part of a
// prompt. Each role must send it.
func (t *Turn) Task() string {
	in := t.Input()
	var text string
	for _, earlier := range in.History {
		text += Sections("Earlier question", earlier.Question, "Its answer", earlier.Answer)
	}
	text += Sections("Question", in.Question, "Hints", in.Hints)
	if asked := in.Clarification; asked != nil {
		text += Sections("You asked", asked.Question) + t.UsersReply()
	}
	for i, failure := range in.Failures {
		text += failure.text(i == len(in.Failures)-1)
	}
	return text
}

// UsersReply returns the part of Task that has the reply to the agent's question, or "" if it has asked none.
func (t *Turn) UsersReply() string {
	if t.CanAskUser() {
		return ""
	}
	asked := t.Board.GetClarifications()[0]
	reply := asked.GetReply()
	if reply == "" && len(asked.GetAssumptions()) == 0 {
		reply = NeutralReply
	}
	return Sections("The user replied", reply) + "You cannot ask again.\n"
}

// LastFailure returns the part of Task that tells of the last attempt, or "" if none has failed.
func (t *Turn) LastFailure() string {
	if failures := t.Input().Failures; len(failures) > 0 {
		return failures[len(failures)-1].text(true)
	}
	return ""
}

func (f EarlierFailure) text(last bool) string {
	query, title := "Earlier query", WentWrong
	if last {
		query = "Last query"
	}
	if f.target != pb.TargetSQL {
		title += " with the " + f.target
	}
	return Sections(query, f.SQL, title, f.Reason)
}

// systemMessage returns a request's first message. It has the rules, unless it follows the brief, which does.
func (t *Turn) systemMessage(q Question) *pb.Message {
	text := q.Prompt.In(t.Variant)
	if !q.WithBrief {
		text = Sections("Rules", t.Input().Rules) + text
	}
	return &pb.Message{Role: "system", Content: text, AfterBrief: q.WithBrief}
}

// repairRequest returns what follows the task in a request for a query, if the last attempt had one.
func (t *Turn) repairRequest() string {
	if failures := t.Input().Failures; len(failures) > 0 && failures[len(failures)-1].SQL != "" {
		return "Write a corrected query, unless the data cannot tell."
	}
	return ""
}

// Feedback returns the fault as a role is told of it: the reason, and what to do where the reason does not say.
func (f *Fault) Feedback() string {
	if f.Outcome == pb.Truncated {
		return f.Reason + "; write much less, and repeat nothing"
	}
	return f.Reason
}
