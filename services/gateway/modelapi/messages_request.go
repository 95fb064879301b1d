package modelapi

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

// Messages is Anthropic's Messages API.
type Messages struct{}

// Read translates a request. Members that Chat Completions has no use for, such as cache_control, are dropped.
func (Messages) Read(body, model string, memory *Memory) (Call, error) {
	members, err := parseBody(body)
	if err != nil {
		return nil, err
	}
	switch {
	case given(members["compaction"]):
		return nil, errors.New("compaction is not served; ask the model for a summary")
	case members["mcp_servers"].Get("0").Exists():
		return nil, errors.New("mcp_servers cannot be metered; connect to them from the agent, and offer their tools")
	}
	request := newChatRequest(members)
	// A thread keeps the system prompt and the tools too. The SDK's tool runner uses one by default.
	if thread := members["thread"]; thread.Get("type").Str == "continue" {
		earlier, err := recall(&memory.conversations, thread.Get("previous_message_id").Str)
		if err != nil {
			return nil, fmt.Errorf("thread.previous_message_id%w", err)
		}
		if request.Messages = earlier.messages; !given(members["tools"]) {
			request.Tools = earlier.tools
		}
	}
	system, err := readText(members["system"])
	if err != nil {
		return nil, fmt.Errorf("system%w", err)
	}
	if system != "" {
		request.Messages = append(request.Messages, textMessage(roleSystem, system))
	}
	turns := members["messages"].Array()
	if !members["messages"].IsArray() || len(turns) == 0 {
		return nil, errors.New("messages must be a list of at least one message")
	}
	for i, turn := range turns {
		more, err := readTurn(turn.Map())
		if err != nil {
			return nil, fmt.Errorf("messages[%d]%w", i, err)
		}
		request.Messages = append(request.Messages, more...)
	}
	request.MaxTokens = members["max_tokens"].Int()
	for _, sequence := range members["stop_sequences"].Array() {
		request.Stop = append(request.Stop, sequence.String())
	}
	// output_format is the name that output_config.format had in beta.
	for _, schema := range []gjson.Result{
		members["output_format"].Get("schema"), members["output_config"].Get("format.schema"),
	} {
		if given(schema) {
			request.ResponseFormat = object{"type": "json_schema", "json_schema": object{
				"name": "output", "schema": rawOr(schema, ""), "strict": fitsStrictMode(schema, 0),
			}}
		}
	}
	if err := readMessagesTools(request, members); err != nil {
		return nil, err
	}
	writer, thinking := newMessageWriter(model, request, memory), members["thinking"].Get("type").Str
	return &translation{
		request: request.marshal(memory), writer: writer, events: &writer.events, memory: memory,
		showReasoning: thinking != "" && thinking != "disabled",
	}, nil
}

// readTurn translates one message. Tools' results come first, as they must follow their calls. An error begins with the
// place in the message.
func readTurn(turn map[string]gjson.Result) ([]message, error) {
	role, content := turn["role"].Str, turn["content"]
	switch {
	case role != roleUser && role != roleAssistant && role != roleSystem:
		return nil, errors.New(".role must be user, assistant or system")
	case content.Type == gjson.String:
		return []message{textMessage(role, content.Str)}, nil
	case !content.IsArray():
		return nil, errors.New(".content must be text or a list")
	}
	var results, rest []message
	for i, value := range content.Array() {
		switch block := value.Map(); block["type"].Str {
		case "text":
			rest = append(rest, textMessage(role, block["text"].Str))
		case "thinking", "redacted_thinking": // Memory has what the provider needs of it.
		case "tool_use":
			rest = append(rest, callMessage(block["id"].Str, block["name"].Str, cmp.Or(block["input"].Raw, "{}")))
		case "tool_result":
			text, err := readText(block["content"])
			if err != nil {
				return nil, fmt.Errorf(".content[%d].content%w", i, err)
			}
			if block["is_error"].Bool() {
				text = "The tool failed: " + text // Chat Completions has no such flag.
			}
			results = append(results, resultMessage(block["tool_use_id"].Str, text))
		default:
			return nil, fmt.Errorf(".content[%d]%w", i, notText(block["type"].Str))
		}
	}
	return append(results, rest...), nil
}

func readMessagesTools(request *chatRequest, members map[string]gjson.Result) error {
	for i, offered := range members["tools"].Array() {
		if kind := offered.Get("type").Str; kind != "" && kind != "custom" {
			return notFunction(i, kind)
		}
		if offered.Get("name").Str == "" {
			return fmt.Errorf("tools[%d] needs a name", i)
		}
		schema := offered.Get("input_schema")
		request.addTool(offered, schema, offered.Get("strict").Bool() && fitsStrictMode(schema, 0))
	}
	choice := members["tool_choice"]
	if choice.Get("disable_parallel_tool_use").Bool() {
		request.ParallelToolCalls = new(false)
	}
	switch kind := choice.Get("type").Str; {
	case !given(choice):
	case kind == "auto", kind == "none":
		request.ToolChoice = kind
	case kind == "any":
		request.ToolChoice = "required"
	case kind == "tool":
		request.ToolChoice = chooseFunction(choice.Get("name").Str)
	default:
		return errors.New("tool_choice.type must be auto, any, tool or none")
	}
	return nil
}

// deepestStrict is how far into a schema's JSON fitsStrictMode looks.
const deepestStrict = 24

// fitsStrictMode reports whether every object in a schema requires all of its properties and allows no others. OpenAI's
// strict mode refuses any other schema, while Anthropic's allows optional properties.
func fitsStrictMode(schema gjson.Result, depth int) bool {
	if schema.Type != gjson.JSON {
		return true
	}
	fits := depth < deepestStrict && (schema.Get("type").Str != "object" ||
		schema.Get("additionalProperties").Type == gjson.False &&
			len(schema.Get("required").Array()) == len(schema.Get("properties").Map()))
	schema.ForEach(func(_, member gjson.Result) bool {
		fits = fits && fitsStrictMode(member, depth+1)
		return fits
	})
	return fits
}
