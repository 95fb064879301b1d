package main

import (
	"sync/atomic"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestTwoTeamCyclesFitTheDefaultBudgetEvenIfEveryReplyFillsItsCap(t *testing.T) {
	var outputTokens atomic.Int32
	model := startModel(t, func(request chattest.Request) chattest.Response {
		reply := map[string]string{
			"plan":   `{"subquestions": [], "order": "sql_agent,analyst,critic"}`,
			"query":  `{"sql": "SELECT n, repeat('x', 30), n * 1.5 FROM generate_series(1, 100) n"}`,
			"report": `{"chart": "bar", "summary": "It is 1.5.", "claim": "1.5"}`,
			"review": `{"reason": "No.", "verdict": "reject_sql"}`,
		}[asked(request)]
		return chattest.Completion(reply, len(request.Get("messages").Raw)/3, int(outputTokens.Load()))
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	// The longer rules of sales-full leave a little less than the cap.
	for suite, tokens := range map[string]int32{"sales": 700, "sales-full": 600} {
		outputTokens.Store(tokens)
		s.run("--model", "m", "--variant", "mas", "--suite", suite, "--out", suite)
		for _, trial := range s.trials(suite) {
			expect(t, trial, "outcome", "rejected", "calls", "8")
		}
	}
}
