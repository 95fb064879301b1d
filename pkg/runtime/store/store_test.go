package store

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type fixture struct {
	*Store
	t *testing.T
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f fixture) do(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// claimed returns a store with one run, "r", of three trials, which scheduler "a" drives.
func claimed(t *testing.T) fixture {
	f := fixture{must(Open(t.Context(), testenv.Postgres(t))), t}
	t.Cleanup(f.Close)
	f.do(f.Create(t.Context(), Setup{Run: &pb.Run{Id: "r", Suite: "a\x00b"}, Tasks: []*pb.Task{{Id: "T"}}},
		slices.Values(make([]Planned, 3)), nil))
	must(f.Claim(t.Context(), "a", time.Minute))
	return f
}

func (f fixture) info() RunInfo { return must(f.RunInfo(f.t.Context(), "r")) }

func (f fixture) admit(count int) []Admitted {
	return must(f.Admit(f.t.Context(), f.info(), count, &pb.Amount{Tokens: 100}))
}

func board(seq, epoch int32) *pb.Blackboard {
	return &pb.Blackboard{
		Key: &pb.TrialKey{Run: "r", Seq: seq, Epoch: epoch}, Generation: 1,
		Allowance: &pb.Allowance{Amount: &pb.Amount{Tokens: 100}}, Spending: &pb.Spending{Usage: &pb.Usage{InputTokens: 30}},
	}
}

func (f fixture) record(outcome string, boards ...*pb.Blackboard) (fresh int) {
	var results []*Result
	for _, b := range boards {
		results = append(results, must(NewResult(&pb.Trial{Seq: b.GetKey().GetSeq(), Outcome: outcome, Board: b}, "T")))
	}
	return len(must(f.Record(f.t.Context(), "r", results)))
}

func (f fixture) expect(status string, stored, inFlight int32, charged int64) {
	f.t.Helper()
	if s := f.info(); s.Status != status || s.Stored != stored || s.InFlight != inFlight || s.ChargedTokens != charged {
		f.t.Errorf("the run stands at %+v, want %s, %d stored, %d in flight and %d charged",
			s, status, stored, inFlight, charged)
	}
}

func TestATrialIsStoredOnceHoweverManyCollectorsHaveIt(t *testing.T) {
	f := claimed(t)
	f.admit(5)
	f.expect(pb.StatusRunning, 0, 3, 300)
	fresh := make([]int, 4)
	var collectors sync.WaitGroup
	for i := range fresh {
		collectors.Go(func() { fresh[i] = f.record(pb.Success, board(0, 1), board(1, 1), board(0, 1), board(2, 1)) })
	}
	collectors.Wait()
	if slices.Sort(fresh); !slices.Equal(fresh, []int{0, 0, 0, 3}) {
		t.Errorf("the collectors stored %v", fresh)
	}
	f.expect(pb.StatusFinished, 3, 0, 90)
}

func TestOnlyTheCurrentEpochCountsAndALostOneStaysCharged(t *testing.T) {
	f := claimed(t)
	f.admit(1)
	if !must(f.Lose(t.Context(), board(0, 1).GetKey())) || must(f.Lose(t.Context(), board(0, 1).GetKey())) {
		t.Error("a trial is lost exactly once")
	}
	if again := f.admit(1)[0]; again.Seq != 0 || again.Epoch != 2 || !again.Lost {
		t.Errorf("admitted %+v", again)
	}
	if f.record(pb.WrongTable, board(0, 1)) != 0 || f.record(pb.Success, board(0, 1), board(0, 2)) != 1 {
		t.Error("only the second epoch is stored")
	}
	f.expect(pb.StatusRunning, 1, 0, 130)
}

func TestControlCallsOfTrialsThatAreNotStoredStayInTheRunsSpending(t *testing.T) {
	f := claimed(t)
	f.admit(2)
	parked, redone := board(0, 1), board(1, 1)
	parked.Spending.Probes, redone.Spending.Probes = &pb.Usage{InputTokens: 1}, &pb.Usage{InputTokens: 2}
	f.do(f.Park(t.Context(), parked, ""))
	f.record(pb.HarnessError, redone)
	f.do(f.Resume(t.Context(), Resumption{Run: &pb.Run{Id: "r"}, Redo: []string{pb.HarnessError}}))
	if got := must(f.State(t.Context(), "r")).GetReplaced().Tokens(); got != 63 {
		t.Errorf("the two trials spent %d tokens, want 63", got)
	}
}

func TestAParkedTrialGoesOnFromItsBlackboardAndKeepsWhatWasAbandoned(t *testing.T) {
	f := claimed(t)
	f.admit(1)
	parked := board(0, 1)
	parked.Suspension = &pb.Suspension{
		Spending: &pb.Spending{Usage: &pb.Usage{InputTokens: 5}}, Exchanges: []*pb.Exchange{{}},
	}
	f.do(f.Park(t.Context(), parked, "no credit"))
	f.do(f.Park(t.Context(), parked, "again"))
	f.expect(pb.StatusPaused, 0, 0, 35)
	if state := must(f.State(t.Context(), "r")); state.GetCause() != "no credit" || state.GetReplaced().Tokens() != 35 ||
		len(f.admit(1)) > 0 {
		t.Errorf("the paused run is %v", state)
	}
	f.do(f.Resume(t.Context(), Resumption{Run: &pb.Run{Id: "r"}}))
	if again := f.admit(1)[0]; again.Parked.GetSpending().GetUsage().Tokens() != 30 {
		t.Errorf("admitted %+v", again)
	}
	// A suspension from before the resume does not pause the run again.
	f.do(f.Park(t.Context(), board(0, 2), "no credit"))
	if status := f.info().Status; status != pb.StatusRunning {
		t.Errorf("the run is %s", status)
	}
}

func TestOneSchedulerHoldsARunUntilItsLeaseEnds(t *testing.T) {
	f := claimed(t)
	before := f.info()
	if runs := must(f.Claim(t.Context(), "b", time.Minute)); len(runs) > 0 {
		t.Errorf("b took %v", runs)
	}
	must(f.Claim(t.Context(), "a", -time.Second))
	if runs := must(f.Claim(t.Context(), "b", time.Minute)); len(runs) != 1 ||
		len(must(f.Admit(t.Context(), before, 1, nil))) > 0 {
		t.Errorf("b took %v, and a must then admit nothing", runs)
	}
	// A paused run still needs a scheduler for its trials in flight.
	f.admit(1)
	f.do(f.Pause(t.Context(), "r", "why"))
	f.do(f.Release(t.Context(), "r", "b"))
	if runs := must(f.Claim(t.Context(), "c", time.Minute)); len(runs) != 1 {
		t.Errorf("c took %v", runs)
	}
	f.do(f.Abandon(t.Context(), "r", "died"))
	if runs := must(f.Claim(t.Context(), "d", time.Minute)); len(runs) > 0 {
		t.Errorf("after its only process died, d took %v", runs)
	}
}

func TestProcessesThatStartTogetherMigrateOnceAndALaterSchemaIsRefused(t *testing.T) {
	url := testenv.Postgres(t)
	var opening sync.WaitGroup
	for range 3 {
		opening.Go(func() { must(Open(t.Context(), url)).Close() })
	}
	opening.Wait()
	s := must(Open(t.Context(), url))
	defer s.Close()
	must(s.pool.Exec(t.Context(), "INSERT INTO "+versionTable+" (version_id, is_applied) VALUES (99, true)"))
	if _, err := Open(t.Context(), url); !usererr.Is(err) || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
	if _, err := Open(t.Context(), "postgres://me:hunter2%zz@/x"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a malformed URL gives %v", err)
	}
}
