package traces

import (
	"encoding/json"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// message is an item of gen_ai.input.messages or gen_ai.output.messages.
type message struct {
	Role         string `json:"role"`
	Parts        []part `json:"parts"`
	FinishReason string `json:"finish_reason,omitempty"`
}

type part struct {
	Type    string `json:"type"`
	Content string `json:"content"`
}

func textMessage(role string, texts ...string) message {
	m := message{Role: role, Parts: []part{}}
	for _, text := range texts {
		if text != "" {
			m.Parts = append(m.Parts, part{"text", text})
		}
	}
	return m
}

func inputAndOutput(input []message, output message) []attribute.KeyValue {
	// Text always encodes.
	in, _ := json.Marshal(input)
	out, _ := json.Marshal([]message{output})
	return []attribute.KeyValue{
		semconv.GenAIInputMessagesKey.String(string(in)), semconv.GenAIOutputMessagesKey.String(string(out)),
	}
}

func questionAndAnswer(board *pb.Blackboard) []attribute.KeyValue {
	var last *pb.Candidate
	if candidates := board.GetLog().GetCandidates(); len(candidates) > 0 {
		last = candidates[len(candidates)-1]
	}
	var rows string
	if last.GetTable() != nil {
		rows = table.Text(last.GetTable(), table.ShownRows)
	}
	answer := textMessage("assistant", last.GetDecline(), last.GetReport().GetSummary(), last.GetSql(), rows,
		board.GetDocument().GetMarkdown())
	answer.FinishReason = "stop"
	return inputAndOutput([]message{textMessage("user", board.GetQuestion(), board.GetHints())}, answer)
}

func requestAndReply(call *pb.Exchange, brief *pb.Brief) []attribute.KeyValue {
	input, messages := []message{}, call.GetMessages()
	if body := call.GetRawRequest(); body != "" {
		messages = pb.MessagesIn(body)
	}
	for _, sent := range messages {
		text := sent.GetContent()
		if sent.GetAfterBrief() {
			text = brief.Text() + text
		}
		input = append(input, textMessage(sent.GetRole(), text))
	}
	reply := textMessage("assistant", call.GetReply())
	if reasoning := call.GetReasoning(); reasoning != "" {
		reply.Parts = append([]part{{"reasoning", reasoning}}, reply.Parts...)
	}
	if reply.FinishReason = call.GetFinishReason(); reply.FinishReason == "" {
		reply.FinishReason = "error"
	}
	return inputAndOutput(input, reply)
}
