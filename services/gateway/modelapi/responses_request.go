package modelapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// Responses is OpenAI's Responses API.
type Responses struct{ openAI }

// Read translates a request. Members that Chat Completions has no use for are dropped.
func (Responses) Read(body, model string, memory *Memory) (Call, error) {
	members, err := parseBody(body)
	if err != nil {
		return nil, err
	}
	switch {
	case given(members["conversation"]):
		return nil, errors.New("conversation is not served; send previous_response_id, or the earlier items as input")
	case given(members["prompt"]):
		return nil, errors.New("prompt names a template that only OpenAI has; send its text as instructions")
	case members["background"].Bool():
		return nil, errors.New("background is not served; wait for the response, or stream it")
	}
	conversation, err := readConversation(members, memory)
	if err != nil {
		return nil, err
	}
	instructions, err := readText(members["instructions"])
	if err != nil {
		return nil, fmt.Errorf("instructions%w", err)
	}
	request := newChatRequest(members)
	if instructions != "" {
		request.Messages = []message{textMessage(roleSystem, instructions)}
	}
	request.Messages = append(request.Messages, conversation...)
	request.MaxTokens = members["max_output_tokens"].Int()
	if request.ResponseFormat, err = readTextFormat(members["text"].Get("format")); err != nil {
		return nil, err
	}
	if err := readResponsesTools(request, members); err != nil {
		return nil, err
	}
	writer := newResponseWriter(members, model, conversation, memory)
	return &translation{
		request: request.marshal(memory), writer: writer, events: &writer.events, memory: memory,
		showReasoning: given(members["reasoning"].Get("summary")),
	}, nil
}

// readConversation returns the previous response's messages and the input's. Instructions are not carried over.
func readConversation(members map[string]gjson.Result, memory *Memory) ([]message, error) {
	var messages []message
	if previous := members["previous_response_id"]; given(previous) {
		earlier, err := recall(&memory.conversations, previous.String())
		if err != nil {
			return nil, fmt.Errorf("previous_response_id%w", err)
		}
		messages = earlier.messages
	}
	input := members["input"]
	if input.Type == gjson.String {
		return append(messages, textMessage(roleUser, input.Str)), nil
	}
	referred := map[string]bool{}
	for i, item := range input.Array() {
		more, err := readItem(item.Map(), memory, referred)
		if err != nil {
			return nil, fmt.Errorf("input[%d]%w", i, err)
		}
		messages = append(messages, more...)
	}
	if len(messages) == 0 {
		return nil, errors.New("input must be text, or a list with at least one message")
	}
	return messages, nil
}

// readItem translates one input item. An error begins with the place in it.
func readItem(item map[string]gjson.Result, memory *Memory, referred map[string]bool) ([]message, error) {
	switch kind, id := item["type"].Str, item["id"].Str; {
	case kind == "item_reference", kind == "" && id != "" && !given(item["role"]):
		if referred[id] {
			return nil, fmt.Errorf(" refers to %q a second time", id)
		}
		referred[id] = true
		earlier, err := recall(&memory.items, id)
		if err != nil {
			return nil, fmt.Errorf(".id%w", err)
		}
		return earlier.messages, nil
	case kind == "message", kind == "":
		role := item["role"].Str
		if role == "developer" {
			role = roleSystem
		}
		if role != roleSystem && role != roleUser && role != roleAssistant {
			return nil, errors.New(".role must be user, assistant, system or developer")
		}
		text, err := readText(item["content"])
		if err != nil {
			return nil, fmt.Errorf(".content%w", err)
		}
		return []message{textMessage(role, text)}, nil
	case kind == "reasoning":
		return nil, nil // Memory has what the provider needs of it.
	case kind != "function_call" && kind != "function_call_output":
		return nil, notText(kind)
	case item["call_id"].Str == "":
		return nil, errors.New(" needs a call_id")
	case kind == "function_call":
		return []message{callMessage(item["call_id"].Str, item["name"].Str, cmp.Or(item["arguments"].String(), "{}"))}, nil
	}
	text, err := readText(item["output"])
	if err != nil {
		return nil, fmt.Errorf(".output%w", err)
	}
	return []message{resultMessage(item["call_id"].Str, text)}, nil
}

func readTextFormat(format gjson.Result) (object, error) {
	switch kind := format.Get("type").Str; kind {
	case "", "text":
		return nil, nil
	case "json_object":
		return object{"type": kind}, nil
	case "json_schema":
		described := object{}
		for _, name := range []string{"name", "description", "schema", "strict"} {
			if value := format.Get(name); given(value) {
				described[name] = rawOr(value, "")
			}
		}
		return object{"type": kind, "json_schema": described}, nil
	}
	return nil, errors.New("text.format.type must be text, json_object or json_schema")
}

func readResponsesTools(request *chatRequest, members map[string]gjson.Result) error {
	for i, offered := range members["tools"].Array() {
		if kind := offered.Get("type").Str; kind != "function" {
			return notFunction(i, kind)
		}
		if offered.Get("name").Str == "" {
			return fmt.Errorf("tools[%d] needs a name beside its type", i)
		}
		request.addTool(offered, offered.Get("parameters"), offered.Get("strict").Bool())
	}
	// Parallel calls are every provider's default, and not all of them know the member.
	if members["parallel_tool_calls"].Type == gjson.False {
		request.ParallelToolCalls = new(false)
	}
	switch choice := members["tool_choice"]; {
	case !given(choice):
	case choice.Type == gjson.String:
		request.ToolChoice = choice.Str
	case choice.Get("type").Str == "function":
		request.ToolChoice = chooseFunction(choice.Get("name").Str)
	case choice.Get("type").Str == "allowed_tools":
		allowed := map[string]bool{}
		for _, name := range choice.Get("tools.#.name").Array() {
			allowed[name.Str] = true
		}
		request.Tools = slices.DeleteFunc(request.Tools, func(t tool) bool { return !allowed[t.Function.Name] })
		request.ToolChoice = cmp.Or(choice.Get("mode").Str, "auto")
	default:
		return errors.New("tool_choice must be none, auto, required, a function or allowed_tools")
	}
	return nil
}
