package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

const tavilyKey = "tvly-not-for-output"

// cue plays a list of replies in turn, and its last one from then on.
type cue struct {
	mu       sync.Mutex
	replies  []chattest.Script
	requests []chattest.Request
}

func (c *cue) play(replies ...chattest.Script) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replies, c.requests = replies, nil
}

func (c *cue) answer(request chattest.Request) chattest.Response {
	c.mu.Lock()
	c.requests = append(c.requests, request)
	reply := c.replies[min(len(c.requests), len(c.replies))-1]
	c.mu.Unlock()
	return reply(request)
}

func (c *cue) heard() []chattest.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

// lab is a shell with a mock model, and a mock that stands for both web sources.
type lab struct {
	*shell
	model, web *cue
}

func newLab(t *testing.T, newShell func(testing.TB, ...string) *shell) *lab {
	l := &lab{model: &cue{}, web: &cue{}}
	web := chattest.Start(t, l.web.answer).URL
	l.shell = newShell(t, "LLM_MODEL=mock", "LLM_ENDPOINT="+startModel(t, l.model.answer).URL,
		"TAVILY_API_KEY="+tavilyKey, "TAVILY_URL="+web, "SEARXNG_URL="+web)
	return l
}

// in returns the lab for a subtest, with more variables for its commands and the model's next replies.
func (l *lab) in(t *testing.T, env []string, replies ...chattest.Script) *lab {
	l.model.play(replies...)
	l.web.play(findsPages)
	return &lab{&shell{t: t, env: slices.Concat(l.env, env, []string{"REPORTS_DIRECTORY=" + t.TempDir()})}, l.model, l.web}
}

// reportOf returns the report whose path a command printed.
func (l *lab) reportOf(c *command) string { return l.read(strings.TrimSpace(c.stdout.String())) }

func (l *lab) queries() (queries []string) {
	for _, request := range l.web.heard() {
		queries = append(queries, queryOf(request))
	}
	return queries
}

func queryOf(request chattest.Request) string {
	values, _ := url.ParseQuery(request.Query)
	return values.Get("q") + request.Get("query").Str
}

// findsPages finds a page of the query's own, and then one that every query finds.
func findsPages(request chattest.Request) chattest.Response {
	query := queryOf(request)
	return chattest.Response{Body: fmt.Sprintf(`{"results":[{"title":%q,"url":%q,"content":%q},`+
		`{"title":"Common","url":"https://common.example/","content":"Tea is grown on hills."}]}`,
		"On "+query, "https://own.example/"+url.PathEscape(query), "This page is all about "+query+".")}
}

func replies(status int, body string) chattest.Script {
	return chattest.Always(chattest.Response{Status: status, Header: http.Header{"Retry-After": {"0"}}, Body: body})
}

// takes is a step that calls a tool, with its fields as pairs of a name and a value.
func takes(tool string, fields ...any) chattest.Script {
	function := map[string]any{"tool": tool, "reasoning": "because"}
	for i := 0; i < len(fields); i += 2 {
		function[fields[i].(string)] = fields[i+1]
	}
	content, _ := json.Marshal(map[string]any{"current_situation": "thinking of " + tool, "function": function})
	return chattest.Always(says(string(content)))
}

func searches(query string) chattest.Script {
	return takes("web_search", "query", query, "max_results", 50)
}

// writes is a report, with its quotations as pairs of a source and words.
func writes(content string, quoted ...any) chattest.Script {
	var quotations []map[string]any
	for i := 0; i < len(quoted); i += 2 {
		quotations = append(quotations, map[string]any{"source": quoted[i], "quotation": quoted[i+1]})
	}
	return takes("create_report", "title", "../Tea: a/study", "quotations", quotations, "summary", content,
		"content", content,
		"key_findings", []string{content}, "conclusions", content, "confidence", "high")
}

var (
	clarifies = takes("clarification", "unclear_terms", []string{"tea"}, "questions",
		[]string{"Green?", "Black?", "Iced?"}, "assumptions", []string{"Any tea will do"})
	plans      = takes("generate_plan", "research_goal", "Learn of tea", "planned_steps", []string{"a", "b", "c"})
	adapts     = takes("adapt_plan", "new_goal", "Learn of hills", "next_steps", []string{"d"})
	writesWell = writes("It grows on hills [2].", 2, "grown on hills")
)

func toolsOffered(request chattest.Request) string {
	var tools []string
	for _, tool := range request.Get(
		"response_format.json_schema.schema.properties.function.anyOf.#.properties.tool.enum.0").Array() {
		tools = append(tools, tool.Str)
	}
	return strings.Join(tools, " ")
}

func shownTo(request chattest.Request) string { return request.Get("messages.1.content").Str }

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if unwanted, ok := strings.CutPrefix(want, "not "); ok == strings.Contains(text, unwanted) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func keysOf(object gjson.Result) (keys []string) {
	for key := range object.ForEach {
		keys = append(keys, key.Str)
	}
	return keys
}

// checkStep reads the bytes of a schema-guided request.
func checkStep(t *testing.T, request chattest.Request) {
	t.Helper()
	if roles := request.Get("messages.#.role").Raw; roles != `["system","user"]` {
		t.Errorf("the messages are %s", roles)
	}
	schema := request.Get("response_format.json_schema.schema")
	const order = "current_situation plan_status new_data_conflicts_plan searches_done enough_data remaining_steps " +
		"task_completed function"
	if got := strings.Join(keysOf(schema.Get("properties")), " "); got != order ||
		!request.Get("response_format.json_schema.strict").Bool() {
		t.Errorf("the step's fields are %s", got)
	}
	for _, branch := range schema.Get("properties.function.anyOf").Array() {
		if keys := keysOf(branch.Get("properties")); keys[0] != "tool" || keys[1] != "reasoning" ||
			branch.Get("properties.tool.enum.#").Int() != 1 {
			t.Errorf("a branch starts with %v", keys)
		}
	}
	checkStrict(t, schema, request.Get("messages.0.content").Str+shownTo(request))
}

// checkStrict checks a schema against OpenAI's strict subset, and that the prompt names each of its fields.
func checkStrict(t *testing.T, schema gjson.Result, prompt string) {
	t.Helper()
	for _, keyword := range keysOf(schema) {
		if !slices.Contains([]string{"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"},
			keyword) {
			t.Errorf("the keyword %s is not portable", keyword)
		}
	}
	if schema.Get("type").Str == "object" {
		required, _ := json.Marshal(keysOf(schema.Get("properties")))
		if schema.Get("required").Raw != string(required) || schema.Get("additionalProperties").Raw != "false" {
			t.Errorf("not strict: %s", schema.Raw)
		}
	}
	for name, property := range schema.Get("properties").ForEach {
		holds(t, prompt, name.Raw)
		checkStrict(t, property, prompt)
	}
	for _, inner := range append(schema.Get("anyOf").Array(), schema.Get("items").Array()...) {
		checkStrict(t, inner, prompt)
	}
}
