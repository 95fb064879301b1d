package table

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Moment is a month, a day or a timestamp. A month or a day has the time of its first instant.
type Moment struct {
	// Wall is what a calendar and a clock show, in microseconds from the start of 1970.
	Wall int64
	// Offset is the zone's distance east of UTC, in microseconds. It is set when Zoned is.
	Offset int64
	Zoned  bool
	Grain  Grain
}

// Grain says how finely a moment was written.
type Grain uint8

// The grains, from coarse to fine.
const (
	Month Grain = iota
	Day
	Instant
)

// Start returns the first instant, as a Wall, of the month or day that holds m.
func (m Moment) Start(grain Grain) int64 {
	year, month, day := time.UnixMicro(m.Wall).UTC().Date()
	switch grain {
	case Month:
		day = 1
	case Instant:
		return m.Wall
	case Day:
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// ParseMoment reads a timestamp, a date or a month, in digits or with the month's English or Russian name. It refuses
// 01/02/2026, where the day and the month are ambiguous.
func ParseMoment(text string) (Moment, bool) {
	const shortest, longest = len("1/2026"), 64
	text = strings.TrimSpace(text)
	if len(text) < shortest || len(text) > longest || !hasYear(text) {
		return Moment{}, false
	}
	date, clock := text, ""
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		gap := strings.LastIndexAny(text[:colon], " Tt")
		if gap < 0 {
			return Moment{}, false
		}
		date, clock = text[:gap], text[gap+1:]
	}
	moment, ok := parseDate(date)
	if !ok || clock == "" {
		return moment, ok
	}
	timeOfDay, ok := ParseClock(clock)
	timeOfDay.Wall += moment.Wall
	return timeOfDay, ok && moment.Grain == Day
}

func hasYear(text string) bool {
	digits := 0
	for i := 0; i < len(text) && digits < 4; i++ {
		if digits++; !isDigit(text[i]) {
			digits = 0
		}
	}
	return digits == 4
}

// ParseClock reads a time of day, with or without a zone, as a moment on the first day of 1970.
func ParseClock(text string) (Moment, bool) {
	moment := Moment{Grain: Instant}
	text = NormalizeLabel(text)
	end := strings.IndexFunc(text, func(r rune) bool { return r != ':' && r != '.' && (r < '0' || r > '9') })
	if end < 0 {
		end = len(text)
	}
	var ok bool
	if moment.Wall, ok = ParseSpan(text[:end]); !ok || moment.Wall > (24*time.Hour).Microseconds() {
		return Moment{}, false
	}
	switch zone := strings.TrimSpace(text[end:]); zone {
	case "":
	case "am", "pm":
		noon := (12 * time.Hour).Microseconds()
		if moment.Wall %= noon; zone == "pm" {
			moment.Wall += noon
		}
	case "z", "utc", "gmt":
		moment.Zoned = true
	default:
		moment.Offset, ok = parseOffset(zone)
		moment.Zoned = true
	}
	return moment, ok
}

// ParseSpan reads hours:minutes, with or without :seconds and their fraction, as microseconds.
func ParseSpan(text string) (int64, bool) {
	hours, rest, _ := strings.Cut(text, ":")
	minutes, rest, hasSeconds := strings.Cut(rest, ":")
	if !hasSeconds {
		rest = "00"
	}
	seconds, fraction, _ := strings.Cut(rest, ".")
	h, errH := strconv.ParseUint(hours, 10, 31)
	m, errM := strconv.ParseUint(minutes, 10, 8)
	s, errS := strconv.ParseUint(seconds, 10, 8)
	micros, errF := strconv.ParseUint((fraction + "000000")[:6], 10, 31)
	if errH != nil || errM != nil || errS != nil || errF != nil || len(minutes) != 2 || m > 59 || s > 59 {
		return 0, false
	}
	return int64((h*3600+m*60+s)*1e6 + micros), true
}

func parseOffset(zone string) (int64, bool) {
	sign, span := zone[0], zone[1:]
	switch {
	case strings.Contains(span, ":"):
	case len(span) == len("0530"):
		span = span[:2] + ":" + span[2:]
	default:
		span += ":00"
	}
	offset, ok := ParseSpan(span)
	if sign == '-' {
		offset = -offset
	}
	return offset, ok && (sign == '+' || sign == '-')
}

func parseDate(text string) (Moment, bool) {
	// Each part of the date is a letter of its shape: Y for a year, n for a small number, M for a month's name.
	var shape [3]byte
	var values [3]int
	parts := 0
	for part := range strings.FieldsFuncSeq(text, isDateGap) {
		kind, value := datePart(part)
		if kind == 'г' && parts > 0 {
			continue
		}
		if kind == 0 || kind == 'г' || parts == len(shape) {
			return Moment{}, false
		}
		shape[parts], values[parts] = byte(kind), value
		parts++
	}
	// Digits alone are a date only when marks join them: "1 2026" and "-1.2026" are not months.
	joined := parts > 0 && isDigit(text[0]) && !strings.ContainsAny(strings.TrimRight(text, " ,г."), " ,")
	a, b, c := values[0], values[1], values[2]
	switch form := string(shape[:parts]); {
	case form == "YM", form == "Yn" && joined && looksLikeMonth(text, a):
		return newMoment(a, b, 1, Month)
	case form == "MY", form == "nY" && joined && looksLikeMonth(text, b):
		return newMoment(b, a, 1, Month)
	case form == "YMn", form == "Ynn" && joined:
		return newMoment(a, b, c, Day)
	case form == "nMY", form == "nnY" && joined && strings.Contains(text, "."):
		return newMoment(c, b, a, Day)
	case form == "MnY":
		return newMoment(c, a, b, Day)
	}
	return Moment{}, false
}

// looksLikeMonth tells a month in digits from a code (1001-01), an amount (2000.5) or a version (2026.1).
func looksLikeMonth(text string, year int) bool {
	const firstYear, lastYear = 1700, 2199
	digits := strings.TrimRight(text, " ,г.")
	return firstYear <= year && year <= lastYear && (len(digits) > len("2026.1") || !strings.Contains(digits, "."))
}

func isDateGap(r rune) bool {
	return r == '-' || r == '.' || r == '/' || r == ',' || unicode.IsSpace(r)
}

// datePart returns a letter of a date's shape, г for the Russian word "year", or 0.
func datePart(part string) (kind rune, value int) {
	digits, rest := cutDigits(part)
	value, _ = strconv.Atoi(digits[:min(len(digits), 4)])
	switch rest = strings.ToLower(rest); {
	case len(digits) == 4 && (rest == "" || rest == "г"):
		return 'Y', value
	case len(digits) > 2:
	case digits != "" && (rest == "" || rest == "st" || rest == "nd" || rest == "rd" || rest == "th"):
		return 'n', value
	case digits != "":
	case rest == "г", rest == "год", rest == "года", rest == "году":
		return 'г', 0
	case monthNamed(rest) > 0:
		return 'M', monthNamed(rest)
	}
	return 0, 0
}

func newMoment(year, month, day int, grain Grain) (Moment, bool) {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return Moment{Wall: date.UnixMicro(), Grain: grain}, int(date.Month()) == month && date.Day() == day
}

// monthNamed returns the number of the month with this lower-case name, or 0.
func monthNamed(name string) int {
	switch name {
	case "january", "jan", "январь", "января", "январе", "янв":
		return 1
	case "february", "feb", "февраль", "февраля", "феврале", "фев", "февр":
		return 2
	case "march", "mar", "март", "марта", "марте", "мар":
		return 3
	case "april", "apr", "апрель", "апреля", "апреле", "апр":
		return 4
	case "may", "май", "мая", "мае":
		return 5
	case "june", "jun", "июнь", "июня", "июне", "июн":
		return 6
	case "july", "jul", "июль", "июля", "июле", "июл":
		return 7
	case "august", "aug", "август", "августа", "августе", "авг":
		return 8
	case "september", "sep", "sept", "сентябрь", "сентября", "сентябре", "сен", "сент":
		return 9
	case "october", "oct", "октябрь", "октября", "октябре", "окт":
		return 10
	case "november", "nov", "ноябрь", "ноября", "ноябре", "ноя", "нояб":
		return 11
	case "december", "dec", "декабрь", "декабря", "декабре", "дек":
		return 12
	}
	return 0
}
