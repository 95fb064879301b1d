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
	// Context, if the brief is not sent, is what the role needs of the schema.
	Context string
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

func completion(model *pb.Model, request chat.Request) *Call {
	size := len(request.Brief) + chat.AddedBytes(model, request.Schema)
	for _, message := range request.Messages {
		size += len(message.GetContent())
	}
	send := func(ctx context.Context, client *chat.Client) (chat.Reply, error) {
		return client.Complete(ctx, model, request)
	}
	return &Call{
		Request: &pb.Exchange{
			Messages: request.Messages, SchemaName: request.Schema.Name(), MaxOutputTokens: int32(request.MaxOutputTokens),
			Temperature: request.SentTemperature(model),
		},
		PromptBytes: size, FormatBytes: chat.FormatBytes(model, request.Schema), Send: send, Replay: send,
	}
}
