// Package figure writes numbers as a report shows them.
package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// Percent writes a share as a whole percentage. Only all is 100%, and only none is 0%.
func Percent(share float64) string {
	switch percent := share * 100; {
	case percent > 0 && percent < 0.5:
		return "<1%"
	case percent >= 99.5 && percent < 100:
		return ">99%"
	default:
		return strconv.Itoa(int(math.Round(percent))) + "%"
	}
}

// Points writes a difference of shares in percentage points, with a decimal where it is under one.
func Points(difference float64) string {
	points := difference * 100
	if points != 0 && math.Abs(points) < 1 {
		return strconv.FormatFloat(points, 'f', decimals(points, 1), 64)
	}
	return strconv.Itoa(int(math.Round(points)))
}

// Signed is Points with a plus sign on a gain.
func Signed(difference float64) string {
	if difference > 0 {
		return "+" + Points(difference)
	}
	return Points(difference)
}

// Gap writes a difference of shares as words: "17 points".
func Gap(difference float64) string {
	if points := Points(difference); points != "1" {
		return points + " points"
	}
	return "1 point"
}

// P writes a p-value. It is rounded up, so it never looks stronger than it is.
func P(p float64) string {
	const epsilon = 1e-9 // keeps 0.125 from becoming 0.126 through a last-bit error
	if p < 0.001 {
		return "<0.001"
	}
	return strconv.FormatFloat(math.Ceil(p*1000-epsilon)/1000, 'f', 3, 64)
}

// Calls writes a count of model calls. Unless it is whole, there may have been more.
func Calls(n int, whole bool) string {
	switch {
	case whole:
		return textfmt.Count(n)
	case n == 0:
		return "unknown"
	default:
		return "at least " + textfmt.Count(n)
	}
}

// Number writes a quantity to three significant figures, or whole if it has more, with no needless zeros.
func Number(x float64) string {
	if math.Abs(x) >= 1e15 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	if math.Abs(x) >= 100 {
		return textfmt.Count(int64(math.Round(x)))
	}
	text := strconv.FormatFloat(x, 'f', decimals(x, 3), 64)
	if strings.Contains(text, ".") {
		text = strings.TrimRight(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// decimals returns the decimal places that show so many significant figures of x.
func decimals(x float64, figures int) int {
	if x == 0 {
		return 0
	}
	return max(figures-1-int(math.Floor(math.Log10(math.Abs(x)))), 0)
}

// USD writes US dollars, keeping two significant figures of a part of a cent.
func USD(dollars float64) string { return usd(dollars, 2) }

// FineUSD is USD with up to four significant figures, for an amount that may be set against any other.
func FineUSD(dollars float64) string {
	figures := 2
	for figures < 4 && rounded(dollars, figures) != rounded(dollars, 4) {
		figures++
	}
	return usd(dollars, figures)
}

// USDAmong returns USD with as many more figures as it takes for the amounts that differ to read differently.
func USDAmong(amounts ...float64) func(float64) string {
	// Beyond this many figures, sums differ by the order in which they were added up.
	const most = 9
	distinct := func(figures int) int {
		seen := map[float64]bool{}
		for _, amount := range amounts {
			seen[rounded(amount, figures)] = true
		}
		return len(seen)
	}
	figures := 2
	for figures < most && distinct(figures) < distinct(most) {
		figures++
	}
	return func(dollars float64) string { return usd(dollars, figures) }
}

// places returns the decimal places of an amount: its cents unless it is large, and at least so many figures.
func places(dollars float64, figures int) int {
	if dollars >= 1000 {
		return decimals(dollars, figures)
	}
	return max(decimals(dollars, figures), 2)
}

func rounded(dollars float64, figures int) float64 {
	amount, _ := strconv.ParseFloat(strconv.FormatFloat(dollars, 'f', places(dollars, figures), 64), 64)
	return amount
}

func usd(dollars float64, figures int) string {
	if dollars == 0 || places(dollars, figures) == 0 {
		return "$" + Number(dollars)
	}
	return "$" + strconv.FormatFloat(dollars, 'f', places(dollars, figures), 64)
}

// Seconds writes a duration in the unit that suits it.
func Seconds(seconds float64) string {
	switch {
	case seconds == 0:
		return "0 s"
	case seconds < 0.01:
		return strconv.FormatFloat(seconds*1000, 'f', 1, 64) + " ms"
	case seconds < 0.9995:
		return strconv.FormatFloat(seconds*1000, 'f', 0, 64) + " ms"
	default:
		return Number(seconds) + " s"
	}
}

// Time writes a moment to the minute, in UTC.
func Time(moment time.Time) string { return moment.UTC().Format("2 January 2006, 15:04 UTC") }

// Opening is Plural for the start of a sentence, where a small number is spelt out: "Six tasks".
func Opening(n int, noun string) string {
	words := [...]string{"No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"}
	if n >= len(words) {
		return textfmt.Plural(n, noun)
	}
	return words[n] + strings.TrimPrefix(textfmt.Plural(n, noun), textfmt.Count(n))
}

// List joins items as a sentence does. After the first few, it only counts them.
func List(items []string) string {
	const most = 6
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last > most:
		return strings.Join(items[:most], ", ") + " and " + textfmt.Count(len(items)-most) + " more"
	default:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
}

// Tasks lists tasks in a sentence, where an id that is a bare number would read as a count.
func Tasks(ids ...string) string {
	if !slices.ContainsFunc(ids, func(id string) bool { return !strings.ContainsFunc(id, unicode.IsLetter) }) {
		return List(ids)
	} else if len(ids) == 1 {
		return "task " + ids[0]
	}
	return "tasks " + List(ids)
}
