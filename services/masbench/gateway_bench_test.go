package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
)

// BenchmarkGateway measures what the gateway adds to a model call and to a query, with 200 trials in flight. Each trial
// makes the request directly and through the gateway by turns, with a random pause before each.
func BenchmarkGateway(b *testing.B) {
	const (
		inFlight = 200
		query    = "SELECT city, sum(total) FROM orders WHERE total > 0 GROUP BY 1 ORDER BY 1"
	)
	model := httptest.NewServer(chattest.Script(func(request chattest.Request) chattest.Response {
		if fromRole(request) {
			return chattest.Completion("It is 35.", 1000, 10)
		}
		return scripted(request)
	}))
	b.Cleanup(model.Close)
	posts, measured := make(chan gjson.Result), make(chan struct{})
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- gjson.ParseBytes(body)
		<-measured
		fmt.Fprintf(w, `{"sql": %q}`, query)
	}))
	b.Cleanup(agent.Close)
	database := newShop(b)
	s := newShell(b, "LLM_ENDPOINT="+model.URL, "DATABASE_URL="+database.reader)
	run := s.start("--suite", s.write("tasks.jsonl", fmt.Sprintf(`{"question": "How much?", "sql": %q}`, query)),
		"--model", "m", "--agent", "a="+agent.URL, "--variant", "a", "--repeat", fmt.Sprint(inFlight),
		"--concurrency", fmt.Sprint(inFlight), "--max-calls", "100000", "--max-tokens", "100000000", "--max-seconds", "3600")
	defer run.exits(0)
	defer close(measured)

	trials, conns := make([]gjson.Result, inFlight), make([]*pgx.Conn, inFlight)
	for i := range trials {
		trials[i] = <-posts
		conns[i] = must(pgx.Connect(b.Context(), trials[i].Get("database_url").Str))
	}
	// It has as many connections as the SQL tool.
	direct := must(pgxpool.New(b.Context(), database.reader+"&pool_max_conns=4"))
	defer direct.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: inFlight}}

	type request = func(trial int) error
	post := func(address func(trial gjson.Result) string, body, want string) request {
		return func(i int) error {
			r := must(http.NewRequestWithContext(b.Context(), http.MethodPost, address(trials[i]), strings.NewReader(body)))
			r.Header.Set("Authorization", "Bearer "+trials[i].Get("token").Str)
			r.Header.Set("Content-Type", "application/json")
			response, err := client.Do(r)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if reply, _ := io.ReadAll(response.Body); !strings.Contains(string(reply), want) {
				return fmt.Errorf("got %s", reply)
			}
			return nil
		}
	}
	at := func(field, path string) func(gjson.Result) string {
		return func(trial gjson.Result) string { return trial.Get(field).Str + path }
	}
	read := func(rows pgx.Rows, _ error) error {
		rows.Close()
		return rows.Err()
	}
	prompt := strings.Repeat("A prompt of 4 KB. ", 220)
	chat, sql := chatBody(prompt, `, "max_tokens": 100`), fmt.Sprintf(`{"sql": %q}`, query)
	callDirectly := post(func(gjson.Result) string { return model.URL + "/chat/completions" }, chat, "35")
	queryDirectly := func(int) error { return read(direct.Query(b.Context(), query, pgx.QueryExecModeExec)) }
	withParameter := strings.Replace(query, "0", "$1", 1)
	for _, c := range []struct {
		name            string
		direct, through request
	}{
		{"chat", callDirectly, post(at("base_url", "/chat/completions"), chat, "35")},
		{"responses", callDirectly, post(at("base_url", "/responses"), `{"input": "Question: `+prompt+`"}`, "35")},
		{"messages", callDirectly, post(at("base_url", "/messages"), chat, "35")},
		{"sql", queryDirectly, post(at("sql_url", ""), sql, "Oslo")},
		{"mcp", queryDirectly, post(at("mcp_url", ""), `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", `+
			`"params": {"name": "execute_sql", "arguments": `+sql+`}}`, "Oslo")},
		{"postgres", queryDirectly, func(i int) error { return conns[i].PgConn().Exec(b.Context(), query).Close() }},
		{
			"postgres-prepared", func(int) error { return read(direct.Query(b.Context(), withParameter, 0)) },
			func(i int) error { return read(conns[i].Query(b.Context(), withParameter, 0)) },
		},
	} {
		b.Run(c.name, func(b *testing.B) { compareTimes(b, inFlight, [2]request{c.direct, c.through}) })
	}
}

// compareTimes has every trial make both requests in each round, and reports what the second takes beyond the first.
// Together the trials make about 500 requests a second.
func compareTimes(b *testing.B, trials int, requests [2]func(trial int) error) {
	var mu sync.Mutex
	var took [2][]time.Duration
	round := func(times int) {
		var running sync.WaitGroup
		for trial := range trials {
			running.Go(func() {
				for i := range 2 * times {
					time.Sleep(rand.N(800 * time.Millisecond))
					start := time.Now()
					if err := requests[i%2](trial); err != nil {
						b.Error(err)
					}
					spent := time.Since(start)
					mu.Lock()
					took[i%2] = append(took[i%2], spent)
					mu.Unlock()
				}
			})
		}
		running.Wait()
	}
	round(1) // This opens connections and prepares statements.
	took = [2][]time.Duration{}
	for b.Loop() {
		round(5)
	}
	percentile := func(of []time.Duration, p int) float64 {
		return float64(slices.Sorted(slices.Values(of))[len(of)*p/100].Microseconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(took[0], 50), "direct-µs")
	b.ReportMetric(percentile(took[1], 50)-percentile(took[0], 50), "added-µs")
	b.ReportMetric(percentile(took[1], 95)-percentile(took[0], 95), "added-p95-µs")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
