//go:build unix

package fair

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestQuestionsAreAnsweredBesideARun(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	p := e.startToMidRun()
	ask := e.Start("ask", "--backend", "demo", "--state", e.state, "What is the total revenue?")
	research := e.Start("research", "--backend", "demo", "--state", e.state)
	if e.wait(ask) != 0 || !strings.Contains(ask.Stdout(), "revenue is") || e.wait(research) != 0 {
		t.Fatal("a question was not answered")
	}
	runs := e.runs()
	if len(runs) != 3 || runs[0].Status != "finished" || runs[1].Status != "finished" || runs[2].Status != "running" {
		t.Fatalf("the runs are %+v", runs)
	}
	if left, err := filepath.Glob(filepath.Join(e.state, "*", "*"+runs[0].ID+"*")); err != nil || len(left) > 0 {
		t.Errorf("a question left %q: %v", left, err)
	}
	if second := e.resume(runs[2].ID); e.wait(second) != 2 || !strings.Contains(second.Stderr(), "another run is using") {
		t.Error("the run was resumed while it was going")
	}

	e.model.release()
	e.wantFinished(p)
	e.wantNoCallRepeated()
	for _, trial := range e.trials() {
		if trial["usage_complete"] != "true" {
			t.Errorf("a trial was taken over: %v", trial)
		}
	}
}

func TestARunStartsBesideAQuestionAndAKilledQuestionResumes(t *testing.T) {
	t.Parallel()
	e := onSetup(t)
	e.model.holdAfter(1)
	ask := e.Start("ask", "--model", "equal", "--setup", "setup.sql", "--state", e.state,
		"What is the revenue of store 1?")
	e.model.awaitHeld(ask)
	id := e.runs()[0].ID
	e.Run("run", "--state", e.state, "--variant", "workflow")
	if second := e.Start("resume", id, "--state", e.state); e.wait(second) != 2 || !strings.Contains(second.Stderr(), id) {
		t.Error("the question was resumed while it was going")
	}

	ask.Kill()
	e.model.release()
	if answer := e.Run("resume", id, "--state", e.state); !strings.Contains(answer, "2003") || e.model.callCount() != 3 {
		t.Errorf("after %d calls, of which only the one in flight may be a repeat, it answers %s",
			e.model.callCount(), answer)
	}
}
