//go:build unix

package agents

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/services/demomodel"
)

// commandExample is an example that runs as a command, with what the mock model has billed and told it.
type commandExample struct {
	command string
	// prompt is how its system prompt begins, and via how its queries come.
	prompt, via string
	// schemaCall, if set, is a tool call that the model makes first, and ownQuery a part of a query that it causes or that
	// the example makes by itself.
	schemaCall, ownQuery string

	calls, input, output int64
	queries              []string
}

// reply is the demo's, except for the schema call, of which the demo is not told.
func (e *commandExample) reply(request chattest.Request) chattest.Response {
	if e.schemaCall == "" {
		return demoReply(request)
	}
	if len(request.Get("messages").Array()) == 2 {
		return chattest.With(chattest.Completion("", 401, 13),
			"choices.0.message.tool_calls", `[{"id": "first", "type": "function", "function": `+e.schemaCall+`}]`)
	}
	if !strings.Contains(request.Get("messages.3.content").Raw, "customer_id") {
		return chattest.Failure(400, "no_schema", "the schema tool gave "+request.Get("messages.3.content").Raw)
	}
	for range 2 {
		request.Body, _ = sjson.Delete(request.Body, "messages.2")
	}
	return demoReply(request)
}

func demoReply(request chattest.Request) chattest.Response {
	recorder := httptest.NewRecorder()
	demomodel.Handler(0).ServeHTTP(recorder,
		httptest.NewRequest(request.Method, request.Path, strings.NewReader(request.Body)))
	return chattest.Response{Status: recorder.Code, Header: recorder.Header(), Body: recorder.Body.String()}
}

// note takes the bill and any query from a reply, whole or streamed.
func (e *commandExample) note(reply string) {
	var said, tool string
	for part := range strings.SplitSeq(reply, "data: ") {
		e.input += gjson.Get(part, "usage.prompt_tokens").Int()
		e.output += gjson.Get(part, "usage.completion_tokens").Int()
		message := gjson.Get(part, "choices.0.[message,delta].0")
		said += message.Get("content").Str + message.Get("tool_calls.0.function.arguments").Str
		tool += message.Get("tool_calls.0.function.name").Str
	}
	if sql := gjson.Get(said, "[sql,query].0").Str; sql != "" && tool != "give_answer" {
		e.queries = append(e.queries, sql)
	}
	e.calls++
}

func TestTheExampleCommandsHaveEveryTokenAndQueryOnRecord(t *testing.T) {
	buildExamples(t)
	script := func(name string) string { return `"` + python() + `" "` + example("python/"+name) + `"` }
	examples := map[string]*commandExample{
		"langchain": {
			command: script("langchain_sql.py"), prompt: "You answer questions about a ", via: "postgres",
			schemaCall: `{"name": "sql_db_schema", "arguments": "{\"table_names\": \"orders\"}"}`, ownQuery: "LIMIT 3",
		},
		"agents-sdk": {
			command: script("openai_agents_mcp.py") + " {mcp_url}", prompt: "You are a data analyst", via: "mcp",
			schemaCall: `{"name": "get_schema", "arguments": "{}"}`,
		},
		"anthropic": {
			command: script("anthropic_tool_loop.py") + " {question}", prompt: "You answer questions about the ",
			via: "postgres", ownQuery: "information_schema.columns",
		},
		"shell": {
			command: `"` + example("shell/agent.sh") + `"`, prompt: "Write one PostgreSQL SELECT", via: "postgres",
			ownQuery: "information_schema.columns",
		},
	}
	var mu sync.Mutex
	model := chattest.Start(t, func(request chattest.Request) chattest.Response {
		mu.Lock()
		defer mu.Unlock()
		for _, e := range examples {
			if strings.HasPrefix(request.Get("messages.0.content").Str, e.prompt) {
				reply := e.reply(request)
				e.note(reply.Body)
				return reply
			}
		}
		return demoReply(request)
	})

	// The script's first query for T3 fails, so each example has an error to handle.
	args := []string{"run", "--model", "m", "--task", "T3", "--max-seconds", "600", "--out", "out", "--variant", "single"}
	for name, e := range examples {
		args = append(args, "--command", name+"="+e.command)
	}
	shell := harness.NewShell(t)
	shell.Env = append(shell.Env, "LLM_ENDPOINT="+model.URL)
	shell.Run(args...)
	results, err := os.ReadFile(filepath.Join(shell.Dir, "out", "results.json"))
	if err != nil {
		t.Fatal(err)
	}

	mu.Lock()
	defer mu.Unlock()
	for name, e := range examples {
		trial := gjson.GetBytes(results, "trials.#(variant=="+strconv.Quote(name)+")")
		got := trial.Get("[outcome,calls,usage.input_tokens,usage.output_tokens,usage.complete]").Raw
		if want := fmt.Sprintf(`["success",%d,%d,%d,true]`, e.calls, e.input, e.output); got != want {
			t.Errorf("%s has %s, want %s: %s", name, got, want, trial.Get("reason"))
		}
		var looks []string
		for _, query := range trial.Get(`queries.#(kind=="look")#|#(via=="` + e.via + `")#.sql`).Array() {
			looks = append(looks, strings.TrimSpace(query.Str))
		}
		if all := trial.Get("queries.#.sql").Raw; len(looks) != 2 || !slices.Equal(looks, e.queries) ||
			!strings.Contains(all, e.ownQuery) {
			t.Errorf("%s has the queries %s, want %q and one with %q", name, all, e.queries, e.ownQuery)
		}
	}
}
