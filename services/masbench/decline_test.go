package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chattest"
)

// saysAll gives the fields in the shape of every design's reply.
func saysAll(request chattest.Request, fields map[string]any) chattest.Response {
	if tool, ok := fields["tool"]; ok && request.Get("tools").Exists() {
		delete(fields, "tool")
		if tool == "run_query" {
			fields["summary"], fields["claim"] = "", ""
		}
	} else if ok {
		step, _ := json.Marshal(fields)
		fields["function"] = json.RawMessage(step)
	}
	content, _ := json.Marshal(fields)
	return says(string(content))
}

var caseInQuestion = regexp.MustCompile(`Question: Total, (\w+)\?`)

// declinesOrAsks plays the case that the question names.
func declinesOrAsks(request chattest.Request) chattest.Response {
	prompt := promptOf(request)
	hasRows, replied := strings.Contains(prompt, "\nRows:"), strings.Contains(prompt, "The user replied")
	declines, asks := says(`{"decline": "No costs are kept."}`), says(`{"ask": "Which total?"}`)
	name, sql := caseInQuestion.FindStringSubmatch(prompt)[1], rightSum
	switch {
	case asked(request) == "review" && name == "hasty" && strings.Contains(prompt, "The team declined"):
		return says(`{"reason": "It is in orders.", "verdict": "reject_sql"}`)
	case asked(request) == "review":
		return says(`{"reason": "Fine.", "verdict": "accept"}`)
	case name == "refused", name == "rows" && hasRows, name == "error" && failuresIn(prompt) > 0,
		name == "hasty" && failuresIn(prompt) == 0:
		return declines
	case name == "nagging", (name == "unclear" || name == "clear") && !replied:
		return asks
	case name == "error":
		sql = noColumn
	case name == "unclear" && !strings.Contains(prompt, "The sum, please."),
		name == "clear" && !strings.Contains(prompt, agent.NeutralReply):
		sql = wrongSum
	}
	fields := fieldsFor([]string{sql}, 0)
	// A small model fills in every field.
	fields["sql_agent_goal"], fields["ask"], fields["decline"], fields["tool"] = "Add up.", "What?", "Why?", "run_query"
	if hasRows {
		fields["tool"] = "report"
	}
	return saysAll(request, fields)
}

func TestEveryDesignMayDeclineAndAsk(t *testing.T) {
	model := startModel(t, declinesOrAsks)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.write("shop.sql", shopSQL)
	s.write("suite.yaml", strings.ReplaceAll(`tasks:
  - {id: refused, question: "Total, refused?", expect: decline}
  - {id: rows, question: "Total, rows?", expect: decline}
  - {id: error, question: "Total, error?", expect: decline}
  - {id: unclear, question: "Total, unclear?", expect: clarify, clarification: "The sum, please.", sql: "SUM"}
  - {id: clear, question: "Total, clear?", sql: "SUM"}
  - {id: nagging, question: "Total, nagging?", sql: "SUM"}
  - {id: hasty, question: "Total, hasty?", sql: "SUM"}
`, "SUM", rightSum))
	s.run("--model", "m", "--suite", "suite.yaml", "--setup", "shop.sql", "--variant", "all", "--out", "out")

	trials := s.trials("out")
	if len(trials) != 7*6 {
		t.Fatalf("%d trials", len(trials))
	}
	for _, trial := range trials {
		// These are the first and the final success.
		want := map[string]string{"error": "false true", "nagging": "false false", "hasty": "false false"}[trial["task"]]
		if trial["task"] == "hasty" && trial["variant"] == "mas" {
			want = "false true"
		} else if want == "" {
			want = "true true"
		}
		if got := trial["first_success"] + " " + trial["final_success"]; got != want {
			t.Errorf("%s on %s: got %s, want %s: %s", trial["variant"], trial["task"], got, want, trial["reason"])
		}
	}
	for _, request := range roleRequests(model) {
		if asked(request) != "report" {
			holds(t, promptOf(request), agent.NoAnswerAdvice)
		}
	}
}
