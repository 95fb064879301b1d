package grade

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/masbench/masbench/proto/pb"
)

// percentage multiplies by 100 the column that may hold shares, when the other's numbers are about that much larger.
func (s nearSearch) percentage(r reading) (readings []reading) {
	if sharedKind(r.want, r.got) != asNumber {
		return nil
	}
	const how = "the answer's value for %s is a %s where a %s is expected"
	if s.mayBeShares(r.want, r.got) && s.resembles(r, 100, 0) {
		scaled := r.with(pb.NearPercentage, how, s.columnName(r.link.from), "percentage", "share")
		scaled.want, scaled.origin = r.want.times100(), r.origin.times(100)
		scaled.origin.displayed, scaled.origin.noise = r.origin.displayed, r.origin.noise
		readings = append(readings, scaled)
	}
	if s.mayBeShares(r.got, r.want) && s.resembles(r, 0.01, 0) {
		scaled := r.with(pb.NearPercentage, how, s.columnName(r.link.from), "share", "percentage")
		scaled.got = r.got.times100()
		readings = append(readings, scaled)
	}
	return readings
}

var ratioName = regexp.MustCompile(`(?i)(^|[ _])(ratio|share|growth|pct|percent|percentage)([ _]|$)|%`)

// mayBeShares tells shares from counts and from amounts, of which 100 times as much is another fact. Some share must be
// at most 1, or under 10 if the reference divides. Any size will do where the column is plainly a ratio.
func (s nearSearch) mayBeShares(c, percentages *column) bool {
	isRatio := ratioName.MatchString(c.name) || ratioName.MatchString(percentages.name) ||
		strings.HasSuffix(percentages.text(0), "%") || s.wantQuery.dividesAlike()
	return !strings.HasPrefix(c.typeName, "int") && slices.ContainsFunc(c.keyed(asNumber).numbers, func(n number) bool {
		size := math.Abs(n.value)
		return size > 0 && (isRatio || size <= 1 || size < 10 && s.wantQuery.divides())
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
	typeName := "numeric"
	if strings.HasPrefix(c.typeName, "float") {
		typeName = c.typeName
	}
	scaled := c.mapped(typeName, func(row int) *pb.Cell {
		if !numbers[row].finite {
			return c.cell(row)
		}
		// A decimal adds no error, and keeps the zeros at the end that show how far the number is rounded.
		places := max(0, shownPlaces(c.text(row), numbers[row])-2)
		return &pb.Cell{Text: decimal.NewFromFloat(numbers[row].value).Shift(2).StringFixed(int32(places))}
	})
	scaled.step *= 100
	return scaled
}

// rounding rounds the reference's numbers to the last digit that the answer shows, and also cuts them off there.
func (s nearSearch) rounding(r reading) (readings []reading) {
	if sharedKind(r.want, r.got) != asNumber {
		return nil
	}
	want, places := r.want.keyed(asNumber).numbers, r.got.roundedPlaces()
	step, size := math.Pow10(-places), largest(want)
	// Rounding must leave a digit: 1 is not a rounded 0.6.
	if places >= mostPlaces(want) || size < step || size/step >= 1<<50 || !s.resembles(r, 1, step) {
		return nil
	}
	// Unless the query is seen to round, a count of 4 could pass for an average of 4.2, and so could integer division.
	const tellingDigits = 3
	rounds, agrees := r.got.step > 0, r.got.digits(step) >= tellingDigits
	mayTruncate := places == 0 && (s.gotQuery.divides() || s.gotQuery.truncates())
	if rounds || agrees && !mayTruncate {
		readings = append(readings, s.toPlaces(r, places, pb.NearRounding, "rounded further than the reference's"))
	}
	if agrees || mayTruncate {
		readings = append(readings, s.toPlaces(r, places, truncated, "rounded toward zero, as by integer division"))
	}
	return readings
}

// roundedPlaces returns the decimals that the column's query rounds it to, or else the most that it shows. So 250.00 is
// not a rounded 250.04, and 600 is a rounded 599 only if the query says so.
func (c *column) roundedPlaces() (places int) {
	numbers := c.keyed(asNumber).numbers
	if c.step > 0 {
		places = int(math.Ceil(-math.Log10(c.step) - 1e-9))
		if needed := mostPlaces(numbers); needed > 0 {
			places = max(places, needed)
		}
		return places
	}
	for row, n := range numbers {
		if n.finite {
			places = max(places, shownPlaces(c.text(row), n))
		}
	}
	return places
}

// digits counts the significant digits, down to step, of all the column's different numbers.
func (c *column) digits(step float64) (count int) {
	seen := map[uint64]bool{}
	for _, n := range c.keyed(asNumber).numbers {
		if n.value != 0 && !seen[n.key] {
			seen[n.key] = true
			count += 1 + int(math.Log10(math.Abs(n.value)/step)+1e-9)
		}
	}
	return count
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
