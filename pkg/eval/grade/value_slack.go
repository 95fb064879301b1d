package grade

import (
	"math"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// An answer's number has slack when it is rounded for display, or when the reference's carries the error of real
// values. It then equals any of the reference's numbers within that distance.

// displayDigits is how many significant digits a number that is rounded for display must keep.
const displayDigits = 3

type slackKey struct {
	bandedKey
	displayed, complete bool
	noise               float64
}

// withSlack returns a link of numbers that allows for the answer's slack. It returns l if that would not help.
func (c *comparison) withSlack(l link, kind valueKind, complete bool) link {
	origin, s := c.want.origin(l.from), c.bandsAs(l.from, kind)
	if !origin.displayed && origin.noise == 0 {
		return l
	}
	key := slackKey{bandedKey{s.identity, l.to}, origin.displayed, complete, origin.noise}
	loose, known := c.slackened[key]
	if !known {
		loose = s.linkWithSlack(&c.got.columns[l.to], kind, origin, complete)
		c.slackened[key] = loose
	}
	if loose != nil {
		// The bands are shared by columns with the same values, which may be in other rows.
		if l.want = c.want.columns[l.from].keyed(kind); loose.bands.overlapping {
			l.want = loose.bands.banded(l.want, true)
		}
		l.got, l.approximate, l.slack = loose.got, loose.bands.overlapping, loose.slack
	}
	return l
}

// slackColumn is an answer's column with slack, keyed by bands that are wide enough for it.
type slackColumn struct {
	bands *bandSet
	got   *keyedColumn
	slack float64
}

// linkWithSlack returns nil if no number has slack. Unless complete is set, it also does if one is in no band.
func (s *bandSet) linkWithSlack(got *column, kind valueKind, origin origin, complete bool) *slackColumn {
	var numbers []number
	most, unitOf := 0.0, got.displayUnits(kind)
	for row, n := range got.keyed(kind).numbers {
		if n.finite && origin.displayed {
			// The last factor keeps float error from rejecting a value that is exactly half way.
			if half := unitOf(row, n) / 2 * (1 + 1e-9); half > allowedError(n.value, s.tolerance) {
				n.slack = half
			}
		}
		n.slack += origin.noise * math.Abs(n.value)
		if _, _, found := s.findBand(n); !found && !complete {
			return nil
		}
		numbers, most = append(numbers, n), max(most, n.slack)
	}
	if most == 0 {
		return nil
	}
	bands := s.widened(most)
	return &slackColumn{bands, bands.banded(&keyedColumn{numbers: numbers}, true), most}
}

// displayUnits returns a function that gives the unit of a cell's last digit, or 0 unless it shows a decimal and
// displayDigits significant digits.
func (c *column) displayUnits(kind valueKind) func(row int, n number) float64 {
	isFloat, mostPlaces := strings.HasPrefix(c.typeName, "float"), 1
	if isFloat {
		for _, n := range c.keyed(kind).numbers {
			mostPlaces = max(mostPlaces, int(n.places))
		}
	}
	return func(row int, n number) float64 {
		if n.value == 0 {
			return 0
		}
		needed := max(1, displayDigits-1-int(math.Floor(math.Log10(math.Abs(n.value))+1e-12)))
		var unit float64
		switch {
		case c.step > 0:
			unit = c.step
		case isFloat:
			// A float prints no zeros at its end, so 250 may be 250.0.
			unit = math.Pow10(-max(mostPlaces, needed))
		default:
			unit = math.Pow10(-shownPlaces(c.text(row), n))
		}
		if unit > math.Pow10(-needed)*(1+1e-9) {
			return 0
		}
		return unit
	}
}

// shownPlaces counts the decimals in a number's text, with the zeros at its end.
func shownPlaces(text string, n number) int {
	text = text[:strings.LastIndexAny(text, "0123456789")+1]
	point := strings.LastIndexAny(text, ".,")
	fraction := text[point+1:]
	isGroup := n.whole && len(fraction) == 3 && point >= 0 && text[point] == ','
	if point < 0 || isGroup || len(strings.TrimRight(fraction, "0")) != int(n.places) {
		return int(n.places)
	}
	return len(fraction)
}

// withSteps returns an answer's table with the rounding that its query shows, or nil if it shows none. Arithmetic can
// pad a rounded number, as round(share, 4) * 100 gives 85.7100.
func withSteps(got *result, sql string) *result {
	stmt, err := syntax.ParseSelect(sql)
	if err != nil {
		return nil
	}
	origins := originsOf(stmt, len(got.columns))
	if !slices.ContainsFunc(origins, func(o origin) bool { return len(o.steps) == 1 }) {
		return nil
	}
	stepped := newResult(got.Table)
	for i, o := range origins {
		if len(o.steps) == 1 {
			stepped.columns[i].step = o.steps[0]
		}
	}
	return stepped
}
