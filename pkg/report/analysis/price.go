package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
)

// Currency is a measure of what an arm spends.
type Currency int

// The currencies, from the most telling to the least.
const (
	Dollars Currency = iota
	Tokens
	Calls
)

// CurrencyOf returns the most telling measure that is known, for nearly all trials, of every one of the arms.
func CurrencyOf(arms ...*Arm) Currency {
	switch {
	case slices.ContainsFunc(arms, func(a *Arm) bool { return float64(a.Unmetered) >= manyTrials*float64(a.Trials) }):
		return Calls
	case slices.ContainsFunc(arms, func(a *Arm) bool { return a.Usage.unpriced }),
		!slices.ContainsFunc(arms, func(a *Arm) bool { return a.Usage.KnownCostUSD > 0 }):
		return Tokens
	default:
		return Dollars
	}
}

// String names what the currency measures.
func (c Currency) String() string { return [...]string{"cost", "tokens", "model calls"}[c] }

// Spent returns an arm's known spending for a trial.
func (c Currency) Spent(arm *Arm) float64 {
	return [...]float64{arm.Usage.KnownCostUSD, float64(arm.Usage.KnownTokens), float64(arm.Calls)}[c] / float64(arm.Trials)
}

// Amount writes an arm's spending for a trial, with its unit.
func (c Currency) Amount(arm *Arm) string {
	switch c {
	case Dollars:
		return arm.Usage.CostPer(arm.Trials)
	case Tokens:
		return arm.Usage.TokensPer(arm.Trials) + " tokens"
	default:
		return figure.Number(c.Spent(arm)) + " calls"
	}
}

// price says what a trial of a spends and takes, against one of b.
func price(a, b *Arm) string {
	currency := CurrencyOf(a, b)
	text := fmt.Sprintf("A trial takes %s against %s", currency.Amount(a), currency.Amount(b))
	// A ratio of two lower bounds bounds nothing.
	if exact := currency == Calls || a.Unmetered+b.Unmetered == 0; exact && currency.Spent(a) > 0 && currency.Spent(b) > 0 {
		text += " (" + figure.Number(currency.Spent(a)/currency.Spent(b)) + "×)"
	}
	return fmt.Sprintf("%s, and a median of %s against %s.", text, figure.Seconds(a.Seconds.Median), figure.Seconds(b.Seconds.Median))
}
