package grade

import (
	"math"
	"slices"
	"strings"
)

// comparison sets one answer beside one reference's result.
type comparison struct {
	want      *expectation
	got       *result
	tolerance float64

	scales   map[int]scaled
	banded   map[bandedKey]*view
	contents []uint64
	// work is how many more cells the search for a column mapping may look at.
	work int
	// undecided is set when the search ran out of it.
	undecided bool
}

// scaled is a reference column of numbers, with bands for keys.
type scaled struct {
	*scale
	view *view
	// identity is the same for columns with the same values and rounding, which place an answer's numbers alike.
	identity uint64
}

type bandedKey struct {
	scale  uint64
	column int
}

// link sets an answer's column beside a reference's, with keys that can be compared.
type link struct {
	from, to  int
	want, got *view
	// unproven is set when cells with the same key must still have their numbers compared.
	unproven bool
}

func compare(want *expectation, got *result, tolerance float64) *comparison {
	return &comparison{want: want, got: got, tolerance: tolerance}
}

// matches reports whether the answer is the same answer as the reference's.
func (c *comparison) matches() bool {
	return identical(c.want.Table, c.got.Table) || c.matchesWith(c.want.ranks)
}

// matchesWith compares the tables when each row must stay among the rows of its rank. With no ranks, order is free.
func (c *comparison) matchesWith(ranks []uint64) bool {
	required, rows := c.want.required(), len(c.want.Rows)
	switch {
	case len(c.got.Rows) != rows || len(c.got.columns) < len(required):
		return false
	case rows == 0:
		return true
	}
	options := make([][]link, len(required))
	for i, from := range required {
		if options[i] = c.optionsFor(from); len(options[i]) == 0 {
			return false
		}
	}
	if ranks == nil {
		ranks = make([]uint64, rows)
	}
	if c.matchesInPlace(options, ranks) {
		return true
	}
	// Columns that the tolerance blurs together are easy to tell apart when the answer doesn't need it.
	blurred := slices.ContainsFunc(options, func(links []link) bool { return len(links) > 1 && links[0].unproven })
	if blurred && c.tolerance > floatNoise && compare(c.want, c.got, floatNoise).matchesWith(ranks) {
		return true
	}
	if c.search(options, ranks) {
		return true
	}
	// Columns too alike to tell apart in the time are easy when the rows happen to be in the same order.
	c.undecided = c.outOfWork()
	return c.undecided && c.search(options, strictRanks(rows))
}

// matchesInPlace tries the mappings that need no search, so that no bound can fail them: each column at the
// reference's place, counted from the left or from the right or without its captions, and each under its name.
func (c *comparison) matchesInPlace(options [][]link, ranks []uint64) bool {
	if !slices.ContainsFunc(options, func(links []link) bool { return len(links) > 1 }) {
		return false // The search has no choice to make.
	}
	added := len(c.got.columns) - len(c.want.columns)
	for _, fits := range []func(place int, l link) bool{
		func(_ int, l link) bool { return l.to == l.from },
		func(_ int, l link) bool { return added != 0 && l.to == l.from+added },
		func(place int, l link) bool { return len(options) < len(c.want.columns) && l.to == place },
		func(_ int, l link) bool { return c.sameName(l) },
	} {
		var forced [][]link
		for place, links := range options {
			if i := slices.IndexFunc(links, func(l link) bool { return fits(place, l) }); i >= 0 {
				forced = append(forced, links[i:i+1])
			}
		}
		if len(forced) == len(options) && c.search(forced, ranks) {
			return true
		}
	}
	return false
}

// allowWork gives a search enough to place every column without a wrong turn twice over, and some tens of milliseconds.
func (c *comparison) allowWork() {
	const base, perRow = 10_000_000, 1000
	wanted := len(c.want.columns)
	c.work = base + len(c.want.Rows)*max(perRow, wanted*(wanted+len(c.got.columns)))
}

func (c *comparison) outOfWork() bool { return c.work < 0 }

func strictRanks(rows int) []uint64 {
	ranks := make([]uint64, rows)
	for i := range ranks {
		ranks[i] = uint64(i)
	}
	return ranks
}

// optionsFor links a reference column to each of the answer's that has its values in some order, the likeliest first.
func (c *comparison) optionsFor(from int) []link {
	var options []link
	for to := range c.got.columns {
		if l := c.link(from, to, false); l.sameValues() {
			options = append(options, l)
		}
	}
	slices.SortStableFunc(options, func(a, b link) int { return c.likeness(b) - c.likeness(a) })
	return options
}

func (l link) sameValues() bool { return l.got != nil && l.want.digest == l.got.digest }

// likeness says how much two columns look alike apart from their values.
func (c *comparison) likeness(l link) int {
	likeness := 0
	if c.sameName(l) {
		likeness += 2
	}
	if l.from == l.to {
		likeness++
	}
	return likeness
}

func (c *comparison) sameName(l link) bool {
	name := c.want.columns[l.from].name
	return name != "?column?" && strings.EqualFold(name, c.got.columns[l.to].name)
}

// link reads two columns in the same way. Unless whole is set, got is nil when it plainly differs.
func (c *comparison) link(from, to int, whole bool) link {
	want, got := &c.want.columns[from], &c.got.columns[to]
	r := sharedReading(want, got)
	l := link{from: from, to: to, want: want.view(r), got: got.view(r)}
	if r != asNumber || !l.want.hasFractions && !l.got.hasFractions && len(c.want.steps(from)) == 0 {
		return l
	}
	s := c.scaleOf(from)
	key := bandedKey{s.identity, to}
	banded, known := c.banded[key]
	if !known || banded == nil && whole {
		banded = s.banded(l.got, whole)
		c.banded[key] = banded
	}
	l.want, l.got, l.unproven = s.view, banded, s.crowded
	return l
}

func (c *comparison) scaleOf(from int) scaled {
	if s, known := c.scales[from]; known {
		return s
	}
	if c.scales == nil {
		c.scales, c.banded = map[int]scaled{}, map[bandedKey]*view{}
	}
	column := &c.want.columns[from]
	numbers := column.view(asNumber)
	s := scaled{scale: newScale(numbers.numbers, c.tolerance), identity: numbers.digest}
	s.view = numbers
	if s.crowded {
		s.view = s.banded(numbers, true)
	}
	s.steps, s.evenHalves = c.want.steps(from), strings.HasPrefix(column.typeName, "float")
	for _, step := range s.steps {
		s.identity = mix(s.identity, math.Float64bits(step)^keyOf(asLabel, column.typeName))
	}
	c.scales[from] = s
	return s
}
