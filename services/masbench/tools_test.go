package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// calls is a reply with tool calls, given as pairs of a name and its arguments. Like Gemini's, they have no ids.
func calls(namesAndArguments ...string) chattest.Script {
	var list []any
	for i := 0; i < len(namesAndArguments); i += 2 {
		list = append(list, map[string]any{
			"type": "function", "function": map[string]string{"name": namesAndArguments[i], "arguments": namesAndArguments[i+1]},
			"extra_content": map[string]string{"signature": "signed"},
		})
	}
	text, _ := json.Marshal(list)
	return chattest.Always(chattest.With(says(""), "choices.0.message.tool_calls", string(text),
		"choices.0.message.reasoning_content", `"thought"`))
}

func withSQL(sql string) string { return fmt.Sprintf(`{"sql":%q}`, sql) }

func withClaim(sql, claim string) string {
	return fmt.Sprintf(`{"sql":%q,"chart":"bar","summary":"It is %[2]s","claim":"%[2]s"}`, sql, claim)
}

// checkConversation checks a request against what strict providers and chat templates refuse.
func checkConversation(t *testing.T, request chattest.Request) {
	t.Helper()
	var open []string
	previous := ""
	for _, message := range request.Get("messages").Array() {
		role := message.Get("role").Str
		switch {
		case role == "tool" && len(open) > 0 && open[0] == message.Get("tool_call_id").Str && open[0] != "":
			open = open[1:]
		case role == "tool", len(open) > 0, role == previous, role == "user" && previous == "tool",
			message.Get("content").Str == "" && !message.Get("tool_calls").Exists():
			t.Errorf("a message is empty or out of place: %s in %s", message.Raw, request.Get("messages").Raw)
		}
		for _, call := range message.Get("tool_calls").Array() {
			open = append(open, call.Get("id").Str)
			if !gjson.Valid(call.Get("function.arguments").Str) || strings.Contains(call.Get("function.name").Str, " ") ||
				call.Get("extra_content.signature").Str != "signed" || message.Get("reasoning_content").Str != "thought" {
				t.Errorf("a call is sent back as %s", message.Raw)
			}
		}
		previous = role
	}
	if previous == "assistant" || request.Get("response_format").Exists() == request.Get("tools").Exists() {
		t.Errorf("the request is %s", request.Body)
	}
}

func TestToolsDesign(t *testing.T) {
	stack := newLab(t, newStackShell)
	type script = []chattest.Script
	text := func(content string) chattest.Script { return chattest.Always(says(content)) }
	right, tries := calls("answer", withClaim(rightTotal, "15260")), calls("run_query", withSQL(rightTotal))
	describes := calls("describe_tables", `{"tables":["ORDERS","public.items","nope"]}`)
	for name, c := range map[string]struct {
		model script
		// want is the first success, the outcome and the calls. told is in the last prompt.
		want string
		told []string
	}{
		"is handed the rules and no schema": {script{right}, "true success 1", []string{"Never round", "not customer_id"}},
		"explores in parallel, with no attempt": {script{
			calls("list_tables", "", "run_query", withSQL(brokenSQL), "no such", "{}", "run_query", "{]"),
			describes, tries, right,
		}, "true success 4", []string{"returns", "amount", "customer_id", "quantity", `no table "nope"`, "15260"}},
		"sees the rows before its report counts": {
			script{calls("answer", withClaim(rightTotal, "7")), right}, "true success 2", []string{"15260"},
		},
		"has not seen the rows of a query in the same reply": {
			script{calls("run_query", withSQL(rightTotal), "answer", withClaim(rightTotal, "7")), right}, "true success 2",
			[]string{"15260"},
		},
		"corrects the spaces in a string": {script{
			calls("answer", withClaim(strings.Replace(rightTotal, "'completed'", "trim('x  completed', 'x') ", 1), "7")),
			calls("answer", withClaim(strings.Replace(rightTotal, "'completed'", "trim('x completed', 'x') ", 1), "7")),
			calls("decline", `{"reason":"no rows"}`),
		}, "false declined 3", []string{"judged it wrong"}},
		"mends its report": {
			script{tries, calls("answer", withClaim(rightTotal, "7")), right}, "false success 3",
			[]string{"wrong with the report"},
		},
		"gives one answer an attempt": {
			script{calls("answer", withSQL(brokenSQL), "answer", withClaim(rightTotal, "15260")), right}, "false success 2",
			[]string{"Not run"},
		},
		"writes bad arguments": {
			script{calls("answer", `{"sql": "SELECT`), right}, "false success 2", []string{"is not closed"},
		},
		"writes its calls as text": {script{
			text(`<tool_call>{"name": "run_query", "arguments": ` + withSQL(rightTotal) + `}</tool_call>`),
			text(withClaim(rightTotal, "15260")),
		}, "true success 2", []string{"Result of run_query", "15260"}},
		"writes a fenced query": {
			script{text("Try:\n```sql\n" + rightTotal + "\n```"), right}, "true success 2", []string{"15260"},
		},
		"ends in prose once": {script{tries, text("It is 15260."), right}, "true success 3", []string{"only tool calls"}},
		"only talks":         {script{text("Hmm."), text(" ")}, "false bad_format 4", []string{"What went wrong"}},
		"answers only in JSON": {
			script{tries, text("It is 15260."), text("As I said."), text(withClaim(rightTotal, "15260"))}, "true success 4",
			[]string{"The tools are closed", rightTotal, "As I said."},
		},
		"changes its query after a bad report": {
			script{calls("run_query", withSQL(wrongTotal)), calls("answer", withClaim(wrongTotal, "7")), right},
			"false success 3", []string{"wrong with the report"},
		},
		"is cut off": {
			script{tries, chattest.Always(edited(says("So"), `"stop"`, `"length"`)), right}, "false success 3",
			[]string{"write much less"},
		},
		"never stops looking": {script{describes, func(request chattest.Request) chattest.Response {
			if request.Get("tools").Exists() {
				return tries(request)
			}
			return says(withClaim(rightTotal, "15260"))
		}}, "true success 11", []string{"Call answer now", "or decline if"}},
	} {
		t.Run(name, func(t *testing.T) {
			l, out := stack.in(t, nil, c.model...), t.TempDir()
			l.run("run", "--backend", "live", "--variant", "tools", "--task", "T5", "--out", out)
			trial, heard := l.trials(out)[0], l.model.heard()
			if got := trial["first_success"] + " " + trial["outcome"] + " " + trial["calls"]; got != c.want {
				t.Errorf("got %s, want %s, in %v", got, c.want, trial)
			}
			holds(t, promptOf(heard[len(heard)-1]), c.told...)
			for _, request := range heard {
				checkConversation(t, request)
			}
		})
	}
}
