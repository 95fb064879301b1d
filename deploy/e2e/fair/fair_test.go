//go:build unix

// Package fair runs variants that send the very same queries through the faults of the world around them.
// No fault may change a verdict, or tell the variants apart.
//
// The tests are small by default. For a full-sized run: go test ./deploy/e2e/fair -tasks 200 -latency 1s
package fair

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

var (
	tasks   = flag.Int("tasks", 12, "tasks in each run")
	latency = flag.Duration("latency", 10*time.Millisecond, "how long the model takes over a call")
)

func TestMain(m *testing.M) { harness.Main(m) }

// callsPerTrial is what each variant spends when nothing goes wrong.
var callsPerTrial = map[string]int{"single": 2, "mas": 4, "outside": 1}

// undisturbedCalls is the number of model calls in a run that repeats none.
func undisturbedCalls() (calls int) {
	for _, each := range callsPerTrial {
		calls += each * *tasks
	}
	return calls
}

// Task n asks for the revenue of store n, which has two completed orders and a cancelled one.
const ordersScript = `
CREATE TABLE orders (id integer PRIMARY KEY, store integer NOT NULL, status text NOT NULL, amount integer NOT NULL);
INSERT INTO orders SELECT 3 * store + n, store, CASE n WHEN 0 THEN 'cancelled' ELSE 'completed' END, 1000 * store + n
FROM generate_series(1, %d) AS store, generate_series(0, 2) AS n;
`

var storeInQuestion = regexp.MustCompile(`revenue of store (\d+)\?`)

func reference(store int) string {
	return fmt.Sprintf("SELECT sum(amount) AS revenue FROM orders WHERE store = %d AND status = 'completed'", store)
}

// everyFourth picks the tasks that the model gets wrong, unless a test picks others.
func everyFourth(store int) bool { return store%4 == 0 }

// experiment is a run of single, mas and an outside agent, with all that it needs. Set its fields before start.
type experiment struct {
	*harness.Shell
	model *model
	// state and out are the state folder and the report's folder.
	state, out string
	// agentURL is where the outside agent listens.
	agentURL string
	// database is the user's server, and nil in a run on --setup.
	database *harness.Postgres

	// sqlTimeout is a minute unless it is set.
	sqlTimeout time.Duration

	t *testing.T
	// readerURL is the value of --database.
	readerURL string
}

// onSetup returns an experiment whose data is in masbench's own PostgreSQL.
func onSetup(t *testing.T) *experiment {
	t.Helper()
	e := &experiment{Shell: harness.NewShell(t), model: startModel(t), agentURL: serve(t, outsideAgent), t: t}
	e.state, e.out = filepath.Join(e.Dir, "state"), filepath.Join(e.Dir, "out")
	e.Env = append(e.Env, "LLM_ENDPOINT="+e.model.url)
	suite := "id,question,sql\n"
	for store := 1; store <= *tasks; store++ {
		suite += fmt.Sprintf("%d,What is the revenue of store %[1]d?,%s\n", store, reference(store))
	}
	must(t, os.WriteFile(filepath.Join(e.Dir, "suite.csv"), []byte(suite), 0o600))
	must(t, os.WriteFile(filepath.Join(e.Dir, "setup.sql"), fmt.Appendf(nil, ordersScript, *tasks), 0o600))
	return e
}

// onDatabase returns an experiment on a user's database, whose table orders the role reader may read.
func onDatabase(t *testing.T) *experiment {
	t.Helper()
	e := onSetup(t)
	e.database = harness.StartPostgres(t)
	e.exec(fmt.Sprintf(ordersScript, *tasks) + "CREATE ROLE reader LOGIN PASSWORD 'pw'; GRANT SELECT ON orders TO reader")
	address, err := url.Parse(e.database.URL)
	must(t, err)
	address.User = url.UserPassword("reader", "pw")
	e.readerURL = address.String()
	return e
}

// exec runs statements on the user's database, as its owner.
func (e *experiment) exec(sql string) {
	e.t.Helper()
	conn, err := pgconn.Connect(e.t.Context(), e.database.URL)
	must(e.t, err)
	defer conn.Close(e.t.Context())
	must(e.t, conn.Exec(e.t.Context(), sql).Close())
}

// setPatience sets how long the commands that start from now on wait for a fault to pass.
func (e *experiment) setPatience(d time.Duration) { e.Env = append(e.Env, "PATIENCE="+d.String()) }

// placeFlags are the flags that both run and resume take.
func (e *experiment) placeFlags() []string {
	flags := []string{"--state", e.state, "--out", e.out, "--agent", "outside=" + e.agentURL}
	if e.database != nil {
		flags = append(flags, "--database", e.readerURL)
	}
	return flags
}

// runArgs is the command line of the run.
func (e *experiment) runArgs(more ...string) []string {
	// A busy machine must not make a query too slow.
	args := strings.Fields("run --suite suite.csv --variant single,mas --model equal --sql-timeout " +
		cmp.Or(e.sqlTimeout, time.Minute).String())
	if e.database == nil {
		args = append(args, "--setup", "setup.sql")
	}
	return slices.Concat(args, e.placeFlags(), more)
}

// start starts the run, with any more flags.
func (e *experiment) start(more ...string) *harness.Process {
	e.t.Helper()
	return e.Start(e.runArgs(more...)...)
}

// startToMidRun returns once a third of the calls are answered. The others wait for model.release.
func (e *experiment) startToMidRun(more ...string) *harness.Process {
	e.t.Helper()
	e.model.holdAfter(undisturbedCalls() / 3)
	p := e.start(more...)
	e.model.awaitHeld(p)
	return p
}

// resume takes the latest run up again.
func (e *experiment) resume(more ...string) *harness.Process {
	e.t.Helper()
	return e.Start(slices.Concat([]string{"resume"}, e.placeFlags(), more)...)
}

// wait returns a command's exit status, allowing for the size of the run.
func (e *experiment) wait(p *harness.Process) int {
	e.t.Helper()
	return p.WaitUpTo(3*time.Minute + time.Duration(undisturbedCalls())**latency)
}

// wantFinished checks that a command ends well, and that every trial has the verdict of an undisturbed run.
func (e *experiment) wantFinished(p *harness.Process) {
	e.t.Helper()
	if status := e.wait(p); status != 0 {
		e.t.Fatalf("exit status %d, want 0", status)
	}
	if got, want := len(e.wantFairReport()), len(callsPerTrial)**tasks; got != want {
		e.t.Errorf("the report has %d trials, want %d", got, want)
	}
}

// wantPaused checks that a command fails with each part of a cause, and says how to go on.
// A report, if it could write one, must be fair.
func (e *experiment) wantPaused(p *harness.Process, cause ...string) {
	e.t.Helper()
	if status := e.wait(p); status != 1 {
		e.t.Fatalf("exit status %d, want 1", status)
	}
	_, message, _ := strings.Cut(p.Stderr(), "masbench: ")
	for _, part := range append(cause, "masbench resume") {
		if !strings.Contains(message, part) {
			e.t.Errorf("the last message lacks %q: %s", part, message)
		}
	}
	if _, err := os.Stat(filepath.Join(e.out, "metrics.csv")); err == nil {
		e.wantFairReport()
	}
}

// wantFairReport checks that each trial in the report has the verdict of an undisturbed run, and that the report
// names no winner. It returns the trials.
func (e *experiment) wantFairReport() []map[string]string {
	e.t.Helper()
	trials := e.trials()
	for _, trial := range trials {
		store, err := strconv.Atoi(trial["task"])
		must(e.t, err)
		want := "success"
		if e.model.wrong(store) {
			want = "wrong_table"
		}
		if trial["outcome"] != want || trial["first_success"] != strconv.FormatBool(want == "success") {
			e.t.Errorf("want %s at the first attempt, got %v", want, trial)
		}
	}
	var results any
	text, err := os.ReadFile(filepath.Join(e.out, "results.json"))
	must(e.t, err)
	must(e.t, json.Unmarshal(text, &results))
	verdict, _ := field(results, "analysis", "verdict").(map[string]any)
	headline, _ := verdict["headline"].(string)
	if headline == "" || strings.Contains(headline, "is better") || verdict["best"] != nil {
		e.t.Errorf("want a verdict that names no winner, got %v", verdict)
	}
	return trials
}

// wantNoCallRepeated checks that the model was asked no more than in an undisturbed run.
func (e *experiment) wantNoCallRepeated() {
	e.t.Helper()
	if got := e.model.callCount(); got != undisturbedCalls() {
		e.t.Errorf("the model got %d calls, want %d", got, undisturbedCalls())
	}
}

// trials returns the rows of the report's metrics.csv, each by column name.
func (e *experiment) trials() []map[string]string { return harness.Trials(e.t, e.out) }

// listedRun is a line of `runs --json`.
type listedRun struct{ ID, Kind, Status, Cause string }

// runs lists the state folder's runs, newest first.
func (e *experiment) runs() (runs []listedRun) {
	e.t.Helper()
	for line := range strings.Lines(e.Run("runs", "--json", "--state", e.state)) {
		var run listedRun
		must(e.t, json.Unmarshal([]byte(line), &run))
		runs = append(runs, run)
	}
	return runs
}

// model gives every variant the same query for a task. Probes are answered at once, and are not counted.
type model struct {
	url string
	// wrong says for which tasks the query forgets a filter. Set it before the run starts.
	wrong func(store int) bool

	t        *testing.T
	mu       sync.Mutex
	calls    int
	holdFrom int
	held     int
	released chan struct{}
	fault    interceptor
}

// An interceptor sees each call of a trial with its number, from 1, and reports whether it has dealt with it.
type interceptor func(w http.ResponseWriter, r *http.Request, call int) bool

func startModel(t *testing.T) *model {
	m := &model{t: t, wrong: everyFourth}
	m.url = serve(t, m.complete) + "/v1"
	return m
}

// intercept puts a fault before the model from now on, also for calls that are held. Nil takes it away.
// The request's body can be read again.
func (m *model) intercept(fault interceptor) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

// holdAfter keeps back every call after the first n of the test.
func (m *model) holdAfter(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holdFrom, m.held, m.released = n, 0, make(chan struct{})
}

// awaitHeld waits until a call of the running command is kept back.
func (m *model) awaitHeld(p interface{ Running() bool }) {
	m.t.Helper()
	for seen := -1; ; {
		// Each call starts the wait anew, so that a large run has the time that it needs.
		held := false
		harness.Await(m.t, "the model's next call", func(context.Context) error {
			m.mu.Lock()
			defer m.mu.Unlock()
			if held = m.held > 0; held || m.calls > seen {
				seen = m.calls
				return nil
			} else if !p.Running() {
				m.t.Fatalf("the command ended after %d calls", m.calls)
			}
			return fmt.Errorf("it has had %d", m.calls)
		})
		if held {
			return
		}
	}
}

// release lets the calls that are kept back, and all later ones, go through.
func (m *model) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.released)
	m.released = nil
}

// callCount returns how many calls have arrived, answered or not.
func (m *model) callCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls
}

// admit counts a call and takes the model's time over it. It reports whether the call is still to be answered.
func (m *model) admit(w http.ResponseWriter, r *http.Request) bool {
	m.mu.Lock()
	m.calls++
	call, released := m.calls, m.released
	hold := released != nil && call > m.holdFrom
	if hold {
		m.held++
	}
	m.mu.Unlock()
	if hold {
		select {
		case <-released:
		case <-r.Context().Done():
			return false
		}
	}
	m.mu.Lock()
	fault := m.fault
	m.mu.Unlock()
	if fault != nil && fault(w, r, call) {
		return false
	}
	time.Sleep(*latency)
	return true
}

func (m *model) complete(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request any
	if r.URL.Path != "/v1/chat/completions" || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	said := object{"answer": "1, 2, 3"}
	if asked := storeInQuestion.FindSubmatch(body); asked != nil {
		if !m.admit(w, r) {
			return
		}
		store, _ := strconv.Atoi(string(asked[1]))
		said = m.answer(store)
		if wanted, ok := field(request, "response_format", "json_schema", "schema", "properties").(object); ok {
			maps.DeleteFunc(said, func(name string, _ any) bool { return wanted[name] == nil })
		}
	}
	content, _ := json.Marshal(said)
	reply(w, object{
		"id": "chatcmpl-equal", "object": "chat.completion", "created": 1, "model": "equal",
		"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": string(content)}}},
		"usage":   object{"prompt_tokens": len(body) / 4, "completion_tokens": 20, "total_tokens": len(body)/4 + 20},
	})
}

// answer returns the fields of every role's reply.
func (m *model) answer(store int) object {
	sql, revenue := strings.Replace(reference(store), "AS revenue", "AS total", 1), 2000*store+3
	if m.wrong(store) {
		sql, _, _ = strings.Cut(sql, " AND status")
		revenue += 1000 * store
	}
	return object{
		"order": "sql_agent,analyst,critic", "subquestions": []string{"Which orders count?"},
		"sql_agent_goal": "Sum the amounts.", "analyst_goal": "State the sum.", "critic_goal": "Check the filters.",
		"sql": sql, "chart": "bar", "summary": fmt.Sprintf("The revenue is %d.", revenue), "claim": strconv.Itoa(revenue),
		"query_is": "right", "corrected_sql": "", "reason": "The summary agrees with the rows.", "verdict": "accept",
	}
}

// outsideAgent asks the model once, tries the query with the SQL tool, and replies with what the model said.
func outsideAgent(w http.ResponseWriter, r *http.Request) { answerAsAgent(w, r, false) }

func answerAsAgent(w http.ResponseWriter, r *http.Request, needsRows bool) {
	var trial struct {
		Question, Model, Token string
		BaseURL                string `json:"base_url"`
		SQLURL                 string `json:"sql_url"`
	}
	var completion struct {
		Choices []struct{ Message struct{ Content string } }
	}
	var said, rows object
	err := json.NewDecoder(r.Body).Decode(&trial)
	if err == nil {
		asked := object{"model": trial.Model, "messages": []object{{"role": "user", "content": trial.Question}}}
		err = post(r.Context(), trial.BaseURL+"/chat/completions", trial.Token, asked, &completion)
	}
	if err == nil {
		err = json.Unmarshal([]byte(completion.Choices[0].Message.Content), &said)
	}
	if err == nil {
		err = post(r.Context(), trial.SQLURL, trial.Token, object{"sql": said["sql"]}, &rows)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	if needsRows && rows["error"] != nil {
		said["claim"] = "unknown"
	}
	reply(w, object{"sql": said["sql"], "chart": said["chart"], "summary": said["summary"], "claim": said["claim"]})
}

type object = map[string]any

// field follows a path of keys into decoded JSON, and returns nil where there is none.
func field(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(object)
		value = fields[key]
	}
	return value
}

func post(ctx context.Context, address, token string, message, into any) error {
	body, _ := json.Marshal(message)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, text)
	}
	return cmp.Or(err, json.Unmarshal(text, into))
}

func reply(w http.ResponseWriter, body object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // The caller may have gone.
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// This run has no fault, so it confirms the verdicts that the other tests expect.
func TestAnUndisturbedRunNamesNoWinner(t *testing.T) {
	t.Parallel()
	e := onDatabase(t)
	e.wantFinished(e.start())
	e.wantNoCallRepeated()
}
