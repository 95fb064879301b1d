package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

const (
	// power is the chance of finding a gap that TasksNeeded plans for.
	power = 0.8
	// smallestGap is the least gap worth planning a run for.
	smallestGap = 0.05
	// roundingError bounds the float error, for each task, of a sum of shares that is truly zero.
	roundingError = 1e-12
)

// Paired compares two sides on the same tasks. Everything is the first side less the second.
type Paired struct {
	// Difference is the mean over tasks of the difference in shares.
	Difference Estimate `json:"difference"`
	Wins       int      `json:"wins"`
	Ties       int      `json:"ties"`
	Losses     int      `json:"losses"`
	// P is the two-sided p-value of the exact sign-flip test, before any correction.
	P float64 `json:"p"`

	meanSquare float64
}

// Pair compares a and b, which score the same tasks in the same order. There must be at least one.
func Pair(a, b []Score) Paired {
	var paired Paired
	var sum, squares float64
	var gaps []fraction
	for i := range a {
		gap := difference(a[i], b[i])
		switch {
		case gap.numerator > 0:
			paired.Wins++
		case gap.numerator < 0:
			paired.Losses++
		default:
			paired.Ties++
			continue
		}
		gaps = append(gaps, gap)
		sum += gap.value()
		squares += gap.value() * gap.value()
	}
	tasks := float64(len(a))
	if math.Abs(sum) < roundingError*tasks {
		sum = 0
	}
	paired.Difference = paddedInterval(sum, squares, tasks)
	paired.meanSquare = squares / tasks
	paired.P = signFlip(gaps)
	return paired
}

// paddedInterval is the paired t interval after one made-up win and one made-up loss are added.
// Without them, a few tasks that all tie would give an interval of no width.
func paddedInterval(sum, squares, tasks float64) Estimate {
	n := tasks + 2
	centre := sum / n
	variance := (squares + 2 - n*centre*centre) / (n - 1)
	margin := studentT(n-1) * math.Sqrt(variance/n)
	return Estimate{Value: sum / tasks, Low: max(centre-margin, -1), High: min(centre+margin, 1)}
}

// studentT returns the value that Student's t exceeds in size with chance Alpha.
func studentT(freedom float64) float64 {
	x := mathext.InvRegIncBeta(0.5, freedom/2, 1-Alpha)
	return math.Sqrt(freedom * x / (1 - x))
}

// Tasks returns the number of tasks compared.
func (p Paired) Tasks() int { return p.Wins + p.Ties + p.Losses }

// Reversed returns the comparison with its sides exchanged.
func (p Paired) Reversed() Paired {
	p.Wins, p.Losses = p.Losses, p.Wins
	// Subtracting from zero, unlike negating, never gives -0.
	p.Difference = Estimate{Value: 0 - p.Difference.Value, Low: 0 - p.Difference.High, High: 0 - p.Difference.Low}
	return p
}

// TasksNeeded returns about how many tasks like these would show a gap four times in five, when it is one of
// so many comparisons. The gap is the one seen, or five points if that is more.
func (p Paired) TasksNeeded(comparisons int) (tasks int, gap float64) {
	seen := math.Abs(p.Difference.Value)
	gap = max(seen, smallestGap)
	variance := max(p.meanSquare-seen*seen, 0)
	if seen < gap {
		// Tasks that nearly all tie say little of the spread, so allow for a gap made of outright wins.
		variance = max(variance, gap*(1-gap))
	}
	level := Alpha / float64(comparisons)
	spread := mathext.NormalQuantile(1-level/2)*math.Sqrt(variance+gap*gap) +
		mathext.NormalQuantile(power)*math.Sqrt(variance)
	// The last term allows for the test's steps, as a continuity correction does.
	needed := spread*spread/(gap*gap) + 1/gap
	return roundUp(max(needed, float64(FewestTasks(comparisons)), float64(p.Tasks()+1))), gap
}

// roundUp rounds up to two significant figures.
func roundUp(x float64) int {
	step := math.Pow(10, max(math.Floor(math.Log10(x))-1, 0))
	return int(math.Ceil(x/step) * step)
}

// FewestTasks returns the number of tasks below which not even a win on every one is significant,
// when it is the strongest of so many comparisons.
func FewestTasks(comparisons int) int {
	return int(math.Ceil(math.Log2(2 * float64(comparisons) / Alpha)))
}

// Holm adjusts p-values so that the chance of any false finding among them stays within Alpha.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted := make([]float64, len(p))
	floor := 0.0
	for rank, i := range order {
		floor = max(floor, min(float64(len(p)-rank)*p[i], 1))
		adjusted[i] = floor
	}
	return adjusted
}
