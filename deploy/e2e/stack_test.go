//go:build unix

// Package e2e tests masbench as it is deployed: real processes, real servers and the files of the Compose stack.
package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/masbench/masbench/deploy/e2e/harness"
	"github.com/masbench/masbench/pkg/runtime/bus"
)

func TestMain(m *testing.M) { harness.Main(m) }

// stack is separate servers, whose workers call the scripted model through one that the test controls.
type stack struct {
	*harness.Stack
	t     *testing.T
	model *harness.Model
	demo  *worker
}

// worker is one `masbench serve`.
type worker struct {
	*harness.Process
	address string
}

func newStack(t *testing.T, env ...string) *stack {
	t.Helper()
	return stackOn(t, harness.NewStack(t), env...)
}

func stackOn(t *testing.T, servers *harness.Stack, env ...string) *stack {
	t.Helper()
	s, address := &stack{Stack: servers, t: t}, harness.FreeAddress(t)
	s.model = harness.StartModel(t, address)
	s.Env = append(append(s.Env, "LLM_ENDPOINT="+s.model.URL), env...)
	s.demo = s.serve("demo-model", "demo-model --listen "+address)
	return s
}

// serve starts services under a name, which is also their API key, and returns once they answer.
func (s *stack) serve(name, args string) *worker {
	s.t.Helper()
	w := &worker{address: harness.FreeAddress(s.t)}
	w.Process = s.StartWith([]string{"OPENAI_API_KEY=" + keyOf(name), "METRICS_LISTEN=" + w.address},
		strings.Fields("serve "+args)...)
	w.AwaitOutput(`"serving"`)
	return w
}

func keyOf(name string) string { return "key-of-" + name }

func everyCall(harness.Call) bool { return true }

func callsBy(name string) func(harness.Call) bool {
	return func(call harness.Call) bool { return strings.HasPrefix(call.Key, keyOf(name)) }
}

// longLimits are flags that keep a busy machine, or a held call, from deciding a trial.
const longLimits = " --max-seconds 900 --sql-timeout 60s"

// submit starts a run that calls the test's model.
func (s *stack) submit(args string) *harness.Process {
	s.t.Helper()
	return s.Start(strings.Fields("run --model scripted " + args + longLimits)...)
}

func succeeds(t *testing.T, p *harness.Process) {
	t.Helper()
	if status := p.Wait(); status != 0 {
		t.Fatalf("exit status %d", status)
	}
}

// count returns the one number that a query of the results database gives.
func (s *stack) count(query string) (n int) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.Postgres.URL)
	check(s.t, err)
	defer conn.Close(s.t.Context())
	check(s.t, conn.QueryRow(s.t.Context(), query).Scan(&n))
	return n
}

func (s *stack) await(what string, holds func() bool) {
	s.t.Helper()
	harness.Await(s.t, what, func(context.Context) error {
		if !holds() {
			return errors.New("not yet")
		}
		return nil
	})
}

// awaitEmpty waits until NATS holds no step and no blackboard.
func (s *stack) awaitEmpty() {
	s.t.Helper()
	js := jetStream(s.t, s.NATS.URL)
	harness.Await(s.t, "NATS to be empty", func(ctx context.Context) error {
		for _, name := range []string{bus.StreamName, "KV_" + bus.BucketName} {
			stream, err := js.Stream(ctx, name)
			if err != nil {
				return err
			}
			if left := stream.CachedInfo().State.Msgs; left > 0 {
				return fmt.Errorf("%s holds %d messages", name, left)
			}
		}
		return nil
	})
}

func jetStream(t *testing.T, url string) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url)
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	check(t, err)
	return js
}

// metric sums the workers' series of a name.
func metric(t *testing.T, name string, workers ...*worker) (sum float64) {
	t.Helper()
	series := regexp.MustCompile(`(?m)^` + name + `(?:\{.*\})? (\S+)$`)
	for _, w := range workers {
		page, err := fetch(t.Context(), "http://"+w.address+"/metrics")
		check(t, err)
		for _, match := range series.FindAllSubmatch(page, -1) {
			value, err := strconv.ParseFloat(string(match[1]), 64)
			check(t, err)
			sum += value
		}
	}
	return sum
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", reply.Status, body)
	}
	return body, err
}

// serviceNames asks the binary what it can serve.
func serviceNames(t *testing.T) []string {
	t.Helper()
	refused := harness.NewShell(t).Start("serve", "?")
	refused.Wait()
	list := regexp.MustCompile(`there are (.*), or all`).FindStringSubmatch(refused.Stderr())
	if list == nil {
		t.Fatal("serve does not list its services")
	}
	return strings.Split(list[1], ", ")
}

// serveEach gives every service a process of its own.
func (s *stack) serveEach() map[string]*worker {
	s.t.Helper()
	workers := map[string]*worker{"demo-model": s.demo}
	for _, name := range serviceNames(s.t) {
		if workers[name] == nil {
			workers[name] = s.serve(name, name)
		}
	}
	return workers
}

func equalMaps[K, V comparable](t *testing.T, what string, got, want map[K]V) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
