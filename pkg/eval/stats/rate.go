// Package stats estimates and compares success rates with the task as the unit. A task's repeats and paraphrases
// are one cluster: they sharpen its score and never add to the sample size. A caller gives a conversation as one task.
// docs/statistics.md gives the methods.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the error rate of every interval and test: intervals are 95% and tests are two-sided.
const Alpha = 0.05

// Score is one task's result: Right trials out of Trials, which must be at least 1.
type Score struct{ Right, Trials int }

// Share returns the part of the trials that were right.
func (s Score) Share() float64 { return float64(s.Right) / float64(s.Trials) }

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// Rate returns the mean of the tasks' shares, with the Clopper-Pearson interval for that many tasks.
// That treats each task as all-or-nothing, the greatest variance that a share can have.
// With no tasks, the interval is 0 to 1.
func Rate(scores []Score) Estimate {
	rate := Estimate{High: 1}
	if len(scores) == 0 {
		return rate
	}
	var right float64
	for _, score := range scores {
		right += score.Share()
	}
	tasks := float64(len(scores))
	rate.Value = right / tasks
	if right > 0 {
		rate.Low = mathext.InvRegIncBeta(right, tasks-right+1, Alpha/2)
	}
	if right < tasks {
		rate.High = mathext.InvRegIncBeta(right+1, tasks-right, 1-Alpha/2)
	}
	return rate
}

// PassK returns pass^k: the chance that k trials of one task are all right, averaged over the tasks.
// The estimate is unbiased. There must be a task, and each must have at least k trials.
func PassK(scores []Score, k int) float64 {
	var sum float64
	for _, score := range scores {
		chance := 1.0
		for drawn := range k {
			chance *= float64(max(score.Right-drawn, 0)) / float64(score.Trials-drawn)
		}
		sum += chance
	}
	return sum / float64(len(scores))
}

// Quantile returns the q-quantile of sorted values, of which there must be some, interpolating between
// neighbours as spreadsheets, R and NumPy do.
func Quantile(sorted []float64, q float64) float64 {
	whole, part := math.Modf(q * float64(len(sorted)-1))
	below := int(whole)
	above := min(below+1, len(sorted)-1)
	return sorted[below] + part*(sorted[above]-sorted[below])
}
