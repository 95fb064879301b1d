//go:build unix

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

const ackWait = 3 * time.Second

var shortAcks = "ACK_WAIT=" + ackWait.String()

// startHeld runs the single agent, and returns when one worker has a call in flight in each of its three slots.
func startHeld(t *testing.T) (s *stack, busy *worker, run *harness.Process) {
	t.Helper()
	s = newStack(t, shortAcks)
	s.serve("records", "scheduler collector")
	busy = s.serve("busy", "single --slots 3")
	s.model.Hold(callsBy("busy"))
	run = s.submit("--variant single --concurrency 6 --out out")
	s.model.AwaitHeld(3)
	return s, busy, run
}

func (s *stack) wantSingle(run *harness.Process, lostCalls int) {
	s.t.Helper()
	succeeds(s.t, run)
	wantDemo(s.t, readTrials(s.t, s.Dir, "out"), "single", 1, lostCalls)
	if got, want := len(s.model.Calls()), demoTable["single"].calls+lostCalls; got != want {
		s.t.Errorf("the model got %d calls, want %d", got, want)
	}
	s.awaitEmpty()
}

func TestSIGTERMDrainsAWorker(t *testing.T) {
	t.Parallel()
	s, busy, run := startHeld(t)
	busy.Signal(syscall.SIGTERM)
	busy.AwaitOutput("draining")
	s.model.Allow(3)
	// It would never end if it took another step, whose call would be held.
	succeeds(t, busy.Process)
	s.serve("next", "single")
	s.wantSingle(run, 0)
}

func TestAKilledWorkerCostsItsCallsInFlight(t *testing.T) {
	t.Parallel()
	s, busy, run := startHeld(t)
	busy.Kill()
	s.serve("next", "single")
	s.wantSingle(run, 3)
}

func TestACallThatOutlastsSeveralAckTimesIsMadeOnce(t *testing.T) {
	t.Parallel()
	s, _, run := startHeld(t)
	s.serve("idle", "single")
	time.Sleep(3*ackWait + time.Second) // The length of the calls is what is tested.
	s.model.Release()
	s.wantSingle(run, 0)
}

func TestAMessageThatCrashesItsWorkerEndsAsHarnessError(t *testing.T) {
	t.Parallel()
	s := newStack(t, shortAcks)
	s.serve("records", "scheduler collector")
	doomed := s.serve("doomed", "single")
	s.model.Hold(func(call harness.Call) bool { return strings.Contains(call.Body, "What is the total revenue?") })
	run := s.submit("--variant single --out out")
	crashes := 0
	s.await("the run to end", func() bool {
		if len(s.model.Held()) > 0 {
			doomed.Kill()
			s.model.AwaitHeld(0)
			doomed.Restart()
			crashes++
		}
		return !run.Running()
	})
	succeeds(t, run)

	outcomes := map[string]string{}
	for _, r := range readTrials(t, s.Dir, "out") {
		outcomes[r["task"]] = r["outcome"]
	}
	equalMaps(t, "outcomes", outcomes, map[string]string{
		"T1": "success", "T2": "success", "T3": "success", "T4": "success", "T5": "harness_error", "T6": "success",
	})
	if crashes != 3 {
		t.Errorf("it crashed %d workers, want one and two retries", crashes)
	}
	s.awaitEmpty()
}
