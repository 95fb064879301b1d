package store

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/proto/pb"
)

// rightTable returns a result that gives no chart, or else the wrong one.
func rightTable(seq int32, tableOnly bool) *Result {
	b, outcome := board(seq, 1), pb.WrongChart
	if b.Log = (&pb.Log{Candidates: []*pb.Candidate{{TableOnly: tableOnly}}}); tableOnly {
		outcome = pb.Success
	}
	return must(NewResult(&pb.Trial{
		Seq: seq, Outcome: outcome, FirstSuccess: tableOnly, FinalSuccess: tableOnly, Board: b,
		Grades: []*pb.Grade{{Outcome: outcome, Match: &pb.Match{Correct: true}}},
	}, "T"))
}

// expectRight checks a run's columns, trials and digests.
func (f fixture) expectRight(id string, want int, tablesOnly bool) {
	f.t.Helper()
	var got [3]int
	f.do(f.pool.QueryRow(f.t.Context(), `SELECT count(*) FROM results WHERE run_id = $1 AND outcome = 'success' AND
		first_success AND final_success`, id).Scan(&got[0]))
	got[1] = len(slices.DeleteFunc(must(collect(f.Trials(f.t.Context(), id))),
		func(trial *pb.Trial) bool { return !trial.GetFinalSuccess() }))
	got[2] = len(slices.DeleteFunc(must(f.Digests(f.t.Context(), id, []Gap{{0, 1 << 20}})),
		func(d *pb.Digest) bool { return !d.GetFinalSuccess() }))
	if state := must(f.State(f.t.Context(), id)); got != [3]int{want, want, want} || state.GetTablesOnly() != tablesOnly {
		f.t.Errorf("run %s has %v right and the state %v, want %d and %t", id, got, state, want, tablesOnly)
	}
}

func TestOneAnswerWithNoChartHasTheWholeRunScoredOnTables(t *testing.T) {
	f, ctx := claimed(t), t.Context()
	setup := func(id string) Setup { return Setup{Run: &pb.Run{Id: id}, Tasks: []*pb.Task{{Id: "T"}}} }
	start := func(id string, trials int) {
		f.do(f.Create(ctx, setup(id), slices.Values(make([]Planned, trials)), nil))
		must(f.Claim(ctx, "a", time.Minute))
		must(f.Admit(ctx, must(f.RunInfo(ctx, id)), trials, nil))
	}
	for at := range int32(4) {
		id := fmt.Sprint("in turn ", at)
		start(id, 3)
		for seq := range int32(3) {
			must(f.Record(ctx, id, []*Result{rightTable(seq, seq == at)}))
		}
		if revision := must(f.RunInfo(ctx, id)).Revision; (revision > 0) != (at < 3) {
			t.Errorf("run %s is at revision %d", id, revision)
		}
	}
	f.expectRight("in turn 0", 3, true)
	f.expectRight("in turn 1", 3, true)
	f.expectRight("in turn 2", 3, true)
	f.expectRight("in turn 3", 0, false)

	start("at once", 40)
	var collectors sync.WaitGroup
	for seq := range int32(40) {
		collectors.Go(func() { must(f.Record(ctx, "at once", []*Result{rightTable(seq, seq == 20)})) })
	}
	collectors.Wait()
	f.expectRight("at once", 40, true)

	var given []*Result
	for seq := range int32(3 * resultsBatch) {
		given = append(given, rightTable(seq, seq == 2*resultsBatch+1))
	}
	f.do(f.Create(ctx, setup("given"), slices.Values(make([]Planned, len(given))), ordered.Of(given)))
	f.expectRight("given", len(given), true)
	f.do(f.Copy(ctx, "given", setup("part"), slices.Values(make([]Planned, 2)), ordered.Of(given[:2])))
	f.expectRight("part", 2, true)
	revision := must(f.RunInfo(ctx, "part")).Revision
	f.do(f.Rescore(ctx, "part", revision, nil, ordered.Of(given[:1]), func() error { return nil }))
	f.expectRight("part", 2, true)

	// Run r has not admitted it, so it is passed over.
	must(f.Record(ctx, "r", []*Result{rightTable(0, true)}))
	f.expectRight("r", 0, false)
}
