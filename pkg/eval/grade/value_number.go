package grade

import (
	"cmp"
	"math"
	"slices"
)

// number is a cell parsed asNumber. Only its key is set when it is not a finite number.
type number struct {
	key   uint64
	value float64
	// slack is how far an answer's number may be from the reference's, whatever the tolerance.
	slack         float64
	places        int16
	finite, whole bool
}

// allowedError returns how far an answer may be from the reference's value. The last factor keeps float error from
// rejecting a value that is exactly at the bound.
func allowedError(want, tolerance float64) float64 {
	return tolerance * max(1, math.Abs(want)) * (1 + 1e-9)
}

func (want number) near(got number, tolerance float64) bool {
	return want.finite && got.finite && math.Abs(want.value-got.value) <= allowedError(want.value, tolerance)
}

func (want number) equals(got number, tolerance float64) bool {
	return want.key == got.key || (!want.whole || !got.whole) && want.near(got, tolerance) ||
		got.slack > 0 && want.finite && math.Abs(want.value-got.value) <= got.slack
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

// bandSet lets numbers be compared by key despite a tolerance. It splits the number line into bands around a reference
// column's values, so that numbers within the tolerance of each other always share a band.
type bandSet struct {
	// values are the column's distinct numbers in order, and bands has the key of each one's band.
	values []number
	bands  []uint64
	// overlapping is set when some band holds several values, so that two numbers in one band may still differ.
	overlapping bool
	tolerance   float64
	// steps are the units that the reference rounds to. A float's halves may round either way.
	steps      []float64
	evenHalves bool
}

func newBandSet(numbers []number, tolerance float64) *bandSet {
	values := slices.CompactFunc(sortedFinite(numbers), func(a, b number) bool { return a.key == b.key })
	return bandSet{values: values, tolerance: tolerance}.widened(0)
}

// widened returns the bands for an answer whose numbers have up to this slack.
func (s bandSet) widened(slack float64) *bandSet {
	s.bands, s.overlapping = make([]uint64, len(s.values)), false
	for i, n := range s.values {
		s.bands[i] = n.key
		if i == 0 {
			continue
		}
		below := s.values[i-1].value
		if n.value-below <= allowedError(below, s.tolerance)+allowedError(n.value, s.tolerance)+2*slack {
			s.bands[i], s.overlapping = s.bands[i-1], true
		}
	}
	return &s
}

// around returns the range of values just below and above x.
func (s *bandSet) around(x float64) (from, to int) {
	at, _ := slices.BinarySearchFunc(s.values, x, func(n number, x float64) int { return cmp.Compare(n.value, x) })
	return max(at-1, 0), min(at+1, len(s.values))
}

// findBand returns a number's band. If it takes the reference's rounding to match, it returns the rounded number.
func (s *bandSet) findBand(n number) (placed number, band uint64, found bool) {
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
	for i := from; i < to && s.overlapping; i++ {
		if s.values[i].near(n, s.tolerance) {
			return n, s.bands[i], true
		}
	}
	return n, n.key, false
}

// roundedTo finds the value that x rounds to. Halves go away from zero, as they do in PostgreSQL's numeric.
func (s *bandSet) roundedTo(x, step float64) (index int, ok bool) {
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

// banded returns the column with bands for keys. Unless complete is set, it returns nil if a number is in no band.
func (s *bandSet) banded(v *keyedColumn, complete bool) *keyedColumn {
	banded := &keyedColumn{}
	for _, n := range v.numbers {
		placed, band, found := s.findBand(n)
		if !found && !complete {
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
