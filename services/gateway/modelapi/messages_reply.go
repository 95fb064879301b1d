package modelapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/proto/pb"
)

// signature stands where Anthropic signs a thinking block. Clients drop a block that has none.
const signature = "dW5zaWduZWQ="

var errorTypes = map[int]string{
	http.StatusBadRequest: "invalid_request_error", http.StatusUnauthorized: "authentication_error",
	http.StatusPaymentRequired: "billing_error", http.StatusNotFound: "not_found_error",
}

// ErrorBody has masbench's code beside Anthropic's type.
func (Messages) ErrorBody(e Error) any { return messagesError(e, errorTypes[e.Status]) }

func messagesError(e Error, kind string) object {
	details := object{"type": cmp.Or(kind, "api_error"), "message": e.Message, "code": e.Code}
	return object{"type": "error", "error": details}
}

// Model describes a model.
func (Messages) Model(name string) any {
	return object{
		"type": "model", "id": name, "display_name": name, "created_at": "1970-01-01T00:00:00Z", "lifecycle": "active",
	}
}

// ModelList is a list of one page.
func (m Messages) ModelList(name string) any {
	return object{"data": []any{m.Model(name)}, "has_more": false, "first_id": name, "last_id": name}
}

// TokenCount is the reply of count_tokens.
func (Messages) TokenCount(tokens int64) any { return object{"input_tokens": tokens} }

// messageWriter is the replyWriter of the Messages API.
type messageWriter struct {
	events
	id            string
	message       object
	content       []object
	usedTool      bool
	stopSequences []string
	// thread is what a request that continues from this reply begins with.
	thread history
	memory *Memory
}

func newMessageWriter(model string, request *chatRequest, memory *Memory) *messageWriter {
	w := &messageWriter{
		events: events{on: request.Stream}, id: newID("msg"), stopSequences: request.Stop,
		thread: history{request.Messages, request.Tools}, memory: memory,
	}
	w.message = object{
		"id": w.id, "type": "message", "role": roleAssistant, "model": model, "content": []object{},
		"stop_reason": nil, "stop_sequence": nil, "usage": messagesUsage(nil),
	}
	return w
}

// messagesUsage counts cached tokens apart from the input, as Anthropic does.
func messagesUsage(usage *pb.Usage) object {
	return object{
		"input_tokens": usage.GetInputTokens() - usage.GetCachedTokens(), "output_tokens": usage.GetOutputTokens(),
		"cache_read_input_tokens": usage.GetCachedTokens(), "cache_creation_input_tokens": 0,
		"output_tokens_details": object{"thinking_tokens": usage.GetReasoningTokens()},
	}
}

func (w *messageWriter) begin() { w.emit("message_start", object{"message": w.message}) }

func (w *messageWriter) openBlock(block object) {
	w.emit("content_block_start", object{"index": len(w.content), "content_block": block})
}

func (w *messageWriter) extendBlock(kind, member, more string) {
	w.emit("content_block_delta", object{"index": len(w.content), "delta": object{"type": kind, member: more}})
}

func (w *messageWriter) closeBlock(block object) {
	w.emit("content_block_stop", object{"index": len(w.content)})
	w.content = append(w.content, block)
}

func passageBlock(kind passage, text, signed string) object {
	if kind == reasoningPassage {
		return object{"type": "thinking", "thinking": text, "signature": signed}
	}
	return object{"type": "text", "text": text}
}

func (w *messageWriter) openPassage(kind passage) { w.openBlock(passageBlock(kind, "", "")) }

func (w *messageWriter) extendPassage(kind passage, more string) {
	if kind == reasoningPassage {
		w.extendBlock("thinking_delta", "thinking", more)
	} else {
		w.extendBlock("text_delta", "text", more)
	}
}

func (w *messageWriter) closePassage(kind passage, whole string) {
	if kind == reasoningPassage {
		w.extendBlock("signature_delta", "signature", signature)
	} else {
		w.thread.messages = append(w.thread.messages, textMessage(roleAssistant, whole))
	}
	w.closeBlock(passageBlock(kind, whole, signature))
}

// addCall wraps arguments that are not a JSON object, so that the tool fails and the model sees what it wrote.
func (w *messageWriter) addCall(call toolCall) {
	input := json.RawMessage(call.Function.Arguments)
	if !json.Valid(input) || !gjson.ParseBytes(input).IsObject() {
		input = encode(object{"invalid_json": call.Function.Arguments})
	}
	block := object{
		"type": "tool_use", "id": call.ID, "name": call.Function.Name, "input": object{}, "caller": object{"type": "direct"},
	}
	w.openBlock(block)
	w.extendBlock("input_json_delta", "partial_json", string(input))
	block["input"], w.usedTool = input, true
	w.closeBlock(block)
	w.thread.messages = append(w.thread.messages, callMessage(call.ID, call.Function.Name, string(input)))
}

func (w *messageWriter) end(e ending) object {
	stop := object{"stop_reason": "end_turn", "stop_sequence": nil}
	switch {
	case e.cutOff:
		stop["stop_reason"] = "max_tokens"
	case w.usedTool:
		stop["stop_reason"] = "tool_use"
	case e.stopSequence != "" && slices.Contains(w.stopSequences, e.stopSequence):
		stop["stop_reason"], stop["stop_sequence"] = "stop_sequence", e.stopSequence
	}
	w.message["stop_reason"], w.message["stop_sequence"] = stop["stop_reason"], stop["stop_sequence"]
	w.message["content"], w.message["usage"] = w.content, messagesUsage(e.usage)
	w.memory.conversations.Store(w.id, w.thread)
	w.emit("message_delta", object{"delta": stop, "usage": w.message["usage"]})
	w.emit("message_stop", object{})
	return w.message
}

// fail never blames the request, since the provider had begun to answer it.
func (w *messageWriter) fail(e Error) {
	kind := ""
	if e.Status != http.StatusBadRequest {
		kind = errorTypes[e.Status]
	}
	w.emit("error", messagesError(e, kind))
}
