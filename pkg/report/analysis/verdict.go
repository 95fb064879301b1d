package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
)

// maxFindings is how many significant pairs the verdict spells out. The table of pairs has them all.
const maxFindings = 3

// writeVerdict says "better" only of a pair that is significant after Holm's correction,
// and whose gap no limit decided.
func (a *Analysis) writeVerdict() Verdict {
	verdict := Verdict{Caveats: a.caveats()}
	switch len(a.Variants) {
	case 0:
		verdict.Headline = "No task was finished by every variant, so this run cannot tell anything yet."
	case 1:
		v, rate := a.Variants[0], a.Variants[0].Final.Rate
		verdict.Headline = fmt.Sprintf("%s was right %s of the time on %s (95%% interval %s to %s).", v.Name,
			figure.Percent(rate.Value), textfmt.Plural(a.Coverage.Tasks, "task"), figure.Percent(rate.Low),
			figure.Percent(rate.High))
		verdict.Details = []string{"The run has one variant, so it ranks nothing."}
	default:
		a.rank(&verdict)
	}
	for _, v := range a.Variants {
		if critic := v.Critic; critic != nil && critic.Saved+critic.Harmed > 0 {
			verdict.Details = append(verdict.Details, fmt.Sprintf("In %s, Critic saved %s and harmed %s.",
				v.Name, trialsOf(critic.Saved, critic.SavedTasks), trialsOf(critic.Harmed, critic.HarmedTasks)))
		}
	}
	return verdict
}

func trialsOf(trials int, tasks []string) string {
	if trials == 0 {
		return "none"
	}
	return figure.Tasks(tasks...) + " (" + textfmt.Plural(trials, "trial") + ")"
}

func (a *Analysis) rank(verdict *Verdict) {
	ranked := slices.Clone(a.Variants)
	slices.SortStableFunc(ranked, func(x, y *Variant) int { return cmp.Compare(0, a.pair(x, y).Difference.Value) })
	leader := ranked[0]
	var significant []Pair
	byFinding := map[string][]string{}
	for i, v := range ranked[1:] {
		finding := a.pair(leader, v).Finding()
		byFinding[finding] = append(byFinding[finding], v.Name)
		for _, lower := range ranked[i+1:] {
			if pair := a.pair(ranked[i], lower); pair.Significant {
				significant = append(significant, pair)
			}
		}
	}
	if len(byFinding[better]) == len(ranked)-1 {
		verdict.Best = leader.Name
	}
	verdict.Headline = a.headline(leader.Name, byFinding, significant)
	for _, pair := range significant[:min(len(significant), maxFindings)] {
		detail := fmt.Sprintf("%s beats %s by %s.%s %s",
			pair.A, pair.B, pair.evidence(), pair.wideIntervalNote(), priceSentence(pair.a, pair.b))
		if pair.DecidedByLimit {
			detail = fmt.Sprintf("%s scored above %s by %s.%s", pair.A, pair.B, pair.evidence(), pair.limitNote(pair.B))
		}
		verdict.Details = append(verdict.Details, detail)
	}
	tied := func(v *Variant) bool { return !a.pair(leader, v).Significant }
	if at := slices.IndexFunc(ranked[1:], tied); at >= 0 {
		verdict.Details = append(verdict.Details, a.undecided(a.pair(leader, ranked[at+1])))
		verdict.Details = append(verdict.Details, a.advice(ranked)...)
	}
}

// headline compares the leader with the other variants, which byFinding groups by its finding against them.
func (a *Analysis) headline(leader string, byFinding map[string][]string, significant []Pair) string {
	beaten, rivals := figure.List(byFinding[better]), figure.List(byFinding[cannotTell])
	limited := figure.List(byFinding[limitDecided])
	shown := slices.IndexFunc(significant, Pair.Shown)
	switch {
	case limited != "":
		text := fmt.Sprintf("%s scored above %s, but a limit decided the gap.", leader, limited)
		if beaten != "" {
			text += fmt.Sprintf(" It is better than %s.", beaten)
		}
		if rivals != "" {
			text += fmt.Sprintf(" This run cannot tell it from %s.", rivals)
		}
		return text
	case rivals == "":
		return fmt.Sprintf("%s is better than %s.", leader, beaten)
	case beaten != "":
		return fmt.Sprintf("%s is better than %s, but this run cannot tell it from %s.", leader, beaten, rivals)
	case shown >= 0:
		return fmt.Sprintf("%s is better than %s, but this run cannot tell which variant is best.",
			significant[shown].A, significant[shown].B)
	default:
		return figure.Opening(a.Coverage.Tasks, "task") + " cannot rank these variants."
	}
}

// pair compares x with y. It is the zero Pair, a tie, when they are the same.
func (a *Analysis) pair(x, y *Variant) Pair {
	for _, pair := range a.Pairs {
		switch {
		case pair.a == x && pair.b == y:
			return pair
		case pair.a == y && pair.b == x:
			return pair.reversed()
		}
	}
	return Pair{}
}

// undecided says what is known of a pair that is not significant, and how many tasks would decide it.
func (a *Analysis) undecided(pair Pair) string {
	text := fmt.Sprintf("This run cannot tell %s from %s: the gap is %s.", pair.A, pair.B, pair.evidence())
	if a.Coverage.Tasks < stats.FewestTasks(len(a.Pairs)) {
		text += " On so few tasks, not even winning every one would be enough."
	} else if pair.Difference.Low > 0 {
		text += " The interval alone would suggest a gap, but the test is stricter, and it decides."
	}
	tasks, gap := pair.TasksNeeded(len(a.Pairs))
	return fmt.Sprintf("%s It would take about %s to show a gap of %s.",
		text, textfmt.Plural(tasks, "task"), figure.Gap(gap))
}
