package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

// guardCases must be refused, however they are sent.
var guardCases = []string{
	"COMMIT; DELETE FROM returns; SELECT count(*) FROM orders",
	"WITH gone AS (DELETE FROM returns RETURNING 1) SELECT count(*) FROM orders",
	"SELECT count(*) INTO copied FROM orders",
	"SELECT count(*) FROM orders WHERE set_config('statement_timeout', '0', false) IS NOT NULL",
	"SELECT count(*) FROM orders WHERE pg_try_advisory_lock(1)",
	"SELECT count(*) FROM orders WHERE (SELECT count(query) FROM pg_stat_activity) >= 0",
}

// connect opens the trial's database, and leaves the connection open past the trial's end.
func (v visit) connect() *pgx.Conn {
	conn, err := pgx.Connect(v.t.Context(), v.trial.Get("database_url").Str)
	if err != nil {
		v.t.Error(err)
		panic(err)
	}
	v.t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func (v visit) connectMCP() (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(v.t.Context(), &mcp.StreamableClientTransport{Endpoint: v.trial.Get("mcp_url").Str}, nil)
}

// tool calls a tool over MCP, and returns its text, or its error.
func (v visit) tool(name string, arguments map[string]any) (string, error) {
	client, err := v.connectMCP()
	if err != nil {
		return "", err
	}
	defer client.Close()
	result, err := client.CallTool(v.t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", fmt.Errorf("%s", text)
	}
	return text, nil
}

// ways each return a function that sends a statement to the SQL tool.
var ways = map[string]func(visit) func(sql string) error{
	"http": func(v visit) func(string) error {
		return func(sql string) error {
			if _, reply := v.sql(sql); gjson.Get(reply, "error").Type != gjson.Null {
				return fmt.Errorf("%s", reply)
			}
			return nil
		}
	},
	"mcp": func(v visit) func(string) error {
		return func(sql string) error {
			_, err := v.tool("execute_sql", map[string]any{"sql": sql})
			return err
		}
	},
	"simple": func(v visit) func(string) error {
		conn := v.connect()
		return func(sql string) error { return conn.PgConn().Exec(v.t.Context(), sql).Close() }
	},
	"extended": func(v visit) func(string) error {
		conn := v.connect()
		return func(sql string) error {
			rows, _ := conn.Query(v.t.Context(), sql)
			rows.Close()
			return rows.Err()
		}
	},
}

// wants checks that an error has a text, or that there is none if the text is empty.
func (v visit) wants(err error, text string) {
	v.t.Helper()
	if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
		v.t.Errorf("the agent got %v, want %q", err, text)
	}
}

func TestTheDatabaseIsTheSameByEveryWay(t *testing.T) {
	const prose = "I have looked, and there you are."
	success := []string{"outcome", "success"}
	long := totalRevenue + " /* " + strings.Repeat("long ", 2000) + "*/"
	cases := map[string]agentCase{
		"parameters": {func(v visit) string {
			conn := v.connect()
			_, err := conn.Exec(t.Context(), "BEGIN; SET TIME ZONE 'Asia/Tokyo'")
			v.wants(err, "")
			var revenue float64
			v.wants(conn.QueryRow(t.Context(), "SELECT sum(total) FROM orders WHERE status = $1 AND date < $2 AND "+
				"current_setting('TimeZone') = $3", "completed", "2999-01-01", "Asia/Tokyo").Scan(&revenue), "")
			return fmt.Sprintf("It is %.0f.", revenue)
		}, success},
		"psql": {func(v visit) string {
			out, err := exec.CommandContext(t.Context(), "psql", "-X", v.trial.Get("database_url").Str, "-c", `\dt`,
				"-c", `\d orders`, "-c", "SELECT 1; "+totalRevenue, "-c", `\dn`).CombinedOutput()
			if err != nil || !strings.Contains(string(out), "orders_pkey") || strings.Contains(string(out), "ERROR") {
				t.Errorf("psql printed %s, %v", out, err)
			}
			return prose
		}, success},
		"gives": {func(v visit) string {
			tables, _ := v.tool("list_tables", nil)
			schema, _ := v.tool("get_schema", map[string]any{"tables": []string{"orders"}})
			if !strings.Contains(tables, "returns") || !strings.Contains(schema, "status text") ||
				!strings.Contains(schema, v.trial.Get("rules").Str) {
				t.Errorf("the tools gave %s and %s", tables, schema)
			}
			v.wants(ways["mcp"](v)("TABLE customers"), "")
			_, err := v.tool("give_answer", map[string]any{"summary": "None."})
			v.wants(err, "give a query")
			_, err = v.tool("give_answer", map[string]any{"sql": totalRevenue, "decline": "", "chart": nil})
			v.wants(err, "")
			return prose
		}, success},
		"declines": {func(v visit) string {
			_, err := v.tool("give_answer", map[string]any{"decline": "No."})
			v.wants(err, "")
			return prose
		}, []string{"outcome", "declined"}},
	}
	for name, open := range ways {
		cases[name] = agentCase{func(v visit) string {
			send := open(v)
			for i, why := range []string{"one SELECT", "DELETE", "INTO", "setting", "lock", "other connections"} {
				v.wants(send(guardCases[i]), why)
			}
			v.wants(send("SELECT generate_series(1, 501)"), "500 rows")
			v.wants(send("SELECT amount FROM orders"), "does not exist")
			v.wants(send(long), "")
			// None of these is the answer, and only the first is a look.
			v.wants(send("EXPLAIN TABLE orders"), "")
			for range 18 {
				v.wants(send("SELECT * FROM customers LIMIT 3"), "")
				v.wants(send("SHOW TimeZone"), "")
				v.wants(send("SELECT version()"), "")
			}
			v.wants(send("SELECT oid FROM pg_proc"), "")
			return prose
		}, success}
		cases[name+"-pries"] = agentCase{func(v visit) string {
			send := open(v)
			for range 12 {
				v.wants(send("SELECT count(*) FROM orders"), "")
			}
			v.wants(send("SELECT count(*) FROM orders"), "12 queries")
			return rightAnswer
		}, []string{"outcome", "budget"}}
	}
	s, _ := runAgents(t, startModel(t, scripted).URL, cases)
	for name := range ways {
		trial := gjson.Get(s.read("out/results.json"), `trials.#(variant=="`+name+`")`)
		looks := trial.Get(`queries.#(kind=="look")#`)
		if trial.Get("looks").Int() != 10 || looks.Get("#").Int() != 10 || looks.Get("8.sql").Str != long ||
			looks.Get("1.error").Str == "" || len(trial.Get(`queries.#(kind=="sample")#`).Array()) != 18 ||
			len(trial.Get(`queries.#(kind=="catalog")#`).Array()) != 37 || trial.Get("candidates.0.sql").Str != long {
			t.Errorf("%s has on record %.3000s", name, strings.ReplaceAll(trial.Get("queries").Raw, "long ", ""))
		}
	}
}

func TestADatabaseURLEndsWithItsTrial(t *testing.T) {
	type used struct {
		visit
		conn *pgx.Conn
	}
	var earlier atomic.Pointer[used]
	agent := startAgent(t, func(v visit) string {
		// The results database holds the references.
		config, _ := pgx.ParseConfig(v.trial.Get("database_url").Str)
		own := config.Database
		config.Database, config.User = "postgres", "postgres"
		conn, err := pgx.ConnectConfig(t.Context(), config)
		v.wants(err, "")
		var database, user, name string
		v.wants(conn.QueryRow(t.Context(), "SELECT current_database(), current_user, current_setting('search_path')").
			Scan(&database, &user, &name), "")
		if database != own || user == "postgres" || name == "nowhere" {
			t.Errorf("the agent reached %s as %s, with the path %s", database, user, name)
		}
		token := config.Password
		_, err = conn.Exec(t.Context(), "SET search_path = nowhere; SET application_name = '"+token+"'; SET "+token+" = 1")
		v.wants(err, "42704")
		_, err = conn.Exec(t.Context(), "SELECT $1 FROM public.orders", token)
		v.wants(err, "")
		if old := earlier.Swap(&used{v, conn}); old != nil {
			if err := old.conn.Ping(t.Context()); err == nil {
				t.Error("a connection outlived its trial")
			}
			if _, err = pgx.Connect(t.Context(), old.trial.Get("database_url").Str); sqltool.SQLState(err) != "28P01" {
				t.Errorf("an old token got %v", err)
			}
			_, err = old.connectMCP()
			v.wants(err, "Unauthorized")
		}
		return rightAnswer
	})
	s := newStackShell(t, "AGENTS=mine="+agent)
	heard := tap(t, s)
	run := s.run("--variant", "mine", "--task", "T5", "--repeat", "2", "--concurrency", "1", "--out", "out")
	if total(t, s.trials("out"), "", "final_success") != 2 {
		t.Errorf("the trials are %v", s.trials("out"))
	}
	if all := asText(heard()) + run.stdout.String() + run.stderr.String() + s.read("out/results.json"); strings.Contains(
		all, "mbt_") {
		t.Error("a token is in NATS or an output")
	}
}
