package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/masbench/masbench/proto/pb"
)

// States reports whether a summary states a value, in any form that a report's check accepts.
func States(summary, text string) bool {
	return readProse(summary).states(readCell(&pb.Cell{Text: text}, nil), nil)
}

// prose is a summary, parsed to see which values it states.
type prose struct {
	text  string
	words []string
	// mentions has the dates, and the numbers in digits or in words.
	mentions []mention
}

func readProse(summary string) prose {
	p := prose{text: NormalizeLabel(summary)}
	p.words = words(p.text)
	p.mentions = append(mentions(p.text), spelledNumbers(p.words)...)
	if spaced := spaceDigits(p.text); spaced != p.text {
		p.mentions = append(p.mentions, mentions(spaced)...)
	}
	return p
}

func (p prose) statesAll(facts []fact) bool {
	for _, f := range facts {
		if !slices.ContainsFunc(f.values, func(v value) bool { return p.states(v, f.row) }) {
			return false
		}
	}
	return true
}

var unknownWords = wordSet("unknown missing unspecified unassigned unrecorded unnamed unlabelled unlabeled undefined " +
	"unavailable uncategorized unrated blank empty cannot n")

func (p prose) states(v value, row []value) bool {
	_, isTruth := ParseBool(v.label)
	switch typeName := v.column.GetType(); {
	case isTruth && (len(v.label) > 1 || typeName == "bool"): // any sentence may be a yes or a no
		return true
	case len(v.label) > shownRunes && strings.Contains(p.text, v.label[:shownRunes/2]): // a long cell, cut
		return true
	case v.null, v.label == "" && !v.isMoment && !v.number.Finite():
		return anyIn(negations, p.words) || anyIn(unknownWords, p.words) ||
			strings.Contains(p.text, "неизвест") || strings.Contains(p.text, "неуказ") || strings.Contains(p.text, "пуст")
	case v.isMoment && p.statesMoment(v.moment):
		return true
	case v.number.Finite():
		return p.statesNumber(v.number) || p.namesNumber(v)
	case v.isMoment:
		return v.label != "" && strings.Contains(p.text, v.label)
	case typeName == "interval", typeName == "time", typeName == "timetz": // in whatever unit
		return len(p.mentions) > 0
	}
	return p.statesLabel(v.label) || p.translates(v.label, row)
}

// statesNumber does not compare signs, since "fell by 290" states -290.
func (p prose) statesNumber(n Number) bool {
	// A rounding that is further off says something else, as 0 does for 0.21.
	const farthest = 0.1
	n = n.abs()
	for _, m := range p.mentions {
		for _, r := range m.numbers {
			r = r.abs()
			gap := math.Abs(r.float - n.Float)
			// 15,300 is plainly a rounding of 15,260, where 20 for 21 needs an "about".
			plainlyRound := r.float >= 100*r.step && r.float >= 1000 && r.approximates(n.Float, about)
			if r.value.String() == n.Text ||
				gap <= farthest*n.Float && (r.fits(n) || plainlyRound || r.approximates(n.Float, m.hedge())) {
				return true
			}
		}
	}
	return false
}

var wordsForShares = map[string]map[string]bool{
	"0": negations, "0.5": wordSet("half половина половину половине половины"),
	"1": wordSet("all every only все всех только лишь"), "100": wordSet("all every все всех"),
}

// namesNumber looks for a number's name: "none" for 0, and in a column of months, weekdays or hours "March" for 3.
func (p prose) namesNumber(v value) bool {
	if anyIn(wordsForShares[v.number.Text], p.words) {
		return true
	}
	n, err := strconv.Atoi(v.number.Text)
	name := words(NormalizeLabel(v.column.GetName()))
	if err != nil || !slices.ContainsFunc(name, func(w string) bool {
		return lastOfPeriod[w] > 0 || w == "extract" || w == "part"
	}) {
		return false
	}
	const week, noon = 7, 12
	return n > noon && indexWord(spaceDigits(p.text), fmt.Sprintf("%d pm", n-noon)) >= 0 ||
		slices.ContainsFunc(p.words, func(w string) bool {
			return n > 0 && monthNamed(w) == n || n <= week && weekdayNamed(w) > 0 && weekdayNamed(w)%week == n%week
		})
}

// statesMoment lets prose leave out the year, and the time of day. The first day of a month, a quarter or a year may
// stand for all of it, as date_trunc writes it.
func (p prose) statesMoment(moment Moment) bool {
	date := time.UnixMicro(moment.Wall).UTC()
	wholeMonth := moment.Wall == moment.Start(Month)
	undated := p.text
	for _, m := range p.mentions {
		if m.moment == nil {
			continue
		}
		if m.moment.Start(Day) == moment.Start(Day) && (wholeMonth || m.moment.Grain != Month) {
			return true
		}
		// Another day of the same month may end a range: "from 3 to 7 January 2026".
		if m.moment.Start(Month) != moment.Start(Month) {
			undated = strings.ReplaceAll(undated, m.text, " ")
		}
	}
	rest := readProse(undated)
	has := func(n int) bool { return rest.statesWhole(strconv.Itoa(n)) }
	month := int(date.Month())
	if slices.ContainsFunc(rest.words, func(w string) bool { return monthNamed(w) == month }) {
		return wholeMonth || has(date.Day())
	}
	if wholeMonth && moment.Grain != Month && month%3 == 1 {
		if anyIn(quarterWords, rest.words) {
			return has(month/3+1) || month == 1 && slices.Contains(rest.words, "i")
		}
		if month == 1 && has(date.Year()) {
			return true
		}
	}
	return slices.ContainsFunc([]string{"1/2/2006", "01/02/2006", "2/1/2006", "02/01/2006", "2006/01/02", "02.01.06"},
		func(layout string) bool { return indexWord(p.text, date.Format(layout)) >= 0 })
}

var quarterWords = wordSet("q quarter квартал квартале квартала кв")

// statesWhole reports whether the prose has exactly this whole number, in digits or in words.
func (p prose) statesWhole(digits string) bool {
	digits = strings.TrimLeft(digits, "0")
	return slices.ContainsFunc(p.words, func(w string) bool { return strings.TrimLeft(w, "0") == digits }) ||
		slices.ContainsFunc(p.mentions, func(m mention) bool {
			return slices.ContainsFunc(m.numbers, func(r printedNumber) bool { return r.value.String() == digits })
		})
}

// statesLabel wants each word of a label, in any order and with any ending, or half of those of a long text.
func (p prose) statesLabel(label string) bool {
	wanted := words(shownLabel(label))
	if indexWord(p.text, label) >= 0 {
		return true
	}
	// Other scripts may put no space between words.
	if len(wanted) == 0 || strings.ContainsFunc(label, func(r rune) bool {
		return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Cyrillic)
	}) {
		return strings.Contains(p.text, label)
	}
	missing := 0
	for _, word := range wanted {
		switch {
		case isDigit(word[0]) && p.statesWhole(word), word == "q" && anyIn(quarterWords, p.words):
		case !slices.ContainsFunc(p.words, func(w string) bool { return sameWord(word, w) || soundsAlike(word, w) }):
			missing++
		}
	}
	const longestName = 5
	return missing == 0 || len(wanted) > longestName && missing <= len(wanted)/2
}

// translates reports whether prose in another alphabet than a label's gives a number from the label's row.
// It has then most likely put the label into its own language.
func (p prose) translates(label string, row []value) bool {
	isForeign := func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) })
	}
	return isForeign(p.text) != isForeign(label) &&
		slices.ContainsFunc(row, func(v value) bool { return v.number.Finite() && p.statesNumber(v.number) })
}
