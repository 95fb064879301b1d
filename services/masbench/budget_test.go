package main

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// switchable is a model whose script each case replaces. The script is told which of its calls this is, from 1.
type switchable struct {
	mu     sync.Mutex
	calls  int
	script func(call int, request chattest.Request) chattest.Response
}

func (m *switchable) use(script func(int, chattest.Request) chattest.Response) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.script = 0, script
}

func (m *switchable) answer(request chattest.Request) chattest.Response {
	m.mu.Lock()
	m.calls++
	call, script := m.calls, m.script
	m.mu.Unlock()
	if script == nil {
		return scripted(request)
	}
	return script(call, request)
}

// at answers the calls up to and including last with a response, and the others as the demo does.
func at(first, last int, response chattest.Response) func(int, chattest.Request) chattest.Response {
	return func(call int, request chattest.Request) chattest.Response {
		if first <= call && call <= last {
			return response
		}
		return scripted(request)
	}
}

func says(content string) chattest.Response { return chattest.Completion(content, 100, 10) }

func edited(response chattest.Response, old, replacement string) chattest.Response {
	response.Body = strings.Replace(response.Body, old, replacement, 1)
	return response
}

func TestEachWayForATrialToEnd(t *testing.T) {
	model := &switchable{}
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, model.answer).URL)
	const (
		wrongSQL    = `{"sql": "SELECT '2026-01', 1"}`
		inventClaim = `{"chart": "line", "summary": "It is 1.", "claim": "987654"}`
		rejectSQL   = `{"reason": "No.", "verdict": "reject_sql"}`
	)
	for name, c := range map[string]struct {
		args   string
		script func(int, chattest.Request) chattest.Response
		want   []string
	}{
		"wrong table": {"single", at(1, 1, says(wrongSQL)), []string{"outcome", "wrong_table", "calls", "2"}},
		"wrong chart": {"single", at(2, 2,
			says(`{"chart": "bar", "summary": "January has 4740.", "claim": "4740"}`)), []string{"outcome", "wrong_chart"}},
		"a bad report is repaired": {
			"single", at(2, 2, says(inventClaim)), []string{"outcome", "success", "first_success", "false", "calls", "3"},
		},
		"bad reports use up the attempts": {
			"single", at(2, 3, says(inventClaim)), []string{"outcome", "bad_report", "calls", "3"},
		},
		"the agent withdraws its own query": {
			"single", func(call int, request chattest.Request) chattest.Response {
				if call == 2 {
					return says(`{"query_is": "wrong", "corrected_sql": "SELECT to_char(date, 'YYYY-MM'), ` +
						`sum(total) FROM orders WHERE status = 'completed' GROUP BY 1"}`)
				}
				return at(1, 1, says(wrongSQL))(call, request)
			}, []string{"outcome", "success", "first_success", "false", "calls", "3"},
		},
		"a write is refused": {
			"single", at(1, 2, says(`{"sql": "DELETE FROM orders"}`)), []string{"outcome", "sql_error", "calls", "2"},
		},
		"prose is a bad format": {
			"single", at(1, 2, says("I would rather not.")), []string{"outcome", "bad_format", "input_tokens", "200"},
		},
		"a reply cut off is truncated and billed": {
			"single", at(1, 2, edited(says(`{"sql": "SEL`), `"stop"`, `"length"`)),
			[]string{"outcome", "truncated", "known_tokens", "220"},
		},
		"an unreadable reply is named, and no empty query is put in the agent's mouth": {
			"single", func(call int, request chattest.Request) chattest.Response {
				if call == 2 && (request.Get("messages.#").Int() != 2 || !strings.Contains(request.Body, "What went wrong")) {
					return says(`{"sql": ""}`)
				}
				return at(1, 1, says("Hmm."))(call, request)
			}, []string{"outcome", "success", "first_success", "false", "calls", "3"},
		},
		"Critic rejects a right answer twice": {
			"mas", func(_ int, request chattest.Request) chattest.Response {
				if asked(request) == "review" {
					return says(rejectSQL)
				}
				return scripted(request)
			}, []string{"outcome", "rejected", "first_success", "true", "final_success", "false", "calls", "8"},
		},
		"Planner skips SQL when only the report needs repair": {
			"mas", func(call int, request chattest.Request) chattest.Response {
				if call == 4 {
					return says(`{"subquestions": [], "order": "Analyst -> Critic"}`)
				}
				return at(3, 3, says(inventClaim))(call, request)
			}, []string{"outcome", "success", "first_success", "false", "calls", "6"},
		},
		"with no table the whole team works, whatever order Planner names": {
			"mas", at(1, 1, says(`{"subquestions": [], "order": "analyst,critic"}`)),
			[]string{"first_success", "true", "calls", "4"},
		},
		"Critic alone is asked again for a reply that was cut off, and is told why": {
			"mas", func(call int, request chattest.Request) chattest.Response {
				if call == 4 || asked(request) == "review" && !strings.Contains(request.Body, "write much less") {
					return edited(says(`{"reason": "Well`), `"stop"`, `"length"`)
				}
				return scripted(request)
			}, []string{"outcome", "success", "first_success", "true", "calls", "5"},
		},
		"the team shares one limit on calls": {
			"mas --max-calls 3", nil,
			[]string{"outcome", "budget", "calls", "3", "first_success", "true", "final_success", "false"},
		},
		"a reserve that does not fit is not spent": {
			"single --max-tokens 1000", nil, []string{"outcome", "budget", "calls", "0", "known_tokens", "0"},
		},
		"the estimate fits where bytes do not": {"single --max-tokens 3000", nil, []string{"outcome", "success"}},
		"reserving bytes is strict": {
			"single --max-tokens 3000 --reserve bytes", nil, []string{"outcome", "budget"},
		},
		"a model that is always slow runs out of time": {
			"single --max-seconds 0.2", func(_ int, request chattest.Request) chattest.Response {
				time.Sleep(300 * time.Millisecond)
				return scripted(request)
			}, []string{"outcome", "budget", "calls", "1"},
		},
		"no usage is unknown, and the trial goes on": {
			"mas --input-price 1 --output-price 1", func(call int, request chattest.Request) chattest.Response {
				if call == 2 {
					return edited(scripted(request), `"usage"`, `"other"`)
				}
				return edited(scripted(request), `"usage":{`, `"usage":{"prompt_tokens":7,"completion_tokens":3},"other":{`)
			}, []string{"outcome", "success", "calls", "4", "input_tokens", "", "cost_usd", "", "known_tokens", "30",
				"usage_complete", "false"},
		},
		"replies with no usage count against the limit by their size": {
			"mas --max-tokens 2000", func(_ int, request chattest.Request) chattest.Response {
				return edited(scripted(request), `"usage"`, `"other"`)
			}, []string{"outcome", "budget", "known_tokens", "0"},
		},
		"refusals are no calls": {
			"single --max-calls 2 --max-seconds 1",
			at(1, 2, chattest.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0.6"}}}),
			[]string{"outcome", "success", "calls", "2", "usage_complete", "true"},
		},
		"lost calls are outside the limits": {
			"single --max-calls 2", at(1, 2, chattest.Response{Status: http.StatusBadGateway}),
			[]string{"outcome", "success", "first_success", "true", "calls", "2", "usage_complete", "false", "input_tokens", ""},
		},
		"retries run out": {
			"single --retries 0", at(1, 1, chattest.Response{Drop: true}), []string{"outcome", "provider_error", "calls", "0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := &shell{t: t, env: s.env}
			model.use(c.script)
			out := t.TempDir()
			s.run(append([]string{"--model", "m", "--task", "T1", "--out", out, "--variant"}, strings.Fields(c.args)...)...)
			expect(t, s.trials(out)[0], c.want...)
		})
	}
}

func TestRecordedTokensAreTheProvidersOwn(t *testing.T) {
	var input, output atomic.Int64
	model := startModel(t, func(request chattest.Request) chattest.Response {
		response := scripted(request)
		reply := chattest.Request{Body: response.Body}
		input.Add(reply.Get("usage.prompt_tokens").Int())
		output.Add(reply.Get("usage.completion_tokens").Int())
		return response
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("--model", "m", "--out", "out")
	trials := s.trials("out")
	if in, out := total(t, trials, "", "input_tokens"), total(t, trials, "",
		"output_tokens"); in != float64(input.Load()) || out != float64(output.Load()) {
		t.Errorf("recorded %v and %v tokens, and the provider counted %d and %d", in, out, input.Load(), output.Load())
	}
	for _, trial := range trials {
		if trial["variant"] != "workflow" {
			expect(t, trial, "cost_usd", "")
		}
	}
}
