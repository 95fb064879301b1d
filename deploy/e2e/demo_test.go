//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

func TestDemoWithEveryServiceInAProcessOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.serveEach()
	s.Run(strings.Fields("run --out out" + longLimits)...)
	equalMaps(t, "the table", tallies(readTrials(t, s.Dir, "out")), demoTable)
	s.awaitEmpty()
}

func TestTheCommandStandsInOnlyForAStackWithNoWorkers(t *testing.T) {
	t.Parallel()
	s := newStack(t, "STAND_IN=true")
	s.serve("scheduler", "scheduler")
	s.Run(strings.Fields("run --out alone" + longLimits)...)
	equalMaps(t, "the table", tallies(readTrials(t, s.Dir, "alone")), demoTable)

	s.serve("collector", "collector")
	if refused := s.Start("run", "--variant", "single"); refused.Wait() != 1 ||
		!strings.Contains(refused.Stderr(), "no single service") {
		t.Error("a missing worker went unreported")
	}
}

func TestTheArchiveRunsTheDemoOutsideTheCheckout(t *testing.T) {
	t.Parallel()
	shell := harness.NewShell(t)
	run(t, harness.Root(), os.Environ(), "make", "dist", "VERSION=e2e", "BINARY="+filepath.Join(t.TempDir(), "masbench"))
	archives, err := filepath.Glob(filepath.Join(harness.Root(), "dist", "masbench_e2e_*.tar.gz"))
	if len(archives) != 1 {
		t.Fatalf("got the archives %v, %v", archives, err)
	}
	run(t, shell.Dir, shell.Env, "tar", "-xzf", archives[0], "--strip-components=1")
	check(t, os.Remove(archives[0]))

	run(t, shell.Dir, shell.Env, "./masbench", strings.Fields("--out out"+longLimits)...)
	equalMaps(t, "the table", tallies(readTrials(t, shell.Dir, "out")), demoTable)
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}
