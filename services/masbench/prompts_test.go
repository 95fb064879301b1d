package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// wordsOf returns the names of a schema's fields and the values that it allows.
func wordsOf(schema gjson.Result) (words []string) {
	for _, value := range schema.Get("enum").Array() {
		words = append(words, value.Str)
	}
	inner := append(schema.Get("anyOf").Array(), schema.Get("items").Array()...)
	for name, property := range schema.Get("properties").ForEach {
		words, inner = append(words, name.Str), append(inner, property)
	}
	for _, part := range inner {
		words = append(words, wordsOf(part)...)
	}
	return words
}

// Some servers take a schema and ignore it, and llama.cpp never shows it to the model.
func TestEveryPromptSpellsOutItsReplyWithoutTheSchema(t *testing.T) {
	model := startModel(t, scripted)
	newStackShell(t, "LLM_ENDPOINT="+model.URL).run("--model", "m", "--variant", "all", "--out", "out")
	checked := map[string]bool{}
	for _, request := range roleRequests(model) {
		var prompt strings.Builder
		for _, content := range request.Get("messages.#.content").Array() {
			prompt.WriteString(content.Str)
		}
		for _, word := range wordsOf(request.Get("response_format.json_schema.schema")) {
			checked[asked(request)] = true
			if !strings.Contains(prompt.String(), word) {
				t.Fatalf("the prompt for %s does not name %q:\n%s", asked(request), word, &prompt)
			}
		}
	}
	if len(checked) != 6 {
		t.Errorf("only these replies were checked: %v", checked)
	}
}

func TestPlannerLosesNoAttemptOverTheOnlyOrderThatThereIs(t *testing.T) {
	for _, order := range []string{
		`["SQL agent", "Analyst", "Critic"]`, `["analyst", "sql_agent", "critic"]`, `"analyst,critic"`, `null`,
	} {
		model := startModel(t, func(request chattest.Request) chattest.Response {
			if asked(request) == "plan" {
				return chattest.Completion(`{"order": `+order+`, "subquestions": "Which orders count?"}`, 10, 10)
			}
			return scripted(request)
		})
		s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
		s.run("--model", "m", "--variant", "mas", "--task", "T1", "--out", "out")
		expect(t, s.trials("out")[0], "first_success", "true", "calls", "4")
	}
}

func TestEachVariantIsToldToWriteLessAfterAReplyThatWasCutOff(t *testing.T) {
	const feedback = "write much less"
	model := startModel(t, func(request chattest.Request) chattest.Response {
		if asked(request) == "query" && !strings.Contains(request.Get("messages").Raw, feedback) {
			return edited(says(`{"sql": "SELECT 1, 1, 1`), `"stop"`, `"length"`)
		}
		return scripted(request)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("--model", "m", "--variant", "single,mas,vote", "--task", "T1", "--out", "out")
	trials := s.trials("out")
	if len(trials) != 3 {
		t.Fatalf("%d trials", len(trials))
	}
	for _, trial := range trials {
		expect(t, trial, "first_success", "false", "outcome", "success")
	}
}
