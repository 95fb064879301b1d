package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/services"
)

// The rules are of the kinds that a filter might take for some roles' business only.
var plainRules = []string{
	"Totals in orders are in euros.", "Draw every result as a bar chart.", "Call the city of Oslo by its own name.",
	"Use the chart of accounts of 2026.", "Orders with no city do not count.",
}

const (
	plainHint = "A total is a sum over all orders."
	rightSum  = "SELECT 'all', sum(total) FROM orders"
	alsoRight = "SELECT 'all', sum(total) FROM orders WHERE id > 0"
	wrongSum  = "SELECT 'all', max(total) FROM orders"
	noColumn  = "SELECT amount FROM orders"
	noTable   = "SELECT total FROM sales"
	// withdrawn marks a query that its agent, or Critic, takes back after seeing its rows.
	withdrawn = " -- withdrawn"
)

// querySequences are the final queries that a model gives, one for each attempt, and what must come of them.
var querySequences = []struct {
	queries []string
	want    string
}{
	{[]string{rightSum}, "true success"},
	{[]string{wrongSum}, "false wrong_table"},
	{[]string{noColumn, rightSum}, "false success"},
	{[]string{noColumn, noTable, rightSum}, "false success"},
	{[]string{noColumn, noTable, wrongSum}, "false wrong_table"},
	{[]string{noColumn, noTable, "DELETE FROM orders"}, "false sql_error"},
	{[]string{rightSum + withdrawn, alsoRight}, "true success"},
	{[]string{wrongSum + withdrawn, rightSum}, "false success"},
	{[]string{rightSum + withdrawn, wrongSum}, "true wrong_table"},
}

var sequenceInQuestion = regexp.MustCompile(`total in case (\d+)\?`)

func promptOf(request chattest.Request) string {
	var text strings.Builder
	for _, content := range request.Get("messages.#.content").Array() {
		text.WriteString(content.Str + "\n")
	}
	return text.String()
}

func queriesFor(prompt string) []string {
	return querySequences[gjson.Parse(sequenceInQuestion.FindStringSubmatch(prompt)[1]).Int()].queries
}

func failuresIn(prompt string) int { return strings.Count(prompt, "What went wrong") }

// fieldsFor returns every field that a role may ask for, at an attempt of a sequence.
func fieldsFor(queries []string, attempt int) map[string]any {
	sql := queries[min(attempt, len(queries)-1)]
	fields := map[string]any{
		"sql": sql, "chart": "bar", "summary": "It is for all.", "claim": "all", "query_is": "right", "verdict": "accept",
		"order": "whatever you think best",
	}
	if strings.HasSuffix(sql, withdrawn) {
		fields["query_is"], fields["corrected_sql"], fields["verdict"] = "wrong", queries[attempt+1], "reject_sql"
	}
	return fields
}

// playsSequence knows how far a trial has come only from the failures that the request shows.
func playsSequence(request chattest.Request) chattest.Response {
	prompt := promptOf(request)
	fields := fieldsFor(queriesFor(prompt), failuresIn(prompt))
	if fields["tool"] = "run_query"; strings.Contains(prompt, "\nRows:") && fields["query_is"] == "right" {
		fields["tool"] = "report"
	} else if strings.Contains(prompt, "\nRows:") {
		fields["sql"] = fields["corrected_sql"]
	}
	return saysAll(request, fields)
}

func TestEveryDesignIsToldTheSameAndScoredTheSame(t *testing.T) {
	model := startModel(t, playsSequence)
	agent := startAgent(t, func(v visit) string {
		holds(t, v.trial.Get("rules").Str+v.trial.Get("hints").Str, append(plainRules, plainHint)...)
		queries, failures := queriesFor(v.trial.Get("question").Str), v.trial.Get("errors").Array()
		for i, failure := range failures {
			holds(t, failure.Get("sql").Str, queries[i])
		}
		reply, _ := json.Marshal(fieldsFor(queries, len(failures)))
		return string(reply)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "AGENTS=outside="+agent)
	suite := map[string]any{"rules": plainRules}
	var tasks []map[string]string
	for i := range querySequences {
		tasks = append(tasks, map[string]string{
			"id": fmt.Sprint(i), "question": fmt.Sprintf("What is the total in case %d?",
				i), "hints": plainHint, "sql": rightSum,
		})
	}
	suite["tasks"] = tasks
	text, _ := json.Marshal(suite)
	s.write("suite.yaml", string(text))
	s.write("shop.sql", shopSQL)

	// records has what the first design to meet it was told of each failure.
	records, limits := map[string]string{}, map[string]bool{}
	for _, design := range append(services.Builtin().Designs, outside.Design("")) {
		name := design.Name
		if !design.Describe().GetCallsModel() {
			continue
		} else if name == "" {
			name = "outside"
		}
		before := len(roleRequests(model))
		s.run("--model", "m", "--suite", "suite.yaml", "--setup", "shop.sql", "--variant", name, "--max-attempts", "3",
			"--out", name)
		limits[gjson.Get(s.read(name+"/results.json"), "run.limits").Raw] = true

		attempts := map[string]int{}
		for _, trial := range s.trials(name) {
			c := querySequences[gjson.Parse(trial["task"]).Int()]
			// Only a design that looks over its own rows can take a query back.
			if strings.HasSuffix(c.queries[0], withdrawn) &&
				slices.Contains([]string{"mas-no-critic", "vote", "outside"}, name) {
				continue
			}
			if got := trial["first_success"] + " " + trial["outcome"]; got != c.want {
				t.Errorf("%s with %q: got %s, want %s: %s", name, c.queries, got, c.want, trial["reason"])
			}
		}
		for _, request := range roleRequests(model)[before:] {
			prompt := promptOf(request)
			holds(t, prompt, append(plainRules, plainHint)...)
			question, shown := sequenceInQuestion.FindString(prompt), failuresIn(prompt)
			if shown < attempts[question] {
				t.Errorf("%s is shown %d of %d failures when asked for its %s:\n%s",
					name, shown, attempts[question], asked(request), prompt)
			}
			attempts[question] = shown
			for _, sql := range queriesFor(prompt)[:shown] {
				told := regexp.MustCompile(`query: ` + regexp.QuoteMeta(sql) + `\nWhat went wrong:\s.*`).FindString(prompt)
				if records[sql] == "" {
					records[sql] = told
				}
				if told == "" || told != records[sql] && !strings.HasSuffix(sql, withdrawn) {
					t.Errorf("%s is told %q, and another design %q", name, told, records[sql])
				}
			}
		}
	}
	if len(limits) != 1 || limits[""] {
		t.Errorf("the limits depend on the variants that take part: %v", limits)
	}
}

func TestWhoeverReportsOrChecksSeesTheQueryAndTheStatistics(t *testing.T) {
	model := startModel(t, scripted)
	newStackShell(t, "LLM_ENDPOINT="+model.URL).run("--model", "m", "--variant", "all", "--task", "T1")
	seen := 0
	for _, request := range roleRequests(model) {
		if prompt := promptOf(request); strings.Contains(prompt, "\nRows:") {
			seen++
			holds(t, request.Get("messages").Raw, "status = 'completed'", `\nStatistics:`)
		}
	}
	if seen != 7 {
		t.Errorf("%d requests show rows, want those of single, two Analysts, Critic, sgr, vote and tools", seen)
	}
}

func TestSamplesDifferWhateverTheProvidersTemperature(t *testing.T) {
	model := startModel(t, scripted)
	s := newShell(t)
	s.write("masbench.yaml", "providers:\n  cold: {endpoint: "+model.URL+", temperature: 0}\n")
	s.run("--model", "m", "--provider", "cold", "--variant", "vote", "--task", "T1")
	for _, request := range roleRequests(model) {
		if sampled := request.Get("temperature").Float() > 0; sampled != (asked(request) == "query") {
			t.Errorf("the %s is asked for at temperature %s", asked(request), request.Get("temperature"))
		}
	}
}
