package modelapi

import (
	"maps"
	"time"

	"github.com/tidwall/gjson"
)

// echoed has the members of a request that its response repeats, with their defaults.
var echoed = map[string]string{
	"instructions": "null", "max_output_tokens": "null", "metadata": "{}", "parallel_tool_calls": "true",
	"previous_response_id": "null", "reasoning": "null", "store": "true", "temperature": "null",
	"text": `{"format":{"type":"text"}}`, "tool_choice": `"auto"`, "tools": "[]", "top_p": "null",
	"truncation": `"disabled"`,
}

// passageShapes has what tells an output message from a reasoning item, whose summary is given the model's reasoning.
var passageShapes = map[passage]struct{ idPrefix, indexName, partEvent, textEvent string }{
	textPassage:      {"msg", "content_index", "response.content_part", "response.output_text"},
	reasoningPassage: {"rs", "summary_index", "response.reasoning_summary_part", "response.reasoning_summary_text"},
}

// responseWriter is the replyWriter of the Responses API.
type responseWriter struct {
	events
	sequence int
	id       string
	response object
	output   []object
	// itemID is that of the item being written.
	itemID string
	// conversation is what a request that follows this response begins with.
	conversation []message
	memory       *Memory
}

func newResponseWriter(members map[string]gjson.Result, model string, input []message, memory *Memory) *responseWriter {
	w := &responseWriter{id: newID("resp"), output: []object{}, conversation: input, memory: memory}
	w.on = members["stream"].Bool()
	w.response = object{
		"id": w.id, "object": "response", "created_at": time.Now().Unix(), "model": model,
		"error": nil, "incomplete_details": nil, "usage": nil,
	}
	for name, fallback := range echoed {
		if value := members[name]; value.Type == gjson.String {
			w.response[name] = value.Str // Long instructions encode faster as text.
		} else {
			w.response[name] = rawOr(value, fallback)
		}
	}
	return w
}

func (w *responseWriter) emit(name string, fields object) {
	fields["sequence_number"] = w.sequence
	w.sequence++
	w.events.emit(name, fields)
}

func (w *responseWriter) emitResponse(name, status string) {
	w.response["status"], w.response["output"] = status, w.output
	w.emit(name, object{"response": w.response})
}

// emitInItem emits an event about a part of the item being written.
func (w *responseWriter) emitInItem(name string, fields object) {
	fields["item_id"], fields["output_index"] = w.itemID, len(w.output)
	w.emit(name, fields)
}

func (w *responseWriter) openItem(idPrefix string, item object) {
	w.itemID = newID(idPrefix)
	item["id"], item["status"] = w.itemID, "in_progress"
	w.emit("response.output_item.added", object{"output_index": len(w.output), "item": item})
}

// closeItem adds an item to the output. said is what it is in a later request.
func (w *responseWriter) closeItem(item object, said ...message) {
	item["id"], item["status"] = w.itemID, "completed"
	w.memory.items.Store(w.itemID, history{messages: said})
	w.emit("response.output_item.done", object{"output_index": len(w.output), "item": item})
	w.output, w.conversation = append(w.output, item), append(w.conversation, said...)
}

func (w *responseWriter) begin() {
	w.emitResponse("response.created", "in_progress")
	w.emitResponse("response.in_progress", "in_progress")
}

func passageItem(kind passage, parts []object) object {
	if kind == reasoningPassage {
		return object{"type": "reasoning", "summary": parts}
	}
	return object{"type": "message", "role": roleAssistant, "content": parts}
}

func passagePart(kind passage, text string) object {
	if kind == reasoningPassage {
		return object{"type": "summary_text", "text": text}
	}
	return object{"type": "output_text", "text": text, "annotations": []any{}, "logprobs": []any{}}
}

func (w *responseWriter) emitPart(kind passage, step, text string) {
	shape := passageShapes[kind]
	w.emitInItem(shape.partEvent+step, object{shape.indexName: 0, "part": passagePart(kind, text)})
}

func (w *responseWriter) emitText(kind passage, step, member, text string) {
	shape := passageShapes[kind]
	fields := object{shape.indexName: 0, member: text}
	if kind == textPassage {
		fields["logprobs"] = []any{}
	}
	w.emitInItem(shape.textEvent+step, fields)
}

func (w *responseWriter) openPassage(kind passage) {
	w.openItem(passageShapes[kind].idPrefix, passageItem(kind, []object{}))
	w.emitPart(kind, ".added", "")
}

func (w *responseWriter) extendPassage(kind passage, more string) {
	w.emitText(kind, ".delta", "delta", more)
}

func (w *responseWriter) closePassage(kind passage, whole string) {
	w.emitText(kind, ".done", "text", whole)
	w.emitPart(kind, ".done", whole)
	var said []message
	if kind == textPassage {
		said = []message{textMessage(roleAssistant, whole)}
	}
	w.closeItem(passageItem(kind, []object{passagePart(kind, whole)}), said...)
}

func (w *responseWriter) addCall(call toolCall) {
	name, arguments := call.Function.Name, call.Function.Arguments
	item := object{"type": "function_call", "call_id": call.ID, "name": name, "arguments": ""}
	w.openItem("fc", item)
	w.emitInItem("response.function_call_arguments.delta", object{"delta": arguments})
	w.emitInItem("response.function_call_arguments.done", object{"name": name, "arguments": arguments})
	item["arguments"] = arguments
	w.closeItem(item, callMessage(call.ID, name, arguments))
}

func (w *responseWriter) end(e ending) object {
	if usage := e.usage; !usage.GetIncomplete() {
		w.response["usage"] = object{
			"input_tokens": usage.GetInputTokens(), "output_tokens": usage.GetOutputTokens(), "total_tokens": usage.Tokens(),
			"input_tokens_details":  object{"cached_tokens": usage.GetCachedTokens(), "cache_write_tokens": 0},
			"output_tokens_details": object{"reasoning_tokens": usage.GetReasoningTokens()},
		}
	}
	status := "completed"
	if e.cutOff {
		status, w.response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
		w.output[len(w.output)-1]["status"] = status
	}
	w.memory.conversations.Store(w.id, history{messages: w.conversation})
	w.emitResponse("response."+status, status)
	return w.response
}

// fail has the error both in the event, as the API's reference does, and under "error", which makes SDKs raise it.
func (w *responseWriter) fail(e Error) {
	event := object{"error": openAIError(e)}
	maps.Copy(event, openAIError(e))
	w.emit("error", event)
	w.response["error"] = object{"code": "server_error", "message": e.Message}
	w.emitResponse("response.failed", "failed")
}
