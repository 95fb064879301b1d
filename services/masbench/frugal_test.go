package main

import (
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestTwoTeamCyclesFitTheDefaultBudgetEvenIfEveryReplyFillsItsCap(t *testing.T) {
	model := startModel(t, func(request chattest.Request) chattest.Response {
		reply := map[string]string{
			"plan":   `{"subquestions": [], "order": "sql_agent,analyst,critic"}`,
			"query":  `{"sql": "SELECT n, repeat('x', 30), n * 1.5 FROM generate_series(1, 100) n"}`,
			"report": `{"chart": "bar", "summary": "It is 1.5.", "claim": "1.5"}`,
			"review": `{"reason": "No.", "verdict": "reject_sql"}`,
		}[asked(request)]
		return chattest.Completion(reply, len(request.Get("messages").Raw)/3, 700)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	for _, suite := range []string{"sales", "sales-full"} {
		s.run("--model", "m", "--variant", "mas", "--suite", suite, "--out", suite)
		for _, trial := range s.trials(suite) {
			expect(t, trial, "outcome", "rejected", "calls", "8")
		}
	}
}
