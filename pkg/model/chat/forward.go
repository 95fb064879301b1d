package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/redact"
	"github.com/masbench/masbench/proto/pb"
)

// passedFields are the members of an outside request that go on unchanged. All others are dropped, since a vendor's own
// fields can choose another model, lift the cap, switch thinking or buy extra services.
var passedFields = []string{
	"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call",
	"stop", "seed", "top_p", "frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs",
}

// ForwardRequest is a Chat Completions request that an outside agent wrote.
type ForwardRequest struct {
	// PromptBytes is the size of all that the model will read: messages, tools and schema.
	PromptBytes int
	// MaxOutputTokens and Temperature are the agent's own, or unset. The caller puts the run's limits in them.
	MaxOutputTokens int
	Temperature     *float64
	Stream          bool

	members    map[string]json.RawMessage
	wantsUsage bool
}

// Forwarded is the result of forwarding a request.
type Forwarded struct {
	Reply
	// ToolCalls lists the model's calls for the record, one name and its arguments a line.
	ToolCalls string
	// Body is the provider's completion, to be passed on. It is empty for a stream, and when there is no completion.
	// It may come with an error: a reply cut off at the cap is the agent's to handle.
	Body []byte
}

// ParseForwardRequest reads a request's body. Its errors are worded for the agent's author.
func ParseForwardRequest(body []byte) (*ForwardRequest, error) {
	var f ForwardRequest
	if json.Unmarshal(body, &f.members) != nil {
		return nil, errors.New("the body must be a JSON object")
	}
	if messages := f.get("messages"); !messages.IsArray() || !messages.Get("0").IsObject() {
		return nil, errors.New("messages must be a list of at least one message")
	}
	if f.get("n").Int() > 1 {
		return nil, errors.New("n must be 1; make one call for each reply")
	}
	for _, name := range []string{"messages", "tools", "functions", "response_format"} {
		f.PromptBytes += len(f.members[name]) - escapeBytes(f.get(name))
	}
	// Pictures, files and a vendor's own tools cost more than their bytes would reserve.
	if !allOfType(f.get("messages").Get("#.content|@flatten"), "text", "refusal") ||
		!allOfType(f.get("tools"), "function") {
		return nil, errors.New("content must be text, and tools must be functions")
	}
	outputCap := cmp.Or(f.get(endpoints.CapMaxCompletionTokens).Int(), f.get(endpoints.CapMaxTokens).Int())
	f.MaxOutputTokens = int(min(max(outputCap, 0), 1<<30))
	if temperature := f.get("temperature"); temperature.Type == gjson.Number {
		var err error
		if f.Temperature, err = config.ParseTemperature(temperature.Raw); err != nil {
			return nil, fmt.Errorf("temperature %w", err)
		}
	}
	f.Stream, f.wantsUsage = f.get("stream").Bool(), f.get("stream_options").Get("include_usage").Bool()
	return &f, nil
}

// escapeBytes counts what JSON's escapes add to the strings in a value. Some clients escape every letter outside ASCII.
func escapeBytes(value gjson.Result) (added int) {
	if value.Type == gjson.String {
		return len(value.Raw) - len(`""`) - len(value.Str)
	}
	if value.Type == gjson.JSON {
		value.ForEach(func(_, member gjson.Result) bool {
			added += escapeBytes(member)
			return true
		})
	}
	return added
}

// allOfType reports whether every object in a list has one of the types.
func allOfType(list gjson.Result, types ...string) bool {
	return !slices.ContainsFunc(list.Array(), func(item gjson.Result) bool {
		return item.IsObject() && !slices.Contains(types, item.Get("type").Str)
	})
}

func (f *ForwardRequest) get(name string) gjson.Result { return gjson.ParseBytes(f.members[name]) }

// Forward makes exactly one attempt at an outside agent's request, under the run's model and wire settings.
// It fails as Complete does. If the request is a stream, onEvent gets each chunk's JSON as it comes, on one line and
// without the closing [DONE]. A refusal comes before any chunk, so the request can be made again.
func (c *Client) Forward(
	ctx context.Context, model *pb.Model, request *ForwardRequest, onEvent func(chunk []byte),
) (Forwarded, error) {
	model = c.withWire(model)
	call := &call{body: request.marshal(model), model: model, maxOutputTokens: request.MaxOutputTokens}
	if endpoints.PresetNamed(model.GetWire().GetPreset()).CutsPrompts {
		for _, content := range request.get("messages").Get("#.content").Array() {
			call.prompt.add(content.Str)
		}
	}
	relay := relay{wantsUsage: request.wantsUsage, send: func(data string) {
		onEvent([]byte(redact.Text(gjson.Get(data, "@ugly").Raw, c.secrets)))
	}}
	if request.Stream {
		call.onEvent = relay.add
	}

	reply, parsed, err := c.attempt(ctx, call)
	result := Forwarded{Reply: reply, ToolCalls: c.clean(strings.TrimPrefix(parsed.toolCalls, "\n"))}
	switch {
	case !parsed.body.Exists() || !parsed.hasChoice || parsed.failure.Exists():
	case request.Stream: // to a server that does not stream
		relay.send(asChunk(parsed.body))
	default:
		result.Body = []byte(redact.Text(parsed.body.Raw, c.secrets))
	}
	return result, err
}

// A relay passes a stream's chunks on. It holds back those that only open the reply, because a refusal may still
// follow.
type relay struct {
	send       func(data string)
	wantsUsage bool
	begun      bool
	held       []string
}

func (r *relay) add(data string, chunk *completion) {
	if !chunk.hasChoice && !r.wantsUsage {
		return // a client that did not ask for usage expects a choice in every chunk
	}
	r.held = append(r.held, data)
	if r.begun = r.begun || chunk.answered() || chunk.finishReason != ""; r.begun {
		for _, data := range r.held {
			r.send(data)
		}
		r.held = r.held[:0]
	}
}

// asChunk rewrites a whole completion as a stream's only chunk.
func asChunk(body gjson.Result) string {
	delta := cmp.Or(body.Get("choices.0.message").Raw, "{}")
	for i := range body.Get("choices.0.message.tool_calls").Array() {
		delta, _ = sjson.Set(delta, fmt.Sprintf("tool_calls.%d.index", i), i) // sjson fails only on a bad path
	}
	chunk, _ := sjson.Set(body.Raw, "object", "chat.completion.chunk")
	chunk, _ = sjson.Delete(chunk, "choices.0.message")
	chunk, _ = sjson.SetRaw(chunk, "choices.0.delta", delta)
	return chunk
}

func (f *ForwardRequest) marshal(model *pb.Model) []byte {
	wire := model.GetWire()
	messages, format := f.fitFormat(wire)
	body := openBody(model, []byte(messages), format)
	for _, name := range passedFields {
		if f.get(name).Type != gjson.Null && !gjson.Get(wire.GetExtraBody(), name).Exists() {
			body = fmt.Appendf(body, ",%q:%s", name, f.members[name])
		}
	}
	if f.Stream {
		body = append(body, `,"stream":true,"stream_options":{"include_usage":true}`...)
	}
	return closeBody(body, wire, f.MaxOutputTokens, SentTemperature(model, f.Temperature))
}

// fitFormat weakens the agent's response_format to what the server takes, and then tells the model the shape in words.
func (f *ForwardRequest) fitFormat(wire *pb.Wire) (messages, format string) {
	messages, asked := string(f.members["messages"]), f.get("response_format")
	switch kind, mode := asked.Get("type").Str, wire.GetJsonMode(); {
	case kind != endpoints.ModeSchema && kind != endpoints.ModeObject:
		return messages, ""
	case mode == endpoints.ModeSchema || mode == kind:
		return messages, asked.Raw
	case mode == endpoints.ModeObject:
		format = objectFormat
	}
	note := "\n\nReply with one JSON object, and nothing else. " + asked.Get("json_schema.schema|@ugly").Raw
	if first := gjson.Get(messages, "0.content"); first.IsArray() {
		messages, _ = sjson.Set(messages, "0.content.-1", map[string]string{"type": "text", "text": note})
	} else {
		messages, _ = sjson.Set(messages, "0.content", first.Str+note)
	}
	return messages, format
}
