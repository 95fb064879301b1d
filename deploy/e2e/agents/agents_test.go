//go:build unix

// Package agents tests outside agents against real processes: the two examples, and a gateway that is killed.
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

// startExample returns the URL of an example that is ready.
func startExample(t *testing.T, folder string, command ...string) string {
	address := harness.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	harness.Start(t, folder+" example", func() *exec.Cmd {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = filepath.Join(harness.Root(), "examples", folder)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + port}
		return cmd
	}).AwaitOutput("listening")
	return "http://" + address + "/answer"
}

// expectScores checks a demo run. The script gives both examples the single agent's replies, with its two mistakes.
// They meet the first in a look at the data, so it costs them no attempt.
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
		"single": {4, 5, 13, 6}, "mas": {4, 6, 30, 6}, "langgraph": {5, 5, 13, 6}, "sdk": {5, 5, 13, 6},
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

func TestBothExamplesRunBesideSingleAndMas(t *testing.T) {
	buildExamples(t)
	setup := filepath.Join(harness.Root(), "deploy", "setup.sh")
	node, err := exec.CommandContext(t.Context(), setup, "--which", "node").Output()
	if err != nil {
		t.Fatalf("find Node.js: %v", err)
	}
	python := "langgraph=" + startExample(t, "python", ".venv/bin/python", "agent.py")
	typescript := "sdk=" + startExample(t, "typescript", strings.TrimSpace(string(node)), "dist/agent.js")

	t.Run("embedded", func(t *testing.T) {
		shell := harness.NewShell(t)
		printed := shell.Run("run", "--variant", "single,mas", "--agent", python, "--agent", typescript, "--out", "out")
		expectScores(t, printed, filepath.Join(shell.Dir, "out"))
	})

	t.Run("on a stack with two gateways", func(t *testing.T) {
		stack := harness.NewStack(t)
		plain := stack.Env
		stack.Env = append(stack.Env, "AGENTS="+python+","+typescript)
		stack.Start("serve", "all", "--listen", "127.0.0.1:0", "--slots", "2").AwaitOutput(`"serving"`)
		stack.Start("serve", "gateway", "--slots", "2").AwaitOutput(`"serving"`)
		stack.Env = plain
		printed := stack.Run("run", "--variant", "single,mas,langgraph,sdk", "--out", "out")
		expectScores(t, printed, filepath.Join(stack.Dir, "out"))
	})
}
