package tools

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/structured"
)

// finalReply is an answer, a question or a refusal, as the other designs give them.
type finalReply struct {
	answerArguments
	agent.NoAnswer
}

var finalSchema = structured.SchemaOf[finalReply]("final_answer")

const askFinal = `The tools are closed. Give your final answer.
Reply in JSON: {"sql": the final query, or "" to ask or decline, ` + agent.ReportFields + `, ` +
	agent.NoAnswerFields + `}`

// askForJSON asks for the answer with no tools, and with the conversation as text. It is for a model that does not call
// answer, as a server can hold it to a schema where it cannot force a call.
func (s *step) askForJSON(ctx context.Context) (chat.Reply, error) {
	var shown strings.Builder
	for _, message := range s.Messages {
		if message.Role == "assistant" {
			shown.WriteString("You wrote: ")
		}
		shown.WriteString(message.Text() + "\n")
	}
	var reply finalReply
	q := agent.Question{Prompt: prompt, Dialogue: []string{shown.String() + askFinal}, Schema: finalSchema}
	if err := s.Ask(ctx, q, &reply); err != nil {
		return chat.Reply{}, err
	}
	return chat.Reply{Content: agent.AsReply(reply)}, nil
}

// callsInText reads a reply that has no native call: as calls that are written out, as a finalReply, or as a query.
func callsInText(content string) []chat.ToolCall {
	if calls := chat.CallsInText(content); len(calls) > 0 {
		return calls
	}
	var reply finalReply
	if structured.Decode(content, &reply) != nil {
		content, _ = structured.AfterThinking(content)
		if sql := syntax.Unfence(content); sql != "" {
			if _, err := syntax.ParseJSON(sql); err == nil {
				reply.SQL = sql
			}
		}
	}
	switch {
	case reply.SQL != "" || reply.Complete():
		return []chat.ToolCall{{Name: toolAnswer, Arguments: agent.AsReply(reply.answerArguments)}}
	case agent.NoAnswer{Ask: reply.Ask}.Given():
		return []chat.ToolCall{{Name: toolAsk, Arguments: agent.AsReply(askArguments{reply.Ask})}}
	case reply.Given():
		return []chat.ToolCall{{Name: toolDecline, Arguments: agent.AsReply(declineArguments{reply.Decline})}}
	}
	return nil
}
