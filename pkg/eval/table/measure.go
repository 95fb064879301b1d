package table

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/masbench/masbench/proto/pb"
)

// columnKind says what the numbers of a column are.
type columnKind int

const (
	// measure is an amount, which can be added up and averaged.
	measure columnKind = iota
	// rank is a place, in which the lowest number is the best.
	rank
	// identifier is an id, a code, a coordinate or a part of a date.
	identifier
)

var (
	rankWords       = wordSet("rank ranking rnk rn place position pos ntile quartile decile ранг место")
	identifierWords = wordSet("id key pk code zip zipcode postcode sku isbn phone no nr num number код номер")
	coordinateWords = wordSet("lat latitude lon lng longitude")
	amountWords     = wordSet("count cnt n num number sum total avg average mean per distinct число количество сумма")
	yearWords       = wordSet("year yr год")
	// These end as customerid does.
	notIdentifiers = wordSet("paid unpaid prepaid repaid overpaid underpaid valid invalid bid void liquid aid covid")
	// lastOfPeriod has the highest value of each part of a date.
	lastOfPeriod = map[string]int64{
		"quarter": 4, "qtr": 4, "квартал": 4, "month": 12, "mon": 12, "месяц": 12, "week": 53, "неделя": 53,
		"day": 366, "doy": 366, "день": 366, "dow": 7, "isodow": 7, "weekday": 7, "hour": 24, "час": 24,
	}
	camelHump = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\p{Ll})(\p{Lu})`) })
)

// kindOf judges a numeric column by its name and its values. In doubt it is a measure.
func kindOf(columns []*pb.Column, at int, c columnSummary) columnKind {
	name := words(NormalizeLabel(camelHump().ReplaceAllString(columns[at].Name, "$1 $2")))
	if len(name) == 0 {
		return measure
	}
	first, last := name[0], name[len(name)-1]
	within := func(low, high int64) bool {
		return c.lowest.value.IntPart() >= low && c.highest.value.IntPart() <= high
	}
	const firstYear, lastYear = 1700, 2199
	// PostgreSQL names these columns after their function. Before a measure, they are what it is grouped by.
	unnamedPart := (first == "extract" || first == "date" && last == "part") && at < len(columns)-1
	switch {
	case coordinateWords[last], columns[at].Type == "oid":
		return identifier
	case c.hasFractions, columns[at].Type == "money":
		return measure
	case rankWords[last], first == "rank", first == "row" && identifierWords[last]:
		return rank
	case anyIn(amountWords, name[:len(name)-1]), last == "count", len(name) == 1 && amountWords[last]:
		return measure
	case identifierWords[last], first == "id", first == "код", first == "номер", unnamedPart,
		strings.HasSuffix(last, "id") && !notIdentifiers[last] && !strings.HasSuffix(last, "paid"),
		anyIn(yearWords, name) && within(firstYear, lastYear),
		lastOfPeriod[last] > 0 && (within(0, lastOfPeriod[last]) || len(name) == 1),
		len(name) == 3 && name[1] == "of" && lastOfPeriod[first] > 0,
		slices.Equal(name, []string{"year", "month"}):
		return identifier
	}
	return measure
}
