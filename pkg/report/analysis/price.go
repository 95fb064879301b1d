package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
)

// Currency is a measure of what an arm spends.
type Currency int

// The currencies.
const (
	Dollars Currency = iota
	Tokens
)

// CurrencyOf returns dollars if they tell apart arms whose usage is complete, and otherwise tokens.
func CurrencyOf(arms ...*Arm) Currency {
	if slices.ContainsFunc(arms, func(a *Arm) bool { return a.Usage.unpriced }) ||
		!slices.ContainsFunc(arms, func(a *Arm) bool { return a.Usage.KnownCostUSD > 0 }) {
		return Tokens
	}
	return Dollars
}

// costRanksAmong reports whether the arm's spending is known well enough to be set against the others'.
// Tokens do for a model with no prices only where every arm that calls a model calls that one.
func (a *Arm) costRanksAmong(arms ...*Arm) bool {
	otherModel := func(other *Arm) bool { return other.Model != "" && other.Model != a.Model }
	return a.Usage.CostUSD != nil || a.Usage.Complete && !slices.ContainsFunc(arms, otherModel)
}

// String names what the currency measures.
func (c Currency) String() string { return [...]string{"cost", "tokens"}[c] }

// Spent returns an arm's known spending for a trial.
func (c Currency) Spent(arm *Arm) float64 {
	return [...]float64{arm.Usage.KnownCostUSD, float64(arm.Usage.KnownTokens)}[c] / float64(arm.Trials)
}

// Amount writes an arm's spending for a trial, with its unit.
func (c Currency) Amount(arm *Arm) string {
	if c == Dollars {
		return arm.Usage.CostPer(arm.Trials)
	}
	return arm.Usage.TokensPer(arm.Trials) + " tokens"
}

// price says what a trial of a spends and takes, against one of b.
func price(a, b *Arm) string {
	time := fmt.Sprintf("a median of %s against %s", figure.Seconds(a.Seconds.Median), figure.Seconds(b.Seconds.Median))
	var unknown []string
	for _, arm := range []*Arm{a, b} {
		if !arm.costRanksAmong(a, b) {
			unknown = append(unknown, arm.Name)
		}
	}
	if len(unknown) > 0 {
		return fmt.Sprintf("A trial takes %s. The cost of %s is unknown.", time, figure.List(unknown))
	}
	currency := CurrencyOf(a, b)
	text := fmt.Sprintf("A trial takes %s against %s", currency.Amount(a), currency.Amount(b))
	if currency.Spent(a) > 0 && currency.Spent(b) > 0 {
		text += " (" + figure.Number(currency.Spent(a)/currency.Spent(b)) + "×)"
	}
	return text + ", and " + time + "."
}
