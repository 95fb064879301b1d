package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// lose ends a trial on a call that the provider kept losing.
func lose(trial *pb.Trial) {
	const cause = "the provider failed: 502 Bad Gateway"
	stop(loseCall(trial, cause), pb.ProviderError, "").Reason = cause
}

func crash(trial *pb.Trial) { stop(trial, pb.HarnessError, "") }

// outage is two equal variants, of which the world failed one 12 times and the other once.
func outage() *fixture {
	return scored(1, first("single", 30, 30), first("mas", 30, 30)).
		each("mas", 1, 10, lose).each("mas", 11, 12, crash).each("single", 12, 12, lose)
}

func TestALeftOutTrialCountsAgainstNoVariant(t *testing.T) {
	f := outage()
	a, dir := f.analyze(t), f.write(t)
	const advice = "masbench resume run-1 --retry-errors"
	says(t, printed(t, a), "This run is partial: 47 of 60 trials finished.", "36 trials on 18 tasks", "redo the 13 trials",
		advice, "too easy to rank", "single 18/18", "mas 18/18", "!better", "!count as failures",
		"single 29/29", "!18/30",
		"Left out Outcome Cause Trials single provider_error the provider failed: 502 Bad Gateway 1 "+
			"mas provider_error the provider failed: 502 Bad Gateway 10 mas harness_error stopped by harness_error 2")
	says(t, markdown(t, a), "### Left out of the comparison",
		"| mas | harness_error | stopped by harness_error | 2 |", advice)
	says(t, read(t, dir, report.ResultsFile), `"partial": true`, `"left_out_trials": 13`, `"left_out":true`,
		`"outcome": "harness_error", "reason": "stopped by harness_error", "trials": 2`, `"uncompared_trials": [ 0, 1, 2,`)
	says(t, printed(t, report.Compare(scored(1, first("mas", 30, 30)).analyze(t), a)),
		"No score changed on 18 common tasks.", advice)

	// The first rows are written before any trial that was left out has been read.
	var stream strings.Builder
	must(t, report.CSV(&stream, f.source()))
	if stream.String() != read(t, dir, report.MetricsFile) {
		t.Error("the stream differs from the file")
	}
	got := map[string]int{}
	for _, row := range metrics(t, dir) {
		got[fmt.Sprintf("%s partial=%s left_out=%s compared=%s",
			row["variant"], row["run_partial"], row["left_out"], row["compared"])]++
	}
	if diff := cmp.Diff(map[string]int{
		"single partial=true left_out=true compared=false":  1,
		"single partial=true left_out=false compared=false": 11, "single partial=true left_out=false compared=true": 18,
		"mas partial=true left_out=true compared=false": 12, "mas partial=true left_out=false compared=true": 18,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheSameRepeatIsLeftOut(t *testing.T) {
	f := scored(2, "single:22", "mas:22")
	lose(f.mas(1))
	says(t, printed(t, f.analyze(t)), "6 trials on 2 tasks", "single 3/3", "mas 3/3")
}

func TestCausesThatAllDifferDoNotFloodTheTable(t *testing.T) {
	f := scored(1, first("mas", 50, 50)).each("mas", 1, 50, func(t *pb.Trial) {
		stop(t, pb.HarnessError, "").Reason = fmt.Sprint("request ", t.GetTask())
	})
	says(t, printed(t, f.analyze(t)), "cannot tell anything yet",
		"request 2 1 mas harness_error other causes 47", "!request 3")
}

func TestARequestThatCouldNotBeServedIsTheVariantsOwn(t *testing.T) {
	f := scored(1, first("single", 20, 20), first("mas", 20, 20)).each("mas", 1, 10, func(t *pb.Trial) {
		// An earlier call was lost, and made again.
		refuse(loseCall(t, "the connection broke"))
	})
	a := f.analyze(t)
	says(t, strings.Join(a.Verdict.Caveats, " "), "10 of 20 trials of mas (the first: context overflow: 9,000 tokens)",
		"count as failures", "!rovider", "!--retries", "!partial")
	says(t, printed(t, a), "single is better than mas.", "10/20", "!Left out")
}
