package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// readBlind has mas's summaries read three times on one task and once on another, and one of them skipped.
func readBlind() *fixture {
	f := scored(3, "mas:333", "single:303")
	marks := map[int32][]string{
		0: {pb.Faithful, pb.Faithful, pb.Faithful}, 1: {pb.Unfaithful, "", ""}, 2: {pb.Skipped, "", ""},
	}
	for _, trial := range f.trials {
		if mark := marks[trial.GetTask()][trial.GetRepeat()-1]; mark != "" && trial.GetVariant() == "mas" {
			trial.Reading = &pb.Reading{Mark: mark, By: "Ann", At: "2026-04-02T09:00:00Z"}
		}
	}
	return f
}

func TestFaithfulSummariesAreCountedByTaskAndChangeNoScore(t *testing.T) {
	f := readBlind()
	a, unread := f.analyze(t), scored(3, "mas:333", "single:303").analyze(t)
	want := &analysis.Faithfulness{
		Read: 4, Faithful: 3, Skipped: 1, Tasks: 2, Rate: stats.Rate([]stats.Score{{Right: 1, Trials: 1}, {Trials: 1}}),
	}
	if diff := cmp.Diff(want, a.Variants[0].Faithfulness) + cmp.Diff(unread.Verdict, a.Verdict) +
		cmp.Diff(unread.Variants[0].Final, a.Variants[0].Final); diff != "" {
		t.Error(diff)
	}
	var text, markdown, before strings.Builder
	must(t, a.Terminal(&text, false))
	must(t, a.Markdown(&markdown))
	must(t, unread.Markdown(&before))
	says(t, text.String(), "mas 3/4 50% (1 to 99) 2 1", "single none read", "!read a blind sample")
	says(t, markdown.String(), "### Faithful summaries", "| mas | 3/4 | 50% (1 to 99) | 2 | 1 |")
	says(t, before.String(), "!aithful", "read a blind sample")

	dir := f.write(t)
	says(t, read(t, dir, report.PageFile), "Faithful summaries", "50% (1 to 99)")
	says(t, read(t, dir, report.ResultsFile), `"reading":{"mark":"unfaithful","by":"Ann","at":"2026-04-02T09:00:00Z"}`)
	counts := map[string]int{}
	for _, row := range metrics(t, dir) {
		counts[row["summary_mark"]]++
	}
	if diff := cmp.Diff(map[string]int{"": 13, pb.Faithful: 3, pb.Unfaithful: 1, pb.Skipped: 1}, counts); diff != "" {
		t.Error(diff)
	}
}
