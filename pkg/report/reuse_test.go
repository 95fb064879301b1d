package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// reuseFrom marks a trial as taken from a run, where it ran a minute after the task before it.
func reuseFrom(run string) func(*pb.Trial) {
	return func(trial *pb.Trial) {
		ran := time.Date(2026, 3, 5, 8, int(trial.GetTask()), 0, 0, time.UTC)
		trial.Reused = &pb.Reuse{Run: run, RanUnixNanos: ran.UnixNano()}
	}
}

// reusing has all of workflow and some of single from earlier runs. Only mas is wholly its own.
func reusing() *fixture {
	f := scored(1, first("workflow", 2, 20), first("single", 8, 20), first("mas", 18, 20))
	f.Run.ReuseOf = "run-b"
	return f.each("workflow", 1, 20, reuseFrom("run-b")).
		each("single", 2, 10, reuseFrom("run-b")).each("single", 1, 1, reuseFrom("run-a"))
}

func TestReusedTrialsAreMarked(t *testing.T) {
	f := reusing()
	a := f.analyze(t)
	for _, text := range []string{printed(t, a), markdown(t, a)} {
		says(t, text, "Reused from run run-a, which ran them on 5 March 2026, 08:00 UTC: 1 trial of single.",
			"Reused from run run-b, which ran them from 5 March 2026, 08:00 UTC to 5 March 2026, 08:19 UTC: "+
				"20 trials of workflow and 9 trials of single.", "!partial")
	}
	got, rows := resultsOf(t, f), metrics(t, f.write(t))
	for i, trial := range f.trials {
		reused, want := got.Trials[i].Reused, trial.GetReused()
		if (reused == nil) != (want == nil) || (rows[i]["reused"] == "true") != (want != nil) ||
			want != nil && (reused.Run != want.GetRun() || reused.Ran.UnixNano() != want.GetRanUnixNanos()) {
			t.Errorf("trial %d has %v in results.json and %v in metrics.csv", i, reused, rows[i])
		}
	}
	if len(got.Analysis.Reused) != 3 || got.Analysis.Variants[1].Reused != 10 || got.Run.ReuseOf != "run-b" {
		t.Errorf("got %+v", got.Analysis.Reused)
	}
	header, _, _ := strings.Cut(read(t, f.write(t), report.MetricsFile), "\n")
	if !strings.Contains(header, ",left_out,compared,reused") || rows[0]["compared"] != "true" {
		t.Errorf("metrics.csv has the columns %s, and first %v", header, rows[0])
	}
}

func TestReusedTrialsCountForTheirVariantButAreNotSpentAgain(t *testing.T) {
	f := reusing().each("single", 1, 1, func(t *pb.Trial) { t.Board.Spending.Probes = &pb.Usage{InputTokens: 20} })
	a := f.analyze(t)
	says(t, printed(t, a), "single 8/20", "single reused reused reused reused 1,000 $0.0020", "mas 4 s 4 s",
		"A trial takes $0.0040 against $0.0020 (2×).", "!a median", "!probing",
		"Spent in all: 50,000 tokens and $0.10. The reused trials are not in that: they took 10,000 tokens and $0.020")
	if a.SpentOnTrials.KnownTokens != 50_000 || a.Totals[1].Usage.KnownTokens != 20_000 {
		t.Errorf("got %+v and %+v", a.SpentOnTrials, a.Totals[1])
	}
	says(t, printed(t, report.Compare(a, a)), "single reused 1,000 → 1,000", "mas 4 s → 4 s")
}
