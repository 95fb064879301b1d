package llm

import (
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// A call is one request body and what its reply is checked against.
type call struct {
	body            []byte
	wire            *pb.Wire
	prices          *pb.Prices
	promptBytes     int
	maxOutputTokens int
	// onEvent takes the data of each event when the reply is streamed.
	onEvent func(data []byte) error
}

// capWasIgnored allows a few tokens, since servers differ on counting the end marker and speculative decoding overshoots.
// Thinking that a provider reports apart from completion_tokens is not held against the cap.
func (c *call) capWasIgnored(usage gjson.Result) bool {
	const slack = 4
	return c.maxOutputTokens > 0 && usage.Get("completion_tokens").Int() > int64(c.maxOutputTokens)+slack
}

// filledContext reports whether a reply stopped short of the cap because the server's context was full.
func (c *call) filledContext(usage *pb.Usage) bool {
	window := int64(c.wire.GetContextTokens())
	return window > 0 && usage.Tokens() >= window-1 && usage.GetOutputTokens() < int64(c.maxOutputTokens)
}

// promptWasCut reports whether a server that shortens prompts in silence has shortened this one.
func (c *call) promptWasCut(promptTokens int64) bool {
	if promptTokens == 0 || !presetNamed(c.wire.GetPreset()).cutsPrompts {
		return false
	}
	return int64(c.promptBytes) > 8*promptTokens
}
