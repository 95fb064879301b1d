package worker

import (
	"context"

	"github.com/masbench/masbench/pkg/llm"
	"github.com/masbench/masbench/proto/pb"
)

// Question is a request for one JSON reply.
type Question struct {
	Prompt *Prompt
	// WithBrief puts the schema and the rules first in the system message, where prefix caches hit across roles.
	WithBrief bool
	// Context, if the brief is not sent, is what the role needs of it.
	Context string
	// Dialogue alternates between the user and the model, and starts and ends with the user.
	Dialogue []string
	Schema   *llm.Schema
	// Temperature is 0 unless it is set, or is left to the provider with NoTemperature.
	Temperature   float64
	NoTemperature bool
}

// Ask calls the model and reads its reply into a pointer to a struct. A reply that cannot be read is a Fault.
func (t *Turn) Ask(ctx context.Context, q Question, into any) error {
	request := llm.Request{
		Messages:        []*pb.Message{{Role: "system", Content: q.Context + q.Prompt.In(t.Run), AfterBrief: q.WithBrief}},
		Schema:          q.Schema,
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
	model := t.Model()
	size := len(request.Brief) + llm.AddedBytes(model, q.Schema)
	for _, message := range request.Messages {
		size += len(message.GetContent())
	}
	reply, err := t.Call(ctx, Call{
		Request: &pb.Exchange{
			Messages: request.Messages, SchemaName: q.Schema.Name(), MaxOutputTokens: t.Limits().GetMaxOutputTokens(),
			Temperature: llm.SentTemperature(model.GetWire(), request.Temperature),
		},
		PromptBytes: size,
		Send: func(ctx context.Context, client *llm.Client) (llm.Reply, error) {
			return client.Complete(ctx, model, request)
		},
	})
	if err != nil {
		return err
	}
	if err := llm.Decode(reply.Content, into); err != nil {
		return Fail(pb.BadFormat, "%v", err)
	}
	return nil
}
