package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// reuseLab runs experiments on two databases of a suite's own, and counts the calls of each.
type reuseLab struct {
	*shell
	model *chattest.Server
	runs  int
}

const (
	twoShops = `
setup: {north: north.sql, south: south.sql}
tasks:
  - {id: n, db: north, question: "Totals by city?", sql: "SELECT city, sum(total) FROM orders GROUP BY 1"}
  - {id: s, db: south, question: "What does each city bring?", sql: "SELECT city, sum(total) FROM orders GROUP BY 1"}
`
	twoPrompts = `
variants:
  a: {design: single, prompt: a.txt}
  b: {design: single, prompt: b.txt, rules: b-rules.txt}
`
)

func newReuseLab(t *testing.T) *reuseLab {
	model := startModel(t, shopAgent)
	l := &reuseLab{shell: newStackShell(t, "LLM_ENDPOINT="+model.URL), model: model}
	for name, text := range map[string]string{
		"suite.yaml": twoShops, "north.sql": shopSQL, "south.sql": shopSQL, "masbench.yaml": twoPrompts,
		"a.txt": "Be brief.", "b.txt": "Be careful.", "b-rules.txt": "Totals are in euros.",
	} {
		l.write(name, text)
	}
	return l
}

// again runs the suite, and checks which trials were run and not reused, each as "variant task", and that only those
// called the model.
func (l *reuseLab) again(want string, args ...string) (*command, []map[string]string) {
	l.t.Helper()
	l.runs++
	before, out := len(roleRequests(l.model)), fmt.Sprint("out", l.runs)
	if l.runs > 1 && !slices.Contains(args, "--reuse") {
		args = append(args, "--reuse", "latest")
	}
	for flag, value := range map[string]string{"--variant": "a,b", "--model": "m"} {
		if !slices.Contains(args, flag) {
			args = append(args, flag, value)
		}
	}
	c := l.run(append(args, "--suite", "suite.yaml", "--out", out)...)
	var ran []string
	trials, calls := l.trials(out), 0.0
	for i, trial := range trials {
		if trial["reused"] == "false" {
			ran, calls = append(ran, trial["variant"]+" "+trial["task"]), calls+total(l.t, trials[i:i+1], "", "calls")
		}
	}
	slices.Sort(ran)
	if made := len(roleRequests(l.model)) - before; strings.Join(ran, ", ") != want || float64(made) != calls {
		c.fail("ran %q with %v calls, and the model got %d; want %q", ran, calls, made, want)
	}
	return c, trials
}

func TestReuseRunsExactlyWhatChanged(t *testing.T) {
	l := newReuseLab(t)
	const all = "a n, a s, b n, b s"
	l.again(all)
	l.run("check", "--suite", "suite.yaml", "--variant", "a,mas", "--model", "m").prints("has 2 of this run's 4 trials",
		"--reuse")
	c, _ := l.again("")
	c.prints("4 of 4 trials are taken")
	l.again("mas n, mas s", "--variant", "b,mas,a")
	l.write("a.txt", "Be very brief.")
	c, _ = l.again("a n, a s")
	c.prints("of a: all, since a prompt has changed")
	l.write("b-rules.txt", "Totals are in crowns.")
	l.again("b n, b s")
	l.write("south.sql", strings.Replace(shopSQL, "total numeric", "total bigint", 1))
	l.again("a s, b s")
	l.again(all, "--repeat", "2")
	l.write("shared.txt", "Count every order.")
	for _, change := range [][]string{
		{"--rules", "shared.txt"}, {"--model", "other"}, {"--max-attempts", "1"}, {"--max-tokens", "9000"},
		{"--max-output-tokens", "600"},
	} {
		l.again(all, append(change, "--reuse", "out7")...)
	}
	l.again("", "--reuse", "out7", "--max-attempts", "2", "--seed", "7", "--concurrency", "3")
}

func TestReusedTrialsGetTodaysReferencesPricesAndNames(t *testing.T) {
	l := newReuseLab(t)
	_, first := l.again("a n, a s, b n, b s")
	l.write("masbench.yaml",
		strings.Replace(twoPrompts, "  a:", "  renamed:", 1)+"prices: {m: {input: 1000, output: 0}}\n")
	l.write("suite.yaml", strings.NewReplacer("id: n", "id: north", "sum(total) FROM orders GROUP BY 1\"}\n  -",
		"max(total) FROM orders GROUP BY 1\"}\n  -").Replace(twoShops))
	_, second := l.again("", "--variant", "renamed,b")
	if was, now := total(t, first, "", "final_success"), total(t, second, "", "final_success"); was != 4 || now != 2 {
		t.Errorf("%v were right, and %v are right under a changed reference", was, now)
	}
	if cost := total(t, second, "", "cost_usd"); math.Abs(cost-total(t, first, "", "input_tokens")/1000) > 1e-9 {
		t.Errorf("the reused trials cost %v", cost)
	}
	results := l.read("out2/results.json")
	if spent := gjson.Get(results, "analysis.spent_on_trials.input_tokens"); !spent.Exists() || spent.Int() != 0 {
		t.Errorf("the run is charged %v tokens for trials that it reused", spent)
	}
	l.run("regrade", "--out", "regraded")
	expect(t, l.trials("regraded")[0], "reused", "true")
	l.write("masbench.yaml", twoPrompts)
	_, unpriced := l.again("")
	expect(t, unpriced[0], "cost_usd", first[0]["cost_usd"])
}

func TestReuseLooksPastADemoAndNamesABetterRun(t *testing.T) {
	l := newReuseLab(t)
	l.again("a n, a s, b n, b s", "--label", "first try")
	l.run("--task", "T1")
	l.again("", "--task", "n")
	c, _ := l.again("a s, b s")
	c.prints("has 4 of this run's 4 trials")
	l.again("", "--reuse", "first try")
}

func TestARegradeOfSomeTasksDoesNotHideItsPausedOriginal(t *testing.T) {
	s := newStackShell(t)
	s.start("--variant", "single", "--max-run-tokens", "7000", "--out", "whole").exits(1)
	s.run("regrade", "--task", s.trials("whole")[0]["task"], "--out", "part")
	s.run("resume", "--max-run-tokens", "1000000")
	if stored := len(s.trials("whole")); stored != 6 {
		t.Errorf("the original has %d trials", stored)
	}
}

func TestATaskThatRaisesTheFittedLimitsRerunsOnlyTrialsThatReadThem(t *testing.T) {
	l := newReuseLab(t)
	l.again("a n, a s, vote n, vote s", "--variant", "a,vote")
	l.write("suite.yaml",
		twoShops+`  - {id: long, db: north, question: "`+strings.Repeat("And again? ", 1500)+`", sql: "SELECT 1"}`)
	c, _ := l.again("a long, vote long, vote n, vote s", "--variant", "a,vote")
	c.prints("--max-tokens is raised")
	l.write("suite.yaml", twoShops)
	l.again("", "--variant", "a,vote")
}

func TestRegradeAndReportTakeSomeTasks(t *testing.T) {
	l := newReuseLab(t)
	l.again("a n, a s, b n, b s", "--repeat", "1")
	only := func(out, task string) {
		t.Helper()
		if trials := l.trials(out); len(trials) != 2 ||
			gjson.Get(l.read(out+"/results.json"), "analysis.coverage.partial").Bool() {
			t.Fatalf("%s has %v", out, trials)
		}
		expect(t, l.trials(out)[1], "task", task, "final_success", "true")
	}
	l.run("report", "out1", "--task", "s", "--out", "part", "--fail-under", "1").prints("1 of the 2 tasks")
	only("part", "s")
	l.start("report", "out1", "--task", "s", "--out", "out1").exits(2)
	l.start("regrade", "out1", "--task", "z").exits(2).prints(`no task "z"`)
	l.run("regrade", "out1", "--task", "n", "--out", "n")
	only("n", "n")

	// The task that is left has the lost one's id, as when a row is deleted from a table with no ids.
	lines := strings.Split(twoShops, "\n")
	l.write("suite.yaml", strings.Join(lines[:3], "\n")+"\n"+strings.Replace(lines[4], "id: s", "id: n", 1))
	l.run("report", "out1", "--suite", "suite.yaml", "--out", "kept")
	only("kept", "s")
	l.run("regrade", "out1", "--out", "lost").prints("1 task that the suite has lost: n")
	only("lost", "s")
	l.again("", "--reuse", "out1")
	l.run("compare", "out1", "out2").prints("No score changed on 1 common task", "no result for them: n.")
	l.run("resume", "lost", "--repeat", "2")
	if len(l.trials("lost")) != 4 || len(l.trials("out1")) != 4 {
		t.Errorf("the extended regrade has %v", l.trials("lost"))
	}
}
