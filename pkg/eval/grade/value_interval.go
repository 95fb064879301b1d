package grade

import (
	"math"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
)

const microsPerDay = 24 * 3600 * 1e6

var intervalUnits = map[string]struct{ days, micros float64 }{
	"year": {days: 360}, "mon": {days: 30}, "month": {days: 30}, "week": {days: 7}, "day": {days: 1},
	"hour": {micros: 3600e6}, "min": {micros: 60e6}, "minute": {micros: 60e6},
	"sec": {micros: 1e6}, "second": {micros: 1e6},
}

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
		unit, known := intervalUnits[strings.TrimSuffix(strings.TrimSuffix(words[i], ","), "s")]
		if !known {
			return 0, 0, false
		}
		whole, part := math.Modf(count * unit.days)
		days += int64(whole)
		micros += int64(math.Round(part*microsPerDay + count*unit.micros))
	}
	days, micros = days+micros/microsPerDay, micros%microsPerDay
	if micros < 0 {
		days, micros = days-1, micros+microsPerDay
	}
	return days, micros, len(words) > 0
}
