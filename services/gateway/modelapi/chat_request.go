package modelapi

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	roleSystem    = "system"
	roleUser      = "user"
	roleAssistant = "assistant"
	roleTool      = "tool"
)

// chatRequest is the Chat Completions request that another API's is translated to.
type chatRequest struct {
	Messages          []message       `json:"messages"`
	Tools             []tool          `json:"tools,omitempty"`
	ToolChoice        any             `json:"tool_choice,omitempty"`
	ParallelToolCalls *bool           `json:"parallel_tool_calls,omitempty"`
	ResponseFormat    object          `json:"response_format,omitempty"`
	MaxTokens         int64           `json:"max_tokens,omitempty"`
	Temperature       json.RawMessage `json:"temperature,omitempty"`
	TopP              json.RawMessage `json:"top_p,omitempty"`
	Stop              []string        `json:"stop,omitempty"`
	Stream            bool            `json:"stream,omitempty"`
}

type message struct {
	Role string `json:"role"`
	// Content is nil only beside tool calls.
	Content    *string    `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	reasoning
}

// reasoning is what some providers must be sent back with their tool calls: DeepSeek the first, OpenRouter the second.
type reasoning struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// ExtraContent holds the signature that Gemini must be sent back.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Strict      bool            `json:"strict,omitempty"`
}

// newChatRequest takes the members that have the same name and meaning in every API.
func newChatRequest(members map[string]gjson.Result) *chatRequest {
	return &chatRequest{
		Temperature: rawOr(members["temperature"], ""), TopP: rawOr(members["top_p"], ""), Stream: members["stream"].Bool(),
	}
}

func textMessage(role, text string) message { return message{Role: role, Content: &text} }

func callMessage(id, name, arguments string) message {
	call := toolCall{ID: id, Type: "function"}
	call.Function.Name, call.Function.Arguments = name, arguments
	return message{Role: roleAssistant, ToolCalls: []toolCall{call}}
}

func resultMessage(callID, text string) message {
	return message{Role: roleTool, ToolCallID: callID, Content: &text}
}

// addTool offers the model a function, described by its name and description.
func (r *chatRequest) addTool(described, parameters gjson.Result, strict bool) {
	r.Tools = append(r.Tools, tool{"function", function{
		Name: described.Get("name").Str, Description: described.Get("description").Str,
		Parameters: rawOr(parameters, `{"type":"object","properties":{}}`), Strict: strict,
	}})
}

func chooseFunction(name string) object {
	return object{"type": "function", "function": object{"name": name}}
}

// marshal returns the request's JSON, with what the provider itself attached to the tool calls in it.
func (r chatRequest) marshal(memory *Memory) string {
	r.Messages = joinTurns(r.Messages)
	memory.restore(r.Messages)
	if len(r.Tools) == 0 {
		r.ToolChoice, r.ParallelToolCalls = nil, nil // OpenAI refuses these without tools.
	}
	return string(encode(r))
}

// joinTurns makes one message of neighbours with the same role. Parallel calls must be in one message, and many chat
// templates allow only one system message and no two turns alike.
func joinTurns(messages []message) (joined []message) {
	for len(messages) > 0 {
		turn := message{Role: messages[0].Role, ToolCallID: messages[0].ToolCallID}
		var texts []string
		for len(messages) > 0 && messages[0].Role == turn.Role && (turn.Role != roleTool || len(texts) == 0) {
			if text := messages[0].Content; text != nil {
				texts = append(texts, *text)
			}
			turn.ToolCalls, messages = append(turn.ToolCalls, messages[0].ToolCalls...), messages[1:]
		}
		if text := joinTexts(texts); text != "" || turn.ToolCalls == nil {
			turn.Content = &text
		}
		joined = append(joined, turn)
	}
	return joined
}

func joinTexts(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// readText returns content that is a string, or a list of parts with text. An error begins with the place in it.
func readText(content gjson.Result) (string, error) {
	switch {
	case content.Type == gjson.String || !given(content):
		return content.Str, nil
	case !content.IsArray():
		return "", fmt.Errorf(" must be text or a list, not %.40s", content.Raw)
	}
	var texts []string
	for i, part := range content.Array() {
		switch kind := part.Get("type").Str; kind {
		case "text", "input_text", "output_text":
			texts = append(texts, part.Get("text").Str)
		case "refusal":
			texts = append(texts, part.Get("refusal").Str)
		default:
			return "", fmt.Errorf("[%d]%w", i, notText(kind))
		}
	}
	return joinTexts(texts), nil
}

func notText(kind string) error {
	return fmt.Errorf(" has the type %.40q: only text, function calls and their results can be metered", kind)
}

func notFunction(index int, kind string) error {
	return fmt.Errorf("tools[%d] has the type %.40q: only functions that the agent defines and runs itself can be metered",
		index, kind)
}
