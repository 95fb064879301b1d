package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
)

// maxFindings is how many significant pairs the verdict spells out. The table of pairs has them all.
const maxFindings = 3

// writeVerdict says "better" only of a pair that is significant after Holm's correction,
// and whose gap no limit decided.
func (a *Analysis) writeVerdict() Verdict {
	verdict := Verdict{Caveats: a.caveats(), Headline: a.headline()}
	if len(a.Variants) == 1 {
		verdict.Details = []string{"The run has one variant, so it ranks nothing."}
	} else if len(a.Variants) > 1 {
		a.explainRanking(&verdict)
	}
	a.addDoubt(&verdict)
	for _, v := range a.Variants {
		if critic := v.Critic; critic != nil && critic.Saved+critic.Harmed > 0 {
			verdict.Details = append(verdict.Details, fmt.Sprintf("In %s, Critic saved %s and harmed %s.",
				v.Name, trialsOf(critic.Saved, critic.SavedTasks), trialsOf(critic.Harmed, critic.HarmedTasks)))
		}
	}
	return verdict
}

const stricterTest = " The interval alone would suggest a gap, but the test is stricter, and it decides."

// PlainDetails returns the verdict's details without their intervals and p-values, which the table of pairs has.
func (a *Analysis) PlainDetails() []string {
	cuts := []string{stricterTest, ""}
	for _, pair := range a.Pairs {
		cuts = append(cuts, pair.statistics(), "", pair.reversed().statistics(), "")
	}
	cut, details := strings.NewReplacer(cuts...), slices.Clone(a.Verdict.Details)
	for i, detail := range details {
		details[i] = cut.Replace(detail)
	}
	return details
}

func trialsOf(trials int, tasks []string) string {
	if trials == 0 {
		return "none"
	}
	return figure.Tasks(tasks...) + " (" + textfmt.Plural(trials, "trial") + ")"
}

// ranked returns the variants, best first.
func (a *Analysis) ranked() []*Variant {
	ranked := slices.Clone(a.Variants)
	slices.SortStableFunc(ranked, func(x, y *Variant) int { return cmp.Compare(0, a.pair(x, y).Difference.Value) })
	return ranked
}

// findings groups the names of the other variants by the leader's finding against them, and lists the significant
// pairs from the top.
func (a *Analysis) findings(ranked []*Variant) (byFinding map[string][]string, significant []Pair) {
	byFinding = map[string][]string{}
	for i, v := range ranked[1:] {
		finding := a.pair(ranked[0], v).Finding()
		byFinding[finding] = append(byFinding[finding], v.Name)
		for _, lower := range ranked[i+1:] {
			if pair := a.pair(ranked[i], lower); pair.Significant {
				significant = append(significant, pair)
			}
		}
	}
	return byFinding, significant
}

func (a *Analysis) explainRanking(verdict *Verdict) {
	ranked := a.ranked()
	leader := ranked[0]
	byFinding, significant := a.findings(ranked)
	if len(byFinding[better]) == len(ranked)-1 {
		verdict.Best = leader.Name
	}
	for _, pair := range significant[:min(len(significant), maxFindings)] {
		detail := fmt.Sprintf("%s beats %s by %s.%s %s",
			pair.A, pair.B, pair.evidence(), pair.wideIntervalNote(), priceSentence(pair.a, pair.b))
		if pair.DecidedByLimit {
			detail = fmt.Sprintf("%s scored above %s by %s.%s", pair.A, pair.B, pair.evidence(), pair.limitNote(pair.B))
		}
		verdict.Details = append(verdict.Details, detail)
	}
	verdict.Details = append(verdict.Details, a.wrongAnswerWarning(ranked)...)
	tied := func(v *Variant) bool { return !a.pair(leader, v).Significant }
	if at := slices.IndexFunc(ranked[1:], tied); at >= 0 {
		verdict.Details = append(verdict.Details, a.undecided(a.pair(leader, ranked[at+1])))
		verdict.Details = append(verdict.Details, a.advice(ranked)...)
	}
}

func (a *Analysis) headline() string {
	switch {
	case len(a.Variants) > 1:
		return a.rankingHeadline()
	case len(a.Variants) == 1:
		v, rate := a.Variants[0], a.Variants[0].Final.Rate
		return fmt.Sprintf("%s was right %s of the time on %s (95%% interval %s to %s).", v.Name,
			figure.Percent(rate.Value), a.Coverage.Sample(), figure.Percent(rate.Low),
			figure.Percent(rate.High))
	case a.Coverage.Excluded > 0 && a.Coverage.Excluded == a.Coverage.Planned:
		return "Every task has been dropped or reworded, so this run cannot tell anything."
	}
	return "No task was finished by every variant, so this run cannot tell anything yet."
}

// rankingHeadline compares the leader with the other variants.
func (a *Analysis) rankingHeadline() string {
	ranked := a.ranked()
	leader := ranked[0].Name
	byFinding, significant := a.findings(ranked)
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
	}
	if extreme := extremeFor(ranked...); extreme != "" {
		return "This suite is too " + extreme + " to rank these variants."
	}
	return a.Coverage.Sample().phrase(figure.Opening, "task") + " cannot rank these variants."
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
	switch extremeFor(pair.a, pair.b) {
	case tooEasy:
		return text + " The suite is too easy for them: both get nearly every task right, so add harder tasks, not more."
	case tooHard:
		return text + " The suite is too hard for them: both fail nearly every task, so more like these would not help. " +
			"Check the references and the rules, then add easier tasks or try a stronger model."
	}
	unit := a.Coverage.Sample().Unit()
	if a.Coverage.Clusters < stats.FewestTasks(len(a.Pairs)) {
		text += " On so few " + unit + "s, not even winning every one would be enough."
	} else if pair.Difference.Low > 0 {
		text += stricterTest
	}
	tasks, gap := pair.TasksNeeded(len(a.Pairs))
	return fmt.Sprintf("%s It would take about %s to show a gap of %s.",
		text, textfmt.Plural(tasks, unit), figure.Gap(gap))
}

// A suite is too easy for variants that are all right at least easyRate of the time, and too hard for those that all
// are wrong as often, unless they are widestTie apart: more tasks could show such a gap.
const (
	tooEasy, tooHard = "easy", "hard"
	easyRate         = 0.9
	widestTie        = 0.05
)

// extremeFor returns tooEasy, tooHard or "". It takes at least two variants, best first.
func extremeFor(ranked ...*Variant) string {
	switch highest, lowest := ranked[0].Final.Rate.Value, ranked[len(ranked)-1].Final.Rate.Value; {
	case highest-lowest > widestTie+epsilon:
	case lowest >= easyRate-epsilon:
		return tooEasy
	case highest <= 1-easyRate+epsilon && !slices.ContainsFunc(ranked, (*Variant).oftenForced):
		return tooHard
	}
	return ""
}

// oftenForced reports whether limits or failed requests, and not the tasks, may be why a variant fails.
func (v *Variant) oftenForced() bool {
	return float64(v.forcedTrials()) >= caveatShare*float64(v.Trials)
}
