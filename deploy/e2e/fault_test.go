//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

const (
	// Each trial has a wording of its own, so that the model can tell whose call it gets.
	wordings = 17
	// No two of these share a role, so a worker's key names its variant.
	stormy = "--suite marked.yaml --variant workflow,single,mas,sgr,vote"
)

var wordingMark = regexp.MustCompile(`\[(T\d) (\d+)\]`)

// writeSuite copies the sales suite, and adds paraphrases that end in marks such as "[T3 17]".
func writeSuite(t *testing.T, dir string) {
	t.Helper()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(harness.Root(), "db", "suites"))))
	sales, err := os.ReadFile(filepath.Join(dir, "sales.yaml"))
	check(t, err)
	marked := "- id: $1\n    question: $2 [$1 0]\n    paraphrases:\n"
	for n := 1; n < wordings; n++ {
		marked += fmt.Sprintf("      - $2 [$1 %d]\n", n)
	}
	suite := regexp.MustCompile(`- id: (T\d)\r?\n +question: (.*\?)\r?\n`).ReplaceAll(sales, []byte(marked))
	check(t, os.WriteFile(filepath.Join(dir, "marked.yaml"), suite, 0o600))
}

func TestNoFaultLosesATrial(t *testing.T) {
	t.Parallel()
	s := newStack(t, shortAcks)
	writeSuite(t, s.Dir)
	workers := s.serveEach()
	succeeds(t, s.submit(stormy+" --no-paraphrase --out calm"))
	calm := readTrials(t, s.Dir, "calm")
	for variant, want := range demoTable {
		if got := tallies(calm)[variant]; got != want {
			t.Fatalf("undisturbed, %s has %v, want %v", variant, got, want)
		}
	}
	calmCalls := len(s.model.Calls())

	s.model.Hold(everyCall)
	run := s.submit(stormy + " --concurrency 24 --out storm")
	faults := s.faults(workers)
	// Every fault strikes while calls flow, and they are rationed so that the run cannot end before the last one.
	ration := calmCalls * wordings * 3 / 4 / len(faults)
	for _, strike := range faults {
		before := len(s.model.Calls())
		s.model.Allow(ration)
		s.await("the run to go on", func() bool { return len(s.model.Calls()) >= before+ration/2 })
		strike()
	}
	s.model.Release()
	if status := run.WaitUpTo(10 * time.Minute); status != 0 {
		t.Fatalf("exit status %d", status)
	}

	storm := readTrials(t, s.Dir, "storm")
	wantVerdicts(t, storm, calm)
	wantLostCallsMarked(t, storm, s.model.Calls()[calmCalls:])
	if s.count("SELECT count(*) FROM trials WHERE epoch > 1") == 0 {
		t.Error("the wipe hit no trial")
	}
	s.awaitEmpty()
}

func (s *stack) faults(workers map[string]*worker) (faults []func()) {
	for _, name := range slices.Sorted(maps.Keys(workers)) {
		faults = append(faults, workers[name].Restart)
	}
	freeze := func() { s.freezePastAckTime(workers["single"]) }
	return append(faults, s.NATS.Restart, s.Postgres.Restart, freeze, s.NATS.Wipe)
}

// freezePastAckTime thaws a worker only after another has taken over a step that it holds.
func (s *stack) freezePastAckTime(single *worker) {
	s.await("a call in flight", func() bool {
		s.model.Allow(0)
		if slices.ContainsFunc(s.model.Held(), callsBy("single")) {
			return true
		}
		s.model.Allow(1)
		return false
	})
	single.Freeze()
	s.serve("single-spare", "single").AwaitOutput("taking over")
	single.Thaw()
}

func wantVerdicts(t *testing.T, storm, calm []trial) {
	t.Helper()
	verdict := func(r trial) string {
		return fmt.Sprint(r["outcome"], " first=", r["first_success"], " final=", r["final_success"], " exact=",
			r["exact_success"], " calls=", r.calls())
	}
	want := map[string]string{}
	for _, r := range calm {
		for n := range wordings {
			want[fmt.Sprint(r["variant"], " ", r["task"], " ", n)] = verdict(r)
		}
	}
	planned, harnessErrors := len(want), 0
	for _, r := range storm {
		switch expected, open := want[r.name()]; {
		case !open:
			t.Errorf("%s is stored twice, or was not planned", r.name())
		case r["outcome"] == "harness_error":
			harnessErrors++
		case verdict(r) != expected:
			t.Errorf("%s: got %s (%s), want %s", r.name(), verdict(r), r["reason"], expected)
		}
		delete(want, r.name())
	}
	t.Logf("%d trials, %d of them harness_error", planned, harnessErrors)
	if planned < 500 || len(want) > 0 || harnessErrors*100 > planned {
		t.Errorf("of %d trials, %d are missing and %d ended as harness_error", planned, len(want), harnessErrors)
	}
}

func (r trial) name() string { return r["variant"] + " " + r["task"] + " " + r["paraphrase"] }

// wantLostCallsMarked checks that a trial for which the model got more calls than are on record says so.
func wantLostCallsMarked(t *testing.T, storm []trial, calls []harness.Call) {
	t.Helper()
	received := map[string]int{}
	for _, call := range calls {
		variant := "mas"
		for _, alone := range []string{"single", "sgr", "vote"} {
			if callsBy(alone)(call) {
				variant = alone
			}
		}
		mark := wordingMark.FindStringSubmatch(call.Body)
		received[variant+" "+mark[1]+" "+mark[2]]++
	}
	extra, incomplete := 0, 0
	for _, r := range storm {
		unrecorded := received[r.name()] - r.calls()
		extra += unrecorded
		if !r.is("usage_complete") {
			incomplete++
		} else if unrecorded != 0 {
			t.Errorf("%s shows complete usage for %d calls, and the model got %d", r.name(), r.calls(), received[r.name()])
		}
	}
	t.Logf("%d of %d calls were made again, and %d trials show incomplete usage", extra, len(calls), incomplete)
	if extra == 0 || incomplete > len(storm)/2 {
		t.Errorf("want the faults to cost some calls, and most trials nothing")
	}
}
