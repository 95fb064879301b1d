package probing

import (
	"context"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

var stockTool = chat.Tool{
	Description: "Returns how many of a product are in stock.",
	Parameters: structured.NewSchema("count_stock",
		structured.Object(structured.Field{Name: "product", Schema: `{"type":"string"}`})),
}

// CheckTools has a model call a tool and read its result, under the wire that Run returned. It adds its calls to the
// wire, and a warning if the model called nothing. A server that refuses either request is an error.
func CheckTools(ctx context.Context, client *chat.Client, model *pb.Model, wire *pb.Wire, maxOutputTokens int) error {
	if wire.GetScripted() {
		return nil
	}
	p := &prober{
		Client: client, provider: client.Provider(), model: model, maxOutputTokens: maxOutputTokens,
		exchanges: wire.GetProbe(), warnings: wire.GetWarnings(),
	}
	if err := p.callTool(ctx, wire); err != nil {
		return p.describeFailure(ctx, err)
	}
	wire.Probe, wire.Warnings = p.exchanges, p.warnings
	return nil
}

func (p *prober) callTool(ctx context.Context, wire *pb.Wire) error {
	request := chat.Request{
		Messages:     []*pb.Message{{Role: "system", Content: "Call a tool to find out what the user asks."}},
		Conversation: []chat.Message{{Role: "user", Content: "How many kettles are in stock?"}},
		Tools:        []chat.Tool{stockTool}, MaxOutputTokens: p.maxOutputTokens + thinkingBudget(wire),
		Temperature: new(0.0),
	}
	got, err := p.ask(ctx, wire, request)
	switch {
	case err != nil:
		return err
	case got.failure == nil && len(got.Calls) > 0:
		request.Conversation = append(request.Conversation, got.Message())
		for _, call := range got.Calls {
			request.Conversation = append(request.Conversation, chat.Message{Role: "tool", CallID: call.ID, Content: "12"})
		}
		if got, err = p.ask(ctx, wire, request); err != nil {
			return err
		}
	case got.failure == nil && len(chat.CallsInText(got.Content)) == 0:
		p.warn("model %s made no tool call when asked for one: if it or its server has no tool support, "+
			"the design tools will fail every trial, which says nothing of that design", p.model.GetName())
	}
	switch {
	case got.accepted():
		return nil
	case got.mayBeDialect() || got.is(chat.NotFound):
		return chat.BadRequest.Errorf("it does not take tool calls, which the design tools needs: "+
			"leave that out of --variant, or choose a model and a server with tool support (%s)",
			got.failure.ProviderMessage)
	}
	return got.failure
}
