package main

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// overWire sends a query to the gateway's PostgreSQL server, and ignores its error.
func (v visit) overWire(sql string, mode pgx.QueryExecMode) {
	conn, err := pgx.Connect(v.ctx, v.trial.Get("database_url").Str)
	if err != nil {
		v.t.Error(err)
		return
	}
	defer conn.Close(v.ctx)
	rows, _ := conn.Query(v.ctx, sql, mode)
	rows.Close()
}

func (v visit) overMCP(tool, sql string) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(v.ctx,
		&mcp.StreamableClientTransport{Endpoint: v.trial.Get("mcp_url").Str}, nil)
	if err == nil {
		defer session.Close()
		_, err = session.CallTool(v.ctx, &mcp.CallToolParams{Name: tool, Arguments: map[string]string{"sql": sql}})
	}
	if err != nil {
		v.t.Error(err)
	}
}

func TestTheSameQueriesGetTheSameOutcomeThroughEveryWayIn(t *testing.T) {
	// Each task's question is its name. Every query that works has a 7 for its claim.
	cases := map[string]struct{ sql, outcome string }{
		"case-right":   {"SELECT a FROM t", "success"},
		"case-wrong":   {"SELECT a FROM t UNION ALL SELECT 8", "wrong_table"},
		"case-empty":   {"SELECT a FROM t WHERE a > 7", "wrong_table"},
		"case-failing": {"SELECT b FROM t", "sql_error"},
		"case-garbled": {"SELECT a FROM FROM t", "sql_error"},
		"case-refused": {"DELETE FROM t", "sql_error"},
		"case-long":    {"SELECT generate_series(1, 51) FROM t", "sql_error"},
	}
	whole := func(sql string) string {
		return asJSON(map[string]string{"sql": sql, "chart": "bar", "summary": "It is 7.", "claim": "7"})
	}
	const prose = "That is what I found."
	agents := map[string]map[string]any{
		"command":       script(`read -r name; echo Working; cat "$name.sql"`),
		"command-prose": script(`read -r name; sql "$(cat "$name.sql")"; echo ` + prose),
		"answers":       {"answers": "answers.json"},
	}
	for name, reply := range map[string]func(v visit, sql string) string{
		"whole":      func(_ visit, sql string) string { return whole(sql) },
		"json":       func(_ visit, sql string) string { return asJSON(map[string]string{"sql": sql}) },
		"bare":       func(_ visit, sql string) string { return sql },
		"fenced":     func(_ visit, sql string) string { return "Try this:\n```sql\n" + sql + "\n```" },
		"http":       func(v visit, sql string) string { v.sql(sql); return prose },
		"simple":     func(v visit, sql string) string { v.overWire(sql, pgx.QueryExecModeSimpleProtocol); return prose },
		"extended":   func(v visit, sql string) string { v.overWire(sql, pgx.QueryExecModeCacheStatement); return prose },
		"mcp":        func(v visit, sql string) string { v.overMCP("execute_sql", sql); return prose },
		"mcp-answer": func(v visit, sql string) string { v.overMCP("give_answer", sql); return prose },
	} {
		agents[name] = map[string]any{
			"url": startAgent(t, func(v visit) string { return reply(v, cases[v.trial.Get("question").Str].sql) }),
		}
	}
	model := startModel(t, func(request chattest.Request) chattest.Response {
		_, asked, _ := strings.Cut(request.Body, "Question: ")
		name, _, _ := strings.Cut(asked, `\n`)
		return chattest.Completion(whole(cases[name].sql), 10, 1)
	})
	s := newAgentsShell(t, agents, "", "LLM_ENDPOINT="+model.URL)
	var tasks, answers []map[string]string
	for name, c := range cases {
		s.write(name+".sql", c.sql)
		tasks = append(tasks, map[string]string{"id": name, "question": name, "sql": "SELECT a FROM t"})
		answers = append(answers, map[string]string{"task": name, "sql": c.sql})
	}
	s.write("answers.json", asJSON(answers))
	ways := append(slices.Collect(maps.Keys(agents)), "single")
	s.run("--suite", s.write("suite.json", asJSON(tasks)), "--setup", s.write("data.sql", "CREATE TABLE t AS SELECT 7 a"),
		"--model", "m", "--variant", strings.Join(ways, ","), "--max-rows", "50", "--sql-timeout", "30", "--out", "out")

	trials, reasons := s.trials("out"), map[string]string{}
	if len(trials) != len(cases)*len(ways) {
		t.Errorf("there are %d trials", len(trials))
	}
	for _, trial := range trials {
		if trial["variant"] == "single" {
			reasons[trial["task"]] = trial["reason"]
		}
	}
	for _, trial := range trials {
		// An agent's reason may go on with advice, which a file has no use for.
		task, reason := trial["task"], trial["reason"]
		if trial["outcome"] != cases[task].outcome || !strings.HasPrefix(reasons[task], reason) {
			t.Errorf("%s by %s: %s (%s), want %s (%s)", task, trial["variant"], trial["outcome"], trial["reason"],
				cases[task].outcome, reasons[task])
		}
	}
}
