package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/figure"
)

// maxTags bounds the table of tags. The commonest are shown.
const maxTags = 30

func critic(a *analysis.Analysis) Table {
	t := Table{
		Title: "What Critic did",
		Header: []string{
			"Critic in", "Wrong caught", "Wrong missed", "Right rejected", "Right accepted", "Trials saved", "Trials harmed",
		},
		Labels: 1,
		Note: "Every reviewed answer is also graded. A trial is saved when Critic rejected its wrong first answer and it " +
			"ended right, and harmed when Critic rejected its right first answer and it ended wrong.",
	}
	for _, v := range a.Variants {
		if c := v.Critic; c != nil {
			t.add(v.Name, textfmt.Count(c.WrongCaught), textfmt.Count(c.WrongMissed), textfmt.Count(c.RightRejected),
				textfmt.Count(c.RightAccepted), textfmt.Count(c.Saved), textfmt.Count(c.Harmed))
		}
	}
	return t
}

func roles(a *analysis.Analysis) Table {
	t := Table{
		Title:  "Tokens and time by role",
		Header: []string{"Variant", "Role", "Model", "Calls", "Tokens", "Cost", "Time"}, Labels: 3,
		Note: "Means for a trial.",
	}
	for _, v := range a.Variants {
		trials := float64(v.Trials)
		for _, role := range v.Roles {
			time := v.NoTime()
			if role.Seconds != nil {
				time = figure.Seconds(*role.Seconds / trials)
			}
			t.add(v.Name, role.Name, cmp.Or(role.Model, "none"), figure.Number(float64(role.Calls)/trials),
				role.Usage.TokensPer(v.Trials), role.Usage.CostIn(figure.FineUSD, v.Trials), time)
		}
	}
	return t
}

func grading(a *analysis.Analysis) Table {
	t := Table{
		Title:  "Strictness and numbers not checked",
		Header: []string{"Variant", "Strict success", "Verdicts changed", "Summaries with numbers not checked"}, Labels: 1,
		Note: "The strict match also wants the reference's labels and column order, as text. A number is not checked " +
			"when masbench cannot work it out from the table or the question; it may well be true. Neither changes a score.",
	}
	for _, v := range a.Variants {
		t.add(v.Name, outOf(v.Exact.Right, v.Trials), textfmt.Count(v.StrictChanges),
			outOf(v.UnbackedSummaries, v.Summaries))
	}
	return t
}

// gradingNotes says what the strict match would change, and which summaries have numbers that were not checked.
func gradingNotes(a *analysis.Analysis) []string {
	var notes []string
	changes := 0
	for _, v := range a.Variants {
		changes += v.StrictChanges
		var examples []string
		for _, example := range v.Unbacked[:min(len(v.Unbacked), 3)] {
			examples = append(examples, figure.List(example.Numbers)+" in "+figure.Tasks(example.Task))
		}
		if len(examples) > 0 {
			notes = append(notes, fmt.Sprintf(
				"Summaries of %s with numbers not checked, which may well be true: %s of %s, such as %s.",
				v.Name, textfmt.Count(v.UnbackedSummaries), textfmt.Count(v.Summaries), strings.Join(examples, "; ")))
		}
	}
	if len(a.Variants) > 0 {
		notes = append(notes, fmt.Sprintf("The strict textual match would change %s of %s.",
			textfmt.Count(changes), textfmt.Plural(a.Coverage.Compared, "verdict")))
	}
	return notes
}

func tags(a *analysis.Analysis) Table {
	t := Table{
		Title: "Final success by tag", Header: []string{"Tag", "Tasks"}, Labels: 1,
		Note: "A description only: small groups differ widely by chance, and none of these gaps is tested.",
	}
	tagged := map[string][]int{}
	for i, task := range a.Tasks {
		for _, tag := range slices.Compact(slices.Sorted(slices.Values(task.GetTags()))) {
			if a.Compared(i) {
				tagged[tag] = append(tagged[tag], i)
			}
		}
	}
	names := slices.Sorted(maps.Keys(tagged))
	slices.SortStableFunc(names, func(x, y string) int { return len(tagged[y]) - len(tagged[x]) })
	if len(names) > maxTags {
		t.Note += fmt.Sprintf(" These are the %d commonest of %s.", maxTags, textfmt.Plural(len(names), "tag"))
		names = names[:maxTags]
	}
	for _, v := range a.Variants {
		t.Header = append(t.Header, v.Name)
	}
	for _, name := range names {
		row := []string{name, textfmt.Count(len(tagged[name]))}
		for _, v := range a.Variants {
			row = append(row, figure.Percent(v.RateOn(tagged[name])))
		}
		t.add(row...)
	}
	return t
}
