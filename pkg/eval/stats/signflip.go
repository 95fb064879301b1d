package stats

import (
	"maps"
	"math"
	"slices"
)

const (
	// maxScale bounds the common denominator of the tasks' differences.
	maxScale = 1 << 16
	// maxSteps bounds the multiplications of one test.
	maxSteps = 5e7
	// negligible is the chance below which the far tail of a distribution is no longer tracked.
	negligible = 1e-30
	// trackedWidth is about how many standard deviations of a sum lie above negligible.
	trackedWidth = 24
)

type fraction struct{ numerator, denominator int }

func (f fraction) value() float64 { return float64(f.numerator) / float64(f.denominator) }

func difference(a, b Score) fraction {
	numerator, denominator := a.Right*b.Trials-b.Right*a.Trials, a.Trials*b.Trials
	common := gcd(abs(numerator), denominator)
	return fraction{numerator / common, denominator / common}
}

// signFlip returns the share of all ways to give the gaps signs whose sum is as far from zero as the real one.
//
// The gaps are scaled to whole weights, so the sums can be counted by convolution. If that would take too
// long, the weights are rounded up to a coarser scale. The test stays exact, for those weights: they depend
// on the gaps' sizes alone, never on their signs.
func signFlip(gaps []fraction) float64 {
	scale := 1
	for _, gap := range gaps {
		if scale *= gap.denominator / gcd(scale, gap.denominator); scale >= maxScale {
			scale = maxScale
			break
		}
	}
	counts, smallerTotal := weigh(gaps, scale)
	for scale > 1 && steps(counts) > maxSteps {
		scale /= 2
		counts, smallerTotal = weigh(gaps, scale)
	}
	sums := distribution{chances: []float64{1}}
	for _, weight := range slices.Sorted(maps.Keys(counts)) {
		sums = sums.plus(binomial(counts[weight]), weight)
	}
	return min(2*sums.atMost(smallerTotal), 1)
}

// weigh returns how many gaps have each weight, and the total weight of the wins or the losses, whichever is less.
func weigh(gaps []fraction, scale int) (counts map[int]int, smallerTotal int) {
	counts = map[int]int{}
	var wins, losses int
	for _, gap := range gaps {
		weight := (abs(gap.numerator)*scale + gap.denominator - 1) / gap.denominator
		counts[weight]++
		if gap.numerator > 0 {
			wins += weight
		} else {
			losses += weight
		}
	}
	return counts, min(wins, losses)
}

// steps estimates the work of convolving the weights.
func steps(counts map[int]int) int {
	var terms, total, squares int
	for weight, count := range counts {
		terms += min(count+1, int(trackedWidth*math.Sqrt(float64(count))/2))
		total += weight * count
		squares += weight * weight * count
	}
	return terms * min(total, int(trackedWidth*math.Sqrt(float64(squares))/2))
}

// distribution holds the chances of the whole numbers from first on.
type distribution struct {
	first   int
	chances []float64
	// dropped is the chance of the far lower tail, which is no longer tracked.
	dropped float64
}

// binomial returns the distribution of the number of heads among fair coins.
func binomial(coins int) distribution {
	chances := make([]float64, coins+1)
	// Working outwards from the middle, nothing overflows.
	chance, total := 1.0, 0.0
	for k := coins / 2; k >= 0; k-- {
		chances[k], chances[coins-k] = chance, chance
		chance *= float64(k) / float64(coins-k+1)
	}
	for _, chance := range chances {
		total += chance
	}
	for k := range chances {
		chances[k] /= total
	}
	return distribution{chances: chances}.trimmed()
}

// plus returns the distribution of d + weight × other.
func (d distribution) plus(other distribution, weight int) distribution {
	sum := distribution{
		first:   d.first + weight*other.first,
		chances: make([]float64, len(d.chances)+weight*(len(other.chances)-1)),
		dropped: d.dropped + other.dropped,
	}
	for k, factor := range other.chances {
		shifted := sum.chances[k*weight:][:len(d.chances)]
		for i, chance := range d.chances {
			shifted[i] += factor * chance
		}
	}
	return sum.trimmed()
}

// trimmed drops both far tails of a symmetric distribution.
func (d distribution) trimmed() distribution {
	for d.chances[0] < negligible {
		d.dropped += 2 * d.chances[0]
		d.chances = d.chances[1 : len(d.chances)-1]
		d.first++
	}
	return d
}

// atMost returns the chance of a value up to limit. All that was dropped counts, so it never errs low.
func (d distribution) atMost(limit int) float64 {
	chance := d.dropped
	for i := 0; i < len(d.chances) && d.first+i <= limit; i++ {
		chance += d.chances[i]
	}
	return chance
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func abs(n int) int { return max(n, -n) }
