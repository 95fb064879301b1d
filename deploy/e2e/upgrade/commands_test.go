//go:build unix

package upgrade

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

const shopSQL = `CREATE TABLE orders (region text, status text, total numeric);
INSERT INTO orders VALUES ('North', 'completed', 10), ('South', 'completed', 5), ('South', 'cancelled', 7);`

// Each line is run by a shell, with the test's own servers in place of the addresses that it names.
func TestTheOldManualsCommandLinesWork(t *testing.T) {
	t.Parallel()
	stack := harness.NewStack(t)
	shell, model, agent := harness.NewShell(t), startAnyQuestionModel(t), startAgent(t)
	reader := createShop(t, stack.Postgres.URL)
	// Whatever would leave this machine meets a proxy that refuses it.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a command tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	shell.Env = append(shell.Env, "PATH="+filepath.Dir(harness.Binary(t))+":"+os.Getenv("PATH"),
		"HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "LLM_ENDPOINT="+model, "LLM_MODEL=from-env",
		"TAVILY_URL="+startTavily(t))
	writeUserFiles(t, shell)

	const earlier = "results/live_20270102_093000"
	shell.Run("run", "--out", earlier)
	shell.Run("run", "--out", "after")
	if status := shell.Start("run", "--out", "paused", "--max-run-tokens", "5000").Wait(); status != 1 {
		t.Fatalf("a run under a low cap has exit status %d", status)
	}
	fillIn := strings.NewReplacer(
		"make run", "masbench run", "docker compose run --rm app", "masbench",
		"postgres://reader@localhost/shop", reader, "postgres://masbench_reader:PASSWORD@db.example.com/shop", reader,
		"http://localhost:8000/answer", agent, "http://127.0.0.1:8000", agent, "http://127.0.0.1:8001", agent,
		"http://127.0.0.1:8080/v1", model, "http://localhost:8080/v1", model,
		"localhost:8080", strings.TrimSuffix(strings.TrimPrefix(model, "http://"), "/v1"),
		"--provider deepseek", "--provider deepseek --endpoint "+model, ":9464", harness.FreeAddress(t),
		"/usr/share/doc/postgresql-doc-15/html", "manual", "=...", "=key-for-a-test",
		" RUN", " "+earlier, " BEFORE", " "+earlier, " AFTER", " after", " PAUSED", " paused", " ID", " after",
		" COMMAND", " run", " FILE", " sales-answers.csv", "--repeat N", "--repeat 2",
	)
	start := func(line string, env ...string) *harness.Process {
		return harness.Start(t, line, func() *exec.Cmd {
			cmd := exec.Command("sh", "-c", fillIn.Replace(line))
			cmd.Dir, cmd.Env = shell.Dir, slices.Concat(env, shell.Env)
			cmd.Stdin = strings.NewReader("Why does it grow?\n")
			return cmd
		})
	}

	for line := range strings.Lines(read(t, filepath.Join("testdata", "commands.txt"))) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "masbench serve"):
			start(line, stack.Env...).AwaitOutput(`"serving"`)
		default:
			if p := start(line); p.Wait() != 0 {
				t.Errorf("%s\nhas exit status %d: %s", line, p.Wait(), p.Stderr())
			}
		}
	}
	if status := start("masbench run --no-such-flag").Wait(); status != 2 {
		t.Errorf("a line that does not work has exit status %d", status)
	}
}

// The manual also names flags in its prose and tables.
func TestEveryCommandKeepsItsOldFlags(t *testing.T) {
	t.Parallel()
	shell, file := harness.NewShell(t), filepath.Join("testdata", "flags.txt")
	flagsOf := func(shell *harness.Shell, command string) (flags []string) {
		help := shell.Run(command, "--help")
		for _, match := range regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(help, -1) {
			flags = append(flags, match[1])
		}
		return flags
	}
	if *recordWith != "" {
		old, lines := harness.NewShell(t), ""
		old.Program = *recordWith
		for command := range strings.FieldsSeq(
			"run check init resume cancel runs report regrade compare grade ask research serve") {
			lines += command + " " + strings.Join(flagsOf(old, command), " ") + "\n"
		}
		write(t, file, lines)
	}
	for line := range strings.Lines(read(t, file)) {
		words := strings.Fields(line)
		flags := flagsOf(shell, words[0])
		for _, flag := range words[1:] {
			if !slices.Contains(flags, flag) {
				t.Errorf("%s has lost %s", words[0], flag)
			}
		}
	}
}

// writeUserFiles writes the files that the manual's lines name.
func writeUserFiles(t *testing.T, shell *harness.Shell) {
	const question, sql = "What is the total revenue?", "SELECT sum(total) FROM orders WHERE status = 'completed'"
	row := question + "," + sql + "\n"
	for name, text := range map[string]string{
		"shop.sql": shopSQL, "data.sql": shopSQL, "databases/shop.sql": shopSQL,
		"rules.txt":                  "Never round.\n",
		"questions.csv":              "question,sql\n" + row,
		"questions_gen_postgres.csv": "db_name,question,query\n" + strings.Repeat("shop,"+row, 210),
		"tasks.jsonl":                fmt.Sprintf(`{"question": %q, "sql": %q}`, question, sql),
		"answers.csv":                "task,sql\n1," + sql + "\n",
		"answers.jsonl":              fmt.Sprintf(`{"task": "1", "sql": %q}`, sql),
		"sales-answers.csv":          "task,sql\nT5," + sql + "\n",
	} {
		write(t, filepath.Join(shell.Dir, name), text)
	}
	shell.Run("init", "questions.xlsx", "--from", "questions.csv")
	for _, name := range []string{"autovacuum", "backups"} {
		write(t, filepath.Join(shell.Dir, "manual", name+".md"), "# "+name+"\n\n"+page+"\n")
	}
}

// page has what the scripted research searches for and quotes.
const page = "Old versions stay in the table until VACUUM removes them. " +
	"By default, autovacuum starts on a table once about a fifth of its rows are dead. " +
	"A dead row cannot be removed while any open transaction might still see it."

// createShop makes a user's database on a server, and returns its reader's URL.
func createShop(t *testing.T, superuser string) string {
	conn, err := pgx.Connect(t.Context(), superuser)
	must(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), shopSQL+"CREATE ROLE reader LOGIN PASSWORD 'pass-1'; GRANT SELECT ON orders TO reader")
	must(t, err)
	address, err := url.Parse(superuser)
	must(t, err)
	address.User, address.RawQuery = url.UserPassword("reader", "pass-1"), ""
	return address.String()
}

// startAnyQuestionModel returns the base URL of the scripted model, made to answer questions outside its script as if
// they were in it.
func startAnyQuestionModel(t *testing.T) string {
	script := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: startDemoModel(t, harness.NewShell(t))})
	scripted := []byte(`"messages":[{"role":"user","content":"What is the total revenue? ` +
		`Why does my PostgreSQL table keep growing, and how do I stop it?"},`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		ask := func(body []byte) *httptest.ResponseRecorder {
			reply := httptest.NewRecorder()
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			script.ServeHTTP(reply, r)
			return reply
		}
		reply := ask(body)
		if reply.Code == http.StatusBadRequest {
			reply = ask(bytes.Replace(body, []byte(`"messages":[`), scripted, 1))
		}
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// startTavily returns the URL of a search service that always finds the same page.
func startTavily(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{
			"results": []map[string]string{{"url": "https://example.com/vacuum", "title": "Vacuum", "content": page}},
		})
	}))
	t.Cleanup(server.Close)
	return server.URL
}
