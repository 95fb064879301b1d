package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// causeColumns bounds a cause in a table. results.json has it whole.
const causeColumns = 200

// Tables holds every table about one run.
type Tables struct {
	LeftOut, Success, Spending, Pairs, Outcomes, Critic, Roles, Grading, Tags, Doubts, Decisions, Stored, Setup Table
	// Faithfulness has no rows until someone has read summaries.
	Faithfulness Table
	// Questions has no rows unless a question to the user was expected or asked.
	Replies, Questions Table
}

// TablesOf lays out a run's figures.
func TablesOf(a *analysis.Analysis) Tables {
	replies, questions := repliesOfRun(a)
	return Tables{
		Success: success(a), Spending: spending(a), Pairs: pairs(a), Outcomes: outcomes(a), Critic: critic(a),
		LeftOut: leftOut(a), Roles: roles(a), Grading: grading(a), Tags: tags(a), Stored: stored(a), Setup: setup(a),
		Doubts: doubts(a), Decisions: decisions(a), Faithfulness: faithfulness(a), Replies: replies, Questions: questions,
	}
}

// OfRun summarises a run.
func OfRun(a *analysis.Analysis) Summary {
	t := TablesOf(a)
	s := Summary{
		Title:    fmt.Sprintf("masbench run %s: %s.", runName(a.Run), Scope(a)),
		Variants: analysis.Describe(a.Run),
		Verdict:  a.Verdict,
		Tables:   []Table{t.Success, t.Spending, t.Pairs, t.Outcomes, t.Critic, t.Faithfulness, t.LeftOut, t.Stored},
		Appendix: []Table{t.Doubts, t.Decisions, t.Roles, t.Grading, t.Tags, t.Setup},
		Notes:    slices.Concat(WeightNotes(a), gradingNotes(a), []string{Spent(a)}, a.Notes),
	}
	if a.DeclinesOrAsks() {
		s.Tables = slices.Insert(s.Tables, 1, t.Replies, t.Questions)
	} else {
		s.Appendix = slices.Insert(s.Appendix, 0, t.Replies)
	}
	return s
}

// runName returns a run's id, followed by its label if it has one.
func runName(run *pb.Run) string {
	if run.GetLabel() == "" {
		return run.GetId()
	}
	return run.GetId() + ` "` + run.GetLabel() + `"`
}

// Scope says what a run covers: its suite, its size and its models.
func Scope(a *analysis.Analysis) string {
	parts := []string{
		"suite " + a.Run.GetSuite(), textfmt.Plural(len(a.Tasks), "task"), textfmt.Plural(a.Coverage.Stored, "trial"),
	}
	for _, model := range a.Run.GetModels() {
		if part := "model " + model.GetName(); !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}

// Spent says what the whole run spent, and what part of it no variant is charged with.
func Spent(a *analysis.Analysis) string {
	amount := func(usage analysis.Usage) string {
		text := usage.TokensPer(1) + " tokens"
		if a.Run.GetScripted() {
			text += " (estimated)"
		}
		if cost := usage.CostPer(1); cost != "unknown" {
			text += " and " + cost
		}
		return usage.Marked(text)
	}
	text := "Spent in all: " + amount(a.Spent) + "."
	if !a.SpentOnProbes.None() {
		text += " Of that, probing the provider took " + amount(a.SpentOnProbes) + ", charged to no variant."
	}
	if !a.SpentOnRestarts.None() {
		text += " Attempts that were run again took " + amount(a.SpentOnRestarts) + ", charged to no variant."
	}
	if len(a.Reused) > 0 {
		text += " The reused trials are not in that: they took " + amount(a.ReusedUsage) + " when they ran."
	}
	return text
}

func outOf(right, trials int) string { return textfmt.Count(right) + "/" + textfmt.Count(trials) }

func rate(e stats.Estimate) string {
	return fmt.Sprintf("%s (%s to %s)", figure.Percent(e.Value), strings.TrimSuffix(figure.Percent(e.Low), "%"),
		strings.TrimSuffix(figure.Percent(e.High), "%"))
}

// WeightNotes explains why a rate is not the count beside it divided out, if any is not.
func WeightNotes(a *analysis.Analysis) []string {
	why := "A rate gives each task the same weight, and some tasks have more trials than others, as when they have " +
		"paraphrases."
	if sample := a.Coverage.Sample(); sample.Clusters < sample.Tasks {
		why = "A rate gives a whole conversation the same weight as a task that stands alone."
	}
	for _, v := range a.Variants {
		for _, s := range []analysis.Success{v.Final, v.First} {
			if plain := figure.Percent(float64(s.Right) / float64(v.Trials)); plain != figure.Percent(s.Rate.Value) {
				return []string{fmt.Sprintf("%s So %s of %s is %s of its trials, but its rate is %s.",
					why, outOf(s.Right, v.Trials), v.Name, plain, figure.Percent(s.Rate.Value))}
			}
		}
	}
	return nil
}

func success(a *analysis.Analysis) Table {
	t := Table{
		Title:  "Success",
		Header: []string{"Variant", "First success", "Rate (95% CI)", "Final success", "Rate (95% CI)", "Calls"}, Labels: 1,
		Note: fmt.Sprintf("First success is the first complete answer, before any repair or review. Each %[1]s weighs "+
			"the same, and the intervals are over %[1]ss, so repeats do not narrow them.", a.Coverage.Sample().Unit()),
	}
	k := 1
	for _, v := range a.Variants {
		k = max(k, v.K)
	}
	if k > 1 {
		t.Header = append(t.Header, fmt.Sprintf("pass^%d", k))
		t.Note += fmt.Sprintf(" pass^%[1]d is the chance that %[1]d trials of a task are all right.", k)
	}
	for _, v := range a.Variants {
		row := []string{
			v.Name, outOf(v.First.Right, v.Trials), rate(v.First.Rate),
			outOf(v.Final.Right, v.Trials), rate(v.Final.Rate), figure.Calls(v.Calls, v.BypassedMeter == 0),
		}
		if v.K < k {
			row = append(row, "n/a")
		} else if k > 1 {
			row = append(row, figure.Percent(v.PassK))
		}
		t.add(row...)
	}
	return t
}

func spending(a *analysis.Analysis) Table {
	t := Table{
		Title:  "Time and spending",
		Header: []string{"Variant", "Mean time", "Median", "p95", "Queue", "Tokens/trial", "Cost/trial", "Cost/right"},
		Labels: 1,
		Note: "Time is a trial's working time, failures included. The mean wait in queues, on rate limits and through " +
			"lost calls is beside it, and is charged to no variant.",
	}
	var trials, right []analysis.Share
	for _, v := range a.Variants {
		trials = append(trials, analysis.Share{Usage: v.Usage, N: v.Trials})
		right = append(right, analysis.Share{Usage: v.Usage, N: v.Final.Right})
	}
	perTrial, perRight := analysis.Costs(trials...), analysis.Costs(right...)
	for at, v := range a.Variants {
		row := append([]string{v.Name}, slices.Repeat([]string{v.NoTime()}, 4)...)
		if s := v.Seconds; s != nil {
			for i, seconds := range []float64{s.Mean, s.Median, s.P95, *v.QueueSeconds} {
				row[i+1] = figure.Seconds(seconds)
			}
		}
		t.add(append(row, v.Usage.Marked(v.Usage.TokensPer(v.Trials)), v.Usage.Marked(perTrial[at]), perRight[at])...)
	}
	return t
}

func pairNote(sample analysis.Sample) string {
	return "Differences are in points of final success, paired by " + sample.Unit() + ". p is from the exact " +
		"sign-flip test with Holm's correction, and decides the finding. \"Limit decided\" marks a gap that would not " +
		"stand had the trials that a limit decided been right."
}

// WinsColumn is where the table of a run's pairs has wins, ties and losses.
const WinsColumn = 3

func pairHeader(leading ...string) []string {
	return append(leading, "Difference", "95% CI", "Win/tie/loss", "p (Holm)", "Finding")
}

func pairCells(p analysis.Pair, leading ...string) []string {
	return append(leading, figure.Signed(p.Difference.Value),
		figure.Signed(p.Difference.Low)+" to "+figure.Signed(p.Difference.High),
		fmt.Sprintf("%d/%d/%d", p.Wins, p.Ties, p.Losses), figure.P(p.AdjustedP), p.Finding())
}

func pairs(a *analysis.Analysis) Table {
	t := Table{
		Title: "Head to head", Header: pairHeader("Pair"), Labels: 1, Note: pairNote(a.Coverage.Sample()), wrapped: true,
	}
	for _, pair := range a.Pairs {
		t.add(pairCells(pair, pair.A+" vs "+pair.B)...)
	}
	return t
}

// OutcomesSeen lists the outcomes that some compared trial had.
func OutcomesSeen(a *analysis.Analysis) []string {
	return slices.DeleteFunc(slices.Clone(pb.Outcomes), func(outcome string) bool {
		return !slices.ContainsFunc(a.Variants, func(v *analysis.Variant) bool { return v.Outcomes[outcome] > 0 })
	})
}

func outcomes(a *analysis.Analysis) Table {
	seen := OutcomesSeen(a)
	t := Table{Title: "Outcomes", Header: append([]string{"Variant"}, seen...), Labels: 1}
	for _, v := range a.Variants {
		row := []string{v.Name}
		for _, outcome := range seen {
			row = append(row, textfmt.Count(v.Outcomes[outcome]))
		}
		t.add(row...)
	}
	return t
}

func leftOut(a *analysis.Analysis) Table {
	t := Table{
		Title: "Left out of the comparison", Header: []string{"Left out", "Outcome", "Cause", "Trials"}, Labels: 3,
		Note: "The provider or the harness kept these trials from being finished. They count against no variant, and the " +
			"other variants' trials of the same task, paraphrase and repeat are left out with them.",
	}
	for _, entry := range a.LeftOut {
		cause := textfmt.Clip(cmp.Or(entry.Reason, "other causes"), causeColumns)
		t.add(entry.Name, entry.Outcome, cause, textfmt.Count(entry.Trials))
	}
	return t
}

func stored(a *analysis.Analysis) Table {
	t := Table{
		Title: "Every stored trial", Header: []string{"All stored trials", "Right", "Tokens", "Cost"}, Labels: 1,
		Note: "These include trials that another variant did not finish, so they are not to be compared. A trial that the " +
			"provider or the harness left unfinished adds only its spending.",
	}
	if a.Coverage.Compared < a.Coverage.Stored-a.Coverage.Excluded {
		var shares []analysis.Share
		for _, total := range a.Totals {
			shares = append(shares, analysis.Share{Usage: total.Usage, N: 1})
		}
		for i, cost := range analysis.Costs(shares...) {
			total := a.Totals[i]
			t.add(total.Name, outOf(total.Right, total.Trials-total.LeftOut), total.Usage.TokensPer(1), cost)
		}
	}
	return t
}

func setup(a *analysis.Analysis) Table {
	t := Table{Title: "Set-up", Header: []string{"Setting", "Value"}, Labels: 2}
	for _, setting := range a.Setup() {
		t.add(setting.Name, setting.Value)
	}
	return t
}
