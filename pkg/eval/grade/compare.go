package grade

import (
	"math"
	"slices"
	"strings"
)

// comparison compares one answer with one reference's result.
type comparison struct {
	want      *expectation
	got       *result
	tolerance float64

	bandedWant map[columnAs]bandedColumn
	banded     map[bandedKey]*keyedColumn
	slackened  map[slackKey]*slackColumn
	lists      map[listKey]*keyedColumn
	contents   []uint64
	// budget is how many more cells the search for a column mapping may look at.
	budget int
	// gaveUp is set when the search ran out of budget.
	gaveUp bool
}

// bandedColumn is a reference column of numbers, keyed by their bands.
type bandedColumn struct {
	*bandSet
	keyedColumn *keyedColumn
	// identity is equal for columns with the same values and rounding, which can share their work on the answer.
	identity uint64
}

type columnAs struct {
	column int
	kind   valueKind
}

type bandedKey struct {
	bandSet uint64
	column  int
}

// link pairs the reference's column from with the answer's column to. Both are keyed as the same kind of value.
type link struct {
	from, to  int
	want, got *keyedColumn
	// approximate is set when equal keys mean only that numbers are close, so they must still be compared.
	approximate bool
	// distinct counts the reference's different numbers, and slack is the most that any of the answer's has.
	distinct int
	slack    float64
}

func compare(want *expectation, got *result, tolerance float64) *comparison {
	return &comparison{want: want, got: got, tolerance: tolerance}
}

// matches reports whether the answer is the same answer as the reference's.
func (c *comparison) matches() bool {
	return identical(c.want.Table, c.got.Table) || c.matchesWith(c.want.tieGroups) || c.matchesAsAsked()
}

// matchesWith compares the tables when a row may move only within its group of ties. With nil, order is free.
func (c *comparison) matchesWith(tieGroups []uint64) bool {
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
	if tieGroups == nil {
		tieGroups = make([]uint64, rows)
	}
	if c.matchesInPlace(options, tieGroups) {
		return true
	}
	// The tolerance can make columns look alike. An answer that matches without it is found with less searching.
	ambiguous := slices.ContainsFunc(options, func(links []link) bool { return len(links) > 1 && links[0].approximate })
	if ambiguous && c.tolerance > floatNoise && compare(c.want, c.got, floatNoise).matchesWith(tieGroups) {
		return true
	}
	if c.search(options, tieGroups) {
		return true
	}
	// If the search ran out of budget, try the rows in the order given, which needs far less.
	c.gaveUp = c.overBudget()
	return c.gaveUp && c.search(options, noTies(rows))
}

// matchesInPlace tries the obvious column mappings, which cannot run out of budget: by position from the left, from the
// right, or with the captions left out, and by name.
func (c *comparison) matchesInPlace(options [][]link, tieGroups []uint64) bool {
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
		if len(forced) == len(options) && c.search(forced, tieGroups) {
			return true
		}
	}
	return false
}

// resetBudget allows twice what a search with no backtracking needs, plus some tens of milliseconds.
func (c *comparison) resetBudget() {
	const base, perRow = 10_000_000, 1000
	wanted := len(c.want.columns)
	c.budget = base + len(c.want.Rows)*max(perRow, wanted*(wanted+len(c.got.columns)))
}

func (c *comparison) overBudget() bool { return c.budget < 0 }

// optionsFor links a reference column to each of the answer's that has its values in some order, the likeliest first.
func (c *comparison) optionsFor(from int) []link { return c.linksWhere(from, link.sameValues) }

func (c *comparison) linksWhere(from int, fits func(link) bool) []link {
	var options []link
	for to := range c.got.columns {
		if l := c.link(from, to, false); fits(l) {
			options = append(options, l)
		}
	}
	slices.SortStableFunc(options, func(a, b link) int { return c.likeness(b) - c.likeness(a) })
	return options
}

func (l link) sameValues() bool { return l.got != nil && l.want.digest == l.got.digest }

// likeness scores a link by its columns' names and positions.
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

// link keys two columns as the same kind of value. Unless complete is set, it stops and leaves got nil at the first of
// the answer's numbers that the reference's column lacks.
func (c *comparison) link(from, to int, complete bool) link {
	want, got := &c.want.columns[from], &c.got.columns[to]
	kind, origin := sharedKind(want, got), c.want.origin(from)
	if origin.list != nil {
		return link{from: from, to: to, want: c.members(want, got, *origin.list), got: c.members(got, want, *origin.list)}
	}
	if kind == asNumber && origin.empty.readsNullAsZero(want.keyed(kind), got.keyed(kind)) {
		kind = asSum
	}
	l := link{from: from, to: to, want: want.keyed(kind), got: got.keyed(kind)}
	if kind != asNumber && kind != asSum ||
		!l.want.hasFractions && !l.got.hasFractions && len(origin.steps) == 0 && origin.noise == 0 {
		return l
	}
	s := c.bandsAs(from, kind)
	key := bandedKey{s.identity, to}
	banded, known := c.banded[key]
	if !known || banded == nil && complete {
		banded = s.banded(l.got, complete)
		c.banded[key] = banded
	}
	l.want, l.got, l.approximate, l.distinct = s.keyedColumn, banded, s.overlapping, len(s.values)
	if l.sameValues() && !l.approximate && origin.noise == 0 {
		return l
	}
	return c.withSlack(l, kind, complete)
}

func (c *comparison) bandsOf(from int) bandedColumn { return c.bandsAs(from, asNumber) }

func (c *comparison) bandsAs(from int, kind valueKind) bandedColumn {
	if s, known := c.bandedWant[columnAs{from, kind}]; known {
		return s
	}
	if c.bandedWant == nil {
		c.bandedWant, c.banded = map[columnAs]bandedColumn{}, map[bandedKey]*keyedColumn{}
		c.slackened = map[slackKey]*slackColumn{}
	}
	column := &c.want.columns[from]
	numbers := column.keyed(kind)
	s := bandedColumn{bandSet: newBandSet(numbers.numbers, c.tolerance), identity: numbers.digest + uint64(kind)}
	s.keyedColumn = numbers
	if s.overlapping {
		s.keyedColumn = s.banded(numbers, true)
	}
	s.steps, s.evenHalves = c.want.steps(from), strings.HasPrefix(column.typeName, "float")
	for _, step := range s.steps {
		s.identity = mix(s.identity, math.Float64bits(step)^keyOf(asLabel, column.typeName))
	}
	c.bandedWant[columnAs{from, kind}] = s
	return s
}
