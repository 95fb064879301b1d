package llm

import (
	"context"

	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Probe settles how requests to a model are written.
func (c *Client) Probe(ctx context.Context, model *pb.Model, maxOutputTokens int) (*pb.Wire, error) {
	wire := c.provider.wire(presetNamed(c.provider.Preset), model.GetWire().GetThinking())
	_, parsed, err := c.attempt(ctx, c.newCall(&pb.Model{Name: model.GetName(), Wire: wire}, Request{
		Messages: []*pb.Message{{Role: "user", Content: "Reply with OK."}}, MaxOutputTokens: maxOutputTokens,
	}))
	if err != nil {
		return nil, usererr.New("%s: %w", c.provider.Host(), err)
	}
	wire.Scripted = parsed.body.Get("system_fingerprint").Str == DemoFingerprint
	return wire, nil
}
