package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

const (
	rightTotal = "SELECT 'all' AS scope, sum(total) FROM orders WHERE status = 'completed'"
	wrongTotal = "SELECT 'all' AS scope, sum(total) FROM orders"
	brokenSQL  = "SELECT amount FROM orders"
)

func runsQuery(sql string) chattest.Script { return takes("run_query", "sql", sql) }

func reportsClaim(claim string) chattest.Script {
	return takes("report", "chart", "bar", "summary", "It is "+claim, "claim", claim)
}

func samples(sql string) chattest.Script {
	content, _ := json.Marshal(map[string]string{"sql": sql})
	return chattest.Always(says(string(content)))
}

func claims(claim string) chattest.Script {
	return chattest.Always(says(fmt.Sprintf(`{"chart":"bar","summary":"It is %[1]s","claim":"%[1]s"}`, claim)))
}

func spending(inputTokens string, script chattest.Script) chattest.Script {
	return func(request chattest.Request) chattest.Response {
		return edited(edited(script(request), `"prompt_tokens":100`, `"prompt_tokens":`+inputTokens),
			`,"total_tokens":110`, "")
	}
}

func TestVariants(t *testing.T) {
	stack := newLab(t, newStackShell)
	t.Run("all seven in the demo", func(t *testing.T) {
		l := stack.in(t, nil)
		l.run("run", "--variant", "all", "--out", "all")
		trials := l.trials("all")
		for variant, want := range map[string]string{
			"workflow": "5 5 0", "single": "4 5 13", "mas": "4 6 30", "mas-no-critic": "4 5 20", "sgr": "4 5 26",
			"vote": "4 5 29", "tools": "5 5 25",
		} {
			if got := fmt.Sprint(total(t, trials, variant, "first_success"), total(t, trials, variant, "final_success"),
				total(t, trials, variant, "calls")); got != want {
				t.Errorf("%s: first, final and calls are %s, want %s", variant, got, want)
			}
		}
	})

	type script = []chattest.Script
	looks, prose := func(sql string) chattest.Script {
		return takes("look_at_data", "sql", sql)
	}, chattest.Always(says("Hmm."))
	right, wrong, broken := samples(rightTotal), samples(wrongTotal), samples(brokenSQL)
	relabelled := samples("SELECT sum(total) AS revenue, 'all' AS what FROM orders WHERE status = 'completed'")
	const large = "SELECT repeat('x', 400) || n, n FROM generate_series(1, 400) n"
	for name, c := range map[string]struct {
		flags string
		model script
		// want is the first success, the outcome and the calls. told is in the last prompt.
		want, told string
	}{
		"sgr: a failed look is no attempt": {"", script{
			plans, looks(brokenSQL), looks("SELECT DISTINCT status FROM orders"), runsQuery(rightTotal), reportsClaim("15260"),
		}, "true success 5", "cancelled"},
		"sgr: many looks in one attempt": {
			"", script{looks(brokenSQL), looks("TABLE x"), looks("TABLE y"), looks("TABLE z"), looks("SELECT 1"),
				runsQuery(rightTotal), reportsClaim("15260")}, "true success 7", "Looked with TABLE z",
		},
		"sgr: a failed query is an attempt": {
			"", script{plans, runsQuery(brokenSQL), adapts, runsQuery(rightTotal), reportsClaim("15260")},
			"false success 5", "amount",
		},
		"sgr: two failed queries": {"", script{runsQuery(brokenSQL)}, "false sql_error 2", "What went wrong"},
		"sgr: withdraws its query": {
			"", script{runsQuery(wrongTotal), runsQuery(rightTotal), reportsClaim("15260")}, "false success 3", "not run_query",
		},
		"sgr: mends its report": {"", script{runsQuery(rightTotal), reportsClaim("7"), reportsClaim("15260")},
			"false success 3", "wrong with the report"},
		"sgr: asks only once": {
			"", script{clarifies}, "false bad_format 3", "now: generate_plan, look_at_data, run_query, decline\n",
		},
		"sgr: never stops looking": {
			"", script{looks("TABLE customers")}, "false bad_format 11", "now: run_query, decline\n",
		},
		"sgr: never reports": {
			"", script{runsQuery(rightTotal)}, "false bad_format 4", "now: report, clarification, decline\n",
		},
		"sgr: few calls": {
			"--max-calls=2", script{runsQuery(rightTotal), reportsClaim("15260")}, "true success 2", "Steps left: 1",
		},
		"vote: stops at a majority": {"", script{right, right, right, claims("15260")}, "true success 4", "15260"},
		"vote: counts results": {
			"", script{wrong, right, wrong, relabelled, samples(rightTotal + " LIMIT 1"), claims("15260")},
			"true success 6", "not 17495",
		},
		"vote: a tie goes to the first": {
			"", script{wrong, right, right, wrong, prose, claims("17495")}, "false wrong_table 6", "17495",
		},
		"vote: failures have no vote": {
			"", script{broken, broken, prose, broken, right, claims("15260")}, "true success 6", "15260",
		},
		"vote: five failures are one try": {"", script{prose, broken}, "false sql_error 10", "Last query: " + brokenSQL},
		"vote: mends its report": {
			"", script{right, right, right, claims("7"), claims("15260")}, "false success 5", "wrong with the report",
		},
		"vote: keeps a call to report": {
			"--max-calls=3", script{right, wrong, claims("15260")}, "true success 3", "15260",
		},
		"vote: keeps tokens to report": {
			"--max-tokens=4000", script{spending("1100", right), claims("15260")}, "true success 2", "15260",
		},
		"vote: compares large results": {"", script{samples(large), right, samples(large +
			" ORDER BY n DESC"), samples(large), claims("1")}, "false wrong_table 5", "380 of 400 rows"},
	} {
		t.Run(name, func(t *testing.T) {
			l, out := stack.in(t, nil, c.model...), t.TempDir()
			variant, _, _ := strings.Cut(name, ":")
			l.run(append([]string{"run", "--backend", "live", "--variant", variant, "--task", "T5", "--out", out},
				strings.Fields(c.flags)...)...)
			trial, heard := l.trials(out)[0], l.model.heard()
			if got := trial["first_success"] + " " + trial["outcome"] + " " + trial["calls"]; got != c.want {
				t.Errorf("got %s, want %s, in %v", got, c.want, trial)
			}
			holds(t, shownTo(heard[len(heard)-1]), c.told)
			left := math.MaxInt
			for _, request := range heard {
				if variant == "sgr" {
					checkStep(t, request)
					before := left
					_, count, _ := strings.Cut(shownTo(request), "Steps left: ")
					if _, err := fmt.Sscan(count, &left); err != nil || left >= before && left > 1 {
						t.Errorf("the steps left go from %d to %d: %v", before, left, err)
					}
				} else if sampled := request.Get("temperature").Float() > 0; sampled != (asked(request) == "query") {
					t.Errorf("the %s is asked for at temperature %s", asked(request), request.Get("temperature"))
				}
			}
		})
	}
}
