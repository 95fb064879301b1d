package grade

import (
	"cmp"
	"math"
	"slices"
)

// number is a cell in the reading asNumber. Only its key is set when it is not a finite number.
type number struct {
	key           uint64
	value         float64
	places        int16
	finite, whole bool
}

// reach returns how far an answer may be from the reference's value. The factor keeps the bound itself inside.
func reach(want, tolerance float64) float64 { return tolerance * max(1, math.Abs(want)) * (1 + 1e-9) }

func (want number) near(got number, tolerance float64) bool {
	return want.finite && got.finite && math.Abs(want.value-got.value) <= reach(want.value, tolerance)
}

func (want number) equals(got number, tolerance float64) bool {
	return want.key == got.key || (!want.whole || !got.whole) && want.near(got, tolerance)
}

// precise reports whether n is small enough for a float64 to tell it from the next whole number.
func precise(n number) bool { return math.Abs(n.value) < 1<<53 }

func sortedFinite(numbers []number) []number {
	sorted := slices.DeleteFunc(slices.Clone(numbers), func(n number) bool { return !n.finite })
	slices.SortFunc(sorted, func(a, b number) int {
		if a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		return cmp.Compare(a.key, b.key)
	})
	return sorted
}

// scale turns closeness, which is not transitive, into keys. It splits the number line into bands around a reference
// column's values, so that equal numbers always share a band.
type scale struct {
	// values are the column's distinct numbers in order, and bands has the key of each one's band.
	values []number
	bands  []uint64
	// crowded is set when some band holds several values. Sharing a band then doesn't prove that two numbers are equal.
	crowded   bool
	tolerance float64
	// steps are the units that the reference rounds to. A float's halves may round either way.
	steps      []float64
	evenHalves bool
}

func newScale(numbers []number, tolerance float64) *scale {
	s := &scale{tolerance: tolerance}
	s.values = slices.CompactFunc(sortedFinite(numbers), func(a, b number) bool { return a.key == b.key })
	s.bands = make([]uint64, len(s.values))
	for i, n := range s.values {
		s.bands[i] = n.key
		if i == 0 {
			continue
		}
		if below := s.values[i-1].value; n.value-below <= reach(below, tolerance)+reach(n.value, tolerance) {
			s.bands[i], s.crowded = s.bands[i-1], true
		}
	}
	return s
}

// around returns the range of values just below and above x.
func (s *scale) around(x float64) (from, to int) {
	at, _ := slices.BinarySearchFunc(s.values, x, func(n number, x float64) int { return cmp.Compare(n.value, x) })
	return max(at-1, 0), min(at+1, len(s.values))
}

// place finds a number's band. A number that the reference's rounding turns into one of its values comes back as that
// value.
func (s *scale) place(n number) (placed number, band uint64, found bool) {
	if !n.finite {
		return n, n.key, true
	}
	from, to := s.around(n.value)
	for i := from; i < to; i++ {
		if s.values[i].equals(n, s.tolerance) {
			return n, s.bands[i], true
		}
	}
	for _, step := range s.steps {
		// Only a coarse step turns one whole number into another. Floats alone would confuse large neighbours.
		if i, ok := s.roundedTo(n.value, step); ok && (!n.whole || !s.values[i].whole || step >= 2 && precise(n)) {
			return s.values[i], s.bands[i], true
		}
	}
	// Next to a different whole number, it may still equal a fraction further along the band.
	for i := from; i < to && s.crowded; i++ {
		if s.values[i].near(n, s.tolerance) {
			return n, s.bands[i], true
		}
	}
	return n, n.key, false
}

// roundedTo finds the value that x rounds to. Halves go away from zero, as they do in PostgreSQL's numeric.
func (s *scale) roundedTo(x, step float64) (index int, ok bool) {
	units := math.Abs(x) / step
	noise := min(1e-9+units*1e-14, 0.01)
	counts := []float64{math.Floor(units + 0.5 + noise)}
	if s.evenHalves {
		counts = append(counts, math.Ceil(units-0.5-noise))
	}
	for _, count := range counts {
		rounded := math.Copysign(count*step, x)
		for i, to := s.around(rounded); i < to; i++ {
			if math.Abs(s.values[i].value-rounded) <= noise*step {
				return i, true
			}
		}
	}
	return 0, false
}

// banded returns the view with bands for keys.
// Unless whole is set, it gives up with nil at a number that is in no band.
func (s *scale) banded(v *view, whole bool) *view {
	banded := &view{}
	for _, n := range v.numbers {
		placed, band, found := s.place(n)
		if !found && !whole {
			return nil
		}
		if banded.keys == nil {
			banded.keys, banded.numbers = make([]uint64, 0, len(v.keys)), make([]number, 0, len(v.keys))
		}
		banded.keys, banded.numbers = append(banded.keys, band), append(banded.numbers, placed)
	}
	banded.digest = sum(banded.keys)
	return banded
}
