package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

const fencedShare = "Here it is:\\n```sql\\nSELECT 100 * avg((city = 'Oslo')::int) FROM orders\\n```"

func shareShell(t *testing.T, env ...string) *shell {
	s := newShell(t, env...)
	s.write("shop.sql", shopSQL+"INSERT INTO orders VALUES (4, 'Oslo', 1);")
	s.write("share.csv", "id,question,sql\nS,What part is Oslo's?,SELECT avg((city = 'Oslo')::int) FROM orders\n")
	return s
}

func TestGradeNamesAndCountsNearMisses(t *testing.T) {
	s := shareShell(t)
	s.write("answers.jsonl", `{"task": "S", "sql": "`+fencedShare+`"}`+"\n"+
		`{"task": "S", "sql": "SELECT 0.75"}`+"\n"+`{"task": "S", "sql": "SELECT 7"}`+"\n")
	args := []string{"grade", "--suite", "share.csv", "--setup", "shop.sql", "--answers", "answers.jsonl"}
	s.run(args...).prints("near miss", "a percentage where", "1 of 3 answers right; 1 wrong only by a near miss.")
	lines := strings.Split(s.run(append(args, "--json")...).stdout.String(), "\n")
	for i, want := range []string{`[false,"percentage"]`, `[true,null]`, `[false,null]`} {
		if got := gjson.Get(lines[i], "[correct,near_miss]").Raw; got != want {
			t.Errorf("line %d is %s, want %s", i+1, lines[i], want)
		}
	}
}

func TestEveryVariantLosesItsFenceAndExportsItsNearMiss(t *testing.T) {
	const reply = `{"sql": "` + fencedShare + `", "chart": "bar", "summary": "It is 75.", "claim": "75", ` +
		`"subquestions": [], "order": "sql_agent,analyst,critic", "query_is": "right", "verdict": "accept"}`
	model := startModel(t, func(chattest.Request) chattest.Response { return says(reply) })
	agent := startAgent(t, func(v visit) string {
		v.expects(200, `"error":null`)(v.sql(gjson.Get(reply, "sql").Str))
		return reply
	})
	s := shareShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("--suite", "share.csv", "--setup", "shop.sql", "--model", "m", "--variant", "single,mas,vote,own",
		"--agent", "own="+agent, "--out", "out")
	trials := s.trials("out")
	for _, trial := range trials {
		expect(t, trial, "outcome", "wrong_table", "near_miss", "percentage")
	}
	results := gjson.Get(s.read("out/results.json"), "trials").Array()
	for _, trial := range results {
		if answer := trial.Get("candidates.0"); !strings.HasPrefix(answer.Get("sql").Str, "SELECT 100") ||
			trial.Get("near_miss").Str != "percentage" || answer.Get("grade.near_misses.0").Str != "percentage" {
			t.Errorf("results.json has %s", answer)
		}
	}
	if len(trials) != 4 || len(results) != 4 {
		t.Errorf("%d trials in metrics.csv and %d in results.json, want 4", len(trials), len(results))
	}
}
