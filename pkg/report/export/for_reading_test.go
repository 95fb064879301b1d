package export

import (
	"strings"
	"testing"
)

func TestAnOutsideAgentsRequestIsReadAsMessages(t *testing.T) {
	trial := &Trial{Exchanges: []Exchange{{RawRequest: `{"messages": [
		{"role": "user", "content": [{"type": "text", "text": "How\nm\u0061ny?"}]},
		{"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "run", "arguments": "{\"sql\":1}"}}]},
		{"role": "tool", "content": "7"}],
		"tools": [{"function": {"name": "run", "description": " Runs.\n", "parameters": {"type": "object"}}}],
		"stream": true}`}, {RawRequest: "damaged"}}}
	var got strings.Builder
	for _, call := range trial.ForReading().Exchanges {
		for _, message := range call.Messages {
			got.WriteString(call.RawRequest + "[" + message.Role + "] " + *message.Content + "\n")
		}
	}
	const want = `[tools] run: Runs.
  {"type":"object"}
[user] How
many?
[assistant] run {"sql":1}
[tool] 7
[settings] stream: true
[body] damaged
`
	if got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}
