package demomodel

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAnOutsideAgentIsAnsweredHoweverItQuotesTheTool(t *testing.T) {
	const (
		asked = `{"role": "user", "content": [{"type": "text", "text": "Please: ` +
			`What is the average order value by region?"}]}`
		tools = `, "tools": [{"function": {"name": "db", "parameters": {"properties": {"query": {}}}}}]`
	)
	for name, c := range map[string]struct{ later, more, path, want string }{
		"a first query": {"", tools, "tool_calls.0.function.arguments", `{"query":"SELECT c.region, avg(o.amount)`},
		"a repair": {`, {"role": "tool", "content": ` +
			`"column o.amount does not exist"}`, tools, "tool_calls.0.function.arguments", "avg(o.total)"},
		"rows as JSON": {`, {"role": "assistant", "content": null}, {"role": "tool", "content": "{\"text\": ` +
			`\"Rows:\\na | b\\nKazan | 5\\n\"}"}`, tools, "content", `"claim":"5"`},
		"a driver's rows": {`, {"role": "assistant", "content": null}, {"role": "tool", "content": "[('Kazan', 5)]"}`,
			tools, "content", "The query found [('Kazan', 5)]"},
		"an answer that a tool has taken": {
			`, {"role": "tool", "content": "Rows:\na | b\nKazan | 5\n"}, {"role": "tool", "content": "Noted."}`,
			`, "tools": [{"function": {"name": "answer", "parameters": {"properties": {"summary": {}}}}}]`,
			"content", "Kazan: the average order is 5.",
		},
		"rows in a line": {
			`, {"role": "user", "content": "It gave Rows:\na | b\nKazan | 5\n."}`, "", "content", `"claim":"5"`,
		},
	} {
		recorder := httptest.NewRecorder()
		body := `{"messages": [` + asked + c.later + `]` + c.more + `}`
		Handler(0).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(body)))
		if got := gjson.Get(recorder.Body.String(), "choices.0.message."+c.path).Str; !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, recorder.Body, c.want)
		}
	}
}
