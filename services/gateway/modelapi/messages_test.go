package modelapi

import (
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
)

func TestAMessageIsTheSameWholeAndStreamed(t *testing.T) {
	const (
		asked = `{"thinking": {"type": "enabled"}, ` + hello
		usage = `{"input_tokens": 40, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 0,
			"output_tokens": 20, "output_tokens_details": {"thinking_tokens": 5}}`
	)
	whole := answer(read(t, Messages{}, asked+`}`, &Memory{}), fullReply.message)
	expectJSON(t, whole.Get("[type,role,model,stop_reason,usage,content.#.[type,thinking,text,id,name,input]]").Raw,
		`["message", "assistant", "m", "tool_use", `+usage+`, [["thinking", "Hm."], ["text", "Looking."],
		["tool_use", "a", "run", {"sql": "1"}], ["tool_use", "b", "run", {}]]]`)

	call := read(t, Messages{}, asked+`, "stream": true}`, &Memory{})
	events := eventList(t, stream(call, fullReply.deltas...)+finish(call, false))
	expectJSON(t, events.Get("#.[type,index,message.content,content_block.type,content_block.input,delta,usage]").Raw, `[
		["message_start", []], ["content_block_start", 0, "thinking"],
		["content_block_delta", 0, {"type": "thinking_delta", "thinking": "H"}],
		["content_block_delta", 0, {"type": "thinking_delta", "thinking": "m."}],
		["content_block_delta", 0, {"type": "signature_delta", "signature": "`+signature+`"}],
		["content_block_stop", 0], ["content_block_start", 1, "text"],
		["content_block_delta", 1, {"type": "text_delta", "text": "Look"}],
		["content_block_delta", 1, {"type": "text_delta", "text": "ing."}],
		["content_block_stop", 1], ["content_block_start", 2, "tool_use", {}],
		["content_block_delta", 2, {"type": "input_json_delta", "partial_json": "{\"sql\":\"1\"}"}],
		["content_block_stop", 2], ["content_block_start", 3, "tool_use", {}],
		["content_block_delta", 3, {"type": "input_json_delta", "partial_json": "{}"}], ["content_block_stop", 3],
		["message_delta", {"stop_reason": "tool_use", "stop_sequence": null}, `+usage+`], ["message_stop"]]`)
}

func TestAMessageTellsHowItEnded(t *testing.T) {
	const broken = `"message": {"tool_calls": [{"function": {"name": "run", "arguments": "{\"sql"}}]}`
	for _, c := range []struct {
		choice string
		cutOff bool
		want   string
	}{
		{`"message": {"reasoning": "Unasked.", "content": "7"}`, false, `["end_turn", null, [["7"]]]`},
		{`"message": {"content": "7"}, "stop_reason": ";"`, false, `["stop_sequence", ";", [["7"]]]`},
		{`"message": {"reasoning": "Hm"}`, true, `["max_tokens", null, [[""]]]`},
		{broken, true, `["max_tokens", null, [[{"invalid_json": "{\"sql"}]]]`},
	} {
		call := read(t, Messages{}, `{`+hello+`, "stop_sequences": [";"]}`, &Memory{})
		reply := call.Finish(chat.Forwarded{Body: []byte(`{"choices": [{` + c.choice + `}]}`)}, c.cutOff)
		expectJSON(t, gjson.GetBytes(reply, "[stop_reason,stop_sequence,content.#.[text,input]]").Raw, c.want)
	}

	call := read(t, Messages{}, `{`+hello+`, "stream": true}`, &Memory{})
	stream(call, `{"content": "7"}`)
	expectJSON(t, eventList(t, string(call.Fail(Error{http.StatusBadRequest, "provider_error", "it broke"}))).Raw,
		`[{"type": "error", "error": {"type": "api_error", "code": "provider_error", "message": "it broke"}}]`)
}

func TestAThreadKeepsItsSystemPromptToolsAndMessages(t *testing.T) {
	memory := &Memory{}
	first := answer(read(t, Messages{},
		`{"thread": {"type": "create"}, "system": "Be right.", "tools": [{"name": "run"}], `+hello+`}`, memory),
		fullReply.message)
	next := `{"thread": {"type": "continue", "previous_message_id": ` + first.Get("id").Raw + `},
		"messages": [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "7"}]}]}`
	sent := read(t, Messages{}, next, memory).Request()
	expectJSON(t, gjson.Get(sent, "[tools.#.function.name,messages]").Raw, `[["run"], [
		{"role": "system", "content": "Be right."}, {"role": "user", "content": "Hi"},
		{"role": "assistant", "content": "Looking.", "tool_calls": [`+twoCalls+`]},
		{"role": "tool", "tool_call_id": "a", "content": "7"}]]`)
	if _, err := (Messages{}).Read(next, "m", &Memory{}); err == nil {
		t.Error("another trial continued the thread")
	}
}
