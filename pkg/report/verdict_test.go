package report_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

func TestDemo(t *testing.T) {
	a := demo().analyze(t)
	text := printed(t, a)
	says(t, text, "Six tasks cannot rank these variants.", "not even winning every one",
		"about 66 tasks to show a gap of 17 points",
		"workflow is the cheapest: it calls no model. Choosing it could lose up to 66 points of success to mas.",
		"single is the cheapest: $0.0022 a trial, against $0.0050 for mas", "Critic saved T5 (1 trial) and harmed none",
		"workflow 5/6 83% (36 to >99) 5/6 83% (36 to >99) 0", "single 4/6 67% (22 to 96) 5/6 83% (36 to >99) 13",
		"mas 4/6 67% (22 to 96) 6/6 100% (54 to 100) 30", "mas 5 s 4 s 7.5 s 500 ms 2,500 $0.0050 $0.0050",
		"mas vs single +17 -41 to +66 1/5/0 1.000 cannot tell", "prose is not graded", "!better", "!partial", "!\x1b")
	if !strings.HasPrefix(text, "! This run is scripted and measures no model. Its token counts are estimates.") {
		t.Errorf("the summary does not open with its caveat:\n%s", text)
	}
	says(t, markdown(t, a), "scripted and measures no model", "## Six tasks cannot rank these variants.",
		"| mas | planner | small | 1.33 | 667 |")
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		run     *fixture
		best    string
		phrases []string
	}{
		"a clear winner, with its price": {scored(1, first("single", 8, 20), first("mas", 18, 20)), "mas", []string{
			"mas is better than single.", "by 50 points (95% interval +19 to +72, p = 0.002)",
			"$0.0040 against $0.0020 (2×)", "!cannot",
		}},
		"six wins are enough for one pair": {
			scored(1, first("single", 0, 6), first("mas", 6, 6)), "mas", []string{"p = 0.032"},
		},
		"but not for three": {scored(1, first("single", 0, 6), first("mas", 6, 6), first("sgr", 3, 6)), "", []string{
			"Six tasks cannot rank", "!better",
		}},
		"repeats are not tasks": {scored(9, "single:0009", "mas:9999"), "", []string{"Four tasks cannot rank", "pass^9"}},
		"a winner over one rival only": {scored(1, first("workflow", 2, 30), first("single", 24, 30), first("mas", 26, 30)),
			"", []string{
				"mas is better than workflow, but this run cannot tell it from single.",
				"Of the variants that may be best, single is the cheapest", "!workflow is the cheapest",
			}},
		"a finding that leaves out the leader": {scored(5, "workflow:0000000000", "single:1111111111", "mas:5550000000"), "",
			[]string{
				"single is better than workflow, but this run cannot tell which variant is best.", "too few to say how large",
			}},
		"an interval clear of zero is not a finding": {scored(1, first("single", 0, 7), first("mas", 6, 7),
			first("sgr", 0, 7)), "", []string{
			"the test is stricter", "!better",
		}},
		"a dead heat": {scored(1, first("single", 200, 400), first("mas", 200, 400)), "", []string{
			"400 tasks cannot rank", "to show a gap of 5 points", "could lose up to 0.7 points",
		}},
		"one variant": {
			scored(1, first("mas", 5, 6)), "", []string{"mas was right 83% of the time on 6 tasks", "ranks nothing"},
		},
		"no trials": {newFixture("single", "mas"), "", []string{"cannot tell anything yet", "partial"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := c.run.analyze(t)
			if says(t, printed(t, a), c.phrases...); a.Verdict.Best != c.best {
				t.Errorf("best = %q, want %q", a.Verdict.Best, c.best)
			}
		})
	}
}

func TestLimitsAndFaultsComeBeforeTheVerdict(t *testing.T) {
	for _, c := range []struct{ outcome, flag, want string }{
		{pb.Truncated, "", "Truncated replies decided 10 of 20 trials of mas. Such trials count as failures. " +
			"Raise --max-output-tokens."},
		{pb.Budget, "--max-tokens", "with its reserve for the next call, decided 10 of 20 trials of mas. " +
			"Such trials count as failures. Raise --max-tokens."},
		{pb.Budget, "--max-seconds", "Raise --max-seconds."},
		{pb.SQLError, "--max-rows", "The row limit decided"},
		{pb.ProviderError, "", "Requests that could not be served"},
		{pb.SQLError, "", ""},
		{pb.Rejected, "", ""},
	} {
		f := scored(1, first("single", 20, 20), first("mas", 20, 20))
		for task := range int32(10) {
			stop(f.mas(task+1), c.outcome, c.flag)
		}
		before, _, _ := strings.Cut(printed(t, f.analyze(t)), "single ")
		if says(t, before, c.want); c.want == "" && before != "" {
			t.Errorf("%s is the variant's own failure, yet the verdict opens with %q", c.outcome, before)
		}
	}
}

func TestAFewErrorsAreACaveatOnlyWhenTheyExplainAGap(t *testing.T) {
	for errors, caveats := range map[int32]int{2: 0, 8: 1} {
		f := scored(1, first("single", 200, 200), first("mas", 200, 200))
		for task := range errors {
			stop(f.mas(task+1), pb.ProviderError, "")
		}
		if got := f.analyze(t).Verdict.Caveats; len(got) != caveats {
			t.Errorf("%d errors give the caveats %q", errors, got)
		}
	}
}

func TestAPartialRunComparesOnlyWhatEveryVariantFinished(t *testing.T) {
	f := demo()
	stop(f.mas(5), pb.Cancelled, "")
	f.trials = f.trials[:17]
	f.State = &pb.RunState{Status: pb.StatusPaused, Cause: "the quota is spent", Planned: 18, Stored: 17}
	a := f.analyze(t)
	says(t, printed(t, a), "partial: 16 of 18 trials finished and it is paused (the quota is spent)",
		"12 trials on 4 tasks",
		"workflow 4/4", "single 3/4 75% (19 to 99) 4/4",
		"All stored trials", "single 5/6 6,500", "Spent in all: 19,500 tokens", "!saved T5")
	dir := f.write(t)
	says(t, markdown(t, a), "This run is partial")
	says(t, read(t, dir, report.PageFile), "This run is partial")
	says(t, read(t, dir, report.ResultsFile), `"partial": true`)
	if got := metrics(t, dir); len(got) != 17 || got[0]["run_partial"] != "true" {
		t.Errorf("metrics.csv has %d rows, the first %v", len(got), got[0])
	}
}

func TestParaphrasesJoinTheirTask(t *testing.T) {
	f := scored(1, "mas:10")
	for paraphrase := range int32(8) {
		trial := proto.CloneOf(f.trials[0])
		trial.Paraphrase = paraphrase + 1
		f.add(trial)
	}
	if a := f.analyze(t); a.Coverage.Tasks != 2 || a.Variants[0].Final.Right != 9 ||
		a.Variants[0].Final.Rate.Value != 0.5 ||
		a.Coverage.Partial {
		t.Errorf("got %+v and %+v", a.Coverage, a.Variants[0].Final)
	}
}

// withBigModel runs every trial that calls a model again with another, at ten times the price.
func withBigModel(f *fixture) *fixture {
	const name = "big"
	f.Run.Models = append(f.Run.Models, &pb.Model{Name: name})
	var crossed []*pb.Variant
	for _, variant := range f.Run.GetVariants() {
		if crossed = append(crossed, variant); variant.GetCallsModel() {
			other := proto.CloneOf(variant)
			other.Name, other.ModelName = variant.GetName()+"@"+name, name
			for role := range other.GetModels() {
				other.Models[role] = 1
			}
			variant.Name += "@" + variant.GetModelName()
			crossed = append(crossed, other)
		}
	}
	f.Run.Variants = crossed
	for _, trial := range f.trials {
		if trial.GetModel() != "" {
			trial = proto.CloneOf(trial)
			trial.Model = name
			trial.Board.Spending.Usage.CostUsd *= 10
			f.add(trial)
		}
	}
	return f
}

func TestModelsCrossWithVariants(t *testing.T) {
	a := withBigModel(demo()).analyze(t)
	if len(a.Variants) != 5 || len(a.Pairs) != 10 || a.Coverage.Partial {
		t.Fatalf("got %d variants, %d pairs and %+v", len(a.Variants), len(a.Pairs), a.Coverage)
	}
	says(t, printed(t, a), "workflow 5/6", "mas@small 5 s 4 s 7.5 s 500 ms 2,500 $0.0050",
		"mas@big 5 s 4 s 7.5 s 500 ms 2,500 $0.050")
}

func TestUnknownSpendingIsNotZero(t *testing.T) {
	f := scored(1, "single:11", "mas:11")
	f.mas(1).Board.Spending.Usage.Incomplete = true
	f.State.Replaced = &pb.Usage{InputTokens: 70, CostUsd: 0.5}
	f.Run.Models[0].Wire = &pb.Wire{
		Warnings: []string{"it thinks aloud"}, Probe: []*pb.Exchange{{Usage: &pb.Usage{InputTokens: 30, CostUsd: 0.25}}},
	}
	f.Run.Notes = []string{"--max-rows was raised to 900."}
	says(t, printed(t, f.analyze(t)), "at least 2,000 at least $0.0040", "Usage is missing from 1 of 2 trials of mas",
		"Spent in all: at least 6,100 tokens and at least $0.76", "probing the provider took 30 tokens and $0.25",
		"run again took 70 tokens and $0.50",
		"the cost of mas is unknown", "small: it thinks aloud", "raised to 900")
	row := metrics(t, f.write(t))[2]
	if got := fmt.Sprint(row["input_tokens"], "|", row["cost_usd"], "|", row["known_tokens"], "|",
		row["usage_complete"]); got != "||2000|false" {
		t.Errorf("the row of a trial with missing usage is %v", row)
	}

	f = scored(1, "single:11", "mas:11")
	for _, trial := range f.trials {
		trial.Board.Spending.Usage.CostUsd, trial.Board.Spending.Usage.Unpriced = 0, true
	}
	says(t, printed(t, f.analyze(t)), "1,000 unknown unknown", "cheapest in tokens", "--input-price", "!$0")

	// A model that is free still has a cheaper way to use it.
	for _, trial := range f.trials {
		trial.Board.Spending.Usage.Unpriced = false
	}
	says(t, printed(t, f.analyze(t)), "1,000 $0 $0", "single is the cheapest in tokens")
}

func TestControlCallsAreChargedToNoVariant(t *testing.T) {
	f := scored(1, "single:11", "mas:11").each("mas", 1, 2, func(t *pb.Trial) {
		t.Board.Spending.Probes = &pb.Usage{InputTokens: 20, CostUsd: 0.25}
	})
	crash(f.mas(2))
	says(t, printed(t, f.analyze(t)), "Spent in all: 6,040 tokens and $0.51.",
		"probing the provider took 40 tokens and $0.50",
		"2,000 $0.0040 $0.0040", "mas 1/1 4,000 $0.0080")
}

func TestQueriesThatMasbenchCouldNotSeeGetACaveat(t *testing.T) {
	f := scored(1, first("single", 30, 30), first("mas", 30, 30))
	says(t, printed(t, f.analyze(t)), "!SQL tool")
	f.mas(3).Board.UnseenQueries = true
	says(t, strings.Join(f.analyze(t).Verdict.Caveats, " "), "not used in 1 of 30 trials of mas.",
		"neither limited nor counted")
	says(t, read(t, f.write(t), report.ResultsFile), `"unseen_queries":true`, `"trials_with_unseen_queries": 1`)
	for _, needsNoTool := range []func(*pb.Trial){
		func(trial *pb.Trial) { trial.Board.Log = &pb.Log{Candidates: []*pb.Candidate{{TableOnly: true}}} },
		func(trial *pb.Trial) { trial.Board.Log = &pb.Log{Candidates: []*pb.Candidate{{Decline: new("")}}} },
		func(trial *pb.Trial) { trial.Board.Log, trial.Outcome = nil, pb.BadFormat },
	} {
		needsNoTool(f.mas(3))
		says(t, strings.Join(f.analyze(t).Verdict.Caveats, " "), "!SQL tool")
	}
}

func TestCriticIsJudgedByItsReviews(t *testing.T) {
	f := scored(1, "sgr:111111")
	f.trials, f.State = nil, &pb.RunState{Status: pb.StatusFinished}
	good, bad := func() attempt { return right(f.Tasks[0]) }, func() attempt { return wrong(f.Tasks[0]) }
	for task, attempts := range [][]attempt{
		{broken(), bad().reviewed(false), good().reviewed(true)},
		{good().reviewed(false), bad().reviewed(true)},
		{good().reviewed(false), good().reviewed(true)},
		{bad().reviewed(false), bad().reviewed(true)},
		{broken(), good().reviewed(true)},
	} {
		f.add(trialOf(task, "sgr", rolesOf["sgr"], attempts...))
	}
	f.add(stop(trialOf(5, "sgr", rolesOf["sgr"], bad().reviewed(false), good().reviewed(false)), pb.Rejected, ""))
	want := &analysis.Critic{
		WrongCaught: 3, WrongMissed: 2, RightRejected: 3, RightAccepted: 3,
		Saved: 1, SavedTasks: []string{"T1"}, Harmed: 1, HarmedTasks: []string{"T2"},
	}
	if diff := cmp.Diff(want, f.analyze(t).Variants[0].Critic); diff != "" {
		t.Error(diff)
	}
}

func TestStrictMatchUnbackedNumbersAndTags(t *testing.T) {
	f := scored(1, "mas:1110")
	f.trials[0].ExactSuccess = false
	for _, trial := range f.trials[1:3] {
		trial.Board.Log.Candidates[0].Report.Summary = "The total is 15260, up by 731."
	}
	// The number may be in a row that was not kept.
	head := f.trials[2].GetBoard().GetLog().GetCandidates()[0].GetTable()
	head.TotalRows = 900
	f.Tasks[0].Tags, f.Tasks[3].Tags = []string{"joins", "joins"}, []string{"joins"}
	says(t, markdown(t, f.analyze(t)), "would change 1 of 4 verdicts", "may well be true: 1 of 3, such as 731 in T2.",
		"| joins | 2 | 50% |")
	says(t, read(t, f.write(t), report.ResultsFile), `"unbacked":["731"]`)
}

func TestAStrayTrialIsAnError(t *testing.T) {
	for _, spoil := range []func(*pb.Trial){func(t *pb.Trial) { t.Variant = "other" }, func(t *pb.Trial) { t.Task = 6 }} {
		f := demo()
		spoil(f.trials[3])
		if _, err := report.Analyze(f.source()); err == nil || !strings.HasPrefix(err.Error(), "trial 3 ") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnyRunGetsASoundVerdict(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		var scores []string
		tasks := rapid.IntRange(1, 14).Draw(r, "tasks")
		for _, variant := range []string{"workflow", "single", "mas"} {
			digits := rapid.SampledFrom([]string{"[0-2]", "0", "2", "[12]"}).Draw(r, "skill")
			scores = append(scores, variant+":"+rapid.StringMatching(fmt.Sprintf("%s{%d}", digits, tasks)).Draw(r, variant))
		}
		f := scored(2, scores...)
		f.trials = rapid.Permutation(f.trials).Draw(r, "order")
		f.trials = f.trials[min(rapid.IntRange(0, 3).Draw(r, "lost"), len(f.trials)):]
		a := f.analyze(t)
		text := printed(t, a)
		for _, pair := range a.Pairs {
			if strings.Contains(text, pair.A+" beats "+pair.B) != pair.Significant ||
				strings.Contains(text, pair.B+" beats "+pair.A) {
				r.Fatalf("the verdict disagrees with %+v:\n%s", pair, text)
			}
			if gap := pair.Difference; gap.Value < gap.Low || gap.Value > gap.High || math.Signbit(gap.Value) {
				r.Fatalf("unsound interval %+v", gap)
			}
		}
		found := slices.ContainsFunc(a.Pairs, func(p analysis.Pair) bool { return p.Significant })
		if strings.Contains(a.Verdict.Headline, "better") != found || strings.Contains(text, "NaN") ||
			strings.Contains(text, "%!") ||
			a.Coverage.Partial != (len(f.trials) < 6*tasks) {
			r.Fatalf("unsound summary:\n%s", text)
		}
	})
}
