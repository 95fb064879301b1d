package report_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// derive adds a copy of a variant, and of its trials, under another name.
func (f *fixture) derive(from, name string, change func(*pb.Variant)) *fixture {
	variant := proto.CloneOf(f.variant(from))
	variant.Name, variant.BaseName = name, name
	change(variant)
	f.Run.Variants = append(f.Run.Variants, variant)
	for _, trial := range f.trials {
		if trial.GetVariant() == from {
			trial = proto.CloneOf(trial)
			trial.Variant, trial.Model, trial.Board.Brief = name, variant.GetModelName(), variant.GetFirstBrief()
			f.add(trial)
		}
	}
	return f
}

func (f *fixture) variant(name string) *pb.Variant {
	return f.Run.GetVariants()[slices.IndexFunc(f.Run.GetVariants(), func(v *pb.Variant) bool {
		return v.GetName() == name
	})]
}

// named has variants that differ in every way that masbench.yaml allows. Its large model costs ten times as much.
func named() *fixture {
	f := scored(1, "workflow:1100", "single:1110", "mas:1111")
	f.Run.Label = "before the launch"
	f.Run.Models = append(f.Run.Models, &pb.Model{Name: "large", Provider: "openai"},
		&pb.Model{Name: "small", Temperature: new(0.9), Wire: &pb.Wire{Thinking: "on", Temperature: new(0.1)}})
	f.Briefs = append(f.Briefs, &pb.Brief{Schema: "orders(id int)", Rules: "A year starts in April."})
	f.variant("single").PromptHashes["single"], f.variant("mas").Fingerprint = "b0111", "f1"
	f.derive("single", "terse", func(v *pb.Variant) {
		v.Prompts, v.PromptFiles = map[string]string{"single": "Be brief."}, map[string]string{"single": "terse.txt"}
		v.PromptHashes["single"], v.Models["single"] = "7e25e", 2
	})
	f.derive("mas", "copy", func(*pb.Variant) {})
	f.derive("mas", "fiscal", func(v *pb.Variant) { v.RulesFiles, v.FirstBrief = []string{"fiscal.md"}, 1 })
	f.derive("mas", "mixed", func(v *pb.Variant) {
		v.ModelName, v.Models["sql-agent"], v.Limits.MaxAttempts, v.Fingerprint = "small+large", 1, 3, "f2"
	})
	return f.each("mixed", 1, 4, func(trial *pb.Trial) {
		trial.Board.Log.Exchanges[1].Usage.CostUsd += 0.009
		trial.Board.Spending.Usage.CostUsd += 0.009
	})
}

func resultsOf(t *testing.T, f *fixture) (got results) {
	t.Helper()
	must(t, json.Unmarshal([]byte(read(t, f.write(t), report.ResultsFile)), &got))
	return got
}

func TestEveryReportDescribesEachVariant(t *testing.T) {
	const (
		single = "one agent that writes the SQL and reports the result; model small"
		team   = "a team of four agents that plan, write the SQL, report and review; model small"
	)
	f := named()
	want := []string{
		"workflow: prepared queries, picked by keywords, with no model.",
		"single: " + single + "; up to 2 attempts.",
		"mas: " + team + "; up to 2 attempts; the same as copy in all but name.",
		"terse: " + single + " (thinking on, temperature 0.9); single prompt from terse.txt; up to 2 attempts.",
		"copy: " + team + "; up to 2 attempts; the same as mas in all but name.",
		"fiscal: " + team + "; extra rules from fiscal.md; up to 2 attempts.",
		"mixed: " + team + " for planner, analyst and critic, large (provider openai) for sql-agent; up to 3 attempts.",
	}
	if diff := cmp.Diff(want, report.DescribeVariants(f.Run)); diff != "" {
		t.Fatal(diff)
	}
	a, got := f.analyze(t), resultsOf(t, f)
	for _, text := range []string{printed(t, a), markdown(t, a)} {
		says(t, text, append(want, `run run-1 "before the launch": suite`, "model small, model large.")...)
	}
	for i, setup := range got.Run.Setups {
		if line := setup.Name + ": " + setup.Description; line != want[i] || got.Run.Label != "before the launch" {
			t.Errorf("results.json has %q, and the label %q", line, got.Run.Label)
		}
	}
}

func TestDescriptionsOfPlainAndUnknownVariants(t *testing.T) {
	f := demo()
	for _, line := range report.DescribeVariants(f.Run) {
		if says(t, line, "!up to", "!the same as"); len(line) > 95 {
			t.Errorf("a default run's line wraps: %s", line)
		}
	}
	f.Run.Variants[0].Design = "novel"
	f.Run.Variants[1].Prompts = map[string]string{"single": "From a run that kept no file names."}
	f.Run.Variants[2].Roles, f.Run.Variants[2].Models = []string{"gateway"}, map[string]int32{"gateway": 0}
	says(t, strings.Join(report.DescribeVariants(f.Run), " "), "workflow: the design novel.",
		"single prompt from the user's file.", "mas: the user's own agent; model small.")
}

func TestTheSetupNamesVariantsOnlyWhereTheyDiffer(t *testing.T) {
	says(t, markdown(t, named().analyze(t)), "--max-tokens | 16,000 |", "| prompt critic | c0de",
		"--max-attempts (single, mas, terse, copy, fiscal) | 2 |", "--max-attempts (mixed) | 3 |",
		"| prompt single (single) | b0111 | | prompt single (terse) | 7e25e |", "| model temperature (terse) | 0.9 |",
		"| model (mixed) | small for planner, analyst and critic, large for sql-agent |",
		"| extra rules (fiscal) | fiscal.md (")
	says(t, markdown(t, demo().analyze(t)), "| model | small |", "--max-attempts | 2 |", "!(single", "!extra rules")
}

func TestCompareListsOnlyWhatChangedInSharedVariants(t *testing.T) {
	differences := func(before, after *fixture) (names []string) {
		for _, d := range report.Compare(before.analyze(t), after.analyze(t)).Differences {
			names = append(names, d.Name)
		}
		return names
	}
	plain := scored(1, "workflow:1100", "single:1110", "mas:1111")
	plain.variant("single").PromptHashes["single"] = "b0111"
	for _, got := range [][]string{differences(plain, named()), differences(named(), plain)} {
		if !slices.Equal(got, []string{"variants"}) {
			t.Errorf("variants that one run lacks changed %q", got)
		}
	}

	after := named()
	after.Run.Label, after.Briefs[1].Rules = "after", "A year starts in May."
	after.variant("mixed").Limits.MaxAttempts, after.variant("copy").Design = 4, "mas-no-critic"
	for _, variant := range after.Run.GetVariants() {
		variant.Limits.MaxRows = 900
	}
	want := []string{"--max-rows", "design (copy)", "extra rules (fiscal)", "--max-attempts (mixed)"}
	if diff := cmp.Diff(want, differences(named(), after)); diff != "" {
		t.Error(diff)
	}
	says(t, printed(t, report.Compare(named().analyze(t), after.analyze(t))), "--max-attempts (mixed) 3 4",
		`run run-1 "before the launch" (before) and run run-1 "after" (after)`)
}

func TestAdviceNamesTheKeyOfALimitInWhichVariantsDiffer(t *testing.T) {
	run := func(tokens int64) *fixture {
		return scored(1, first("mas", 20, 20)).derive("mas", "tight", func(v *pb.Variant) { v.Limits.MaxTokens = tokens })
	}
	tight := run(4000).each("tight", 1, 10, limits["budget"]).analyze(t)
	says(t, printed(t, tight), "failures. Raise max_tokens of tight in masbench.yaml.",
		"Raise max_tokens of tight in masbench.yaml and run again", "up to 4,000 tokens a trial", "!--max-tokens")
	gives(t, report.Compare(run(4000).analyze(t), tight).Regression(), "decided (max_tokens of tight in masbench.yaml)")
	says(t, printed(t, run(4000).each("tight", 1, 10, limits["timeout"]).analyze(t)), "Raise --sql-timeout.", "!yaml")
	says(t, printed(t, run(16_000).each("tight", 1, 10, limits["budget"]).analyze(t)), "Raise --max-tokens.", "!yaml")
	says(t, printed(t, run(99_000).each("mas", 1, 10, limits["budget"]).analyze(t)),
		"Raise --max-tokens (or max_tokens under variants in masbench.yaml).")

	// The flag would not override the file, even where no other variant differs.
	alike := run(16_000).each("tight", 1, 10, limits["budget"]).each("tight", 11, 15, limits["timeout"])
	alike.variant("tight").ChosenLimits = &pb.Limits{MaxTokens: 16_000}
	says(t, printed(t, alike.analyze(t)), "Raise max_tokens of tight in masbench.yaml.", "Raise --sql-timeout.")
}

func TestRunningOutOfAttemptsIsTheVariantsOwnResult(t *testing.T) {
	f := scored(1, first("mas", 20, 20)).derive("mas", "once", func(v *pb.Variant) { v.Limits.MaxAttempts = 1 })
	f.each("once", 1, 5, func(t *pb.Trial) { stop(t, pb.Rejected, "") })
	f.each("once", 6, 10, func(t *pb.Trial) { stop(t, pb.SQLError, "") })
	says(t, printed(t, f.analyze(t)), "mas is better than once.", "up to 1 attempt.", "!a limit decided", "!Raise")
}

func TestCostAddsUpOverRolesWithDifferentModels(t *testing.T) {
	a := named().analyze(t)
	mixed, sum := a.Variants[6], 0.0
	for _, role := range mixed.Roles {
		sum += *role.Usage.CostUSD
	}
	if math.Abs(sum-4*0.013) > 1e-12 || math.Abs(*mixed.Usage.CostUSD-sum) > 1e-12 {
		t.Errorf("the roles cost %v, and the variant %v", sum, *mixed.Usage.CostUSD)
	}
	says(t, markdown(t, a), `| mixed | planner | small | 1 | 500 | \$0.0010 |`,
		`| mixed | sql-agent | large | 1 | 500 | \$0.010 |`, "| workflow | workflow | none |")

	// Without prices, equal tokens do not make equal cost when the large model has another role.
	f := scored(1, "mas:11")
	f.Run.Models = append(f.Run.Models, &pb.Model{Name: "large"})
	f.variant("mas").ModelName, f.variant("mas").Models["critic"] = "small+large", 1
	f.each("mas", 1, 2, func(t *pb.Trial) { spend(t, 0).Model, t.Board.Spending.Usage.Unpriced = "small+large", true })
	f.derive("mas", "other", func(v *pb.Variant) { v.Models["critic"], v.Models["analyst"] = 0, 1 })
	says(t, printed(t, f.analyze(t)), "No variant is advised on price", "!spends the same")
}

func TestReleasedMembersOfResultsKeepTheirMeaning(t *testing.T) {
	var names []string
	for _, variant := range resultsOf(t, withBigModel(demo())).Run.Variants {
		names = append(names, variant.Name)
	}
	if !slices.Equal(names, []string{"workflow", "single", "mas"}) {
		t.Errorf("run.variants names %q", names)
	}
	run := resultsOf(t, named()).Run
	if run.Limits.MaxAttempts != 3 || len(run.Prompts) != 0 || len(run.PromptHashes) != 1 {
		t.Errorf("the run has %+v, %v and %v", run.Limits, run.Prompts, run.PromptHashes)
	}
	terse := run.Setups[3]
	if terse.Limits.MaxAttempts != 2 || terse.Prompts["single"] != "Be brief." ||
		*run.Models[terse.Models["single"]].Temperature != 0.9 {
		t.Errorf("terse has %+v", terse)
	}
}

func TestATerminalNamesBothSidesOfAPairInFull(t *testing.T) {
	a := dozen().analyze(t)
	text := printed(t, a)
	for _, pair := range a.Pairs {
		says(t, text, pair.A+" vs "+pair.B+" "+figure.Signed(pair.Difference.Value))
	}
}
