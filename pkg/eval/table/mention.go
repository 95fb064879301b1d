package table

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// mention is a number or a date in prose.
type mention struct {
	text string
	// numbers has each value that the text may mean: 15,260 may be 15260 or 15.26.
	numbers []printedNumber
	moment  *Moment
	// before and after are the prose around it.
	before, after string
	isPercent     bool
}

// reach is how many bytes around a mention are read for the words that qualify it.
const reach = 48

// lastWords returns the two words before the mention, leaving out the "than" of a comparison.
func (m mention) lastWords() []string {
	lead := append([]string{"", ""}, words(strings.ToLower(m.before[max(0, len(m.before)-reach):]))...)
	if last := lead[len(lead)-1]; last == "than" || last == "чем" {
		lead = lead[:len(lead)-1]
	}
	return lead[len(lead)-2:]
}

func (m mention) nextWord() string {
	return append(words(strings.ToLower(m.after[:min(len(m.after), reach)])), "")[0]
}

// printedNumber is a value with the precision that it was printed in.
type printedNumber struct {
	value decimal.Decimal
	float float64
	// halfUnit is half a unit of the last printed digit.
	halfUnit    decimal.Decimal
	floatMargin float64
	// step is a unit of the last digit that is not a trailing zero: 100 for 15,300.
	step float64
}

func newPrintedNumber(value decimal.Decimal) printedNumber {
	halfUnit := decimal.New(5, value.Exponent()-1)
	float := value.InexactFloat64()
	digits := value.Coefficient().String()
	step := math.Pow10(int(value.Exponent()) + len(digits) - len(strings.TrimRight(digits, "0")))
	return printedNumber{value, float, halfUnit, halfUnit.InexactFloat64()*2 + math.Abs(float)*1e-15, step}
}

func (r printedNumber) abs() printedNumber {
	r.value, r.float = r.value.Abs(), math.Abs(r.float)
	return r
}

// fits reports whether n rounds to r.
func (r printedNumber) fits(n Number) bool {
	if !n.Finite() || math.Abs(n.Float-r.float) > r.floatMargin {
		return false
	}
	// A fraction that went through a JSON float keeps only a float's digits.
	if n.Float == r.float && !n.Whole() {
		return true
	}
	return n.Decimal().Sub(r.value).Abs().LessThanOrEqual(r.halfUnit)
}

const (
	clockPattern = `(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?)?`
	dayPattern   = `\d\d?(?:st|nd|rd|th)?`
	monthPattern = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|` +
		`янв|фев|мар|апр|ма[йяе]|июн|июл|авг|сен|окт|ноя|дек)\pL*\.?`
)

var datePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:\d{4}-\d\d(?:-\d\d` + clockPattern + `)?|(?:\d\d\.)?\d\d\.\d{4}|\d\d/\d{4}|` +
		`(?:` + dayPattern + ` )?` + monthPattern + `(?: ` + dayPattern + `)?,? \d{4})\b`)
})

// mentions finds the numbers and dates in prose that has been through Unpad. It skips digits in a word, as in Q1.
func mentions(prose string) []mention {
	var found []mention
	previous := ' '
	for at := 0; at < len(prose); {
		r, size := utf8.DecodeRuneInString(prose[at:])
		if !isWordRune(previous) {
			if m := mentionAt(prose[at:]); m.text != "" {
				m.before, m.after = prose[:at], prose[at+len(m.text):]
				found = append(found, m)
				r, size = '0', len(m.text)
			}
		}
		previous, at = r, at+size
	}
	return found
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func mentionAt(prose string) mention {
	// Most words have no year soon after them, which is far cheaper to see than with the pattern.
	if !hasYear(prose[:min(len(prose), 48)]) {
		return numberAt(prose)
	}
	if date := datePattern().FindString(prose); date != "" {
		if moment, ok := ParseMoment(date); ok {
			m := numberAt(prose) // 10.2026 is a number too
			if m.text != date {
				m.numbers = nil
			}
			return mention{text: date, numbers: m.numbers, moment: &moment}
		}
	}
	return numberAt(prose)
}

// longestNumber bounds the work on a model's runaway digits.
const longestNumber = 1000

func numberAt(prose string) mention {
	rest, negative := strings.CutPrefix(prose, "-")
	if !negative {
		rest, negative = strings.CutPrefix(prose, "−")
	}
	if negative {
		rest = strings.TrimLeft(rest, "$€£¥₽")
	}
	written := digitsAt(rest)
	if written == "" {
		return mention{}
	}
	rest = rest[len(written):]
	unit, power := unitAt(rest)
	m := mention{text: prose[:len(prose)-len(rest)+len(unit)]}
	m.isPercent = power < 0 && !strings.ContainsAny(unit[:1], "eE")
	if len(written) > longestNumber {
		return m
	}
	for _, plain := range decimalForms(written) {
		value, err := decimal.NewFromString(plain)
		if err != nil {
			continue
		}
		if negative {
			value = value.Neg()
		}
		m.numbers = append(m.numbers, newPrintedNumber(value.Shift(power)))
		// The table may hold percentages or thousands already, and the m of 15m may be metres.
		if power != 0 && !strings.ContainsAny(unit[:1], "eE") {
			m.numbers = append(m.numbers, newPrintedNumber(value))
		}
	}
	return m
}

// digitsAt returns the digits at the start of prose, with the marks between them.
func digitsAt(prose string) string {
	digits, rest := cutDigits(prose)
	grouping := digits != "" && len(digits) <= 3
	for rest != "" {
		next, after := cutDigits(rest[1:])
		switch mark := rest[0]; {
		case next != "" && (mark == '.' || mark == ',' && len(rest) < len(prose)):
			grouping = false
		case grouping && len(next) == 3 && (mark == ' ' || mark == '\'' || mark == '_'):
		default:
			return prose[:len(prose)-len(rest)]
		}
		rest = after
	}
	return prose
}

// decimalForms returns each plain decimal that the digits may mean, since a point and a comma can each separate groups
// or a fraction.
func decimalForms(written string) []string {
	var spellings []string
	for _, marks := range [][2]string{{".", ","}, {",", "."}} {
		whole, fraction, _ := strings.Cut(written, marks[0])
		groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(marks[1]+" '_", r) })
		if !strings.ContainsAny(fraction, ".,") && wellGrouped(groups) {
			spellings = append(spellings, strings.TrimSuffix("0"+strings.Join(groups, "")+"."+fraction, "."))
		}
		if !strings.ContainsAny(written, ".,") {
			break
		}
	}
	return spellings
}

func wellGrouped(groups []string) bool {
	if len(groups) < 2 {
		return true
	}
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return false
		}
	}
	return len(groups[0]) <= 3 && groups[0][0] != '0'
}

// unitAt returns the exponent, percent sign or word of scale at the start of prose, and its power of ten.
func unitAt(prose string) (unit string, power int32) {
	if len(prose) > 1 && (prose[0] == 'e' || prose[0] == 'E') {
		digits, rest := cutDigits(strings.TrimLeft(prose[1:], "+-"))
		unit = prose[:len(prose)-len(rest)]
		if one, err := decimal.NewFromString("1" + unit); err == nil && len(digits) <= 3 {
			return unit, one.Exponent()
		}
	}
	word := strings.TrimPrefix(prose, " ")
	if strings.HasPrefix(word, "per cent") {
		return prose[:len(prose)-len(word)+len("per cent")], -2
	}
	rest, percent := strings.CutPrefix(word, "%")
	if !percent {
		rest = strings.TrimLeftFunc(word, unicode.IsLetter)
	}
	switch strings.ToLower(word[:len(word)-len(rest)]) {
	case "%", "percent", "percentage", "pct", "pp", "процент", "процента", "процентов", "процентных":
		power = -2
	case "k", "thousand", "тыс", "тысяч", "тысячи", "тысяча":
		power = 3
	case "m", "mln", "million", "млн", "миллион", "миллиона", "миллионов":
		power = 6
	case "b", "bn", "billion", "млрд", "миллиард", "миллиарда", "миллиардов":
		power = 9
	default:
		return "", 0
	}
	return prose[:len(prose)-len(rest)], power
}

// refersTo reports whether the mention cites a cell's value.
func (m mention) refersTo(v value) bool {
	if m.moment != nil && v.isMoment && m.moment.Wall == v.moment.Start(max(m.moment.Grain, Day)) {
		return true
	}
	for _, r := range m.numbers {
		if r.fits(v.number) {
			return true
		}
	}
	return false
}
