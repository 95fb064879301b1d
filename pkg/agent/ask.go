package agent

import (
	"context"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Question is a request for one JSON reply.
type Question struct {
	Prompt *Prompt
	// WithBrief puts the schema and the rules first in the system message, where prefix caches hit across roles.
	// Without it the rules come first.
	WithBrief bool
	// Dialogue alternates between the user and the model, and starts and ends with the user.
	Dialogue []string
	Schema   *structured.Schema
	// Temperature is 0 unless it is set, or is left to the provider with NoTemperature. A provider's own
	// setting replaces it, unless that is lower and Sample says that replies are meant to differ.
	Temperature           float64
	NoTemperature, Sample bool
}

// Ask calls the model and reads its reply into a pointer to a struct. A reply that cannot be read is a Fault.
func (t *Turn) Ask(ctx context.Context, q Question, into any) error {
	request := chat.Request{
		Messages:        []*pb.Message{t.systemMessage(q)},
		Schema:          q.Schema,
		Sample:          q.Sample,
		MaxOutputTokens: int(t.Limits().GetMaxOutputTokens()),
	}
	if q.WithBrief {
		request.Brief = t.briefText
	}
	if !q.NoTemperature {
		request.Temperature = &q.Temperature
	}
	for i, text := range q.Dialogue {
		request.Messages = append(request.Messages, &pb.Message{Role: [...]string{"user", "assistant"}[i%2], Content: text})
	}
	reply, err := t.Call(ctx, completion(t.Model(), request))
	if err != nil {
		return err
	}
	if err := structured.Decode(reply.Content, into); err != nil {
		return Fail(pb.BadFormat, "%v", err)
	}
	return nil
}

// Converse calls the model with the rules, a prompt, tools and the conversation so far, which must open with Task.
func (t *Turn) Converse(
	ctx context.Context, prompt *Prompt, tools []chat.Tool, conversation []chat.Message,
) (chat.Reply, error) {
	return t.Call(ctx, completion(t.Model(), t.toolRequest(prompt, tools, conversation)))
}

// RepliesLeft is CallsLeft for Converse, if the conversation grows by so many bytes.
func (t *Turn) RepliesLeft(prompt *Prompt, tools []chat.Tool, conversation []chat.Message, growth int) int {
	return t.callsLeft(t.toolRequest(prompt, tools, conversation).Bytes() + growth)
}

func (t *Turn) toolRequest(prompt *Prompt, tools []chat.Tool, conversation []chat.Message) chat.Request {
	return chat.Request{
		Messages: []*pb.Message{t.systemMessage(Question{Prompt: prompt})}, Tools: tools, Conversation: conversation,
		MaxOutputTokens: int(t.Limits().GetMaxOutputTokens()), Temperature: new(0.0),
	}
}

func completion(model *pb.Model, request chat.Request) *Call {
	size := request.Bytes() + chat.AddedBytes(model, request.Schema)
	send := func(ctx context.Context, client *chat.Client) (chat.Reply, error) {
		return client.Complete(ctx, model, request)
	}
	return &Call{
		Request: &pb.Exchange{
			Messages: request.Transcript(), SchemaName: request.Schema.Name(),
			MaxOutputTokens: int32(request.MaxOutputTokens), Temperature: request.SentTemperature(model),
		},
		PromptBytes: size, FormatBytes: chat.FormatBytes(model, request.Schema), Send: send, Replay: send,
	}
}
