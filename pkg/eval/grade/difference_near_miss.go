package grade

import (
	"fmt"
	"math"
	"strconv"
)

// sharedNearMiss describes the first wrong column if every wrong column is a near miss, and otherwise returns "".
func (d *difference) sharedNearMiss() (reason string) {
	for _, l := range d.links {
		if l.sameValues() && !l.approximate {
			continue
		}
		miss := d.nearMissOf(l.from, l.to)
		if miss == "" && !l.sameValues() {
			return ""
		}
		if reason == "" {
			reason = miss
		}
	}
	if len(d.absent) > 0 {
		return ""
	}
	return reason
}

// nearMissOf says how an answer's column is the reference's in another unit or with fewer digits, or returns "".
func (c *comparison) nearMissOf(from, to int) string {
	wantColumn, gotColumn := &c.want.columns[from], &c.got.columns[to]
	if sharedKind(wantColumn, gotColumn) != asNumber || len(wantColumn.rows) != len(gotColumn.rows) {
		return ""
	}
	want, got := wantColumn.keyed(asNumber).ascending(), gotColumn.keyed(asNumber).ascending()
	if len(want.numbers) != len(got.numbers) {
		return ""
	}
	example := len(want.numbers) - 1
	for example >= 0 && want.numbers[example].equals(got.numbers[example], c.tolerance) {
		example--
	}
	if example < 0 || !precise(want.numbers[example]) {
		return ""
	}
	how := c.nearMissKind(want.numbers, got, c.want.steps(from))
	if how == "" {
		return ""
	}
	return fmt.Sprintf("the answer's value for %s is %s: %s for %s", c.columnName(from), how,
		shortNumber(got.numbers[example]), shortNumber(want.numbers[example]))
}

func (c *comparison) nearMissKind(want []number, got *ascending, steps []float64) string {
	wantStep := 0.0
	for _, step := range steps {
		wantStep = max(wantStep, step)
	}
	all := func(fits func(want, got float64) bool) bool {
		for i, n := range want {
			if !fits(n.value, got.numbers[i].value) {
				return false
			}
		}
		return true
	}
	scaledBy := func(factor float64) func(want, got float64) bool {
		return func(w, g float64) bool {
			// Rounding may hide a little of the value, but not so much that any small number would do.
			hidden := min((min(got.step, 1)+wantStep*factor)/2, math.Abs(g)/10)
			return math.Abs(w*factor-g) <= hidden+defaultTolerance*math.Abs(g)
		}
	}
	switch {
	case got.step > wantStep && all(func(w, g float64) bool { return math.Abs(w-g) <= got.step/2*(1+1e-9) }):
		return "rounded further than the reference's"
	case all(scaledBy(100)):
		return "a percentage where a share is expected"
	case all(scaledBy(0.01)):
		return "a share where a percentage is expected"
	case got.step <= 1 && all(func(w, g float64) bool {
		return w*g >= 0 && math.Abs(g) <= math.Abs(w) && math.Abs(w-g) < got.step*(1-1e-9)
	}):
		return "rounded toward zero, as by integer division"
	}
	return ""
}

// ascending is a column's finite numbers in order.
type ascending struct {
	numbers []number
	// step is the coarsest power of ten that they could have been rounded to.
	step float64
}

func (v *keyedColumn) ascending() *ascending {
	v.sorted.once.Do(func() {
		numbers := sortedFinite(v.numbers)
		places := math.MinInt16
		for _, n := range numbers {
			places = max(places, neededPlaces(n))
		}
		v.sorted.ascending = &ascending{numbers, math.Pow10(-places)}
	})
	return v.sorted.ascending
}

// neededPlaces returns the decimal places that n needs, which is negative for a whole number that ends in zeros. Two
// digits always count, so that 50 is not taken for a rounded 48.
func neededPlaces(n number) int {
	places := int(n.places)
	for value := math.Abs(n.value); n.whole && value >= 100 && math.Mod(value, 10) == 0; value /= 10 {
		places--
	}
	return places
}

func shortNumber(n number) string {
	if n.whole {
		return strconv.FormatFloat(n.value, 'f', -1, 64)
	}
	return strconv.FormatFloat(n.value, 'g', 12, 64)
}
