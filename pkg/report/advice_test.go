package report_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// limits are the ways in which a limit decides a trial.
var limits = map[string]func(*pb.Trial){
	"budget":    func(t *pb.Trial) { stop(spend(t, 0.1), pb.Budget, "--max-tokens") },
	"truncated": func(t *pb.Trial) { stop(t, pb.Truncated, "--max-output-tokens") },
	"timeout":   func(t *pb.Trial) { stop(t, pb.SQLError, "--sql-timeout") },
	"an earlier attempt": func(t *pb.Trial) {
		first := &pb.Candidate{Failure: &pb.Failure{Outcome: pb.SQLError, Flag: "--max-rows"}}
		t.Board.Log.Candidates = append([]*pb.Candidate{first}, t.GetBoard().GetLog().GetCandidates()...)
		t.Grades = append([]*pb.Grade{{Outcome: pb.SQLError}}, t.GetGrades()...)
		stop(t, pb.SQLError, "")
	},
	"a review cut off": func(t *pb.Trial) {
		call := stop(t, pb.Rejected, "").GetBoard().GetLog().GetExchanges()[0]
		call.FinishReason, call.MaxOutputTokens = "length", pb.DefaultLimits().GetMaxOutputTokens()
	},
}

// spend multiplies a trial's cost.
func spend(trial *pb.Trial, factor float64) *pb.Trial {
	trial.Board.Spending.Usage.CostUsd *= factor
	for _, call := range trial.GetBoard().GetLog().GetExchanges() {
		call.Usage.CostUsd *= factor
	}
	return trial
}

// refuse ends a trial on a request that the provider would not take, and did not bill.
func refuse(trial *pb.Trial) {
	stop(spend(trial, 0), pb.ProviderError, "").Reason = "context overflow: 9,000 tokens"
}

// bypass makes a trial that of an outside agent with a model of its own.
func bypass(trial *pb.Trial) {
	trial.Board.Log.Exchanges, trial.Board.Spending.Calls = nil, 0
	trial.Board.Spending.Usage = &pb.Usage{Incomplete: true}
}

// loseCall adds a call that was lost in flight, after part of its usage had come.
func loseCall(trial *pb.Trial, cause string) *pb.Trial {
	board, usage := trial.GetBoard(), &pb.Usage{InputTokens: 400, CostUsd: 0.01, Incomplete: true}
	call := &pb.Exchange{Role: board.GetHistory()[0].GetRole(), Lost: true, Error: cause, Usage: usage}
	board.Log.Exchanges = append(board.Log.Exchanges, call)
	board.Spending.Usage.Add(usage)
	board.Spending.LostCalls++
	return trial
}

// each changes every trial of a variant on the tasks from one number to another, counted from 1.
func (f *fixture) each(variant string, from, to int32, change func(*pb.Trial)) *fixture {
	for _, trial := range f.trials {
		if task := trial.GetTask() + 1; trial.GetVariant() == variant && from <= task && task <= to {
			change(trial)
		}
	}
	return f
}

// generated is a random run, with what the generator did to it.
type generated struct {
	*fixture
	// limited holds the trials that a limit decided.
	limited []*pb.Trial
	// These hold the variants with a trial that a limit or a failed request decided, and those of unknown cost.
	affected, unknown map[string]bool
}

func generate(random *rand.Rand, tasks, repeats int, variants []string, twoModels bool) generated {
	var scores []string
	for _, variant := range variants {
		skill, digits := []float64{0, 0.3, 0.8, 0.8, 0.9, 1}[random.IntN(6)], ""
		for range tasks {
			right := 0
			for range repeats {
				if random.Float64() < skill {
					right++
				}
			}
			digits += fmt.Sprint(right)
		}
		scores = append(scores, variant+":"+digits)
	}
	g := generated{fixture: scored(repeats, scores...), affected: map[string]bool{}, unknown: map[string]bool{}}
	if twoModels {
		withBigModel(g.fixture)
	}
	ways := []string{"budget", "truncated", "timeout", "an earlier attempt", "a review cut off"}
	for _, variant := range g.Run.GetVariants() {
		trouble, way := random.IntN(12), limits[ways[random.IntN(len(ways))]]
		chance := []float64{0.05, 0.5, 1}[random.IntN(3)]
		for _, trial := range g.trials {
			switch {
			case g.Run.GetVariants()[analysis.VariantIndex(g.Run, trial)] != variant, !variant.GetCallsModel(),
				random.Float64() >= chance:
			case trouble < 3:
				way(trial)
				g.limited, g.affected[variant.Name] = append(g.limited, trial), true
			case trouble == 3:
				refuse(trial)
				g.affected[variant.Name] = true
			case trouble == 4:
				bypass(trial)
				g.unknown[variant.Name] = true
			case trouble == 5:
				trial.Board.Spending.Usage.Incomplete, trial.Board.Log.Exchanges[0].Usage.Incomplete = true, true
				g.unknown[variant.Name] = true
			case trouble == 6:
				loseCall(trial, "the connection broke")
			}
		}
	}
	return g
}

// lifted analyses the run as if the trials that a limit decided had been right. It changes the run.
func (g generated) lifted(t *testing.T) *report.Analysis {
	for _, trial := range g.limited {
		trial.Outcome, trial.FinalSuccess, trial.Board.Failure = pb.Success, true, nil
	}
	return g.analyze(t)
}

func TestGeneratedRunsKeepTheRulesOfAdviceAndHeadline(t *testing.T) {
	var (
		advised = regexp.MustCompile(`(\S+) (?:is the cheapest|spends the same as ([^:]+))`)
		against = regexp.MustCompile(`a trial, against .*? for (\S+)\. `)
		priced  = regexp.MustCompile(`^(\S+) beats (\S+) by .* A trial takes (?:at least |\$|\d|unknown)`)
		better  = regexp.MustCompile(`(\S+) is better than (.*?)(?:, but|\.$|\. )`)
	)
	random, seen := rand.New(rand.NewPCG(13, 4)), map[string]int{}
	for round := range 600 {
		variants := [][]string{{"single", "mas"}, {"workflow", "single", "mas"}, {"single", "sgr", "mas"}}[random.IntN(3)]
		g := generate(random, 4+random.IntN(30), 1+random.IntN(2), variants, random.IntN(5) == 0)
		a := g.analyze(t)
		lifted, verdict := g.lifted(t), a.Verdict
		check := func(rule string, holds bool) {
			t.Helper()
			if seen[rule]++; !holds && seen["broken: "+rule] == 0 {
				seen["broken: "+rule]++
				t.Errorf("round %d breaks the rule %q:\n%s", round, rule, printed(t, a))
			}
		}
		for _, detail := range verdict.Details {
			check("calls are no price", !strings.Contains(detail, " calls a trial") &&
				!strings.Contains(detail, " calls against"))
			if m := advised.FindStringSubmatch(detail); m != nil {
				variant := a.Variants[slices.IndexFunc(a.Variants, func(variant *analysis.Variant) bool {
					return variant.Name == m[1]
				})]
				check("no limit or fault decided the advised variant's trials", !g.affected[m[1]] && !g.affected[m[2]])
				check("the advised variant has a right answer", variant.Final.Right > 0)
				check("the advice ranks known costs", !g.unknown[m[1]] && !g.unknown[m[2]] && !strings.Contains(detail, "at least"))
			}
			if m := against.FindStringSubmatch(detail); m != nil {
				check("the advice quotes a known cost", !g.unknown[m[1]])
			}
			if m := priced.FindStringSubmatch(detail); m != nil {
				check("a winner's price is known", !g.unknown[m[1]] && !g.unknown[m[2]] && !strings.Contains(detail, "at least"))
			}
		}
		stands := func(winner, loser string) bool {
			return slices.ContainsFunc(lifted.Pairs, func(p analysis.Pair) bool {
				return p.A == winner && p.B == loser && p.P <= 0.05
			})
		}
		if m := better.FindStringSubmatch(verdict.Headline); m != nil {
			if m[1] == "It" {
				m[1], _, _ = strings.Cut(verdict.Headline, " ")
			}
			for _, loser := range regexp.MustCompile(`, | and `).Split(m[2], -1) {
				check("no limit decided a gap that is called better", stands(m[1], loser))
			}
		}
		for _, variant := range a.Variants {
			if verdict.Best != "" && variant.Name != verdict.Best {
				check("no limit decided the best variant's gaps", stands(verdict.Best, variant.Name))
			}
		}
		// Saying nothing would keep all the rules above.
		found := slices.ContainsFunc(a.Pairs, func(p analysis.Pair) bool { return p.Significant })
		neverRight := slices.ContainsFunc(a.Variants, func(variant *analysis.Variant) bool {
			return variant.Final.Right == 0
		})
		if found && len(g.limited) == 0 {
			check("a gap with no limit in it is called better", strings.Contains(verdict.Headline, "better"))
		} else if !found && len(g.affected)+len(g.unknown) == 0 && !neverRight {
			check("an open race of sound variants gets advice", advised.MatchString(strings.Join(verdict.Details, " ")))
		}
	}
	for rule, times := range seen {
		if times < 20 && !strings.HasPrefix(rule, "broken") {
			t.Errorf("the rule %q was put to the test only %d times", rule, times)
		}
	}
	if len(seen) < 10 {
		t.Errorf("only these rules were put to the test: %v", seen)
	}
}

// Whatever a reused trial's times were, all that is worked out from the trials must read the same.
func TestGeneratedRunsCompareNoTimesOfReusedTrials(t *testing.T) {
	random, timed, untimed := rand.New(rand.NewPCG(13, 6)), 0, 0
	for round := range 200 {
		g := generate(random, 10+random.IntN(20), 1, []string{"single", "sgr", "mas"}, false)
		baseline := g.analyze(t)
		for _, variant := range g.Run.GetVariants() {
			tasks := []int32{0, 0, 1, 5, 30}[random.IntN(5)]
			g.each(variant.GetName(), 1, tasks, reuseFrom(fmt.Sprint("run-", random.IntN(2))))
		}
		everything := func() string {
			a := g.analyze(t)
			figures, err := json.Marshal(a)
			must(t, err)
			return markdown(t, a) + markdown(t, report.Compare(baseline, a)) + string(figures)
		}
		before := everything()
		for _, trial := range g.trials {
			if board := trial.GetBoard(); trial.GetReused() != nil {
				board.Spending.WorkingNanos, board.Spending.WaitingNanos, board.History[0].WorkingNanos = 9e11, 8e11, 7e11
			}
		}
		if diff := cmp.Diff(before, everything()); diff != "" {
			t.Fatalf("round %d shows the times of reused trials: %s", round, diff)
		}
		if strings.Contains(before, "a median of") {
			timed++
		} else if strings.Contains(before, " beats ") {
			untimed++
		}
	}
	if timed < 10 || untimed < 10 {
		t.Errorf("%d verdicts gave times and %d withheld them, which is too few to test", timed, untimed)
	}
}

func TestGeneratedComparisonsNameNoChangeThatALimitDecided(t *testing.T) {
	random, named, withheld := rand.New(rand.NewPCG(13, 5)), 0, 0
	for round := range 400 {
		tasks := 8 + random.IntN(30)
		before := generate(random, tasks, 1+random.IntN(2), []string{"mas"}, false)
		after := generate(random, tasks, 1+random.IntN(2), []string{"mas"}, false)
		c := report.Compare(before.analyze(t), after.analyze(t))
		change, lifted := c.Changes[0], report.Compare(before.lifted(t), after.lifted(t)).Changes[0]
		stands := lifted.Significant && lifted.Difference.Value*change.Difference.Value > 0
		switch says := regexp.MustCompile("better|worse").MatchString(c.Verdict.Headline); {
		case says && !stands, !says && change.Significant && len(before.limited)+len(after.limited) == 0:
			t.Fatalf("round %d:\n%s", round, printed(t, c))
		case says:
			named++
		case change.Significant:
			withheld++
		}
	}
	if named < 20 || withheld < 20 {
		t.Errorf("%d changes were named and %d withheld, which is too few to test", named, withheld)
	}
}

func TestALimitThatDecidedTheGapIsInTheHeadline(t *testing.T) {
	for name, limit := range limits {
		t.Run(name, func(t *testing.T) {
			f := scored(1, first("single", 200, 200), first("mas", 200, 200)).each("mas", 1, 8, limit)
			a := f.analyze(t)
			says(t, printed(t, a), "single scored above mas, but a limit decided the gap.", "decided 8 of 200 trials of mas",
				"A limit decided 8 trials of mas", "0.008 limit decided", "and run again", "!better", "!beats", "!cheapest")
			says(t, read(t, f.write(t), report.ResultsFile), `"decided_by_limit": true`, `!"best"`)

			sound := scored(1, first("mas", 200, 200)).analyze(t)
			fell := report.Compare(sound, a)
			says(t, printed(t, fell), "mas scored lower (a limit decided the gap).", "!got worse")
			gives(t, fell.Regression(), "which a limit decided (--")
			says(t, printed(t, report.Compare(a, sound)), "mas scored higher (a limit decided the gap).", "!got better")
		})
	}
}

func TestWhichGapsALimitDecides(t *testing.T) {
	run := func(single, mas int) *fixture { return scored(1, first("single", single, 40), first("mas", mas, 40)) }
	timeout := limits["timeout"]
	for name, c := range map[string]struct {
		run  *fixture
		best string
	}{
		"a gap that stands without them": {run(40, 20).each("mas", 1, 3, timeout), "single"},
		"the winner's own":               {run(40, 10).each("single", 31, 40, timeout), "single"},
		"the same tasks for both":        {run(40, 30).each("single", 1, 20, timeout).each("mas", 1, 20, timeout), "single"},
		// Every win of single is a trial that a limit took from mas.
		"other tasks for each": {run(40, 20).each("single", 21, 40, timeout).each("mas", 1, 8, timeout), ""},
		"a prompt too long":    {run(40, 40).each("mas", 1, 10, refuse), "single"},
		"an agent's own output cap": {run(40, 30).each("mas", 31, 40, func(t *pb.Trial) {
			t.Board.Log.Exchanges[0].FinishReason, t.Board.Log.Exchanges[0].MaxOutputTokens = "length", 5
		}), "single"},
	} {
		if a := c.run.analyze(t); a.Verdict.Best != c.best || !a.Pairs[0].Significant {
			t.Errorf("%s: want the best to be %q:\n%s", name, c.best, printed(t, a))
		}
	}
}

func TestAdviceSaysWhatItCannotWeigh(t *testing.T) {
	run := func() *fixture { return scored(1, "single:1110", "sgr:1110", "mas:1111") }
	unpriced := func(f *fixture, models ...string) *fixture {
		for _, trial := range f.trials {
			if slices.Contains(models, trial.GetModel()) {
				spend(trial, 0).Board.Spending.Usage.Unpriced = true
			}
		}
		return f
	}
	for name, c := range map[string]struct {
		run     *fixture
		phrases []string
	}{
		"a limit made it cheap": {run().each("single", 1, 4, limits["budget"]), []string{
			"Not weighed on price: a limit or a failed request decided 4 of 4 trials of single.",
			"sgr is the cheapest of the rest",
		}},
		"only the workflow is left": {
			scored(1, "workflow:1110", "mas:1111").each("mas", 1, 4, limits["truncated"]),
			[]string{"No variant is advised", "!cheapest"},
		},
		"no right answer": {scored(1, "single:00", "mas:01"), []string{"single had no right answer", "!cheapest"}},
		"past the meter": {run().each("single", 1, 4, bypass), []string{
			"the cost of single is unknown", "sgr is the cheapest of the rest",
			"single 3/4 75% (19 to 99) 3/4 75% (19 to 99) unknown",
		}},
		"a winner past the meter": {scored(1, "single:111111", "mas:000000").each("single", 1, 6, bypass), []string{
			"single is better than mas.", "The cost of single is unknown.", "!×",
		}},
		"a model with no prices": {unpriced(withBigModel(scored(1, "single:11", "mas:11")), "big"), []string{
			"the cost of single@big is unknown", "single@small is the cheapest of the rest: $0.0020",
		}},
		"two of them": {unpriced(withBigModel(scored(1, "single:11")), "small", "big"),
			[]string{"No variant is advised", "!spends the same"}},
	} {
		t.Run(name, func(t *testing.T) { says(t, printed(t, c.run.analyze(t)), c.phrases...) })
	}
}

func TestLostCallsChangeNeitherAVariantsFiguresNorTheAdvice(t *testing.T) {
	calm := demo().analyze(t)
	stormy := demo().each("single", 1, 6, func(t *pb.Trial) { loseCall(t, "the connection broke") }).analyze(t)
	if !slices.Equal(calm.Verdict.Details, stormy.Verdict.Details) {
		t.Errorf("the verdict went from %q to %q", calm.Verdict.Details, stormy.Verdict.Details)
	}
	says(t, markdown(t, stormy), `| 1,083 | \$0.0022 | \$0.0026 |`, "| single | single | small | 2.17 | 1,083 |",
		"single leave out 6 calls lost in flight", "Spent in all: at least 23,900 tokens")

	// A call that got no usage is still the variant's, and so is what an agent spent past the meter.
	noUsage := func(t *pb.Trial) { t.Board.Log.Exchanges[0].Usage = &pb.Usage{Incomplete: true} }
	for _, hide := range []func(*pb.Trial){bypass, noUsage} {
		f := demo().each("single", 1, 1, func(t *pb.Trial) {
			hide(t)
			loseCall(t, "the connection broke")
		})
		says(t, printed(t, f.analyze(t)), "the cost of single is unknown")
	}
}
