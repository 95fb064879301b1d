package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/report/figure"
)

// advice names the cheapest of the arms that may be best, and those that cannot be weighed. If the cheapest calls
// no model, it also names the cheapest that does, since a reader may need one that answers new questions.
func (a *Analysis) advice(ranked []*Arm) []string {
	contenders := slices.DeleteFunc(slices.Clone(ranked), func(arm *Arm) bool {
		return slices.ContainsFunc(a.Pairs, func(p Pair) bool { return p.Shown() && p.b == arm })
	})
	if len(contenders) < 2 {
		return nil
	}
	weighed, objections := weighable(contenders)
	if len(weighed) < 2 {
		return []string{"No variant is advised on price: " + strings.Join(objections, "; ") + "."}
	}
	var advice []string
	opening, cheapest := "If you must choose now,", "is the cheapest"
	if len(contenders) < len(a.Arms) {
		opening = "Of the variants that may be best,"
	}
	if len(objections) > 0 {
		advice, cheapest = []string{"Not weighed on price: " + strings.Join(objections, "; ") + "."}, cheapest+" of the rest"
	}
	advice = append(advice, opening+" "+a.choose(cheapest, weighed, contenders))
	callsNoModel := func(arm *Arm) bool { return arm.Model == "" }
	if agents := slices.DeleteFunc(slices.Clone(weighed), callsNoModel); len(agents) > 1 && len(agents) < len(weighed) {
		rivals := slices.DeleteFunc(contenders, callsNoModel)
		advice = append(advice, "Of those that call a model, "+a.choose(cheapest, agents, rivals))
	}
	return advice
}

// weighable returns the arms that may be advised on their price, and says of each other arm why it may not.
func weighable(arms []*Arm) (weighed []*Arm, objections []string) {
	sound := slices.DeleteFunc(slices.Clone(arms), func(arm *Arm) bool {
		return arm.accidentTrials() > 0 || arm.Final.Right == 0
	})
	for _, arm := range arms {
		switch {
		case arm.accidentTrials() > 0:
			objections = append(objections, "a limit or a failed request decided "+arm.someTrials(arm.accidentTrials()))
		case arm.Final.Right == 0:
			objections = append(objections, arm.Name+" had no right answer")
		case !arm.costRanksAmong(sound...):
			objections = append(objections, "the cost of "+arm.Name+" is unknown")
		default:
			weighed = append(weighed, arm)
		}
	}
	return weighed, objections
}

// choose names the one of the weighed arms that spends least, and the most that it could lose to any of its rivals.
func (a *Analysis) choose(claim string, weighed, rivals []*Arm) string {
	currency := CurrencyOf(weighed...)
	weighed = slices.Clone(weighed)
	slices.SortStableFunc(weighed, func(x, y *Arm) int { return cmp.Compare(currency.Spent(x), currency.Spent(y)) })
	choice, next := weighed[0], weighed[1]
	loss := map[*Arm]float64{}
	for _, rival := range rivals {
		if rival != choice {
			// The rival's score may be low only for its limits.
			loss[rival] = 0 - a.pair(choice, rival).limitsLifted().Difference.Low
		}
	}
	strongest := func(arms []*Arm) *Arm {
		others := slices.DeleteFunc(slices.Clone(arms), func(arm *Arm) bool { return arm == choice })
		return slices.MaxFunc(others, func(x, y *Arm) int { return cmp.Compare(loss[x], loss[y]) })
	}
	switch {
	case choice.Model == "":
		claim += ": it calls no model"
	case currency.Spent(choice) == currency.Spent(next):
		claim = fmt.Sprintf("spends the same as %s: %s a trial", next.Name, currency.Amount(choice))
	default:
		if currency != Dollars {
			claim += " in " + currency.String()
		}
		other := strongest(weighed)
		claim += fmt.Sprintf(": %s a trial, against %s for %s", currency.Amount(choice), currency.Amount(other), other.Name)
	}
	rival := strongest(rivals)
	if loss[rival] <= 0 {
		return fmt.Sprintf("%s %s. Within the 95%% intervals, choosing it loses no success.", choice.Name, claim)
	}
	return fmt.Sprintf("%s %s. Choosing it could lose up to %s of success to %s.",
		choice.Name, claim, figure.Gap(loss[rival]), rival.Name)
}
