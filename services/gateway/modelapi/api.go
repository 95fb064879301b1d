// Package modelapi holds the APIs by which outside agents call the model: OpenAI's Chat Completions and Responses, and
// Anthropic's Messages. The provider is always sent Chat Completions, so the other two are translated there and back.
package modelapi

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
)

type object = map[string]any

// API is one way to call the model.
type API interface {
	// Read begins a call to a model with the body of an agent's request. Its errors are worded for the agent's author.
	Read(body, model string, memory *Memory) (Call, error)
	// ErrorBody, Model, ModelList and TokenCount return bodies to be sent as JSON.
	ErrorBody(Error) any
	Model(name string) any
	ModelList(name string) any
	TokenCount(tokens int64) any
}

// Call is one request and its reply. Chunk, Finish and Fail return the next bytes to send to the agent.
type Call interface {
	// Request returns the request as Chat Completions JSON.
	Request() string
	// Chunk takes a chunk of the provider's stream, and returns server-sent events, or none.
	Chunk(chunk []byte) []byte
	// Finish returns a stream's last events, or else the whole body. cutOff says that the reply reached the output cap.
	Finish(reply chat.Forwarded, cutOff bool) []byte
	// Fail returns the events that end a stream which has begun and then broken.
	Fail(Error) []byte
}

// Error is a refusal, which each API words in its own shape.
type Error struct {
	Status        int
	Code, Message string
}

// parseBody refuses JSON that is nested too deeply, as well as what is not an object.
func parseBody(body string) (map[string]gjson.Result, error) {
	parsed := gjson.Parse(body)
	if !parsed.IsObject() || !json.Valid([]byte(body)) {
		return nil, errors.New("the body must be a JSON object")
	}
	return parsed.Map(), nil
}

// given reports whether a member is there and not null.
func given(value gjson.Result) bool { return value.Type != gjson.Null }

// rawOr returns a member's JSON, or fallback if it is missing or null.
func rawOr(value gjson.Result, fallback string) json.RawMessage {
	if given(value) {
		return json.RawMessage(value.Raw)
	}
	return json.RawMessage(fallback)
}

// encode returns JSON on one line.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is given only text, numbers and valid JSON.
	return bytes.TrimSpace(out.Bytes())
}
