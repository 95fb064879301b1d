//go:build unix

// Package upgrade tests that what an earlier release stored, and what its manual told users to type, still works.
package upgrade

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

func TestMain(m *testing.M) { harness.Main(m) }

// A run can be resumed only at the host and port that it began with. These hosts exist nowhere: the test's model is
// the HTTP proxy, so it can listen on any port.
const settings = `providers:
  small: {endpoint: "http://small.test/v1", key_env: SMALL_KEY}
  large: {endpoint: "http://large.test/v1", key_env: LARGE_KEY}
`

const (
	stateDir     = ".masbench"
	criticPrompt = "Be a stern critic."
	outputCap    = 555
)

func keyOf(model string) string { return "key-of-" + model }

// installation is a working folder with its servers, embedded or separate, and a model and an outside agent to call.
type installation struct {
	*harness.Shell
	t     *testing.T
	stack *harness.Stack // nil with the embedded servers
	model *harness.Model
	// callsChecked counts the first calls to the model, which a check has accounted for.
	callsChecked int
}

// newInstallation has stored nothing and runs no worker. An empty program means this checkout's.
func newInstallation(t *testing.T, onStack bool, program string) *installation {
	t.Helper()
	in := &installation{Shell: harness.NewShell(t), t: t}
	in.Program = program
	in.model = harness.StartModel(t, startDemoModel(t, in.Shell))
	if onStack {
		in.stack = harness.NewStack(t)
		in.Shell, in.stack.Program = in.stack.Shell, program
	}
	in.Env = append(in.Env, "HTTP_PROXY="+strings.TrimSuffix(in.model.URL, "/v1"), "AGENTS=mine="+startAgent(t),
		"SMALL_KEY="+keyOf("small"), "LARGE_KEY="+keyOf("large"))
	write(t, in.path("masbench.yaml"), settings)
	return in
}

func (in *installation) path(names ...string) string {
	return filepath.Join(in.Dir, filepath.Join(names...))
}

// startWorkers starts a stack's services. With the embedded servers each command has its own, and it returns nil.
func (in *installation) startWorkers() *harness.Process {
	if in.stack == nil {
		return nil
	}
	workers := in.Start("serve", "all", "--listen", "127.0.0.1:0")
	workers.AwaitOutput(`"serving"`)
	return workers
}

// postgresClient runs psql or pg_dumpall as the superuser of the installation's PostgreSQL, and returns its output.
func (in *installation) postgresClient(name, input string, args ...string) string {
	t := in.t
	t.Helper()
	var superuser string
	if in.stack != nil {
		superuser = in.stack.Postgres.URL
	} else {
		server, err := embedded.StartPostgres(t.Context(), in.path(stateDir))
		must(t, err)
		defer server.Close()
		superuser = server.URL
	}
	address, err := url.Parse(superuser)
	must(t, err)
	address.Path = "/postgres"
	password, _ := address.User.Password()
	program, found := pgbin.Newest(name)
	if !found {
		t.Fatalf("%s is not installed", name)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, append(args, "--dbname", address.String())...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+password) // pg_dumpall does not pass on the URL's.
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &stderr)
	}
	return string(out)
}

// startDemoModel returns the address of the scripted model.
func startDemoModel(t *testing.T, shell *harness.Shell) string {
	address := harness.FreeAddress(t)
	shell.Start("serve", "demo-model", "--listen", address).AwaitOutput(`"serving"`)
	return address
}

// startAgent returns the URL of an outside agent that calls the model once and answers every question with the total
// revenue.
func startAgent(t *testing.T) string {
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var trial struct {
			Question, Token string
			BaseURL         string `json:"base_url"`
		}
		if err := json.NewDecoder(r.Body).Decode(&trial); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		body := fmt.Sprintf(`{"model": "any", "messages": [{"role": "user", "content": %q}]}`, trial.Question)
		call, _ := http.NewRequestWithContext(r.Context(), http.MethodPost, trial.BaseURL+"/chat/completions",
			strings.NewReader(body))
		call.Header.Set("Authorization", "Bearer "+trial.Token)
		reply, err := http.DefaultClient.Do(call)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		defer reply.Body.Close()
		_, _ = io.Copy(io.Discard, reply.Body)
		fmt.Fprint(w, `{"sql": "SELECT 'Total', sum(total) FROM orders WHERE status = 'completed'",
			"chart": "bar", "summary": "Revenue is 15260.", "claim": "15260"}`)
	}))
	t.Cleanup(agent.Close)
	return agent.URL
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
