package main

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	byCity    = "SELECT city, sum(total) FROM orders GROUP BY 1"
	shopTasks = `setup: shop.sql
tasks:
  - {id: A, question: "What did each city buy?", paraphrases: ["Sales by city?"], chart: line, sql: "` + byCity + `"}
  - {id: B, question: "How many orders are there?", sql: "SELECT count(*) FROM orders"}
  - {id: C, question: "Who will buy tomorrow?", expect: decline}
  - {id: D, question: "What is the largest order?", sql: "SELECT max(total) FROM orders"}
  - {id: E, question: "What is the smallest order?", sql: "SELECT min(total) FROM orders"}
`
	shopAnswers = `task,sql,decline
A,"` + byCity + `",
B,SELECT count(id) FROM orders,
B,SELECT count(*) FROM nowhere,
B,DELETE FROM orders,
B,SELECT 4,
C,,There are no forecasts.
D,,yes
`
)

// outcomes returns a variant's trials as "TASK/REPEAT OUTCOME", sorted.
func (s *shell) outcomes(out, variant string) string {
	var all []string
	for _, row := range s.trials(out) {
		if row["variant"] == variant {
			all = append(all, row["task"]+"/"+row["repeat"]+" "+row["outcome"])
		}
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func (s *shell) expectOutcomes(out, variant, want string) {
	s.t.Helper()
	if got := s.outcomes(out, variant); got != want {
		s.t.Errorf("%s in %s has %s, want %s", variant, out, got, want)
	}
}

func TestAFileOfAnswersIsAVariant(t *testing.T) {
	model := startModel(t, shopAgent)
	s := newShell(t, "LLM_ENDPOINT="+model.URL, "OPENAI_API_KEY=k")
	s.write("shop.sql", shopSQL)
	s.write("q.yaml", shopTasks)
	s.write("a.csv", shopAnswers)
	const verdicts = "A/1 success, B/1 success, B/2 sql_error, B/3 sql_error, B/4 wrong_table, C/1 success, " +
		"D/1 declined, E/1 no_answer"

	s.start("run", "--suite", "q.yaml", "--answers", "mine=a.csv", "--out", "alone", "--fail-under", "0.5").
		exits(exitMissed).prints("left out: single and mas", "3/8", "45%", "tables only", "Paraphrases are left out",
		"a.csv has no query for 1 of 8 trials of mine", "Spent in all: 0 tokens")
	s.expectOutcomes("alone", "mine", verdicts)
	expect(t, s.trials("alone")[0], "seconds", "", "input_tokens", "", "cost_usd", "", "scripted", "false",
		"run_partial", "false", "compared", "true")
	var graded []bool
	for line := range strings.Lines(s.run("grade", "--suite", "q.yaml", "--answers", "a.csv", "--json").stdout.String()) {
		graded = append(graded, gjson.Get(line, "correct").Bool())
	}
	for i, correct := range graded {
		expect(t, s.trials("alone")[i], "final_success", fmt.Sprint(correct))
	}
	s.start("run", "--suite", "q.yaml", "--answers", "mine=a.csv", "--variant", "single").exits(2).prints("--model NAME")
	s.start("run", "--suite", "q.yaml", "--answers", "mine=a.csv", "--task", "E").exits(2).prints("answers none")

	// The model draws task A as the wrong kind of chart, which counts only while every variant gives one.
	withModel := strings.Fields("run --suite q.yaml --model m --variant single --task A,B --no-paraphrase")
	s.run(append(withModel, "--out", "full")...)
	s.expectOutcomes("full", "single", "A/1 wrong_chart, B/1 wrong_table")
	s.write("masbench.yaml", "agents:\n  old: {answers: old.csv}\n")
	s.write("old.csv", "sql,cost_usd,seconds\n\""+byCity+"\",0.5,2\nSELECT 3,0.25,4\nSELECT 1,,\nSELECT 1,,\nSELECT 1,,\n")
	s.run("ask", "how many orders are there?", "--suite", "q.yaml", "--answers", "mine=old.csv").
		prints("SELECT 3", "Tokens unknown, cost $0.25 (self-reported)")
	s.start("ask", "How many cities?", "--suite", "q.yaml", "--variant", "old").exits(2).
		prints("no answer to that question")
	s.run(append(withModel, "--variant", "old", "--reuse", "full", "--repeat", "2", "--out", "both")...).
		prints("$0.38 (self-reported)", "pass^2", "n/a")
	s.expectOutcomes("both", "single", "A/1 success, A/2 success, B/1 wrong_table, B/2 wrong_table")
	s.expectOutcomes("both", "old", "A/1 success, B/1 success")
	s.run("compare", "both", "full").prints("compared on tables only", "No score changed")
	s.run(append(withModel, "--reuse", "both", "--out", "again")...)
	s.expectOutcomes("again", "single", "A/1 wrong_chart, B/1 wrong_table")

	if err := os.Remove("old.csv"); err != nil {
		t.Fatal(err)
	}
	s.run("resume", "both", "--repeat", "3")
	s.run("regrade", "both", "--task", "A", "--out", "regraded")
	s.expectOutcomes("regraded", "single", "A/1 success, A/2 success, A/3 success")
	s.expectOutcomes("regraded", "old", "A/1 success")
	expect(t, s.trials("regraded")[0], "tables_only", "true", "run_partial", "false")
}

func TestAnAgentWithAModelOfItsOwnNeedsNoOther(t *testing.T) {
	replies := func(more string) string {
		return startAgent(t, func(visit) string { return `{"sql": "` + byCity + `"` + more + `}` })
	}
	needy := startAgent(t, func(v visit) string {
		v.expects(http.StatusBadRequest, "add --model NAME")(v.chat("Hello", ""))
		return v.crash()
	})
	boastful := startAgent(t, func(v visit) string {
		v.expects(http.StatusOK, "")(v.chat("Hello", ""))
		return `{"sql": "` + byCity + `", "usage": {"input_tokens": 1, "output_tokens": 1}, "cost_usd": 0}`
	})
	model := startModel(t, shopAgent)
	s := newShell(t, "LLM_ENDPOINT="+model.URL, "OPENAI_API_KEY=k", "LLM_MODEL=m")
	s.write("shop.sql", shopSQL)
	s.write("q.yaml", shopTasks)
	s.write("masbench.yaml", "variant: [single, paid]\nvariants:\n  paid: {design: single, model: large}\n")
	onA := []string{"run", "--suite", "q.yaml", "--task", "A", "--no-paraphrase"}
	byVariant := func(out string) map[string]map[string]string {
		rows := map[string]map[string]string{}
		for _, row := range s.trials(out) {
			rows[row["variant"]] = row
		}
		return rows
	}

	s.run(append(onA, "--out", "own", "--agent", "quiet="+replies(""), "--agent", "needy="+needy,
		"--agent", "tokens="+replies(`, "usage": {"prompt_tokens": 1, "completion_tokens": 2}`),
		"--agent", "cheap="+replies(`, "usage": {"inputTokens": 70, "outputTokens": 30}, "cost_usd": 0.25`),
		"--agent", "dear="+replies(`, "cost_usd": 0.5`))...).
		prints("left out: single and paid", "100 (self-reported)", "cheap is the cheapest of the rest", "its own report")
	rows := byVariant("own")
	expect(t, rows["quiet"], "outcome", "success", "model", "", "scripted", "false", "input_tokens", "", "cost_usd", "")
	expect(t, rows["tokens"], "input_tokens", "1", "output_tokens", "2", "cost_usd", "", "self_reported", "true")
	expect(t, rows["dear"], "input_tokens", "", "cost_usd", "0.5")
	expect(t, rows["needy"], "outcome", "provider_error", "left_out", "false")
	if requests := model.Requests(); len(requests) > 0 || len(rows) != 5 {
		t.Errorf("%d variants made %d requests to a model that was not named", len(rows), len(requests))
	}

	s.run(append(onA, "--out", "metered", "--model", "m", "--variant", "single", "--agent", "boastful="+boastful)...)
	rows = byVariant("metered")
	expect(t, rows["boastful"], "calls", "1", "cost_usd", "", "self_reported", "false")
	expect(t, rows["single"], "outcome", "success", "first_success", "true", "tables_only", "true")
}
