package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/report/figure"
)

// advice names the cheapest of the variants that may be best, and those left out of that choice. If the cheapest calls
// no model, it also names the cheapest that does, since a reader may need one that answers new questions.
func (a *Analysis) advice(ranked []*Variant) []string {
	contenders := slices.DeleteFunc(slices.Clone(ranked), func(v *Variant) bool {
		return slices.ContainsFunc(a.Pairs, func(p Pair) bool { return p.Shown() && p.b == v })
	})
	if len(contenders) < 2 {
		return nil
	}
	priced, exclusions := comparableOnPrice(contenders)
	if len(priced) < 2 {
		return []string{"No variant is advised on price: " + strings.Join(exclusions, "; ") + "."}
	}
	var advice []string
	opening, cheapest := "If you must choose now,", "is the cheapest"
	if len(contenders) < len(a.Variants) {
		opening = "Of the variants that may be best,"
	}
	if len(exclusions) > 0 {
		advice, cheapest = []string{"Not weighed on price: " + strings.Join(exclusions, "; ") + "."}, cheapest+" of the rest"
	}
	advice = append(advice, opening+" "+a.choose(cheapest, priced, contenders))
	callsNoModel := (*Variant).callsNoModel
	if agents := slices.DeleteFunc(slices.Clone(priced), callsNoModel); len(agents) > 1 && len(agents) < len(priced) {
		rivals := slices.DeleteFunc(contenders, callsNoModel)
		advice = append(advice, "Of those that call a model, "+a.choose(cheapest, agents, rivals))
	}
	return advice
}

// comparableOnPrice returns the variants whose price may decide the advice, and a reason for each of the others.
func comparableOnPrice(variants []*Variant) (priced []*Variant, exclusions []string) {
	eligible := slices.DeleteFunc(slices.Clone(variants), func(v *Variant) bool {
		return v.forcedTrials() > 0 || v.Final.Right == 0
	})
	for _, v := range variants {
		switch {
		case v.forcedTrials() > 0:
			exclusions = append(exclusions, "a limit or a failed request decided "+v.trialsPhrase(v.forcedTrials()))
		case v.Final.Right == 0:
			exclusions = append(exclusions, v.Name+" had no right answer")
		case !v.costComparable(eligible...):
			exclusions = append(exclusions, "the cost of "+v.Name+" is unknown")
		default:
			priced = append(priced, v)
		}
	}
	return priced, exclusions
}

// choose names the one of the priced variants that spends least, and the most that it could lose to any of its rivals.
func (a *Analysis) choose(claim string, priced, rivals []*Variant) string {
	unit := CostUnitOf(priced...)
	priced = slices.Clone(priced)
	slices.SortStableFunc(priced, func(x, y *Variant) int { return cmp.Compare(unit.Spent(x), unit.Spent(y)) })
	choice, next := priced[0], priced[1]
	loss := map[*Variant]float64{}
	for _, rival := range rivals {
		if rival != choice {
			// A rival may have scored low only because of its limits.
			loss[rival] = 0 - a.pair(choice, rival).withoutLimits().Difference.Low
		}
	}
	strongest := func(variants []*Variant) *Variant {
		others := slices.DeleteFunc(slices.Clone(variants), func(v *Variant) bool { return v == choice })
		return slices.MaxFunc(others, func(x, y *Variant) int { return cmp.Compare(loss[x], loss[y]) })
	}
	switch {
	case choice.callsNoModel():
		claim += ": it calls no model"
	case unit.Spent(choice) == unit.Spent(next):
		claim = fmt.Sprintf("spends the same as %s: %s a trial", next.Name, unit.Amount(choice))
	default:
		if unit != Dollars {
			claim += " in " + unit.String()
		}
		other := strongest(priced)
		claim += fmt.Sprintf(": %s a trial, against %s for %s",
			unit.Amount(choice, priced...), unit.Amount(other, priced...), other.Name)
	}
	if choice.Usage.SelfReported {
		claim += ", by its own report"
	}
	rival := strongest(rivals)
	if loss[rival] <= 0 {
		return fmt.Sprintf("%s %s. Within the 95%% intervals, choosing it loses no success.", choice.Name, claim)
	}
	return fmt.Sprintf("%s %s. Choosing it could lose up to %s of success to %s.",
		choice.Name, claim, figure.Gap(loss[rival]), rival.Name)
}
