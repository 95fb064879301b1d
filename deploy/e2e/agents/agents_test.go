//go:build unix

// Package agents tests outside agents against real processes: the examples, and a gateway that is killed.
package agents

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func example(path string) string { return filepath.Join(harness.Root(), "examples", path) }

func python() string { return example("python/.venv/bin/python") }

// startServer returns the URL of the example server, once it is ready.
func startServer(t *testing.T) string {
	address := harness.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	harness.Start(t, "the example server", func() *exec.Cmd {
		cmd := exec.Command(python(), example("python/agent.py"))
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + port}
		return cmd
	}).AwaitOutput("listening")
	return "http://" + address + "/answer"
}

// expectScores checks a demo run. The script gives the example the single agent's replies, with its two mistakes.
// It meets the first in a look at the data, which costs it no attempt.
func expectScores(t *testing.T, printed, out string) {
	t.Helper()
	type score struct{ first, final, calls, metered int }
	got := map[string]score{}
	for _, trial := range harness.Trials(t, out) {
		count := func(column string) int {
			n, _ := strconv.Atoi(strings.Replace(trial[column], "true", "1", 1))
			return n
		}
		s := got[trial["variant"]]
		got[trial["variant"]] = score{
			s.first + count("first_success"), s.final + count("final_success"),
			s.calls + count("calls"), s.metered + count("usage_complete"),
		}
	}
	for variant, want := range map[string]score{
		"single": {4, 5, 13, 6}, "mas": {4, 6, 30, 6}, "langgraph": {5, 5, 13, 6},
	} {
		if got[variant] != want || !strings.Contains(printed, variant) {
			t.Errorf("%s has %+v, want %+v and a line in the summary:\n%s", variant, got[variant], want, printed)
		}
	}
}

func buildExamples(t *testing.T) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "make", "-C", harness.Root(), "examples")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("make examples: %v\n%s", err, out)
	}
}

func TestTheExampleServerRunsBesideSingleAndMas(t *testing.T) {
	buildExamples(t)
	agent := "langgraph=" + startServer(t)

	t.Run("embedded", func(t *testing.T) {
		shell := harness.NewShell(t)
		printed := shell.Run("run", "--variant", "single,mas", "--agent", agent, "--out", "out")
		expectScores(t, printed, filepath.Join(shell.Dir, "out"))
	})

	t.Run("on a stack with two gateways", func(t *testing.T) {
		stack := harness.NewStack(t)
		plain := stack.Env
		stack.Env = append(stack.Env, "AGENTS="+agent)
		stack.Start("serve", "all", "--listen", "127.0.0.1:0", "--slots", "2").AwaitOutput(`"serving"`)
		stack.Start("serve", "gateway", "--slots", "2").AwaitOutput(`"serving"`)
		stack.Env = plain
		printed := stack.Run("run", "--variant", "single,mas,langgraph", "--out", "out")
		expectScores(t, printed, filepath.Join(stack.Dir, "out"))
	})
}
