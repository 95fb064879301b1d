package modelapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

// fullReply has reasoning, text and two tool calls, as deltas and as one message.
var fullReply = struct {
	deltas  []string
	message string
}{
	[]string{
		`{"role": "assistant", "content": ""}`, `{"reasoning": "H"}`, `{"reasoning": "m."}`, `{"content": "Look"}`,
		`{"content": [{"type": "text", "text": "ing."}]}`, `{"tool_calls": [` + twoCalls + `]}`,
	},
	`{"reasoning": "Hm.", "content": "Looking.", "tool_calls": [` + twoCalls + `]}`,
}

// readBySDK returns the events as the official client reads them.
func readBySDK(events string) (all []responses.ResponseStreamEventUnion, err error) {
	response := &http.Response{Body: io.NopCloser(strings.NewReader(events))}
	reader := ssestream.NewStream[responses.ResponseStreamEventUnion](ssestream.NewDecoder(response), nil)
	for reader.Next() {
		all = append(all, reader.Current())
	}
	return all, reader.Err()
}

func TestAResponseIsTheSameWholeAndStreamed(t *testing.T) {
	const asked = `{"input": "Hi", "reasoning": {"summary": "auto"}, "stream": %t}`
	var whole responses.Response
	body := answer(read(t, Responses{}, fmt.Sprintf(asked, false), &Memory{}), fullReply.message).Raw
	if err := whole.UnmarshalJSON([]byte(body)); err != nil {
		t.Fatal(err)
	}
	call := read(t, Responses{}, fmt.Sprintf(asked, true), &Memory{})
	early := stream(call, fullReply.deltas...)
	events, err := readBySDK(early + finish(call, false))
	if err != nil || !strings.Contains(early, `"delta":"ing."`) {
		t.Fatalf("%v; before the end came %s", err, early)
	}

	var told []string
	for i, event := range events {
		if told = append(told, strings.TrimPrefix(event.Type, "response.")); event.SequenceNumber != int64(i) {
			t.Errorf("event %d is numbered %d", i, event.SequenceNumber)
		}
		if item := events[len(events)-1].Response.Output[event.OutputIndex]; event.ItemID != "" && event.ItemID != item.ID {
			t.Errorf("%s is not about item %s", event.RawJSON(), item.ID)
		}
	}
	want := "created in_progress output_item.added reasoning_summary_part.added reasoning_summary_text.delta " +
		"reasoning_summary_text.delta reasoning_summary_text.done reasoning_summary_part.done output_item.done " +
		"output_item.added content_part.added output_text.delta output_text.delta output_text.done content_part.done " +
		"output_item.done " + strings.Repeat("output_item.added function_call_arguments.delta "+
		"function_call_arguments.done output_item.done ", 2) + "completed"
	if got := strings.Join(told, " "); got != want {
		t.Errorf("the events are %s", got)
	}
	for _, r := range []responses.Response{whole, events[len(events)-1].Response} {
		first, u := r.Output[2].AsFunctionCall(), r.Usage
		got := fmt.Sprintln(r.Status, r.Model, r.Output[0].AsReasoning().Summary[0].Text, r.OutputText(), len(r.Output),
			first.CallID, first.Name, first.Arguments, u.InputTokens, u.InputTokensDetails.CachedTokens, u.OutputTokens,
			u.OutputTokensDetails.ReasoningTokens, u.TotalTokens)
		if got != `completed m Hm. Looking. 4 a run {"sql":"1"} 100 60 20 5 120`+"\n" {
			t.Errorf("got %s", got)
		}
	}
}

func TestAResponseTellsHowItEnded(t *testing.T) {
	begun := func() (Call, string) {
		call := read(t, Responses{}, `{"input": "Hi", "stream": true}`, &Memory{})
		return call, stream(call, `{"reasoning": "Hm."}`)
	}
	call, events := begun()
	expectJSON(t, eventList(t, events+finish(call, true)).Get(
		"@reverse.0.[type,response.status,response.incomplete_details.reason,response.output.#.[type,status]]").Raw,
		`["response.incomplete", "incomplete", "max_output_tokens", [["message", "incomplete"]]]`)

	call, events = begun()
	events += string(call.Finish(chat.Forwarded{Reply: chat.Reply{Usage: &pb.Usage{Incomplete: true}}}, false))
	expectJSON(t, eventList(t, events).Get("@reverse.0.response.[usage]").Raw, `[null]`)

	call, events = begun()
	events += string(call.Fail(Error{http.StatusBadRequest, "provider_error", "it broke"}))
	expectJSON(t, eventList(t, events).Get("@reverse.[1.type,1.code,0.type,0.response.error.message]").Raw,
		`["error", "provider_error", "response.failed", "it broke"]`)
	if _, err := readBySDK(events); err == nil || !strings.Contains(err.Error(), "it broke") {
		t.Errorf("the client's error is %v", err)
	}
}

func TestEarlierResponsesAndItemsAreRecalledWithinATrial(t *testing.T) {
	const result = `{"type": "function_call_output", "call_id": "a", "output": "7"}`
	memory := &Memory{}
	first := answer(read(t, Responses{},
		`{"instructions": "Old.", "input": "Hi", "reasoning": {"summary": "auto"}}`, memory), fullReply.message)
	references := ""
	for _, id := range first.Get("output.#.id").Array() {
		references += `{"type": "item_reference", "id": ` + id.Raw + `},`
	}
	for _, members := range []string{
		`"previous_response_id": ` + first.Get("id").Raw + `, "input": [` + result + `]`,
		`"input": [{"role": "user", "content": "Hi"}, ` + references + result + `]`,
	} {
		call := read(t, Responses{}, `{"instructions": "New.", `+members+`}`, memory)
		expectJSON(t, gjson.Get(call.Request(), "messages").Raw, `[
			{"role": "system", "content": "New."}, {"role": "user", "content": "Hi"},
			{"role": "assistant", "content": "Looking.", "tool_calls": [`+twoCalls+`]},
			{"role": "tool", "tool_call_id": "a", "content": "7"}]`)
		second := answer(call, `{"content": "Seven."}`)
		third := read(t, Responses{}, `{"input": "Sure?", "previous_response_id": `+second.Get("id").Raw+`}`, memory)
		expectJSON(t, gjson.Get(third.Request(), "messages.#.content").Raw, `["Hi", "Looking.", "7", "Seven.", "Sure?"]`)
		if _, err := (Responses{}).Read(`{`+members+`}`, "m", &Memory{}); err == nil {
			t.Error("another trial recalled them")
		}
	}
	// Otherwise a small request could stand for a huge one.
	_, err := Responses{}.Read(`{"input": [`+references+references+result+`]}`, "m", memory)
	if err == nil || !strings.Contains(err.Error(), "a second time") {
		t.Errorf("a repeated reference gave %v", err)
	}
}
