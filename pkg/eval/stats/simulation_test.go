package stats

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

var rounds = flag.Int("rounds", 1000, "simulated runs for each figure")

// margin is three standard errors of a simulated share.
func margin(share float64) float64 { return 3 * math.Sqrt(share*(1-share)/float64(*rounds)) }

// world makes up runs. Two trials of one task and variant have the given correlation: at 0 all tasks are alike,
// and at 1 each is all-or-nothing.
type world struct {
	tasks, repeats int
	correlation    float64
	random         *rand.Rand
}

func (w world) String() string {
	return fmt.Sprintf("%d tasks, %d repeats, correlation %.1f", w.tasks, w.repeats, w.correlation)
}

func worlds() []world {
	var all []world
	for _, tasks := range []int{6, 20, 60} {
		// With one repeat, the correlation changes nothing.
		all = append(all, world{tasks: tasks, repeats: 1})
		for _, correlation := range []float64{0, 0.3, 0.6, 1} {
			all = append(all, world{tasks: tasks, repeats: 5, correlation: correlation})
		}
	}
	for i := range all {
		all[i].random = rand.New(rand.NewPCG(42, uint64(i)))
	}
	return all
}

// chances draws each task's chance of success, for a variant with the given mean.
func (w world) chances(mean float64) []float64 {
	chances := make([]float64, w.tasks)
	for i := range chances {
		switch w.correlation {
		case 0:
			chances[i] = mean
		case 1:
			chances[i] = distuv.Bernoulli{P: mean, Src: w.random}.Rand()
		default:
			size := 1/w.correlation - 1
			chances[i] = distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size, Src: w.random}.Rand()
		}
	}
	return chances
}

func (w world) run(chances []float64) []Score {
	scores := make([]Score, len(chances))
	for i, chance := range chances {
		scores[i].Trials = w.repeats
		for range w.repeats {
			if w.random.Float64() < chance {
				scores[i].Right++
			}
		}
	}
	return scores
}

func shareOf(happens func() bool) float64 {
	times := 0
	for range *rounds {
		if happens() {
			times++
		}
	}
	return float64(times) / float64(*rounds)
}

func covers(e Estimate, truth float64) bool { return e.Low <= truth && truth <= e.High }

func TestIntervalsCoverTheTruth(t *testing.T) {
	lowest := map[string]float64{"rate": 1, "difference": 1}
	check := func(what string, w world, truth any, covered func() bool) {
		coverage := shareOf(covered)
		if lowest[what] = min(lowest[what], coverage); coverage < 0.94-margin(0.94) {
			t.Errorf("%v: the interval of a %s of %v covers %.1f%%", w, what, truth, 100*coverage)
		}
	}
	for _, w := range worlds() {
		for _, mean := range []float64{0.5, 0.8, 0.95} {
			check("rate", w, mean, func() bool { return covers(Rate(w.run(w.chances(mean))), mean) })
		}
		for _, means := range [][2]float64{{0.5, 0.5}, {0.65, 0.35}, {0.95, 0.85}, {0.9, 0.2}} {
			check("difference", w, means, func() bool {
				return covers(Pair(w.run(w.chances(means[0])), w.run(w.chances(means[1]))).Difference, means[0]-means[1])
			})
		}
		// One variant is the other, but for a tenth of the tasks, which it always fails. Most small runs show no gap at all.
		check("difference", w, "a few tasks", func() bool {
			better := w.chances(0.9)
			worse := slices.Clone(better)
			for i := range worse {
				worse[i] *= distuv.Bernoulli{P: 0.9, Src: w.random}.Rand()
			}
			return covers(Pair(w.run(better), w.run(worse)).Difference, 0.09)
		})
	}
	t.Logf("lowest coverage: %v", lowest)
}

func TestEqualVariantsAreSeldomCalledBetter(t *testing.T) {
	highest := 0.0
	for _, w := range worlds() {
		for _, variants := range []int{2, 3} {
			for _, sameHardTasks := range []bool{false, true} {
				found := shareOf(func() bool { return anyBetter(w, variants, sameHardTasks) })
				if highest = max(highest, found); found > Alpha+margin(Alpha) {
					t.Errorf("%v: one of %d equal variants is called better %.1f%% of the time", w, variants, 100*found)
				}
			}
		}
	}
	t.Logf("most false findings: %.1f%%", 100*highest)
}

func anyBetter(w world, variants int, sameHardTasks bool) bool {
	var runs [][]Score
	var p []float64
	chances := w.chances(0.6)
	for range variants {
		if !sameHardTasks {
			chances = w.chances(0.6)
		}
		scores := w.run(chances)
		for _, other := range runs {
			p = append(p, Pair(scores, other).P)
		}
		runs = append(runs, scores)
	}
	return slices.Min(Holm(p)) <= Alpha
}

func TestARealGapIsFound(t *testing.T) {
	for _, w := range worlds() {
		if w.tasks != 60 || w.repeats != 5 || w.correlation > 0.6 {
			continue
		}
		found := shareOf(func() bool {
			pair := Pair(w.run(w.chances(0.65)), w.run(w.chances(0.35)))
			return pair.P <= Alpha && pair.Difference.Value > 0
		})
		if t.Logf("%v: found %.1f%%", w, 100*found); found < 0.9 {
			t.Errorf("%v: 65%% against 35%% is found %.1f%% of the time", w, 100*found)
		}
	}
}

func TestTasksNeededGivesAboutThePowerItPlansFor(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for _, c := range []struct {
		a, b        []Score
		comparisons int
	}{
		{firstRight(6, 6), firstRight(5, 6), 3},
		{outOf(1, 1, 1, 1, 0, 1, 0, 1, 1, 0, 1), outOf(1, 0, 0, 0, 1, 1, 0, 1, 1, 0, 1), 1},
		{outOf(5, 5, 4, 2, 3, 1, 5), outOf(5, 3, 4, 3, 1, 2, 4), 3},
	} {
		tasks, _ := Pair(c.a, c.b).TasksNeeded(c.comparisons)
		a, b := make([]Score, tasks), make([]Score, tasks)
		found := shareOf(func() bool {
			for i := range tasks {
				drawn := random.IntN(len(c.a))
				a[i], b[i] = c.a[drawn], c.b[drawn]
			}
			return Pair(a, b).P*float64(c.comparisons) <= Alpha
		})
		if t.Logf("%d tasks find the gap %.1f%% of the time", tasks, 100*found); found < 0.75 || found > 0.95 {
			t.Error("want about 80%")
		}
	}
}
