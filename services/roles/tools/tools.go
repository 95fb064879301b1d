// Package tools is one agent with the provider's native tool calls. It is not handed the schema: it lists and
// describes tables, looks at the data, and answers.
package tools

import (
	"context"
	"fmt"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

const (
	name = "tools"

	// Limits are fitted to an attempt of so many calls: the least, and one more for every few tables.
	leastCalls, mostCalls, tablesForACall = 6, 10, 8
	// readBytes is the most of a schema that the agent is expected to read, and stepBytes what a call and its result add.
	readBytes, stepBytes = 16 << 10, 1000
	// closingCalls are kept for the answer and its repair.
	closingCalls = 3
)

// Design is the agent with tools.
var Design = &agent.Design{
	Name:         name,
	Roles:        []*agent.Role{{Name: name, Prompts: []*agent.Prompt{prompt}, Act: act}},
	PerAttemptOn: costOn,
	CallsTools:   true,
}

func costOn(brief *pb.Brief) agent.CostEstimate {
	calls := min(leastCalls+len(brief.AllTables())/tablesForACall, mostCalls)
	return agent.CostEstimate{
		Calls: calls, Queries: calls, CallsToAsk: 1,
		// Over two attempts, the average call has one attempt's steps before it.
		ExtraBytes: min(len(brief.GetSchema()), readBytes) + calls*stepBytes,
	}
}

var prompt = &agent.Prompt{Name: name,
	Text: `You are a data analyst with tools for a PostgreSQL database. Reply only with tool calls.
1. Call list_tables, then describe_tables for all that may matter. Never guess a table or a column.
2. Use run_query to check what you would otherwise assume, such as codes, duplicates and NULLs, and to try your ` +
		`final query. Make independent calls in one reply.
3. Call answer with the final query and a report on its rows. The user sees nothing else.
The final query: ` + agent.QueryAdvice + "\n" + agent.NoAnswerAdvice}

func act(ctx context.Context, t *agent.Turn) (string, error) {
	s, err := begin(t)
	if err != nil {
		return "", err
	}
	var reply chat.Reply
	switch {
	case s.InJSON:
		reply, err = s.askForJSON(ctx)
	case s.closing():
		reply, err = t.Converse(ctx, prompt, definitions(closingTools), s.Messages)
	default:
		reply, err = t.Converse(ctx, prompt, definitions(everyTool), s.Messages)
	}
	if err == nil {
		err = s.follow(ctx, reply)
	} else if err = s.fail(err); err == nil {
		s.tell(t.LastFailure())
	}
	switch {
	case err != nil:
		return "", err
	case s.finished:
		return t.Finish()
	}
	return name, s.save()
}

// closing reports whether the budget has only enough left for the answer, and tells the model so.
func (s *step) closing() bool {
	left := s.RepliesLeft(prompt, definitions(everyTool), s.Messages, stepBytes)
	if len(s.Messages) == 1 && s.Board.GetSpending().GetCalls() == 0 {
		s.tell(fmt.Sprintf("You have at most %d replies.", s.Limits().GetMaxCalls()))
	}
	// An agent that has seen no table has nothing to answer from.
	if !s.Closing && left <= closingCalls && (s.Described || left <= 1) {
		s.Closing = true
		s.tell("Your budget is nearly used up. " +
			"Call answer now, with your best query, or decline if the data cannot tell.")
	}
	return s.Closing
}

// follow acts on a reply's calls, in their order, and adds it and their results to the conversation.
func (s *step) follow(ctx context.Context, reply chat.Reply) error {
	s.hear(reply)
	calls := reply.Calls
	if len(calls) == 0 {
		calls = callsInText(reply.Content)
	}
	if len(calls) == 0 {
		return s.remind()
	}
	attempts, readable, shown := s.Board.GetAttempts(), false, 0
	var unreadable error
	for i, call := range calls {
		var result string
		var err error
		switch {
		case s.finished:
			return nil
		case s.Asking, s.Board.GetAttempts() > attempts, i >= mostCallsInReply, shown > mostResultBytes:
			result = "Not run. Call it again if you still need it."
		default:
			result, err = s.run(ctx, call)
			if fault := agent.Repairable(err); fault != nil && fault.Unreadable() {
				unreadable, result = err, "It failed: "+fault.Reason
			} else if readable = true; err != nil {
				return err
			}
		}
		shown += len(result)
		s.addResult(call, result)
	}
	if readable {
		return nil
	}
	// As in every design, a reply that cannot be acted on costs an attempt.
	return s.fail(unreadable)
}

// These bound what one reply adds to the conversation.
const mostCallsInReply, mostResultBytes = 16, 32 << 10

// remind answers a reply that calls no tool. Prose is how most tool loops end, so it costs no attempt.
func (s *step) remind() (err error) {
	switch {
	case s.InJSON:
		err = s.fail(agent.Fail(pb.BadFormat, `the reply has no query under "sql"`))
		s.tell(s.LastFailure())
	case s.Reminded || s.Closing:
		s.InJSON = true
	default:
		s.Reminded = true
		s.tell("The user sees only tool calls. Call a tool: answer, ask_user or decline, if you are ready.")
	}
	return err
}

// fail ends an attempt. It passes err on if that is not the agent's mistake, or if no attempt is left.
func (s *step) fail(err error) error {
	target := pb.TargetSQL
	if s.Board.GetAnswer().GetTable() != nil {
		target = pb.TargetReport
	}
	_, err = s.Retry(err, target, name)
	return err
}
