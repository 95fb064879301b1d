package llm

import (
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/llm/llmtest"
)

const groqCapReached = "max completion tokens reached before generating a valid document"

func groqFailure(message, generation string) llmtest.Response {
	if message == "" {
		message = "Failed to generate JSON. Please adjust your prompt. See 'failed_generation' for more details."
	}
	return with(llmtest.Failure(400, "json_validate_failed", message), "error.failed_generation",
		strconv.Quote(generation))
}

// groq is a model that needs so many output tokens, on a server that withholds JSON which the cap cut off.
func groq(needs int64, generation string) llmtest.Script {
	return func(r llmtest.Request) llmtest.Response {
		if r.Get("response_format").Exists() && r.Get("max_tokens").Int() < needs {
			return groqFailure("", generation)
		}
		return fine
	}
}

func TestStructuredOutputIsKeptWhereCutOffJSONIsAnError(t *testing.T) {
	for _, generation := range []string{groqCapReached, "", `{"answer":"1, 2, 3`} {
		wire := mustProbe(t, Provider{}, groq(100, generation))
		if wantWarning(t, wire, ""); wire.GetJsonMode() != modeSchema || wire.GetEasyQuestion() != nil {
			t.Errorf("after %q: got %v", generation, wire)
		}
		wire = mustProbe(t, Provider{}, groq(2000, generation))
		easy := wire.GetEasyQuestion()
		if wantWarning(t, wire, ""); wire.GetJsonMode() != modeSchema || !easy.GetCutOff() || easy.GetOutputTokens() != 700 {
			t.Errorf("a model that thinks past the cap, after %q: got %v", generation, wire)
		}
	}
}

func TestAWithheldReplyIsTreatedAsAnyOther(t *testing.T) {
	for _, c := range []struct {
		message, generation, content string
		kind                         Kind
	}{
		{"", groqCapReached, "", Truncated},
		{"", `{"sql":"SELECT`, `{"sql":"SELECT`, Truncated},
		{groqCapReached + ": the output was truncated", `{"why":"x"}`, `{"why":"x"}`, Truncated},
		{"", "Sure! " + mockAnswer, "Sure! " + mockAnswer, 0},
	} {
		client, _ := serve(t, Provider{}, llmtest.Always(groqFailure(c.message, c.generation)))
		reply, err := client.Complete(t.Context(), testModel(), testRequest("How many orders?"))
		if KindOf(err) != c.kind || reply.Content != c.content || !reply.Usage.GetIncomplete() {
			t.Errorf("%+v: got %+v, %v", c, reply, err)
		}
	}
}

func TestARetiredModelIsUnknown(t *testing.T) {
	client, server := serve(t, Provider{Preset: "deepseek"}, llmtest.Always(llmtest.Failure(400, "invalid_request_error",
		"The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed deepseek-chat.")))
	_, err := client.Probe(t.Context(), testModel(), 700)
	if wantCause(t, err, notFound); !usererr.Is(err) || !strings.Contains(err.Error(), "deepseek-flash") {
		t.Errorf("got %v", err)
	}
	if asked := len(server.Requests()); asked != 2 {
		t.Errorf("it made %d requests, want one call and one for the list of models", asked)
	}
}
