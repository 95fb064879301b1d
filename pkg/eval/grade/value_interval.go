package grade

import (
	"math"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
)

const microsPerDay = 24 * 3600 * 1e6

// parseInterval reads an interval in PostgreSQL's usual style, or as people write one ("36 hours").
// Its length is counted as PostgreSQL compares intervals, with 24 hours to a day and 30 days to a month.
func parseInterval(text string) (days, micros int64, ok bool) {
	words := strings.Fields(strings.ToLower(text))
	for i := 0; i < len(words); i++ {
		if span, isSpan := table.ParseSpan(strings.TrimLeft(words[i], "+-")); isSpan {
			if words[i][0] == '-' {
				span = -span
			}
			micros += span
			continue
		}
		count, err := strconv.ParseFloat(words[i], 64)
		if i++; err != nil || i == len(words) || !(math.Abs(count) <= math.MaxInt32) {
			return 0, 0, false
		}
		unitDays, unitMicros := intervalUnit(words[i])
		if unitDays == 0 && unitMicros == 0 {
			return 0, 0, false
		}
		whole, part := math.Modf(count * unitDays)
		days += int64(whole)
		micros += int64(math.Round(part*microsPerDay + count*unitMicros))
	}
	days, micros = days+micros/microsPerDay, micros%microsPerDay
	if micros < 0 {
		days, micros = days-1, micros+microsPerDay
	}
	return days, micros, len(words) > 0
}

func intervalUnit(word string) (days, micros float64) {
	switch strings.TrimSuffix(strings.TrimSuffix(word, ","), "s") {
	case "year":
		return 360, 0
	case "mon", "month":
		return 30, 0
	case "week":
		return 7, 0
	case "day":
		return 1, 0
	case "hour":
		return 0, 3600e6
	case "min", "minute":
		return 0, 60e6
	case "sec", "second":
		return 0, 1e6
	}
	return 0, 0
}
