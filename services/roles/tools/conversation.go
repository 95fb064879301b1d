package tools

import (
	"encoding/json"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

// mostMemoryBytes leaves a blackboard room for the rest of the trial.
const mostMemoryBytes = 700 << 10

// memory is what the agent keeps on the blackboard. It is stored as JSON in paused runs, so its keys must not change.
type memory struct {
	// Messages follow the system message. They only grow, so each request begins with the one before it.
	Messages []chat.Message `json:"messages"`
	// Asking is set while the conversation awaits the user's reply.
	Asking bool `json:"asking,omitempty"`
	// Seen has a hash of each query whose rows the agent has been shown.
	Seen []uint32 `json:"seen,omitempty"`

	// QueryAttempt is the attempt, from 0, that ran the answer's query.
	QueryAttempt int32 `json:"query_attempt,omitempty"`

	// These say that the agent has described a table, has been told to call tools, and has been told to answer now.
	Described bool `json:"described,omitempty"`
	Reminded  bool `json:"reminded,omitempty"`
	Closing   bool `json:"closing,omitempty"`
	// InJSON is set once it has ignored either, and so is asked for its answer without tools.
	InJSON bool `json:"in_json,omitempty"`
}

// step is one turn of the agent.
type step struct {
	*agent.Turn
	memory
	// read counts the entries of Seen that the model had been sent when it wrote its reply.
	read     int
	finished bool
}

// begin reads the conversation from the blackboard, or opens it with the task.
func begin(t *agent.Turn) (*step, error) {
	s := &step{Turn: t}
	if len(t.Board.GetScratch()) == 0 {
		s.tell(t.Task())
		return s, nil
	}
	if err := json.Unmarshal(t.Board.GetScratch(), &s.memory); err != nil {
		return nil, err
	}
	s.read = len(s.Seen)
	if s.Asking {
		s.Asking = false
		s.tell(t.UsersReply())
	}
	return s, nil
}

// save writes the conversation to the blackboard. One that has outgrown it loses its oldest results.
func (s *step) save() (err error) {
	s.Board.Scratch, err = json.Marshal(s.memory)
	excess := len(s.Board.GetScratch()) - mostMemoryBytes
	if excess <= 0 {
		return err
	}
	const dropped = "This result is no longer kept."
	for i := range s.Messages {
		if message := &s.Messages[i]; excess > 0 && message.Role == "tool" && len(message.Content) > 2000 {
			excess -= len(message.Content) - len(dropped)
			message.Content = dropped
		}
	}
	if excess > 0 {
		return agent.OverBudget(pb.LimitTokens, "the conversation has grown past %d KB", mostMemoryBytes>>10)
	}
	s.Board.Scratch, err = json.Marshal(s.memory)
	return err
}

// hear adds the model's reply, unless it is empty: providers refuse such a message.
func (s *step) hear(reply chat.Reply) {
	if len(reply.Calls) > 0 || strings.TrimSpace(reply.Content) != "" {
		s.Messages = append(s.Messages, reply.Message())
	}
}

// tell adds text for the model. It joins the last message unless that is the model's, since many chat templates
// refuse a user's message in any other place.
func (s *step) tell(text string) {
	text = strings.TrimSpace(text)
	if last := len(s.Messages) - 1; last >= 0 && s.Messages[last].Role != "assistant" {
		s.Messages[last].Content += "\n" + text
		return
	}
	s.Messages = append(s.Messages, chat.Message{Role: "user", Content: text})
}

// addResult answers a call in the way that it was made: natively, or as text.
func (s *step) addResult(call chat.ToolCall, result string) {
	if call.ID == "" {
		s.tell("Result of " + call.Name + ":\n" + result)
		return
	}
	s.Messages = append(s.Messages, chat.Message{Role: "tool", CallID: call.ID, Content: strings.TrimSpace(result)})
}
