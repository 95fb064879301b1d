//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// startEmbedded runs the team on the embedded servers, a trial at a time, and returns during its seventeenth call of
// thirty.
func startEmbedded(t *testing.T) (*harness.Shell, *harness.Model, *harness.Process) {
	t.Helper()
	shell, address := harness.NewShell(t), harness.FreeAddress(t)
	shell.Start("serve", "demo-model", "--listen", address).AwaitOutput(`"serving"`)
	model := harness.StartModel(t, address)
	model.Hold(everyCall)
	model.Allow(16)
	shell.Env = append(shell.Env, "LLM_ENDPOINT="+model.URL)
	p := shell.Start(strings.Fields("run --model scripted --variant mas --concurrency 1 --out out" + longLimits)...)
	model.AwaitHeld(1)
	return shell, model, p
}

func TestAKilledEmbeddedRunResumes(t *testing.T) {
	t.Parallel()
	shell, model, p := startEmbedded(t)
	if len(serversIn(t, shell.Dir)) == 0 {
		t.Fatal("the test cannot see the run's PostgreSQL")
	}
	p.Kill()
	model.Release()

	shell.Run("resume")
	wantDemo(t, readTrials(t, shell.Dir, "out"), "mas", 1, 1)
	if got := len(model.Calls()); got != 31 {
		t.Errorf("the model got %d calls, want the run's 30 and the one in flight", got)
	}
	harness.Await(t, "no server to be left", func(context.Context) error {
		if stray := serversIn(t, shell.Dir); len(stray) > 0 {
			return fmt.Errorf("%q", stray)
		}
		return nil
	})
}

// serversIn lists the processes that work in a folder, or name it.
func serversIn(t *testing.T, dir string) (found []string) {
	t.Helper()
	for line := range strings.Lines(run(t, "/", os.Environ(), "ps", "-A", "-ww", "-o", "pid=", "-o", "args=")) {
		pid, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		cwd, _ := os.Readlink(filepath.Join("/proc", pid, "cwd")) // Only Linux tells.
		if state := filepath.Join(dir, ".masbench"); strings.Contains(line, state) || strings.HasPrefix(cwd, state) {
			found = append(found, line)
		}
	}
	return found
}

func TestCtrlCLeavesAPartialReportAndSaysHowToResume(t *testing.T) {
	t.Parallel()
	shell, model, p := startEmbedded(t)
	p.Signal(syscall.SIGINT)
	p.AwaitOutput("Pausing")
	model.Release()
	if status := p.Wait(); status != 130 {
		t.Fatalf("exit status %d", status)
	}
	trials := readTrials(t, shell.Dir, "out")
	if len(trials) == 0 || len(trials) == 6 || !trials[0].is("run_partial") ||
		!strings.Contains(strings.ToLower(p.Stdout()), "partial") {
		t.Fatalf("want a report marked as partial, got %v", trials)
	}
	if command := "masbench resume " + trials[0]["run"]; !strings.Contains(p.Stderr(), command) {
		t.Errorf("it does not say %q", command)
	}

	shell.Run("resume", trials[0]["run"])
	trials = readTrials(t, shell.Dir, "out")
	wantDemo(t, trials, "mas", 1, 0)
	if got := len(model.Calls()); got != 30 || trials[0].is("run_partial") {
		t.Errorf("the model got %d calls, want 30; the report is partial: %s", got, trials[0]["run_partial"])
	}
}
