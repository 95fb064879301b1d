package probing

import (
	"strconv"
	"testing"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/model/endpoints"
)

const groqCapReached = "max completion tokens reached before generating a valid document"

func groqFailure(message, generation string) chattest.Response {
	if message == "" {
		message = "Failed to generate JSON. Please adjust your prompt. See 'failed_generation' for more details."
	}
	return chattest.With(chattest.Failure(400, "json_validate_failed", message), "error.failed_generation",
		strconv.Quote(generation))
}

// groq is a model that needs so many output tokens, on a server that withholds JSON which the cap cut off.
func groq(needs int64, generation string) chattest.Script {
	return func(r chattest.Request) chattest.Response {
		if r.Get("response_format").Exists() && r.Get("max_tokens").Int() < needs {
			return groqFailure("", generation)
		}
		return chattest.OK
	}
}

func TestStructuredOutputIsKeptWhereCutOffJSONIsAnError(t *testing.T) {
	for _, generation := range []string{groqCapReached, "", `{"answer":"1, 2, 3`} {
		wire := mustProbe(t, endpoints.Provider{}, groq(100, generation))
		if wantWarning(t, wire, ""); wire.GetJsonMode() != endpoints.ModeSchema || wire.GetEasyQuestion() != nil {
			t.Errorf("after %q: got %v", generation, wire)
		}
		wire = mustProbe(t, endpoints.Provider{}, groq(2000, generation))
		easy := wire.GetEasyQuestion()
		if wantWarning(t, wire, ""); wire.GetJsonMode() != endpoints.ModeSchema || !easy.GetCutOff() ||
			easy.GetOutputTokens() != 700 {
			t.Errorf("a model that thinks past the cap, after %q: got %v", generation, wire)
		}
	}
}

func TestAWithheldReplyIsTreatedAsAnyOther(t *testing.T) {
	for _, c := range []struct {
		message, generation, content string
		kind                         chat.Kind
	}{
		{"", groqCapReached, "", chat.Truncated},
		{"", `{"sql":"SELECT`, `{"sql":"SELECT`, chat.Truncated},
		{groqCapReached + ": the output was truncated", `{"why":"x"}`, `{"why":"x"}`, chat.Truncated},
		{"", "Sure! " + chattest.Answer, "Sure! " + chattest.Answer, 0},
	} {
		client, _ := chattest.Connect(t, endpoints.Provider{}, chattest.Always(groqFailure(c.message, c.generation)))
		reply, err := client.Complete(t.Context(), chattest.Model(), chattest.Question("How many orders?"))
		if chat.KindOf(err) != c.kind || reply.Content != c.content || !reply.Usage.GetIncomplete() {
			t.Errorf("%+v: got %+v, %v", c, reply, err)
		}
	}
}
