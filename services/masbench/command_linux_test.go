package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/pkg/testenv/natstest"
)

// callBack defines two functions for a script: sql QUERY, and chat.
const callBack = `post() { curl -sS "$1" -H "Authorization: Bearer $OPENAI_API_KEY" -d "$2" >/dev/null; }
sql() { post "${OPENAI_BASE_URL%/v1}/sql" "{\"sql\": \"$1\"}"; }
chat() { post "$OPENAI_BASE_URL/chat/completions" '{"messages": [{"role": "user", "content": "Question: a"}]}'; }
right="` + totalRevenue + `"
`

// script returns an entry of agents: that runs a shell script.
func script(text string, arguments ...string) map[string]any {
	return map[string]any{"command": append([]string{"sh", "-c", callBack + text, "sh"}, arguments...)}
}

func with(entry map[string]any, key string, value any) map[string]any {
	entry[key] = value
	return entry
}

// newAgentsShell is newStackShell with these agents in masbench.yaml, and a PATH.
func newAgentsShell(t *testing.T, agents map[string]map[string]any, dotenv string, env ...string) *shell {
	s := newShell(t, append(env, "PATH="+os.Getenv("PATH"), "NATS_URL="+natstest.Start(t),
		"RESULTS_URL="+testenv.Postgres(t))...)
	s.write("masbench.yaml", asJSON(map[string]any{"agents": agents}))
	s.write(".env", dotenv)
	s.start("serve", "all", "--listen", "127.0.0.1:0").awaitStderr(`"serving"`)
	return s
}

func (s *shell) trialsByVariant(out string) map[string]map[string]string {
	trials := map[string]map[string]string{}
	for _, trial := range s.trials(out) {
		trials[trial["variant"]] = trial
	}
	return trials
}

func TestACommandGetsItsTrialAndNoSecret(t *testing.T) {
	const ownKey, dotenvKey, oddlyNamed = "own-7f3a9c1e5b2d8046", "dotenv-3c9e1a7f5b2d", "odd-5b2d80467f3a"
	agents := map[string]map[string]any{
		"looks": script(`env >env; cat >stdin; printf %s "$1" >argument; echo "$2 $3" >words; cp "$MASBENCH_TRIAL" trial
			sleep 0.3; chat; sql "$right"; echo "a warning with $OPENAI_API_KEY" >&2; echo "Revenue is 15260."`,
			"{question}", "--model={model}", "{mcp_url}"),
		"own-key": with(script(`env >own-env; cat .env >&2; echo "$ANTHROPIC_API_KEY" >&2; exit 3`),
			"env", []string{"ANTHROPIC_API_KEY"}),
		"once": script(`echo x >>runs; echo '{"sql": "SELECT amount FROM orders", "chart": "bar", "claim": 1}'`),
		"mends": with(script(`if grep -q 'amount.* does not exist'; then echo "$right"; else echo SELECT amount; fi`),
			"uses_errors", true),
		"asks":     script(`if grep -q 'The user replied'; then echo "$right"; else echo 'Do you mean gross revenue?'; fi`),
		"pesters":  script(`echo '{"ask": "Gross or net?"}'`),
		"declines": script(`echo Thinking; echo '{"decline": "No such data."}'`),
	}
	model := startModel(t, scripted)
	s := newAgentsShell(t, agents, "ANTHROPIC_API_KEY="+ownKey+"\nTAVILY_API_KEY="+dotenvKey, "LLM_ENDPOINT="+model.URL,
		"OPENAI_API_KEY="+agentsProviderKey, "THING="+oddlyNamed, "PGSERVICE="+oddlyNamed, "LANG=C.UTF-8",
		"FTP_PROXY=http://u:"+oddlyNamed+"@127.0.0.1:1")
	heard := tap(t, s)
	run := s.run("--model", "m", "--task", "T5", "--out", "out", "--variant",
		strings.Join(slices.Collect(maps.Keys(agents)), ",")).prints("start-up")
	trials := s.trialsByVariant("out")
	expect(t, trials["looks"], "outcome", "success", "calls", "1", "usage_complete", "true")
	expect(t, trials["own-key"], "outcome", "bad_format")
	expect(t, trials["once"], "outcome", "sql_error")
	expect(t, trials["mends"], "outcome", "success", "first_success", "false")
	expect(t, trials["asks"], "outcome", "success", "first_success", "true")
	expect(t, trials["pesters"], "outcome", "bad_format")
	expect(t, trials["declines"], "outcome", "declined")
	if s.read("runs") != "x\n" {
		t.Errorf("a command that cannot use its errors ran as %q", s.read("runs"))
	}

	trial, env := gjson.Parse(s.read("trial")), "\n"+s.read("env")
	token, question := trial.Get("token").Str, s.read("argument")
	if !strings.HasPrefix(question, trial.Get("question").Str) || !strings.Contains(question, trial.Get("rules").Str) ||
		s.read("stdin") != question+"\n" || s.read("words") != "--model=m "+trial.Get("mcp_url").Str+"\n" {
		t.Errorf("the command was given %q, %q and %q", question, s.read("stdin"), s.read("words"))
	}
	for _, variable := range []string{
		"OPENAI_API_KEY=" + token, "ANTHROPIC_API_KEY=" + token, "PGPASSWORD=" + token, "MASBENCH_MODEL=m", "LANG=C.UTF-8",
		"DATABASE_URL=" + trial.Get("database_url").Str, "MASBENCH_MCP_URL=" + trial.Get("mcp_url").Str,
		"OPENAI_BASE_URL=" + trial.Get("base_url").Str, "NO_PROXY=127.0.0.1",
		"ANTHROPIC_BASE_URL=" + strings.TrimSuffix(trial.Get("base_url").Str, "/v1"),
	} {
		if !strings.Contains(env, "\n"+variable+"\n") {
			t.Errorf("the environment lacks %s:%s", variable, env)
		}
	}
	if own := s.read("own-env"); !strings.Contains(own, ownKey) || strings.Contains(own, "ANTHROPIC_BASE_URL") {
		t.Errorf("a command with a key of its own has the environment\n%s", own)
	}
	results := s.read("out/results.json")
	recorded := asText(heard()) + run.stdout.String() + run.stderr.String() + results
	for _, secret := range []string{agentsProviderKey, ownKey, dotenvKey, oddlyNamed, "RESULTS_URL", "NATS_URL"} {
		if strings.Contains(env, secret) || strings.Contains(recorded, secret) {
			t.Errorf("%s is in a command's environment, in NATS or in an output", secret)
		}
	}
	if strings.Contains(recorded, token) || strings.Contains(recorded, "own-env") {
		t.Error("the token or a command is in NATS or in an output")
	}
	looks := gjson.Get(results, `trials.#(variant=="looks")`)
	if !strings.Contains(looks.Raw, "a warning with [token]") || looks.Get("startup_seconds").Float() < 0.3 {
		t.Errorf("the trial lacks its standard error or its start-up: %s", looks.Raw)
	}
	if reason := trials["own-key"]["reason"]; !strings.Contains(reason, "exit status 3") ||
		!strings.Contains(reason, "TAVILY_API_KEY=[secret]") {
		t.Errorf("a failure's reason is %q", reason)
	}
}

func TestACommandThatMisbehavesHarmsNothingAndGetsANamedOutcome(t *testing.T) {
	agents := map[string]map[string]any{
		"floods":   script(`yes`),
		"chatters": script(`seq 200000; seq 900000 >&2; echo "$right"`),
		"forks":    script(`(setsid sleep 300 & echo $! >>pids); sleep 300 & echo $! >>pids; echo "$right"`),
		"killed":   script(`if mkdir first; then kill -9 $$; fi; echo "$right"`),
		"silent":   script(`true`),
		"hangs":    script(`sleep 300 & echo $! >>pids; echo stuck >&2; wait`),
		"stalls":   script(`sql "$right"; echo $$ >>pids; exec sleep 300`),
		"argument": script(`printf '%s\0' "$1" >>arguments; echo SELECT 1`, "{question}"),
		"input":    script(`cat >>inputs; echo SELECT 1`),
	}
	s := newAgentsShell(t, agents, "", "LLM_ENDPOINT="+startModel(t, scripted).URL)
	s.run("--task", "T5", "--variant", "floods,chatters,forks,killed,silent", "--out", "out")
	s.run("--task", "T5", "--variant", "hangs,stalls", "--max-seconds", "1", "--out", "late")
	trials := s.trialsByVariant("out")
	maps.Copy(trials, s.trialsByVariant("late"))
	for name, want := range map[string][2]string{
		"floods": {"bad_format", "over 16 MiB"}, "chatters": {"success"}, "forks": {"success"}, "killed": {"success"},
		"silent": {"bad_format", "no query"}, "hangs": {"budget", "ran out"}, "stalls": {"budget", "ran out"},
	} {
		if trial := trials[name]; trial["outcome"] != want[0] || !strings.Contains(trial["reason"], want[1]) {
			t.Errorf("%s ended as %s (%s), want %v", name, trial["outcome"], trial["reason"], want)
		}
	}
	for pid := range strings.FieldsSeq(s.read("pids")) {
		if _, err := os.Stat("/proc/" + pid); err == nil {
			t.Errorf("process %s is still running", pid)
		}
	}

	const quoted = "it's \"$(touch harmed)\"; `touch harmed` {model} {mcp_url} \\"
	var tasks []map[string]string
	for _, question := range []string{quoted, "--help", "a\x00b"} {
		tasks = append(tasks, map[string]string{"question": question, "sql": "SELECT 1"})
	}
	own := []string{"--setup", s.write("data.sql", "CREATE TABLE t AS SELECT 1 a"), "--variant", "argument,input",
		"--model", "m"}
	s.run(append(own, "--suite", s.write("odd.json", asJSON(tasks)), "--out", "odd")...)
	if odd := s.trials("odd"); total(t, odd, "", "final_success") != 6 {
		t.Errorf("the trials are %v", odd)
	}
	arguments := strings.Split(s.read("arguments"), "\x00")
	if _, err := os.Stat("harmed"); err == nil || !slices.Contains(arguments, quoted) ||
		!slices.Contains(arguments, " --help") || !strings.Contains(s.read("inputs"), quoted+"\n") {
		t.Errorf("the command was given %q and %q", arguments, s.read("inputs"))
	}
	s.run(append(own, "--suite", "odd.json", "--task", "1", "--out", "long",
		"--rules", s.write("rules.txt", strings.Repeat("Be brief. ", 14_000)))...)
	trials = s.trialsByVariant("long")
	expect(t, trials["input"], "outcome", "success")
	expect(t, trials["argument"], "outcome", "bad_format")
}

func TestAnAgentsOwnConcurrencyHoldsUpNobodyElse(t *testing.T) {
	const tasks, repeats = 6, 3
	var open, most, others atomic.Int32
	othersDone := make(chan struct{})
	slow := startAgent(t, func(v visit) string {
		defer open.Add(-1)
		if now := open.Add(1); now > most.Load() {
			most.Store(now)
		}
		select {
		case <-othersDone:
		case <-v.ctx.Done():
		}
		return totalRevenue
	})
	quick := startAgent(t, func(visit) string {
		if others.Add(1) == tasks*repeats {
			close(othersDone)
		}
		return totalRevenue
	})
	s := newAgentsShell(t, map[string]map[string]any{"slow": {"concurrency": 1}, "quick": {"url": quick}}, "",
		"AGENTS=slow="+slow)
	s.run("--variant", "slow,quick", "--repeat", fmt.Sprint(repeats), "--concurrency", "3", "--out", "out")
	if trials := s.trials("out"); most.Load() != 1 || total(t, trials, "slow", "final_success") != repeats ||
		strings.Contains(s.read("out/metrics.csv"), "budget") {
		t.Errorf("the agent had %d trials at once, which ended as %v", most.Load(), trials)
	}
	s.start("--command", "mine=sh -c true").exits(exitBadInput).prints("gateway's own masbench.yaml")
}

func TestATypedCommandIsCheckedAskedAndResumed(t *testing.T) {
	model := startModel(t, scripted)
	s := newShell(t, "PATH="+os.Getenv("PATH"), "LLM_ENDPOINT="+model.URL)
	for command, want := range map[string]string{
		"no-such-program --key hunter2": "no program no-such-program on PATH", s.write("./plain", ""): "not executable",
		"A=hunter2 sh": "cannot set A", "sh 'hunter2": "never closed",
	} {
		if c := s.start("check", "--command", "mine="+command).exits(exitBadInput).prints(want); strings.Contains(
			c.stderr.String(), "hunter2") {
			t.Errorf("%s: an argument is shown", command)
		}
	}
	s.start("--model", "m", "--command", "mine=no-such-program").exits(exitBadInput).prints("mine cannot be run")
	if len(model.Requests()) > 0 {
		t.Error("the model was called for a run whose program does not exist")
	}

	s.write("my agent.sh", callBack+`chat; sql "$right"; echo "Revenue is 15260."`)
	command := `mine=sh "my agent.sh"`
	s.run("ask", "--model", "m", "--command", command, "What is the revenue?").prints("Revenue is 15260.", totalRevenue)
	s.start("--model", "m", "--variant", "mine", "--command", command, "--task", "T5", "--max-run-tokens", "500",
		"--out", "out").exits(exitFailed).prints("paused", "--command mine=COMMAND")
	s.start("resume").exits(exitBadInput).prints("--command mine=COMMAND")
	s.run("resume", "--command", command, "--max-run-tokens", "99999")
	expect(t, s.trials("out")[0], "outcome", "success", "calls", "1")
}
