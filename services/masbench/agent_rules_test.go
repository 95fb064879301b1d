package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestAnAgentHasTheAttemptsAndTheToolOfTheOthers(t *testing.T) {
	// mends answers wrongly, and then rightly once it is told why.
	mends := func(first, told string) func(visit) string {
		return func(v visit) string {
			if errors := v.trial.Get("errors").Array(); len(errors) == 1 && strings.Contains(errors[0].Get("error").Str, told) {
				return rightAnswer
			}
			return first
		}
	}
	repaired := []string{"outcome", "success", "first_success", "false"}
	runAgents(t, startModel(t, scripted).URL, map[string]agentCase{
		"looks": {func(v visit) string {
			if !strings.Contains(v.trial.Get("schema").Str, "orders") || v.trial.Get("rules").Str == "" ||
				v.trial.Get("limits.max_queries").Int() != 12 {
				t.Errorf("the agent was posted %s", v.trial)
			}
			v.expects(200,
				`{"columns":[{"name":"a","type":"int4"},{"name":"b","type":"text"}],"rows":[["1",null]],"error":null`)(
				v.sql("SELECT 1 a, NULL b"))
			v.expects(200, "Statistics")(v.sql("SELECT total FROM orders"))
			v.expects(200, "15260")(v.sql(totalRevenue))
			v.expects(400, "SELECT 1")(v.post(v.trial.Get("sql_url").Str, "rubbish"))
			return rightAnswer
		}, []string{"outcome", "success", "first_success", "true"}},
		"repairs": {func(v visit) string {
			v.expects(200, `amount\" does not exist`)(v.sql("SELECT amount FROM orders"))
			return rightAnswer
		}, []string{"outcome", "success", "first_success", "true"}},
		"guarded": {func(v visit) string {
			v.expects(200, `"error":"`)(v.sql("DELETE FROM orders"))
			v.expects(200, "500")(v.sql("SELECT generate_series(1, 501)"))
			v.expects(200, "15260")(v.sql(totalRevenue))
			return rightAnswer
		}, []string{"outcome", "success", "first_success", "true"}},
		"pries": {func(v visit) string {
			for range 12 {
				v.expects(200, "rows")(v.sql("TABLE customers"))
			}
			v.expects(402, "12 queries")(v.sql("TABLE customers"))
			return rightAnswer
		}, []string{"outcome", "budget", "usage_complete", "false"}},
		"mends-sql":    {mends(strings.Replace(rightAnswer, "total", "amount", 1), "amount"), repaired},
		"mends-claim":  {mends(strings.Replace(rightAnswer, ": 15260", ": 7", 1), "claim"), repaired},
		"mends-format": {mends(`{"chart": "bar"}`, "no query"), repaired},
		"chatbot":      {mends(`{"sql": "SELECT amount FROM orders"}`, "amount"), []string{"outcome", "sql_error"}},
		"chatters":     {mends("Sure!", "JSON"), []string{"outcome", "bad_format"}},
		"writes":       {func(visit) string { return `{"sql": "DROP TABLE orders"}` }, []string{"outcome", "sql_error"}},
		"no-claim": {func(visit) string { return `{"sql": "` + totalRevenue + `", "chart": "bar"}` },
			[]string{"outcome", "bad_report"}},
		"own-rows": {func(visit) string {
			return `{"sql": "SELECT 1", "rows": [[15260]], "chart": "bar", "summary": "1", "claim": "1"}`
		}, []string{"outcome", "wrong_table"}},
	})
}

func TestAMisbehavingAgentGetsANamedOutcome(t *testing.T) {
	var busy atomic.Int32
	badFormat := []string{"outcome", "bad_format", "usage_complete", "false"}
	s, _ := runAgents(t, startModel(t, scripted).URL, map[string]agentCase{
		"crashes": {visit.crash, badFormat},
		"dies":    {func(visit) string { panic(http.ErrAbortHandler) }, badFormat},
		"rubbish": {func(visit) string { return "\xff\x00<html>\x1b[2J" }, badFormat},
		"list":    {func(visit) string { return `[{"sql": 1}]` }, badFormat},
		"empty":   {func(visit) string { return "" }, badFormat},
		"nul": {func(visit) string { return `{"sql": "SELECT '\u0000\ud800'", "summary": "\u0000"}` },
			[]string{"outcome", "sql_error"}},
		"floods": {func(v visit) string {
			megabyte := strings.Repeat("x", 1<<20)
			for range 100 {
				if _, err := io.WriteString(v, megabyte); err != nil {
					return ""
				}
			}
			t.Error("100 MB were read")
			return ""
		}, badFormat},
		"busy": {func(v visit) string {
			if busy.Add(1) == 1 {
				v.WriteHeader(http.StatusTooManyRequests)
			}
			return rightAnswer
		}, []string{"outcome", "success", "first_success", "true"}},
	}, "--retries", "0")
	for _, reason := range []string{"HTTP 500", "Traceback", "connection broke", "over 128 KiB"} {
		if !strings.Contains(s.read("out/results.json"), reason) {
			t.Errorf("no trial gives the reason %q", reason)
		}
	}
}

func TestAnAgentAtAWrongAddressPausesTheRunAndIsLeftOutIfItStaysThere(t *testing.T) {
	elsewhere := startAgent(t, func(visit) string {
		t.Error("a redirect was followed")
		return rightAnswer
	})
	s := newStackShell(t, "AGENTS=mine="+startAgent(t, func(v visit) string {
		v.Header().Set("Location", elsewhere)
		v.WriteHeader(http.StatusTemporaryRedirect)
		return ""
	}))
	s.start("--variant", "mine", "--task", "T5", "--retries", "0", "--out", "out").exits(exitFailed).prints("paused",
		"mine cannot be reached", "307")
	s.start("resume").exits(exitFailed).prints("paused")
	s.run("resume")
	expect(t, s.trials("out")[0], "outcome", "harness_error", "run_partial", "true")
}

func TestATokenEndsWithItsTrialAndIsNeverRecorded(t *testing.T) {
	model := startModel(t, func(request chattest.Request) chattest.Response {
		return chattest.Completion(request.Body, 10, 1)
	})
	var earlier atomic.Pointer[visit]
	agent := startAgent(t, func(v visit) string {
		for _, secret := range []string{agentsProviderKey, model.URL, "postgres://", "sum("} {
			if strings.Contains(v.trial.Raw, secret) {
				t.Errorf("the agent was posted %q", secret)
			}
		}
		token := v.trial.Get("token").Str
		v.expects(200, "[token]")(v.chat(token, ""))
		v.sql("SELECT '" + token + "'")
		old := earlier.Swap(&v)
		if old == nil {
			return strings.Replace(rightAnswer, "Revenue", token, 1)
		}
		v.expects(401, "invalid_api_key")(old.chat("again", ""))
		v.expects(401, "invalid_api_key")(old.sql("SELECT 1"))
		return v.crash() + token + old.trial.Get("token").Str
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "OPENAI_API_KEY="+agentsProviderKey,
		"AGENTS=mine="+agent+"?key=hunter2")
	heard := tap(t, s)
	run := s.run("--model", "m", "--variant", "mine", "--task", "T5", "--repeat", "2", "--concurrency", "1",
		"--out", "out")

	if trials := s.trials("out"); total(t, trials, "", "calls") != 2 || total(t, trials, "", "final_success") != 1 ||
		len(roleRequests(model)) != 2 {
		t.Errorf("the trials are %v, want one call each", trials)
	}
	everything := asText(heard()) + run.stdout.String() + run.stderr.String() + s.read("out/results.json") +
		s.read("out/metrics.csv")
	for _, secret := range []string{"mbt_", "hunter2", agent} {
		if strings.Contains(everything, secret) {
			t.Errorf("%q is in NATS or an output", secret)
		}
	}
}

func TestAPauseParksAnAgentsTrialAndResumeTakesItsURL(t *testing.T) {
	var badKey atomic.Bool
	model := startModel(t, func(chattest.Request) chattest.Response {
		if badKey.Load() {
			return chattest.Failure(http.StatusUnauthorized, "invalid_api_key", "Revoked.")
		}
		return chattest.Completion("hi", 100, 1)
	})
	agent := "mine=" + startAgent(t, func(v visit) string {
		if status, reply := v.chat("a", ""); status != http.StatusOK {
			v.expects(http.StatusGone, "trial_suspended")(status, reply)
			return v.crash()
		}
		return rightAnswer
	})
	s := newShell(t, "LLM_ENDPOINT="+model.URL)
	s.start("--model", "m", "--variant", "workflow", "--agent", agent, "--task", "T5", "--max-run-tokens", "500",
		"--out", "out").
		exits(exitFailed).prints("paused", "--max-run-tokens", "--agent mine=URL")
	s.start("resume").exits(exitBadInput).prints("give --agent mine=URL")
	badKey.Store(true)
	s.start("resume", "--agent", agent, "--max-run-tokens", "99999").exits(exitFailed).prints("paused", "Revoked")
	badKey.Store(false)
	s.run("resume", "--agent", agent)
	if trials := s.trials("out"); total(t, trials, "mine", "first_success") != 1 ||
		total(t, trials, "mine", "input_tokens") != 100 || len(trials) != 2 {
		t.Errorf("the trials are %v, want the agent's as if it had never been paused", trials)
	}
}

func TestAnAgentThatIsDownIsNamed(t *testing.T) {
	model := startModel(t, scripted)
	var agent *httptest.Server
	agent = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		agent.Listener.Close()
		_, _ = io.WriteString(w, rightAnswer)
	}))
	agent.Start()
	t.Cleanup(agent.Close)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "AGENTS=mine="+agent.URL, "PATIENCE=500ms")
	s.env = s.env[2:] // Only the stack knows of the agent.
	s.run("check", "--variant", "all").prints("mine")
	s.start("--variant", "mien").exits(exitBadInput).prints("did you mean", "mine")
	s.start("--agent", "mine="+agent.URL+"/other").exits(exitBadInput).prints("another address", "AGENTS=mine=")
	s.start("--agent", "yours="+agent.URL).exits(exitBadInput).prints("no agent yours", "AGENTS=yours=")

	s.start("--variant", "single,mine", "--task", "T5", "--repeat", "2", "--concurrency", "1", "--out", "out").
		exits(exitFailed).prints("paused", "agent mine cannot be reached")
	if trials := s.trials("out"); total(t, trials, "mine", "final_success") != 1 ||
		strings.Contains(s.read("out/metrics.csv"), "harness_error") {
		t.Errorf("the trials are %v, want the agent's second to wait for it", trials)
	}

	s.start("--model", "m", "--variant", "mine").exits(exitBadInput).prints("agent mine cannot be reached at " +
		agent.Listener.Addr().String())
	if len(model.Requests()) > 0 {
		t.Error("the model was called for a run whose agent is down")
	}
	s.env = nil
	s.write("masbench.yaml", "agents:\n  Mine: "+agent.URL+"\n")
	s.start("check", "--variant", "mine").exits(exitBadInput).prints("agent mine cannot be reached")
}
