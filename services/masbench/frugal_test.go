package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/llm/llmtest"
	"github.com/masbench/masbench/pkg/table"
	"github.com/masbench/masbench/proto/pb"
)

// wholeBoard writes a blackboard as compact JSON, without transcripts, spending or timings.
func wholeBoard(t *testing.T, brief *pb.Brief, board *pb.Blackboard) []byte {
	var history [][]string
	for _, entry := range board.GetHistory() {
		for _, note := range entry.GetNotes() {
			history = append(history, []string{entry.GetRole(), note.GetKind(), note.GetText()})
		}
	}
	answer := board.GetAnswer()
	whole := map[string]any{
		"question": board.GetQuestion(), "schema": brief.GetSchema(), "rules": brief.GetRules(), "plan": board.GetPlan(),
		"sql": answer.GetSql(), "report": answer.GetReport(), "errors": board.GetErrors(), "history": history,
	}
	if answer.GetTable() != nil {
		whole["rows"], whole["statistics"] = table.Text(answer.GetTable(), 500), table.StatisticsText(answer.GetStatistics())
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(whole); err != nil {
		t.Fatal(err)
	}
	return []byte(text.String())
}

func TestTheTeamIsShownFarLessThanTheWholeBlackboard(t *testing.T) {
	model := startModel(t, scripted)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	heard := tap(t, s)
	s.run("--model", "m", "--variant", "mas", "--out", "out")

	sent, whole, brief, prompts := 0, 0, &pb.Brief{}, promptsOf(allRoles())
	for _, request := range roleRequests(model) {
		for _, content := range request.Get("messages.#.content").Array() {
			sent += len(content.String())
		}
	}
	for _, msg := range heard() {
		board := &pb.Blackboard{}
		switch {
		case !strings.HasPrefix(msg.Subject, bus.KeySubject("")) || strings.HasSuffix(msg.Subject, ".run"):
		case strings.Contains(msg.Subject, ".brief."):
			plain, _ := snappy.Decode(nil, msg.Data)
			if err := proto.Unmarshal(plain, brief); err != nil {
				t.Fatal(err)
			}
		case proto.Unmarshal(msg.Data, board) == nil && prompts[board.GetNext()] != nil:
			whole += len(prompts[board.GetNext()].Text) + len(wholeBoard(t, brief, board))
		}
	}
	t.Logf("the team was sent %d bytes, and would be sent %d with whole blackboards: %.0f%%", sent, whole, 100*float64(sent)/float64(whole))
	if sent == 0 || 2*sent > whole {
		t.Errorf("%d bytes is more than half of %d", sent, whole)
	}
}

func TestTwoTeamCyclesFitTheDefaultBudgetEvenIfEveryReplyFillsItsCap(t *testing.T) {
	model := startModel(t, func(request llmtest.Request) llmtest.Response {
		reply := map[string]string{
			"plan":   `{"subquestions": [], "order": "sql_agent,analyst,critic"}`,
			"query":  `{"sql": "SELECT n, repeat('x', 30), n * 1.5 FROM generate_series(1, 100) n"}`,
			"report": `{"chart": "bar", "summary": "It is 1.5.", "claim": "1.5"}`,
			"review": `{"reason": "No.", "verdict": "reject_sql"}`,
		}[asked(request)]
		return llmtest.Completion(reply, len(request.Get("messages").Raw)/3, 700)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	for _, suite := range []string{"sales", "sales-full"} {
		s.run("--model", "m", "--variant", "mas", "--suite", suite, "--out", suite)
		for _, trial := range s.trials(suite) {
			expect(t, trial, "outcome", "rejected", "calls", "8")
		}
	}
}
