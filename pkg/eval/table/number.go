package table

import (
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// maxExponent covers every float8. A larger one is not read, because writing it out takes memory without end.
const maxExponent = 400

// Number is a numeric value of any size.
type Number struct {
	// Float is the nearest float64.
	Float float64
	// Text is the value in canonical form: no exponent, no plus sign and no needless zero. The special values are NaN,
	// Infinity and -Infinity.
	Text string
}

// IsNumeric reports whether the PostgreSQL type holds numbers.
func IsNumeric(typeName string) bool {
	switch typeName {
	case "int2", "int4", "int8", "numeric", "float4", "float8", "money", "oid":
		return true
	}
	return false
}

// ParseNumber reads a cell of the given type as a plain decimal number, with or without an exponent.
func ParseNumber(text, typeName string) (Number, bool) {
	text = strings.TrimSpace(text)
	switch {
	case text == "NaN":
		return Number{math.NaN(), text}, true
	case text == "Infinity":
		return Number{math.Inf(1), text}, true
	case text == "-Infinity":
		return Number{math.Inf(-1), text}, true
	case typeName == "money":
		text = plainMoney(text)
	}
	plain, ok := plainDecimal(text)
	if !ok {
		return Number{}, false
	}
	float, _ := strconv.ParseFloat(plain, 64) // out of range gives an infinity, and Text stays exact
	return Number{float, plain}, true
}

// ParseFormatted reads text that is one number as to_char and people write it: "15,260.00", "15 260", "$15,260",
// "21.4%". A percent sign doesn't scale it, and a comma before three digits separates a group.
func ParseFormatted(text string) (Number, bool) {
	const units = "$€£¥₽% "
	text, negative := strings.CutPrefix(strings.Trim(Unpad(text), units), "-")
	text = strings.TrimSuffix(strings.TrimLeft(text, units), ".") // to_char's FM leaves the point of a whole number
	if text == "" || len(text) > longestNumber || digitsAt(text) != text {
		return Number{}, false
	}
	spellings := decimalForms(text)
	if len(spellings) == 0 {
		return Number{}, false
	}
	if negative {
		return ParseNumber("-"+spellings[0], "")
	}
	return ParseNumber(spellings[0], "")
}

// Finite reports whether n is neither NaN nor an infinity.
func (n Number) Finite() bool { return n.Text != "" && isDigit(n.Text[len(n.Text)-1]) }

// Whole reports whether n is finite and has no fraction.
func (n Number) Whole() bool { return n.Finite() && strings.IndexByte(n.Text, '.') < 0 }

// Places returns the number of digits that n needs after the decimal point.
func (n Number) Places() int {
	_, fraction, _ := strings.Cut(n.Text, ".")
	return len(fraction)
}

// Decimal returns the exact value of a finite number, and zero for any other.
func (n Number) Decimal() decimal.Decimal {
	exact, _ := decimal.NewFromString(n.Text)
	return exact
}

func (n Number) abs() Number { return Number{math.Abs(n.Float), strings.TrimPrefix(n.Text, "-")} }

func plainDecimal(text string) (string, bool) {
	negative := strings.HasPrefix(text, "-")
	digits := text
	if negative || strings.HasPrefix(text, "+") {
		digits = text[1:]
	}
	whole, rest := cutDigits(digits)
	fraction := ""
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	switch {
	case whole == "" && fraction == "":
		return "", false
	case rest != "":
		return expandExponent(text, rest)
	}
	end := len(whole)
	if kept := len(strings.TrimRight(fraction, "0")); kept > 0 {
		end += 1 + kept
	}
	plain := digits[min(len(whole)-len(strings.TrimLeft(whole, "0")), max(len(whole)-1, 0)):end]
	if whole == "" {
		plain = "0" + plain
	}
	if negative && plain != "0" {
		plain = "-" + plain
	}
	return plain, true
}

func expandExponent(text, exponent string) (string, bool) {
	if exponent[0] != 'e' && exponent[0] != 'E' {
		return "", false
	}
	if power, err := strconv.Atoi(exponent[1:]); err != nil || power > maxExponent || power < -maxExponent {
		return "", false
	}
	exact, err := decimal.NewFromString(text)
	return exact.String(), err == nil
}

// plainMoney drops the currency sign and the digit groups, which follow the server's locale.
func plainMoney(text string) string {
	first, last := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")
	if first < 0 {
		return text
	}
	amount := text[first : last+1]
	point := strings.LastIndexAny(amount, ".,")
	if len(amount)-point == 4 {
		point = -1 // three digits follow, so it separates a group
	}
	var plain []byte
	if strings.ContainsAny(text, "-(") {
		plain = append(plain, '-')
	}
	for i := range len(amount) {
		if i == point {
			plain = append(plain, '.')
		} else if isDigit(amount[i]) {
			plain = append(plain, amount[i])
		}
	}
	return string(plain)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}
