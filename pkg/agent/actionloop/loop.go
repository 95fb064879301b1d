// Package actionloop is the loop of schema-guided reasoning. At each step the model fills one schema: an assessment of
// the situation, then one action from a union that holds only what is allowed now. Code runs the action.
package actionloop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Memory is what an agent keeps on the blackboard between steps. Own is the part that is particular to the agent.
type Memory[S any] struct {
	// Steps counts the actions that were taken, apart from a clarification.
	Steps int
	// Last is the tool of the last action.
	Last string
	// Journal tells the model what it has done, and what came of it.
	Journal []string
	// Correction says why the last reply was of no use.
	Correction string
	Own        S
}

// Step is one turn of an agent.
type Step[S any] struct {
	*agent.Turn
	Memory[S]
	// Left is the number of steps that the agent can still take, counting this one. It sets that before Take.
	Left int

	finished bool
}

// Begin reads the agent's memory from the blackboard.
func Begin[S any](t *agent.Turn) (*Step[S], error) {
	s := &Step[S]{Turn: t}
	if len(t.Board.GetScratch()) == 0 {
		return s, nil
	}
	return s, json.Unmarshal(t.Board.GetScratch(), &s.Memory)
}

// Done makes this step the last.
func (s *Step[S]) Done() { s.finished = true }

// End saves the memory and says who goes next, as a role does.
func (s *Step[S]) End(err error) (next string, _ error) {
	switch {
	case err != nil:
		return "", err
	case s.finished:
		return s.Finish()
	}
	s.Board.Scratch, err = json.Marshal(s.Memory)
	return s.Board.GetNext(), err
}

// longestEntry bounds what one action adds to every later prompt.
const longestEntry = 2000

// Record adds an entry to the journal.
func (s *Step[S]) Record(format string, args ...any) {
	s.Journal = append(s.Journal, textfmt.Clip(fmt.Sprintf(format, args...), longestEntry))
}

// BadReply returns the fault of a reply that cannot be acted on. It uses up no step.
func BadReply(format string, args ...any) error { return agent.Fail(pb.BadFormat, format, args...) }

// Loop is an agent's actions, in order of priority.
type Loop[S any] struct {
	// Name names the schema.
	Name    string
	Actions []Action[S]

	schemas sync.Map
}

// Take asks the model for one step and runs its action. The model is shown the evidence and the journal, which only
// grow, then the present state and the allowed tools. The task comes last, since a small model echoes what it read
// last. A reply that cannot be acted on is a repairable Fault, and the next step is told of it.
func (l *Loop[S]) Take(ctx context.Context, s *Step[S], q agent.Question, evidence, present string) error {
	offered, schema := l.offer(s)
	var menu []string
	for _, action := range offered {
		menu = append(menu, action.tool)
	}
	q.Schema = schema
	q.Dialogue = []string{evidence + agent.Sections("Done so far", strings.Join(s.Journal, "\n")) + present +
		agent.Sections("Your last reply was refused", s.Correction) +
		fmt.Sprintf("Steps left: %d\nTools allowed now: %s\n", max(s.Left, 1), strings.Join(menu, ", ")) +
		s.Task() + agent.Sections("No reply came, so assume", strings.Join(Assumptions(s.Board), "; "))}

	// The other fields of the assessment only guide the model as it writes, so a mistake in them is ignored.
	var reply struct {
		Situation json.RawMessage `json:"current_situation"`
		Function  json.RawMessage `json:"function"`
		agent.NoAnswer
	}
	err := s.Ask(ctx, q, &reply)
	if err == nil {
		if reply.Function == nil && reply.Given() {
			reply.Function = asFunction(s.Turn, reply.NoAnswer)
		}
		if situation := gjson.ParseBytes(reply.Situation).String(); situation != "" {
			s.Note("situation", situation)
		}
		err = run(ctx, s, offered, string(reply.Function))
	}
	s.Correction = ""
	if fault := agent.Repairable(err); fault != nil && fault.Unreadable() {
		s.Correction = fault.Feedback()
	}
	return err
}

// asFunction returns the action that a bare question or refusal stands for.
func asFunction(t *agent.Turn, n agent.NoAnswer) json.RawMessage {
	if t.Asks(n) {
		return fmt.Appendf(nil, `{"tool":%q,"questions":[%s]}`, toolClarification, gjson.AppendJSONString(nil, string(n.Ask)))
	}
	return fmt.Appendf(nil, `{"tool":%q,"reason":%s}`, toolDecline, gjson.AppendJSONString(nil, string(n.Decline)))
}

func run[S any](ctx context.Context, s *Step[S], offered []Action[S], function string) error {
	tool := strings.ToLower(strings.TrimSpace(gjson.Get(function, "tool").String()))
	chosen := slices.IndexFunc(offered, func(action Action[S]) bool { return action.tool == tool })
	if tool == "" {
		return BadReply(`"function" must be an object that names a "tool"`)
	} else if chosen < 0 {
		return BadReply("the tool %q is not allowed now", textfmt.Clip(tool, 40))
	}
	err := offered[chosen].do(ctx, s, function)
	if fault := agent.Repairable(err); fault == nil || fault.Outcome != pb.BadFormat {
		if s.Last = tool; tool != toolClarification {
			s.Steps++
		}
	}
	return err
}

// offer returns the actions that are allowed now, and the schema of a step that takes one of them.
func (l *Loop[S]) offer(s *Step[S]) (offered []Action[S], _ *structured.Schema) {
	var key uint64
	for i, action := range l.Actions {
		if action.allowed(s) {
			offered, key = append(offered, action), key|1<<i
		}
	}
	schema, ok := l.schemas.Load(key)
	if !ok {
		schema, _ = l.schemas.LoadOrStore(key, stepSchema(l.Name, offered))
	}
	return offered, schema.(*structured.Schema)
}
