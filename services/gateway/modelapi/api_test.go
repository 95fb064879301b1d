package modelapi

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

var billed = &pb.Usage{InputTokens: 100, CachedTokens: 60, OutputTokens: 20, ReasoningTokens: 5}

func read(t testing.TB, api API, body string, memory *Memory) Call {
	t.Helper()
	call, err := api.Read(body, "m", memory)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

// answer gives a call the provider's whole message, and returns the agent's reply.
func answer(call Call, message string) gjson.Result {
	body := `{"choices": [{"message": ` + message + `}]}`
	return gjson.ParseBytes(call.Finish(chat.Forwarded{Reply: chat.Reply{Usage: billed}, Body: []byte(body)}, false))
}

// stream gives a call the provider's deltas, and returns the events so far.
func stream(call Call, deltas ...string) (events string) {
	for _, delta := range deltas {
		events += string(call.Chunk([]byte(`{"choices": [{"delta": ` + delta + `}]}`)))
	}
	return events
}

func finish(call Call, cutOff bool) string {
	return string(call.Finish(chat.Forwarded{Reply: chat.Reply{Usage: billed}}, cutOff))
}

// eventList returns the events' data as a JSON list, and checks that each is named after its type.
func eventList(t *testing.T, events string) gjson.Result {
	t.Helper()
	var all []string
	for event := range strings.SplitSeq(strings.TrimSuffix(events, "\n\n"), "\n\n") {
		name, data, _ := strings.Cut(event, "\ndata: ")
		if strings.Contains(data, "\n") || name != "event: "+gjson.Get(data, "type").Str {
			t.Errorf("a malformed event: %s", event)
		}
		all = append(all, data)
	}
	return gjson.Parse("[" + strings.Join(all, ",") + "]")
}

func expectJSON(t *testing.T, got, want string) {
	t.Helper()
	var gotValue, wantValue any
	if err := json.Unmarshal([]byte(want), &wantValue); err != nil {
		t.Fatalf("%v in %s", err, want)
	}
	_ = json.Unmarshal([]byte(got), &gotValue) // What is not JSON differs.
	if diff := cmp.Diff(wantValue, gotValue); diff != "" {
		t.Errorf("got %s\n%s", got, diff)
	}
}

const (
	schema   = `{"type": "object", "properties": {"sql": {}}, "required": ["sql"], "additionalProperties": false}`
	twoCalls = `{"id": "a", "type": "function", "function": {"name": "run", "arguments": "{\"sql\":\"1\"}"}},
		{"id": "b", "type": "function", "function": {"name": "run", "arguments": "{}"}}`
	// toolLoop is the Chat Completions request that both APIs' fullest requests must become.
	toolLoop = `{
		"messages": [
			{"role": "system", "content": "Be right.\n\nBe brief."}, {"role": "user", "content": "How many <ü>?"},
			{"role": "assistant", "content": "Looking.", "tool_calls": [` + twoCalls + `]},
			{"role": "tool", "tool_call_id": "a", "content": "7"}, {"role": "tool", "tool_call_id": "b", "content": ""},
			{"role": "user", "content": "Go on."}],
		"tools": [{"type": "function",
			"function": {"name": "run", "description": "Runs.", "strict": true, "parameters": ` + schema + `}}],
		"tool_choice": {"type": "function", "function": {"name": "run"}}, "parallel_tool_calls": false,
		"response_format": {"type": "json_schema",
			"json_schema": {"name": "output", "strict": true, "schema": ` + schema + `}},
		"max_tokens": 50, "temperature": 0, "top_p": 0.5, "stream": true}`
	responsesLoop = `{
		"model": "dearer", "instructions": "Be right.", "include": [], "store": false, "service_tier": "priority",
		"reasoning": {"effort": "high"}, "previous_response_id": null,
		"input": [
			{"role": "developer", "content": "Be brief."},
			{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "How many <\u00fc>?"}]},
			{"type": "reasoning", "id": "rs_1", "summary": []},
			{"id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": "Looking."}]},
			{"type": "function_call", "id": "fc_1", "call_id": "a", "name": "run", "arguments": "{\"sql\":\"1\"}"},
			{"type": "function_call", "call_id": "b", "name": "run", "arguments": ""},
			{"type": "function_call_output", "call_id": "a", "output": [{"type": "input_text", "text": "7"}]},
			{"type": "function_call_output", "call_id": "b", "output": ""}, {"role": "user", "content": "Go on."}],
		"tools": [{"type": "function", "name": "run", "description": "Runs.", "strict": true, "parameters": ` + schema + `}],
		"tool_choice": {"type": "function", "name": "run"}, "parallel_tool_calls": false,
		"text": {"verbosity": "low",
			"format": {"type": "json_schema", "name": "output", "strict": true, "schema": ` + schema + `}},
		"max_output_tokens": 50, "temperature": 0, "top_p": 0.5, "stream": true}`
	messagesLoop = `{
		"model": "dearer", "metadata": {"user_id": "u"}, "top_k": 3, "thinking": {"type": "adaptive"},
		"system": [{"type": "text", "text": "Be right."},
			{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
		"messages": [
			{"role": "user", "content": "How many <ü>?"},
			{"role": "assistant", "content": [
				{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": "Looking."},
				{"type": "tool_use", "id": "a", "name": "run", "input": {"sql":"1"}},
				{"type": "tool_use", "id": "b", "name": "run", "input": {}}]},
			{"role": "user", "content": [
				{"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "7"}]},
				{"type": "text", "text": "Go on."}, {"type": "tool_result", "tool_use_id": "b"}]}],
		"tools": [{"name": "run", "description": "Runs.", "strict": true, "input_schema": ` + schema + `}],
		"tool_choice": {"type": "tool", "name": "run", "disable_parallel_tool_use": true},
		"output_config": {"effort": "max", "format": {"type": "json_schema", "schema": ` + schema + `}},
		"max_tokens": 50, "temperature": 0, "top_p": 0.5, "stream": true}`
	hello = `"messages": [{"role": "user", "content": "Hi"}]`
)

func TestRequestsBecomeChatCompletions(t *testing.T) {
	const (
		functions = `"input": "Hi", "tools": [{"type": "function", "name": "a"}, {"type": "function", "name": "b"}]`
		optional  = `{"type": "object", "properties": {"a": {}}, "additionalProperties": false}`
	)
	for name, c := range map[string]struct {
		api              API
		body, path, want string
	}{
		"a Responses loop": {Responses{}, responsesLoop, "@this", toolLoop},
		"a Messages loop":  {Messages{}, messagesLoop, "@this", toolLoop},
		"a string, and no tools to choose from": {
			Responses{}, `{"input": "Hi", "tools": [], "tool_choice": "auto", "parallel_tool_calls": false, "top_p": null}`,
			"@this", `{` + hello + `}`,
		},
		"allowed tools": {
			Responses{}, `{` + functions + `, "tool_choice": {"type": "allowed_tools", "mode": "required", ` +
				`"tools": [{"type": "function", "name": "b"}]}}`,
			"[tools.#.function.name,tools.0.function.parameters.type,tool_choice]", `[["b"], "object", "required"]`,
		},
		"any object": {
			Responses{}, `{"input": "Hi", "text": {"format": {"type": "json_object"}}}`,
			"response_format", `{"type": "json_object"}`,
		},
		"any tool, and stops": {
			Messages{}, `{` + hello + `, "tools": [{"name": "a"}], "tool_choice": {"type": "any"}, "stop_sequences": [";"]}`,
			"[tool_choice,stop]", `["required", [";"]]`,
		},
		"optional properties are not strict": {
			Messages{}, `{` + hello + `, "output_format": {"schema": {"type": "array", "items": ` + optional + `}}}`,
			"response_format.json_schema.strict", "false",
		},
		"a failed tool": {
			Messages{}, `{"messages": [{"role": "user", "content": [` +
				`{"type": "tool_result", "tool_use_id": "a", "is_error": true, "content": "no"}]}]}`,
			"messages.#.content", `["The tool failed: no"]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectJSON(t, gjson.Get(read(t, c.api, c.body, &Memory{}).Request(), c.path).Raw, c.want)
		})
	}
}

func TestWhatCannotBeMeteredOrReadIsRefusedWithItsPlace(t *testing.T) {
	const picture = `[{"type": "text", "text": "See"}, {"type": "image"}]`
	for api, cases := range map[API]map[string]string{
		Responses{}: {
			`[]`: "JSON object", `{"input": "Hi"`: "JSON object", `{}`: "input must be",
			`{"input": ` + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5) + `}`: "JSON object",
			`{"input": [{"role": "user", "content": ` + picture + `}]}`:              "input[0].content[1] has the type",
			`{"input": [{"role": "tool", "content": ""}]}`:                           "input[0].role must be",
			`{"input": [{"role": "user", "content": 3}]}`:                            "input[0].content must be text",
			`{"input": [{"type": "web_search_call"}]}`:                               "input[0] has the type",
			`{"input": [{"type": "function_call_output"}]}`:                          "input[0] needs a call_id",
			`{"input": [{"id": "msg_1"}]}`:                                           `input[0].id is "msg_1"`,
			`{"input": "Hi", "previous_response_id": "resp_1"}`:                      `previous_response_id is "resp_1"`,
			`{"input": "Hi", "tools": [{"type": "mcp"}]}`:                            `tools[0] has the type "mcp"`,
			`{"input": "Hi", "tools": [{"type": "function", "function": {}}]}`:       "tools[0] needs a name",
			`{"input": "Hi", "tool_choice": {"type": "file_search"}}`:                "tool_choice must be",
			`{"input": "Hi", "text": {"format": {"type": "grammar"}}}`:               "text.format.type",
			`{"input": "Hi", "background": true}`:                                    "background",
			`{"input": "Hi", "conversation": "conv_1"}`:                              "conversation",
			`{"prompt": {"id": "pmpt_1"}}`:                                           "prompt",
		},
		Messages{}: {
			`{"system": "Hi"}`: "messages must be", `{"messages": [{"role": "user"}]}`: "messages[0].content must be",
			`{"messages": [{"role": "user", "content": ` + picture + `}]}`: `messages[0].content[1] has the type "image"`,
			`{"messages": [{"role": "user", "content": [{"type": "tool_result", "content": ` + picture + `}]}]}`: "" +
				"messages[0].content[0].content[1] has",
			`{` + hello + `, "tools": [{"type": "web_search_20250305", "name": "w"}]}`: "tools[0] has the type",
			`{` + hello + `, "mcp_servers": [{}]}`:                                     "mcp_servers",
			`{` + hello + `, "tool_choice": "auto"}`:                                   "tool_choice.type",
		},
	} {
		for body, want := range cases {
			if _, err := api.Read(body, "m", &Memory{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.100s: got %v, want %q", body, err, want)
			}
		}
	}
}

func TestToolCallsAreToldApartHoweverAProviderStreamsThem(t *testing.T) {
	piece := func(head, name, arguments string) string {
		return fmt.Sprintf(`{"tool_calls": [{%s "function": {"name": %q, "arguments": %q}}]}`, head, name, arguments)
	}
	for name, deltas := range map[string][]string{
		"interleaved": {
			piece(`"index": 0, "id": "a",`, "f", `{"n"`), piece(`"index": 1, "id": "b",`, "g", `{"n":`),
			piece(`"index": 0,`, "", ":1}"), piece(`"index": 1,`, "", "2}"),
		},
		"at one index":    {piece(`"id": "a",`, "f", ""), piece("", "", `{"n":1}`), piece(`"id": "b",`, "g", `{"n":2}`)},
		"with no ids":     {piece("", "f", `{"n":1}`), piece("", "g", `{"n":2}`)},
		"with one id":     {piece(`"id": "a",`, "f", `{"n":1}`), piece(`"index": 1, "id": "a",`, "g", `{"n":2}`)},
		"with names anew": {piece("", "f", `{"n"`), piece("", "f", ":1}"), piece("", "f", ""), piece("", "g", `{"n":2}`)},
	} {
		t.Run(name, func(t *testing.T) {
			call := read(t, Responses{}, `{"input": "Hi", "stream": true}`, &Memory{})
			output := eventList(t, stream(call, deltas...)+finish(call, false)).Get("@reverse.0.response.output")
			expectJSON(t, output.Get("#.[name,arguments]").Raw, `[["f", "{\"n\":1}"], ["g", "{\"n\":2}"]]`)
			if a, b := output.Get("0.call_id").Str, output.Get("1.call_id").Str; a == "" || b == "" || a == b {
				t.Errorf("the calls' ids are %q and %q", a, b)
			}
		})
	}
}

func TestAProviderIsSentBackWhatItAttachedToItsCalls(t *testing.T) {
	const said = `{"role": "assistant", "content": null, "reasoning_content": "Hm.", "reasoning_details": [{"data": "x"}],
		"tool_calls": [{"id": "a", "type": "function", "function": {"name": "run", "arguments": "{}"},
			"extra_content": {"google": {"thought_signature": "s"}}}]}`
	memory := &Memory{}
	content := answer(read(t, Messages{}, `{`+hello+`}`, memory), said).Get("content").Raw
	next := read(t, Messages{}, `{"messages": [{"role": "assistant", "content": `+content+`}]}`, memory)
	expectJSON(t, gjson.Get(next.Request(), "messages.0").Raw, said)
}

func FuzzAnyRequestAndReplyGiveJSONOrARefusal(f *testing.F) {
	f.Add(responsesLoop, fullReply.message)
	f.Add(messagesLoop, fullReply.message)
	f.Add(`{"input": {"role": "user"}, "messages": [{"role": "user", "content": []}]}`, `{"tool_calls": [1, null]}`)
	f.Fuzz(func(t *testing.T, request, said string) {
		for _, api := range []API{Responses{}, Messages{}} {
			call, err := api.Read(request, "m", &Memory{})
			if err != nil || !json.Valid([]byte(said)) {
				continue
			}
			reply := string(call.Finish(chat.Forwarded{Body: []byte(`{"choices": [{"message": ` + said + `}]}`)}, true))
			if gjson.Get(call.Request(), "stream").Bool() {
				reply = eventList(t, reply).Raw
			}
			if !json.Valid([]byte(call.Request())) || !json.Valid([]byte(reply)) {
				t.Errorf("the request is %s and the reply %s", call.Request(), reply)
			}
		}
	})
}

// BenchmarkCall translates a request with 40 KB of text and 20 tool calls, and a reply of 100 chunks.
func BenchmarkCall(b *testing.B) {
	brief, rows := strings.Repeat(`orders(id integer, \"status\" text)\n`, 800), strings.Repeat(`Kazan | 15260\n`, 35)
	var items, turns string
	for i := range 20 {
		items += fmt.Sprintf(`,{"type": "function_call", "call_id": "%d", "name": "run", "arguments": "{}"},`+
			`{"type": "function_call_output", "call_id": "%[1]d", "output": "%s"}`, i, rows)
		turns += fmt.Sprintf(`,{"role": "assistant", "content": [{"type": "tool_use", "id": "%d", "name": "run"}]},`+
			`{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "%[1]d", "content": "%s"}]}`, i, rows)
	}
	const question = `[{"role": "user", "content": "How many?"}`
	for api, members := range map[API]string{
		Responses{}: `"instructions": "` + brief + `", "input": ` + question + items + `]`,
		Messages{}:  `"system": "` + brief + `", "messages": ` + question + turns + `]`,
	} {
		b.Run(fmt.Sprintf("%T/whole", api), func(b *testing.B) {
			for b.Loop() {
				answer(read(b, api, `{`+members+`}`, &Memory{}), `{"content": "`+rows+`"}`)
			}
		})
		b.Run(fmt.Sprintf("%T/streamed", api), func(b *testing.B) {
			for b.Loop() {
				call := read(b, api, `{"stream": true, `+members+`}`, &Memory{})
				for range 100 {
					stream(call, `{"content": " word"}`)
				}
				finish(call, false)
			}
		})
	}
}
