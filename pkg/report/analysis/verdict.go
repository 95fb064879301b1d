package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/stats"
)

// mostFindings is how many significant pairs the verdict spells out. The table of pairs has them all.
const mostFindings = 3

// judge writes the verdict. It says "better" only of a pair that is significant after Holm's correction.
func (a *Analysis) judge() Verdict {
	verdict := Verdict{Caveats: a.caveats()}
	switch len(a.Arms) {
	case 0:
		verdict.Headline = "No task was finished by every variant, so this run cannot tell anything yet."
	case 1:
		arm, rate := a.Arms[0], a.Arms[0].Final.Rate
		verdict.Headline = fmt.Sprintf("%s was right %s of the time on %s (95%% interval %s to %s).", arm.Name,
			figure.Percent(rate.Value), figure.Plural(a.Coverage.Tasks, "task"), figure.Percent(rate.Low), figure.Percent(rate.High))
		verdict.Details = []string{"The run has one variant, so it ranks nothing."}
	default:
		a.rank(&verdict)
	}
	for _, arm := range a.Arms {
		if critic := arm.Critic; critic != nil && critic.Saved+critic.Harmed > 0 {
			verdict.Details = append(verdict.Details, fmt.Sprintf("In %s, Critic saved %s and harmed %s.",
				arm.Name, trialsOf(critic.Saved, critic.SavedTasks), trialsOf(critic.Harmed, critic.HarmedTasks)))
		}
	}
	return verdict
}

func trialsOf(trials int, tasks []string) string {
	if trials == 0 {
		return "none"
	}
	return figure.Tasks(tasks...) + " (" + figure.Plural(trials, "trial") + ")"
}

func (a *Analysis) rank(verdict *Verdict) {
	ranked := slices.Clone(a.Arms)
	slices.SortStableFunc(ranked, func(x, y *Arm) int { return cmp.Compare(0, a.pair(x, y).Difference.Value) })
	leader := ranked[0]
	var findings []Pair
	var beaten, rivals []string
	contenders := []*Arm{leader}
	for i, arm := range ranked[1:] {
		if a.pair(leader, arm).Significant {
			beaten = append(beaten, arm.Name)
		} else {
			rivals, contenders = append(rivals, arm.Name), append(contenders, arm)
		}
		for _, lower := range ranked[i+1:] {
			if pair := a.pair(ranked[i], lower); pair.Significant {
				findings = append(findings, pair)
			}
		}
	}
	switch {
	case len(rivals) == 0:
		verdict.Best = leader.Name
		verdict.Headline = fmt.Sprintf("%s is better than %s.", leader.Name, figure.List(beaten))
	case len(beaten) > 0:
		verdict.Headline = fmt.Sprintf("%s is better than %s, but this run cannot tell it from %s.",
			leader.Name, figure.List(beaten), figure.List(rivals))
	case len(findings) > 0:
		verdict.Headline = fmt.Sprintf("%s is better than %s, but this run cannot tell which variant is best.", findings[0].A, findings[0].B)
	default:
		verdict.Headline = figure.Opening(a.Coverage.Tasks, "task") + " cannot rank these variants."
	}
	for _, pair := range findings[:min(len(findings), mostFindings)] {
		verdict.Details = append(verdict.Details, fmt.Sprintf("%s beats %s by %s.%s %s",
			pair.A, pair.B, pair.evidence(), pair.sizeInDoubt(), price(pair.a, pair.b)))
	}
	if len(rivals) > 0 {
		verdict.Details = append(verdict.Details, a.undecided(a.pair(leader, contenders[1])))
		verdict.Details = append(verdict.Details, a.advice(contenders)...)
	}
}

// pair returns x less y. An arm against itself is a tie.
func (a *Analysis) pair(x, y *Arm) Pair {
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

// evidence gives a pair's gap with its interval and adjusted p-value.
func (p Pair) evidence() string {
	significance := "p = " + figure.P(p.AdjustedP)
	if text := figure.P(p.AdjustedP); text[0] == '<' {
		significance = "p < " + text[1:]
	}
	return fmt.Sprintf("%s (95%% interval %s to %s, %s)",
		figure.Gap(p.Difference.Value), figure.Signed(p.Difference.Low), figure.Signed(p.Difference.High), significance)
}

// sizeInDoubt explains a significant pair whose interval, which is cautious on few tasks, still holds zero.
func (p Pair) sizeInDoubt() string {
	if p.Difference.Low > 0 || p.Difference.High < 0 {
		return ""
	}
	return " The direction is consistent, but the tasks are too few to say how large the gap is."
}

// undecided says what is known of a pair that is not significant, and what would settle it.
func (a *Analysis) undecided(pair Pair) string {
	text := fmt.Sprintf("This run cannot tell %s from %s: the gap is %s.", pair.A, pair.B, pair.evidence())
	if a.Coverage.Tasks < stats.FewestTasks(len(a.Pairs)) {
		text += " On so few tasks, not even winning every one would be enough."
	} else if pair.Difference.Low > 0 {
		text += " The interval alone would suggest a gap, but the test is stricter, and it decides."
	}
	tasks, gap := pair.TasksNeeded(len(a.Pairs))
	return fmt.Sprintf("%s It would take about %s to show a gap of %s.", text, figure.Plural(tasks, "task"), figure.Gap(gap))
}

// advice names the cheapest of the arms that may be best. If that one calls no model, it also names the
// cheapest that does, since a reader may need one that answers new questions.
func (a *Analysis) advice(contenders []*Arm) []string {
	contenders = slices.DeleteFunc(slices.Clone(contenders), func(arm *Arm) bool {
		return slices.ContainsFunc(a.Pairs, func(p Pair) bool { return p.Significant && p.b == arm })
	})
	if len(contenders) < 2 {
		return nil
	}
	opening := "If you must choose now,"
	if len(contenders) < len(a.Arms) {
		opening = "Of the variants that may be best,"
	}
	advice := []string{a.cheapest(opening, contenders)}
	agents := slices.DeleteFunc(slices.Clone(contenders), func(arm *Arm) bool { return arm.Model == "" })
	if len(agents) > 1 && len(agents) < len(contenders) {
		advice = append(advice, a.cheapest("Of those that call a model,", agents))
	}
	return advice
}

// cheapest names the arm that spends least, and the most that its intervals allow it to lose to another.
func (a *Analysis) cheapest(opening string, arms []*Arm) string {
	currency := CurrencyOf(arms...)
	arms = slices.Clone(arms)
	slices.SortStableFunc(arms, func(x, y *Arm) int {
		return cmp.Or(cmp.Compare(currency.Spent(x), currency.Spent(y)), cmp.Compare(x.Calls, y.Calls))
	})
	choice := arms[0]
	rival := slices.MaxFunc(arms[1:], func(x, y *Arm) int {
		return cmp.Compare(a.pair(x, choice).Difference.High, a.pair(y, choice).Difference.High)
	})
	claim := "is the cheapest"
	switch {
	case choice.Model == "":
		claim += ": it calls no model"
	case currency.Spent(choice) == currency.Spent(arms[1]):
		claim = fmt.Sprintf("spends the same as %s: %s a trial", arms[1].Name, currency.Amount(choice))
	default:
		if currency != Dollars {
			claim += " in " + currency.String()
		}
		claim += fmt.Sprintf(": %s a trial, against %s for %s", currency.Amount(choice), currency.Amount(rival), rival.Name)
	}
	loss := a.pair(rival, choice).Difference.High
	if loss <= 0 {
		return fmt.Sprintf("%s %s %s. Within the 95%% intervals, choosing it loses no success.", opening, choice.Name, claim)
	}
	return fmt.Sprintf("%s %s %s. Choosing it could lose up to %s of success to %s.", opening, choice.Name, claim, figure.Gap(loss), rival.Name)
}
