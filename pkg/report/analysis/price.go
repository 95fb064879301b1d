package analysis

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/report/figure"
)

// CostUnit is a measure of what a variant spends.
type CostUnit int

// The units.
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
// Where its cost is unknown, tokens stand in for it only if all the variants' roles call one and the same model.
func (v *Variant) costComparable(variants ...*Variant) bool {
	names := map[string]bool{}
	for _, variant := range variants {
		for _, model := range variant.run.ModelsOf(variant.setup) {
			names[model.GetName()] = true
		}
		if variant.Usage.SelfReported && variant.Usage.CostUSD != nil {
			names[""] = true // Its model is unknown.
		}
	}
	return v.Usage.CostUSD != nil || v.Usage.Complete && !v.Usage.SelfReported && len(names) <= 1
}

// String names what the unit measures.
func (c CostUnit) String() string { return [...]string{"cost", "tokens"}[c] }

// Spent returns a variant's known spending for a trial.
func (c CostUnit) Spent(variant *Variant) float64 {
	return [...]float64{variant.Usage.KnownCostUSD, float64(variant.Usage.KnownTokens)}[c] / float64(variant.Trials)
}

// Amount writes a variant's spending for a trial, with its unit. Dollars have the figures that tell the others apart.
func (c CostUnit) Amount(variant *Variant, others ...*Variant) string {
	if c == Dollars {
		shares := []Share{{variant.Usage, variant.Trials}}
		for _, other := range others {
			shares = append(shares, Share{other.Usage, other.Trials})
		}
		return Costs(shares...)[0]
	}
	return variant.Usage.TokensPer(variant.Trials) + " tokens"
}

// priceSentence says what a trial of a spends and takes, against one of b. It gives times only if both have them.
func priceSentence(a, b *Variant) string {
	var unknown, takes, sentences []string
	for _, variant := range []*Variant{a, b} {
		if !variant.costComparable(a, b) {
			unknown = append(unknown, variant.Name)
		}
	}
	if unknown == nil {
		unit := CostUnitOf(a, b)
		text := unit.Amount(a, b) + " against " + unit.Amount(b, a)
		if unit.Spent(a) > 0 && unit.Spent(b) > 0 {
			text += " (" + figure.Number(unit.Spent(a)/unit.Spent(b)) + "×)"
		}
		takes = append(takes, text)
	}
	if a.Seconds != nil && b.Seconds != nil {
		takes = append(takes, "a median of "+figure.Seconds(a.Seconds.Median)+" against "+figure.Seconds(b.Seconds.Median))
	}
	if takes != nil {
		sentences = append(sentences, "A trial takes "+strings.Join(takes, ", and ")+".")
	}
	if unknown != nil {
		sentences = append(sentences, "The cost of "+figure.List(unknown)+" is unknown.")
	}
	return strings.Join(sentences, " ")
}
