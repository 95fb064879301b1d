package chat

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Tool is a function that a model may call. Its name is that of its parameters' schema.
type Tool struct {
	Description string
	Parameters  *structured.Schema
}

// ToolCall is a model's call of a tool.
type ToolCall struct {
	// ID is empty for a call that the model wrote as text.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments are as the model wrote them, and need not be JSON.
	Arguments string `json:"arguments"`
	// Echo is as in Message.
	Echo string `json:"echo,omitempty"`
}

// Message is one message of a conversation with tools. Paused runs store it as JSON, so its keys must not change.
type Message struct {
	// Role is user, assistant or tool.
	Role    string     `json:"role"`
	Content string     `json:"content,omitempty"`
	Calls   []ToolCall `json:"calls,omitempty"`
	// CallID names the call whose result this is.
	CallID string `json:"call_id,omitempty"`
	// Echo has the JSON members, each after a comma, that the provider sent and needs back: reasoning and signatures.
	Echo string `json:"echo,omitempty"`
}

// Message returns the reply as the next message of its conversation.
func (r Reply) Message() Message {
	return Message{Role: "assistant", Content: r.Content, Calls: r.Calls, Echo: r.Echo}
}

// Text returns the message for the record: its content, and then a line for each call with its name and arguments.
func (m Message) Text() string {
	text := m.Content
	for _, call := range m.Calls {
		if text != "" {
			text += "\n"
		}
		text += call.Name + " " + call.Arguments
	}
	return text
}

// Transcript returns the request's messages for the record, with any tools first.
func (r Request) Transcript() []*pb.Message {
	if len(r.Tools) == 0 {
		return r.Messages
	}
	messages := append([]*pb.Message{{Role: "tools", Content: string(appendTools(nil, r.Tools))}}, r.Messages...)
	for _, message := range r.Conversation {
		messages = append(messages, &pb.Message{Role: message.Role, Content: message.Text()})
	}
	return messages
}

// Bytes returns the size of all that the model will read, apart from AddedBytes.
func (r Request) Bytes() int {
	// framing allows for what a chat template puts around a call or a result.
	const framing = 40
	size := len(r.Brief)
	for _, message := range r.Transcript() {
		size += len(message.GetContent())
	}
	for _, message := range r.Conversation {
		size += framing + len(message.Echo)
		for _, call := range message.Calls {
			size += framing + len(call.Echo)
		}
	}
	return size
}

func appendTools(out []byte, tools []Tool) []byte {
	out = append(out, '[')
	for i, tool := range tools {
		if i > 0 {
			out = append(out, ',')
		}
		out = fmt.Appendf(out, `{"type":"function","function":{"name":%q,"description":%s,"parameters":%s}}`,
			tool.Parameters.Name(), gjson.AppendJSONString(nil, tool.Description), tool.Parameters.Portable())
	}
	return append(out, ']')
}

var notInName = regexp.MustCompile(`[^\w-]+|^$`)

// appendTo writes the message as JSON. Servers parse the calls in a conversation again, and refuse a request over a
// name or arguments that their own model wrote, so those are made well-formed.
func (m Message) appendTo(out []byte) []byte {
	out = fmt.Appendf(out, `{"role":%q,"content":`, m.Role)
	if m.Content == "" && len(m.Calls) > 0 {
		out = append(out, "null"...)
	} else {
		out = gjson.AppendJSONString(out, m.Content)
	}
	if m.CallID != "" {
		out = gjson.AppendJSONString(append(out, `,"tool_call_id":`...), m.CallID)
	}
	calls := make([]string, len(m.Calls))
	for i, call := range m.Calls {
		arguments := call.Arguments
		if !gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject() {
			arguments = append(structured.Objects(arguments), "{}")[0]
		}
		calls[i] = fmt.Sprintf(`{"id":%s,"type":"function","function":{"name":"%.64s","arguments":%s}%s}`,
			gjson.AppendJSONString(nil, call.ID), notInName.ReplaceAllString(call.Name, "_"),
			gjson.AppendJSONString(nil, arguments), call.Echo)
	}
	if len(calls) > 0 {
		out = fmt.Appendf(out, `,"tool_calls":[%s]`, strings.Join(calls, ","))
	}
	return append(append(out, m.Echo...), '}')
}

// readCalls returns the tool calls of a whole response, each with an id of its own, and the message's Echo.
func (c *Client) readCalls(body gjson.Result) (calls []ToolCall, echo string) {
	message := body.Get("choices.0.message")
	for _, call := range message.Get("tool_calls").Array() {
		id := c.clean(call.Get("id").Str)
		if id == "" || slices.ContainsFunc(calls, func(earlier ToolCall) bool { return earlier.ID == id }) {
			id = rand.Text()[:9] // Mistral takes no other length.
		}
		calls = append(calls, ToolCall{
			ID: id, Name: c.clean(call.Get("function.name").Str), Arguments: c.clean(call.Get("function.arguments").String()),
			Echo: c.members(call, "extra_content", "provider_specific_fields"),
		})
	}
	// DeepSeek and Kimi need reasoning_content, Gemini extra_content, and routers the signed blocks of their upstreams.
	names := []string{"reasoning_content", "reasoning_details", "thinking_blocks", "extra_content"}
	if !message.Get("reasoning_details.0").Exists() {
		names = append(names, "reasoning")
	}
	return calls, c.members(message, names...)
}

// members returns those of an object's named members that are not null, each after a comma.
func (c *Client) members(object gjson.Result, names ...string) (members string) {
	for _, name := range names {
		if value := object.Get(name); value.Type != gjson.Null {
			members += fmt.Sprintf(",%q:%s", name, value.Get("@ugly").Raw)
		}
	}
	return c.clean(members)
}

// CallsInText returns the calls that a model wrote into its content as JSON, where its server did not recognise them.
func CallsInText(content string) (calls []ToolCall) {
	for _, text := range structured.Objects(content) {
		object := gjson.Parse(text)
		if inner := object.Get("function"); inner.IsObject() {
			object = inner
		}
		first := func(names ...string) string {
			for _, name := range names {
				if value := object.Get(name); value.Exists() {
					return value.String()
				}
			}
			return ""
		}
		if name := first("name", "tool", "function"); name != "" {
			// With no member for them, the arguments stand beside the name.
			calls = append(calls, ToolCall{Name: name, Arguments: first("arguments", "parameters", "args", "@this")})
		}
	}
	return calls
}
