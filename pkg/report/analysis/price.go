package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
)

// CostUnit is a measure of what a variant spends.
type CostUnit int

// The currencies.
const (
	Dollars CostUnit = iota
	Tokens
)

// CostUnitOf returns dollars if they tell apart variants whose usage is complete, and otherwise tokens.
func CostUnitOf(variants ...*Variant) CostUnit {
	if slices.ContainsFunc(variants, func(a *Variant) bool { return a.Usage.unpriced }) ||
		!slices.ContainsFunc(variants, func(a *Variant) bool { return a.Usage.KnownCostUSD > 0 }) {
		return Tokens
	}
	return Dollars
}

// costComparable reports whether the variant's spending is known well enough to be set against the others'.
// Tokens do for a model with no prices only where every variant that calls a model calls that one.
func (a *Variant) costComparable(variants ...*Variant) bool {
	otherModel := func(other *Variant) bool { return other.Model != "" && other.Model != a.Model }
	return a.Usage.CostUSD != nil || a.Usage.Complete && !slices.ContainsFunc(variants, otherModel)
}

// String names what the unit measures.
func (c CostUnit) String() string { return [...]string{"cost", "tokens"}[c] }

// Spent returns a variant's known spending for a trial.
func (c CostUnit) Spent(variant *Variant) float64 {
	return [...]float64{variant.Usage.KnownCostUSD, float64(variant.Usage.KnownTokens)}[c] / float64(variant.Trials)
}

// Amount writes a variant's spending for a trial, with its unit.
func (c CostUnit) Amount(variant *Variant) string {
	if c == Dollars {
		return variant.Usage.CostPer(variant.Trials)
	}
	return variant.Usage.TokensPer(variant.Trials) + " tokens"
}

// price says what a trial of a spends and takes, against one of b.
func priceSentence(a, b *Variant) string {
	time := fmt.Sprintf("a median of %s against %s", figure.Seconds(a.Seconds.Median), figure.Seconds(b.Seconds.Median))
	var unknown []string
	for _, variant := range []*Variant{a, b} {
		if !variant.costComparable(a, b) {
			unknown = append(unknown, variant.Name)
		}
	}
	if len(unknown) > 0 {
		return fmt.Sprintf("A trial takes %s. The cost of %s is unknown.", time, figure.List(unknown))
	}
	unit := CostUnitOf(a, b)
	text := fmt.Sprintf("A trial takes %s against %s", unit.Amount(a), unit.Amount(b))
	if unit.Spent(a) > 0 && unit.Spent(b) > 0 {
		text += " (" + figure.Number(unit.Spent(a)/unit.Spent(b)) + "×)"
	}
	return text + ", and " + time + "."
}
