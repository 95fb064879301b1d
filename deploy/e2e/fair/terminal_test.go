//go:build unix

package fair

import (
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// startUnder starts the run by way of a shell command, in which "$@" is masbench, and returns in mid-run.
func (e *experiment) startUnder(script string, files ...*os.File) *harness.Process {
	e.t.Helper()
	e.model.holdAfter(undisturbedCalls() / 3)
	args := append([]string{"-c", script, "sh", harness.Binary(e.t)}, e.runArgs()...)
	p := harness.Start(e.t, script, func() *exec.Cmd {
		cmd := exec.Command("sh", args...)
		cmd.Dir, cmd.Env, cmd.ExtraFiles = e.Dir, e.Env, files
		return cmd
	})
	e.model.awaitHeld(p)
	return p
}

func (e *experiment) wantListed(status, cause string) {
	e.t.Helper()
	run, table := e.runs()[0], e.Run("runs", "--state", e.state)
	if run.Status != status || run.Cause != cause || !strings.Contains(table, status) || !strings.Contains(table, cause) {
		e.t.Errorf("want %s (%s), got %+v and\n%s", status, cause, run, table)
	}
}

func TestARunGoesOnWhenItsOutputCloses(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	p := e.startUnder(`exec "$@" >&3 2>&3 3>&-`, writer)
	must(t, reader.Close())
	e.model.release()
	e.wantFinished(p)
	e.wantNoCallRepeated()
	e.wantListed("finished", "")
}

func TestAHangUpPausesTheRun(t *testing.T) {
	t.Parallel()
	// Were the tests under nohup, masbench would inherit that. A signal that is handled here starts afresh there.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	e := onSetup(t)
	p := e.startToMidRun("--concurrency", "8")
	p.Signal(syscall.SIGHUP)
	p.AwaitOutput("Pausing")
	p.Signal(syscall.SIGHUP) // One comes from the shell, and one from the system.
	e.wantListed("paused", "its terminal closed")
	e.model.release()
	if status := e.wait(p); status != 130 || len(e.wantFairReport()) == 0 {
		t.Fatalf("exit status %d, want 130 and a partial report", status)
	}
	e.wantFinished(e.resume())
	e.wantNoCallRepeated()
}

func TestARunUnderNohupTakesNoNoticeOfAHangUp(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	p := e.startUnder(`exec nohup "$@"`)
	p.Signal(syscall.SIGHUP)
	e.wantListed("running", "")
	e.model.release()
	e.wantFinished(p)
}

func TestAKilledRunIsListedAsPaused(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	p := e.startToMidRun()
	p.Kill()
	e.wantListed("paused", "its process ended")
	e.model.release()
	e.wantFinished(e.resume())
}
