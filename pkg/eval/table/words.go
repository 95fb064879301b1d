package table

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// The words here are English and Russian, in lower case and with е for ё.

func wordSet(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func anyIn(set map[string]bool, list []string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return set[word] })
}

// words splits normalized text into runs of letters and runs of digits.
func words(text string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(spaceDigits(text), "ё", "е"), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// spaceDigits puts a space wherever a letter meets a digit, as in Q4.
func spaceDigits(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsLetter(previous) && unicode.IsDigit(r) || unicode.IsDigit(previous) && unicode.IsLetter(r) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

// negations are how prose says zero or NULL. The t is that of "didn't".
var negations = wordSet("no not t none never nothing nobody neither without zero nil null unchanged flat " +
	"нет не ни без никто ничего ноль нуль нулю нуля нулевая нулевой отсутствует отсутствуют")

var endings = wordSet("s es e y ies ied d ed led ing ling ly ation ations lation lations ment ments ern n an " +
	"а я о е ы и у ю ь й ой ей ом ем ью ам ям ах ях ов ев ами ями ый ий ая яя ое ее ые ие ую юю ым им ых их " +
	"ого его ому ему ыми ими ок ек ка ки ке ку ков ец ца цы це ел ла ле")

// sameWord reports whether two words differ at most by their endings, or name the same month or day of the week.
func sameWord(a, b string) bool {
	if a == b || monthNamed(a) > 0 && monthNamed(a) == monthNamed(b) ||
		weekdayNamed(a) > 0 && weekdayNamed(a) == weekdayNamed(b) {
		return true
	}
	const shortestStem = 3 // bytes, so two Russian letters
	for stem := shortestStem; stem <= min(len(a), len(b)) && a[:stem] == b[:stem]; stem++ {
		if (stem == len(a) || endings[a[stem:]]) && (stem == len(b) || endings[b[stem:]]) {
			return true
		}
	}
	return false
}

// weekdayNamed returns 1 for Monday to 7 for Sunday, or 0.
func weekdayNamed(word string) int {
	english := []string{"mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"}
	for i, stem := range []string{"понедельник", "вторник", "сред", "четверг", "пятниц", "суббот", "воскресень"} {
		ending, isRussian := strings.CutPrefix(word, stem)
		if isRussian && (ending == "" || endings[ending]) || len(word) >= len("mon") && strings.HasPrefix(english[i], word) {
			return i + 1
		}
	}
	return 0
}

var latinConsonants = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(strings.Fields(
		"shch s  sh s  ch k  kh h  zh z  ts k  ph f  th t  ck k  c k  q k  x ks  w v " +
			"б b  в v  г g  д d  ж z  з z  к k  л l  м m  н n  п p  р r  с s  тс k  т t  ф f  х h  ц k  ч k  ш s  щ s")...)
})

// soundsAlike reports whether a name in Latin letters and one in Cyrillic have the same consonants, but for a case
// ending.
func soundsAlike(a, b string) bool {
	if isCyrillic(a) == isCyrillic(b) {
		return false
	}
	if isCyrillic(a) {
		a, b = b, a
	}
	consonants := func(word string) string {
		return string(slices.Compact(slices.DeleteFunc([]rune(latinConsonants().Replace(word)), func(r rune) bool {
			return r >= utf8.RuneSelf || strings.ContainsRune("aeiouyj", r)
		})))
	}
	name, inflected := consonants(a), consonants(b)
	return name != "" && (name == inflected || name+"m" == inflected)
}

func isCyrillic(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.Is(unicode.Cyrillic, first)
}

// numberWords has the value of each word for a number. An entry that ends in a hyphen takes any of the endings.
var numberWords = sync.OnceValue(func() map[string]int64 {
	values := map[string]int64{}
	for n, list := range map[int64]string{
		0:  "zero ноль нол- нул-",
		1:  "one first single once sole один одн- перв- единственн-",
		2:  "two second both twice pair ii два две двух двум двумя двое двоих оба обе обоих дважды втор-",
		3:  "three third iii три трех трем тремя трое троих трижды трет- треть-",
		4:  "four fourth iv четыр- четырех четырьмя четвер- четверт-",
		5:  "five fifth пят- пятер-",
		6:  "six sixth шест- шестер-",
		7:  "seven seventh семь семи семью семер- седьм-",
		8:  "eight eighth восем- восьм-",
		9:  "nine ninth девят-",
		10: "ten tenth десят-", 11: "eleven eleventh одиннадцат-", 12: "twelve twelfth dozen двенадцат-",
		13: "thirteen тринадцат-", 14: "fourteen четырнадцат-", 15: "fifteen пятнадцат-", 16: "sixteen шестнадцат-",
		17: "seventeen семнадцат-", 18: "eighteen восемнадцат-", 19: "nineteen девятнадцат-", 20: "twenty двадцат-",
		30: "thirty тридцат-", 40: "forty сорок-", 50: "fifty пятьдесят пятидесяти", 60: "sixty шестьдесят шестидесяти",
		70: "seventy семьдесят семидесяти", 80: "eighty восемьдесят восьмидесяти", 90: "ninety девяност-",
		100: "hundred сто ста", 200: "двести", 300: "триста", 400: "четыреста", 500: "пятьсот", 600: "шестьсот",
		700: "семьсот", 800: "восемьсот", 900: "девятьсот", 1e3: "thousand тысяч-", 1e6: "million миллион-",
	} {
		for entry := range strings.FieldsSeq(list) {
			stem, inflects := strings.CutSuffix(entry, "-")
			values[stem] = n
			for ending := range endings {
				if _, taken := values[stem+ending]; inflects && !taken {
					values[stem+ending] = n
				}
			}
		}
	}
	return values
})

// spelledNumbers finds the whole numbers that are written in words: "three", "twenty-one", "двести пять".
func spelledNumbers(list []string) (found []mention) {
	for at := 0; at < len(list); at++ {
		n, length := spelledNumberAt(list[at:])
		if length == 0 {
			continue
		}
		m := mention{numbers: []printedNumber{newPrintedNumber(decimal.NewFromInt(n))}}
		if at += length - 1; at+1 < len(list) {
			if _, power := unitAt(list[at+1]); power < 0 {
				m.numbers = append(m.numbers, newPrintedNumber(decimal.New(n, power)))
			}
		}
		found = append(found, m)
	}
	return found
}

// spelledNumberAt returns the number that the list starts with, and how many words it takes.
func spelledNumberAt(list []string) (n int64, length int) {
	var thousands, previous int64
	for i, word := range list {
		part, ok := numberWords()[word]
		switch {
		case word == "and" && previous >= 100:
			continue
		case !ok:
			return thousands + n, length
		case part >= 1e3:
			thousands, n = thousands+max(n, 1)*part, 0
		case word == "hundred" && n < 100:
			n = max(n, 1) * part
		case i == 0, previous >= 20 && part < 10, previous >= 100 && part < previous:
			n += part
		default: // another number, as in "the first three"
			return thousands + n, length
		}
		previous, length = part, i+1
	}
	return thousands + n, length
}
