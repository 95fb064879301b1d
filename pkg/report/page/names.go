package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// shortName is the length, in bytes, from which a variant's name is shortened.
const shortName = 25

func shortNames(run *pb.Run) []string {
	var whole []string
	for _, variant := range run.GetVariants() {
		whole = append(whole, variant.GetName())
	}
	return ShortNames(whole)
}

// ShortNames returns a run's variants' names for narrow places. A long one loses the path before its model's name, and
// then the words that all the models begin or end with. Names that differ still differ.
func ShortNames(whole []string) []string {
	var models []string
	for _, name := range whole {
		if _, model, ok := strings.Cut(name, "@"); ok {
			models = append(models, model)
		}
	}
	names := whole
	for _, shorten := range []func(string, []string) string{withoutPath, withoutSharedWords} {
		next := slices.Clone(names)
		for i, name := range names {
			if base, model, ok := strings.Cut(name, "@"); ok && len(name) >= shortName {
				next[i] = base + "@" + shorten(model, models)
			}
		}
		if len(slices.Compact(slices.Sorted(slices.Values(next)))) == len(next) {
			names = next
			for i, model := range models {
				models[i] = withoutPath(model, nil)
			}
		}
	}
	return names
}

// Shortener returns a function that gives the variants their short names in a text.
func Shortener(run *pb.Run) func(string) string {
	var names [][2]string
	for i, short := range shortNames(run) {
		names = append(names, [2]string{run.GetVariants()[i].GetName(), short})
	}
	// One name may be the start of another.
	slices.SortFunc(names, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, name := range names {
		pairs = append(pairs, name[:]...)
	}
	return strings.NewReplacer(pairs...).Replace
}

func withoutPath(model string, _ []string) string { return model[strings.LastIndex(model, "/")+1:] }

func withoutSharedWords(model string, models []string) string {
	all := func(has func(string, string) bool, part string) bool {
		return !slices.ContainsFunc(models, func(other string) bool { return other == part || !has(other, part) })
	}
	start, end := 0, len(model)
	for i := range len(model) {
		switch {
		case !strings.ContainsRune("/-_:", rune(model[i])):
		case all(strings.HasPrefix, model[:i+1]):
			start = i + 1
		case end == len(model) && all(strings.HasSuffix, model[i:]):
			end = i
		}
	}
	if start >= end {
		return model
	}
	short := model[start:end]
	if start > 0 {
		short = "…" + short
	}
	if end < len(model) {
		short += "…"
	}
	return short
}

// hues stand out from each other, on a light and on a dark background.
var hues = [...]string{
	"#3b7ddd", "#d9730d", "#12997f", "#a560e0", "#d6457a", "#8a8f2a", "#1cb0d4", "#a87856", "#5cb83e", "#d93a2f",
	"#7a8699", "#e0b10e",
}

// hue returns a variant's colour. No two places in a run have the same.
func hue(variant int) string {
	if variant < len(hues) {
		return hues[variant]
	}
	const goldenAngle = 137.508
	return fmt.Sprintf("hsl(%.1f, 55%%, %d%%)", float64(variant)*goldenAngle, 42+variant%3*9)
}
