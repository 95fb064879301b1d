package report_test

import (
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// gives checks a gate's result: that it passes if want is empty, and otherwise that it fails with those words.
func gives(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case (err == nil) != (want == ""), usererr.Is(err):
		t.Errorf("the gate gave %v, want %q", err, want)
	case err != nil:
		says(t, err.Error(), want)
	}
}

// erred leaves out the first trials of mas.
func erred(f *fixture, tasks int32) *fixture { return f.each("mas", 1, tasks, lose) }

func changed(f *fixture, change func(*fixture)) *fixture {
	change(f)
	return f
}

func TestParseThreshold(t *testing.T) {
	for text, want := range map[string]report.Threshold{
		"0.8": {Rate: 0.8}, "80%": {Rate: 0.8}, "mas = 80 %": {Variant: "mas", Rate: 0.8},
		"mas@a/b=c=1": {Variant: "mas@a/b=c", Rate: 1},
	} {
		if got, err := report.ParseThreshold(text); got != want || err != nil {
			t.Errorf("ParseThreshold(%q) = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "80", "-0.1", "101%", "NaN", "mas", "mas=", "=0.8", "0,8"} {
		if _, err := report.ParseThreshold(text); !usererr.Is(err) {
			t.Errorf("ParseThreshold(%q) gave %v", text, err)
		}
	}
	if err := (report.Threshold{Variant: "team"}).Check(demo().Run); !usererr.Is(err) {
		t.Errorf("an unknown variant gave %v", err)
	}
}

func TestFailUnder(t *testing.T) {
	for name, c := range map[string]struct {
		run        *fixture
		thresholds []string
		want       string
	}{
		"met":                    {demo(), []string{"0.8"}, ""},
		"met exactly":            {scored(5, "mas:444444"), []string{"80%"}, ""},
		"missed":                 {demo(), []string{"0.9"}, "workflow has 83.33% final success, under 90%; single has"},
		"one variant":            {demo(), []string{"mas=1"}, ""},
		"the closer name counts": {demo(), []string{"single=0.5", "1", "workflow=0.5"}, ""},
		"the higher of two":      {demo(), []string{"single=0.9", "single=0.5"}, "under 90%"},
		"every model":            {withBigModel(demo()), []string{"single=0.9"}, "single@big has"},
		"one model": {
			withBigModel(demo()), []string{"single=0.9", "single@big=0.5", "single@small=0.5"}, "",
		},
		"an absent variant":          {demo(), []string{"sgr=0.1"}, `names "sgr"`},
		"a refused request is wrong": {demo().each("mas", 1, 2, refuse), []string{"mas=0.8"}, "mas has 66.66%"},
		"a trial left out":           {erred(demo(), 1), []string{"single=0"}, "masbench resume run-1 --retry-errors"},
		"every trial left out":       {erred(demo(), 6), []string{"0"}, "partial"},
		"no trials":                  {newFixture("mas"), []string{"0"}, "partial"},
		"paused": {changed(demo(), func(f *fixture) {
			f.State.Status = pb.StatusPaused
		}), []string{"0"}, "partial"},
		"a trial missing": {changed(demo(), func(f *fixture) {
			f.trials = f.trials[3:]
		}), []string{"0"}, "15 of 18"},
		"a trial cancelled": {changed(demo(), func(f *fixture) {
			stop(f.trials[0], pb.Cancelled, "")
		}), []string{"mas=0"}, "17 of 18"},
	} {
		t.Run(name, func(t *testing.T) {
			var thresholds []report.Threshold
			for _, text := range c.thresholds {
				threshold, err := report.ParseThreshold(text)
				must(t, err)
				thresholds = append(thresholds, threshold)
			}
			gives(t, c.run.analyze(t).FailUnder(thresholds...), c.want)
		})
	}
}

func TestRegression(t *testing.T) {
	mas := func(right, tasks int) *fixture { return scored(1, first("mas", right, tasks)) }
	for name, c := range map[string]struct {
		before, after *fixture
		want          string
	}{
		"the same":                 {demo(), demo(), ""},
		"better":                   {mas(5, 20), mas(18, 20), ""},
		"noise":                    {mas(18, 20), mas(16, 20), ""},
		"more tasks":               {mas(6, 6), mas(6, 9), ""},
		"small but significant":    {mas(95, 100), mas(88, 100), "mas fell from 95% to 88%"},
		"large, on too few tasks":  {mas(4, 4), mas(0, 4), "not significant but too large to pass"},
		"refused requests":         {mas(20, 20), mas(20, 20).each("mas", 1, 8, refuse), "mas fell"},
		"left out of the new run":  {mas(20, 20), erred(mas(20, 20), 8), "is partial (12 of 20 trials finished)"},
		"left out of the baseline": {erred(mas(20, 20), 1), mas(20, 20), "--retry-errors"},
		"a task dropped":           {mas(6, 6), mas(5, 5), "no result for T6"},
		"a variant dropped":        {scored(1, "single:11", "mas:11"), mas(2, 2), "no result for single"},
		"no common variant":        {scored(1, "single:11"), mas(2, 2), "no variant in common"},
		"no common task": {mas(1, 1), changed(mas(1, 1), func(f *fixture) {
			f.Tasks[0].Id, f.Tasks[0].Question = "other", "Another?"
		}), "no finished task in common"},
		"a scripted baseline": {changed(mas(2, 2), func(f *fixture) { f.Run.Scripted = true }), mas(2, 2), "scripted"},
		"a partial baseline":  {changed(demo(), func(f *fixture) { f.State.Planned++ }), demo(), "partial"},
		"a partial run":       {demo(), changed(demo(), func(f *fixture) { f.trials = nil }), "partial"},
	} {
		t.Run(name, func(t *testing.T) {
			gives(t, report.Compare(c.before.analyze(t), c.after.analyze(t)).Regression(), c.want)
		})
	}
}

func TestCompareSaysWhatChanged(t *testing.T) {
	before := scored(1, "workflow:1100000000", "mas:1111111110")
	after := scored(1, "workflow:0000000011", "mas:0000000001")
	after.Run.Id = "run-2"
	after.renameModel("tiny")
	for _, variant := range after.Run.GetVariants() {
		variant.Limits.MaxTokens = 8000
	}
	after.variant("mas").PromptHashes["critic"] = "0ther"
	for i, task := range after.Tasks {
		// Tasks are paired by id, not by place.
		task.Id = before.Tasks[9-i].GetId()
	}
	after.Tasks[0].References = []string{"SELECT 2"}
	for _, trial := range after.trials[10:] {
		trial.Model = "tiny"
	}
	comparison := report.Compare(before.analyze(t), after.analyze(t))
	says(t, printed(t, comparison), "On 10 common tasks, mas (small → tiny) got worse.", "went from 90% to 10%",
		"workflow 20% 20% 0",
		"0/2/8 0.016 worse", "model small tiny", "--max-tokens 16,000 8,000", "prompt critic c0de",
		"differs between the runs: T10.", "!seed")
	says(t, markdown(t, comparison), "| model | small | tiny |")

	same := demo().analyze(t)
	says(t, printed(t, report.Compare(same, same)), "No score changed on 6 common tasks.", "the same set-up",
		"scripted and measures no model")
	says(t, printed(t, report.Compare(scored(1, "mas:111").analyze(t), scored(1, "mas:110").analyze(t))),
		"Three common tasks cannot tell these runs apart.")
}
