package modelapi

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
)

// ChatCompletions is the API that providers speak, so its requests and replies pass as they are.
type ChatCompletions struct{ openAI }

// Read never fails: the request is checked when it is forwarded.
func (ChatCompletions) Read(body, _ string, _ *Memory) (Call, error) { return chatCall(body), nil }

type chatCall string

func (c chatCall) Request() string { return string(c) }

func (chatCall) Chunk(chunk []byte) []byte { return fmt.Appendf(nil, "data: %s\n\n", chunk) }

func (c chatCall) Finish(reply chat.Forwarded, _ bool) []byte {
	if reply.Body == nil && gjson.Get(string(c), "stream").Bool() {
		return c.Chunk([]byte("[DONE]"))
	}
	return reply.Body
}

func (c chatCall) Fail(e Error) []byte { return c.Chunk(encode(openAI{}.ErrorBody(e))) }

// openAI has the shapes that OpenAI's two APIs share.
type openAI struct{}

func (openAI) ErrorBody(e Error) any { return object{"error": openAIError(e)} }

func openAIError(e Error) object {
	return object{"message": e.Message, "type": "invalid_request_error", "param": nil, "code": e.Code}
}

func (openAI) Model(name string) any {
	return object{"id": name, "object": "model", "created": 0, "owned_by": "masbench"}
}

func (o openAI) ModelList(name string) any {
	return object{"object": "list", "data": []any{o.Model(name)}}
}

func (openAI) TokenCount(tokens int64) any {
	return object{"object": "response.input_tokens", "input_tokens": tokens}
}
