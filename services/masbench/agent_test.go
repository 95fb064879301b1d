package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	totalRevenue = "SELECT sum(total) AS revenue FROM orders WHERE status = 'completed'"
	rightAnswer  = `{"sql": "` + totalRevenue + `", "chart": "bar", "summary": "Revenue is 15260.", "claim": 15260}`
)

// visit is one post to an outside agent, as the agent sees it.
type visit struct {
	http.ResponseWriter
	t     *testing.T
	ctx   context.Context
	trial gjson.Result
}

// startAgent serves an outside agent, and returns its URL. What behave returns is the reply's body.
func startAgent(t *testing.T, behave func(visit) string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, behave(visit{w, t, r.Context(), gjson.ParseBytes(body)}))
	}))
	t.Cleanup(server.Close)
	return server.URL + "/answer"
}

// open calls the gateway back. The caller closes the body.
func (v visit) open(url, body string) *http.Response {
	request, _ := http.NewRequestWithContext(v.t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+v.trial.Get("token").Str)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return &http.Response{Body: http.NoBody}
	}
	return response
}

func (v visit) post(url, body string) (status int, reply string) {
	response := v.open(url, body)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (v visit) completions() string { return v.trial.Get("base_url").Str + "/chat/completions" }

// chatBody is a request that startModel gives to its script. more is further members, each after a comma.
func chatBody(text, more string) string {
	return fmt.Sprintf(`{"messages": [{"role": "user", "content": "Question: %s"}]%s}`, text, more)
}

func (v visit) chat(text, more string) (status int, reply string) {
	return v.post(v.completions(), chatBody(text, more))
}

func (v visit) sql(sql string) (status int, reply string) {
	body, _ := json.Marshal(map[string]string{"sql": sql})
	return v.post(v.trial.Get("sql_url").Str, string(body))
}

// expects returns a check of a reply's status, and of a text in it.
func (v visit) expects(status int, text string) func(int, string) {
	return func(got int, reply string) {
		v.t.Helper()
		if got != status || !strings.Contains(reply, text) {
			v.t.Errorf("the agent got %d %.300s, want %d with %q", got, reply, status, text)
		}
	}
}

// crash answers as a web framework does for an exception.
func (v visit) crash() string {
	v.WriteHeader(http.StatusInternalServerError)
	return "Traceback"
}

// agentCase is an agent's behaviour on T5, with the columns of metrics.csv that it must end with.
type agentCase struct {
	behave func(visit) string
	want   []string
}

// runAgents enters each case as an agent of one run on a stack, and returns the shell and the trials by agent.
func runAgents(
	t *testing.T, endpoint string, cases map[string]agentCase, flags ...string,
) (*shell, map[string]map[string]string) {
	t.Helper()
	var agents, names []string
	for name, c := range cases {
		agents, names = append(agents, name+"="+startAgent(t, c.behave)), append(names, name)
	}
	s := newStackShell(t, "AGENTS="+strings.Join(agents, ","), "LLM_ENDPOINT="+endpoint,
		"OPENAI_API_KEY="+agentsProviderKey, "PATIENCE=15s")
	s.run(append([]string{"--model", "m", "--task", "T5", "--variant", strings.Join(names, ","), "--out", "out"},
		flags...)...)
	trials := map[string]map[string]string{}
	for _, trial := range s.trials("out") {
		trials[trial["variant"]] = trial
	}
	for name, c := range cases {
		expect(t, trials[name], append(c.want, "variant", name)...)
	}
	return s, trials
}

const agentsProviderKey = "sk-not-for-any-agent-0123456789"
