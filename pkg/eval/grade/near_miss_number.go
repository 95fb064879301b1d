package grade

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// percentage multiplies by 100 the column that may hold shares, when the other's numbers are about that much larger.
func (s nearSearch) percentage(r reading) (readings []reading) {
	if sharedKind(r.want, r.got) != asNumber {
		return nil
	}
	const how = "the answer's value for %s is a %s where a %s is expected"
	if s.mayBeShares(r.want) && s.resembles(r, 100, 0) {
		scaled := r.with(pb.NearPercentage, how, s.columnName(r.link.from), "percentage", "share")
		scaled.want, scaled.origin = r.want.times100(), r.origin.times(100)
		readings = append(readings, scaled)
	}
	if s.mayBeShares(r.got) && s.resembles(r, 0.01, 0) {
		scaled := r.with(pb.NearPercentage, how, s.columnName(r.link.from), "share", "percentage")
		scaled.got = r.got.times100()
		readings = append(readings, scaled)
	}
	return readings
}

// mayBeShares tells shares from counts and from amounts, of which 100 times as much is another fact. Some share must be
// at most 1, or under 10 if the reference divides, as for a growth of 150%.
func (s nearSearch) mayBeShares(c *column) bool {
	return !strings.HasPrefix(c.typeName, "int") && slices.ContainsFunc(c.keyed(asNumber).numbers, func(n number) bool {
		size := math.Abs(n.value)
		return size > 0 && (size <= 1 || size < 10 && s.wantQuery.divides())
	})
}

// resembles is a quick test of two columns: whether the shorter's largest number is near one of the longer's, once the
// reference's are multiplied by factor. It allows for rounding to the first digit, or to step.
func (s nearSearch) resembles(r reading, factor, step float64) bool {
	shorter, longer := r.want.keyed(asNumber).numbers, r.got.keyed(asNumber).numbers
	if len(shorter) > len(longer) {
		shorter, longer, factor = longer, shorter, 1/factor
	}
	target := largest(shorter) * factor
	return slices.ContainsFunc(longer, func(n number) bool {
		size := math.Abs(n.value)
		return n.finite && math.Abs(size-target) <= max(step, max(size, target)/2)
	})
}

func largest(numbers []number) (size float64) {
	for _, n := range numbers {
		size = max(size, math.Abs(n.value))
	}
	return size
}

func (c *column) times100() *column {
	numbers := c.keyed(asNumber).numbers
	return c.mapped("numeric", func(row int) *pb.Cell {
		if !numbers[row].finite {
			return c.cell(row)
		}
		// Moving the point in the text adds no error.
		shifted, _ := table.ParseNumber(strconv.FormatFloat(numbers[row].value, 'f', -1, 64)+"e2", "")
		return &pb.Cell{Text: shifted.Text}
	})
}

// rounding rounds the reference's numbers to the last digit that the answer shows, and also cuts them off there.
func (s nearSearch) rounding(r reading) (readings []reading) {
	if sharedKind(r.want, r.got) != asNumber {
		return nil
	}
	want, got := r.want.keyed(asNumber).numbers, r.got.keyed(asNumber).numbers
	places := mostPlaces(got)
	steps := s.gotQuery.steps(r.link.to, len(s.got.columns))
	// 600 is a rounded 599 only if the query says so.
	if places == 0 && len(steps) > 0 {
		places = min(0, -int(math.Round(math.Log10(slices.Min(steps)))))
	}
	step, size := math.Pow10(-places), largest(want)
	// Rounding must leave a digit: 1 is not a rounded 0.6.
	if places >= mostPlaces(want) || size < step || size/step >= 1<<50 || !s.resembles(r, 1, step) {
		return nil
	}
	// A whole number from a query that divides or truncates, and does not round, may be right by chance.
	if places > 0 || len(steps) > 0 || !s.gotQuery.divides() && !s.gotQuery.truncates() {
		readings = append(readings, s.toPlaces(r, places, pb.NearRounding, "rounded further than the reference's"))
	}
	return append(readings, s.toPlaces(r, places, truncated, "rounded toward zero, as by integer division"))
}

func mostPlaces(numbers []number) (places int) {
	for _, n := range numbers {
		places = max(places, int(n.places))
	}
	return places
}

// toPlaces returns the reading with the reference's numbers rounded or truncated. A half goes the way that the answer
// has it, since floats round to even and the reference may have rounded once already.
func (s nearSearch) toPlaces(r reading, places int, kind, how string) reading {
	step, want := math.Pow10(-places), r.want.keyed(asNumber).numbers
	shown := map[float64]bool{}
	for _, n := range r.got.keyed(asNumber).numbers {
		shown[math.Round(n.value/step)] = n.finite
	}
	original, example := r.want, ""
	r.want = original.mapped("numeric", func(row int) *pb.Cell {
		if !want[row].finite {
			return original.cell(row)
		}
		units := want[row].value / step
		noise := math.Copysign(min(1e-9+math.Abs(units)*1e-14, 0.01), units)
		count := math.Round(units + noise)
		if down := math.Round(units - noise); kind == truncated {
			count = math.Trunc(units + noise)
		} else if !shown[count] && shown[down] {
			count = down
		}
		cell := &pb.Cell{Text: strconv.FormatFloat(count*step, 'f', max(places, 0), 64)}
		if example == "" && int(want[row].places) > places {
			example = ": " + cell.Text + " for " + strconv.FormatFloat(want[row].value, 'g', 12, 64)
		}
		return cell
	})
	r.origin = origin{steps: []float64{step}}
	return r.with(kind, "the answer's value for %s is %s%s", s.columnName(r.link.from), how, example)
}
