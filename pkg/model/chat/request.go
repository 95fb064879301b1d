package chat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// SlowToken is the longest that a slow but working model is expected to take for an output token.
const SlowToken = 100 * time.Millisecond

const objectFormat = `{"type":"json_object"}`

// Request is one call to a model.
type Request struct {
	// Brief goes before the content of each message that has AfterBrief set.
	Brief    string
	Messages []*pb.Message
	// Tools are those that the model may call. Conversation, which follows Messages, has its calls and their results.
	Tools        []Tool
	Conversation []Message
	// Schema is the shape of the reply, or nil for free text.
	Schema          *structured.Schema
	MaxOutputTokens int
	// Temperature may be nil, and may be replaced: see SentTemperature.
	Temperature *float64
	// Sample says that replies are meant to differ, so that a provider's lower temperature does not replace this one.
	Sample bool
}

// SentTemperature returns the temperature that is sent with the request, or nil for none.
func (r Request) SentTemperature(model *pb.Model) *float64 {
	sent := SentTemperature(model, r.Temperature)
	if r.Sample && model.Temperature == nil && sent != nil && *sent < *r.Temperature {
		return r.Temperature
	}
	return sent
}

// SentTemperature returns the temperature that is sent when a caller asks for wanted, or nil for none.
// The model's own comes first, then the provider's setting, then wanted.
func SentTemperature(model *pb.Model, wanted *float64) *float64 {
	if model.GetWire().GetOmitTemperature() {
		return model.Temperature
	}
	return cmp.Or(model.Temperature, cmp.Or(model.Wire, &pb.Wire{}).Temperature, wanted)
}

// EstimateTokens guesses a prompt's tokens as a third of its bytes.
// If strict, every byte counts, which is a true bound.
func EstimateTokens(promptBytes int, strict bool) int64 {
	if strict {
		return int64(promptBytes)
	}
	return int64(promptBytes+2) / 3
}

// AddedBytes returns how much the client adds to a prompt to show a model the schema, where its server enforces none.
func AddedBytes(model *pb.Model, schema *structured.Schema) int {
	return len(shapeNote(model.GetWire(), schema))
}

// FormatBytes returns the size of the schema that is sent beside a prompt. Some providers bill it as input.
func FormatBytes(model *pb.Model, schema *structured.Schema) int {
	return len(responseFormat(model.GetWire(), schema))
}

func shapeNote(wire *pb.Wire, schema *structured.Schema) string {
	if schema == nil || cmp.Or(wire.GetJsonMode(), endpoints.ModeSchema) == endpoints.ModeSchema {
		return ""
	}
	return schema.Instruction()
}

func (r Request) textOf(message *pb.Message) string {
	if message.GetAfterBrief() {
		return r.Brief + message.GetContent()
	}
	return message.GetContent()
}

// marshal writes the request's body.
func (r Request) marshal(model *pb.Model) []byte {
	wire, messages := model.GetWire(), []byte("[")
	for i, message := range r.Messages {
		text := r.textOf(message)
		if i == 0 {
			text += shapeNote(wire, r.Schema) // the first message is the part that prefix caches hold
		} else {
			messages = append(messages, ',')
		}
		messages = gjson.AppendJSONString(append(messages, `{"role":`...), message.GetRole())
		messages = append(gjson.AppendJSONString(append(messages, `,"content":`...), text), '}')
	}
	for _, message := range r.Conversation {
		messages = message.appendTo(append(messages, ','))
	}
	body := openBody(model, append(messages, ']'), responseFormat(wire, r.Schema))
	if len(r.Tools) > 0 {
		body = appendTools(append(body, `,"tools":`...), r.Tools)
	}
	return closeBody(body, wire, r.MaxOutputTokens, r.SentTemperature(model))
}

func responseFormat(wire *pb.Wire, schema *structured.Schema) string {
	switch {
	case schema == nil || wire.GetJsonMode() == endpoints.ModeNone:
		return ""
	case wire.GetJsonMode() == endpoints.ModeObject:
		return objectFormat
	}
	return schema.ResponseFormat(endpoints.PresetNamed(wire.GetPreset()).TakesBounds)
}

// openBody begins a request's JSON object. format is its response_format, or "".
func openBody(model *pb.Model, messages []byte, format string) []byte {
	body := fmt.Appendf(nil, `{"model":%s,"messages":%s`, gjson.AppendJSONString(nil, model.GetName()), messages)
	if format != "" {
		body = append(append(body, `,"response_format":`...), format...)
	}
	return body
}

// closeBody ends a request's JSON object with the output cap, the temperature and the extra body.
func closeBody(body []byte, wire *pb.Wire, maxOutputTokens int, temperature *float64) []byte {
	if maxOutputTokens > 0 {
		body = gjson.AppendJSONString(append(body, ','), cmp.Or(wire.GetCapField(), endpoints.CapMaxTokens))
		body = strconv.AppendInt(append(body, ':'), int64(maxOutputTokens), 10)
	}
	if temperature != nil {
		body = strconv.AppendFloat(append(body, `,"temperature":`...), *temperature, 'f', -1, 64)
	}
	if extra := strings.TrimSpace(wire.GetExtraBody()); len(extra) > len("{}") {
		body = append(append(body, ','), extra[1:len(extra)-1]...)
	}
	return append(body, '}')
}
