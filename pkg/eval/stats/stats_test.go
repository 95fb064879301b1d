package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The expected figures in this file were worked out in Python: with SciPy's binomtest, beta, ttest_1samp and
// permutation_test, with NumPy's percentile, and for 3,000 tasks by counting in whole numbers.

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

func outOf(trials int, right ...int) []Score {
	scores := make([]Score, len(right))
	for i, r := range right {
		scores[i] = Score{r, trials}
	}
	return scores
}

func firstRight(right, tasks int) []Score {
	return slices.Concat(slices.Repeat(outOf(1, 1), right), slices.Repeat(outOf(1, 0), tasks-right))
}

func TestRateAgreesWithSciPy(t *testing.T) {
	for _, c := range []struct {
		scores []Score
		want   Estimate
	}{
		{firstRight(5, 6), Estimate{5.0 / 6, 0.3587654210025136, 0.9957892554855104}},
		{firstRight(6, 6), Estimate{1, 0.5407418735600995, 1}},
		{firstRight(0, 6), Estimate{0, 0, 0.45925812643990044}},
		{firstRight(39, 60), Estimate{0.65, 0.5159719906294332, 0.768673577851317}},
		{firstRight(8123, 10000), Estimate{0.8123, 0.8045063472266367, 0.8199113386945663}},
		{[]Score{{3, 5}, {10, 10}, {1, 5}, {0, 5}, {4, 5}, {5, 10}}, Estimate{
			3.1 / 6, 0.12727617288026996, 0.8907492951373943,
		}},
		// Repeating each task adds no tasks.
		{outOf(50, 50, 50, 50, 50, 50, 0), Estimate{5.0 / 6, 0.3587654210025136, 0.9957892554855104}},
		{nil, Estimate{0, 0, 1}},
	} {
		got := Rate(c.scores)
		near(t, "value", got.Value, c.want.Value)
		near(t, "low", got.Low, c.want.Low)
		near(t, "high", got.High, c.want.High)
	}
}

func TestPairAgreesWithSciPy(t *testing.T) {
	for _, c := range []struct {
		a, b   []Score
		want   Estimate
		record [3]int
		p      float64
	}{
		{firstRight(6, 6), firstRight(5, 6), Estimate{1.0 / 6, -0.41078068161361525, 0.6607806816136153}, [3]int{1, 5, 0}, 1},
		{firstRight(6, 6), firstRight(0, 6), Estimate{1, 0.158843937101804, 1}, [3]int{6, 0, 0}, 0.03125},
		{
			outOf(5, 5, 4, 5, 3, 2, 5, 4, 1, 5, 3, 4, 5), outOf(5, 3, 4, 1, 4, 0, 2, 2, 1, 4, 0, 5, 2),
			Estimate{0.3, -0.037887273702980395, 0.5521729879886946}, [3]int{8, 2, 2}, 0.01953125,
		},
		{
			[]Score{{2, 3}, {7, 7}, {1, 2}, {4, 5}, {9, 11}, {1, 1}, {3, 4}, {0, 2}, {5, 6}},
			[]Score{{1, 3}, {3, 7}, {2, 2}, {1, 5}, {2, 11}, {1, 2}, {2, 3}, {0, 2}, {1, 4}},
			Estimate{0.311976911976912, -0.13260310747372228, 0.6431107816177601}, [3]int{7, 1, 1}, 0.046875,
		},
	} {
		for _, got := range []Paired{Pair(c.a, c.b), Pair(c.b, c.a).Reversed()} {
			near(t, "difference", got.Difference.Value, c.want.Value)
			near(t, "low", got.Difference.Low, c.want.Low)
			near(t, "high", got.Difference.High, c.want.High)
			near(t, "p", got.P, c.p)
			if record := [3]int{got.Wins, got.Ties, got.Losses}; record != c.record {
				t.Errorf("wins, ties and losses = %v, want %v", record, c.record)
			}
		}
	}
}

// gapsOf makes so many wins and losses of 1/of, then of 2/of, and so on.
func gapsOf(of int, winsAndLosses ...[2]int) (gaps []fraction) {
	for i, counts := range winsAndLosses {
		gaps = slices.Concat(gaps, slices.Repeat([]fraction{{i + 1, of}}, counts[0]),
			slices.Repeat([]fraction{{-i - 1, of}}, counts[1]))
	}
	return gaps
}

func TestSignFlipIsExactOnThousandsOfTasks(t *testing.T) {
	near(t, "5,000 tasks", signFlip(gapsOf(1, [2]int{2600, 2400})), 0.004883649737517494)
	near(t, "3,000 tasks of 5 repeats", signFlip(gapsOf(5,
		[2]int{620, 560}, [2]int{400, 390}, [2]int{260, 240}, [2]int{150, 140}, [2]int{130, 110})), 0.04559483832020928)
	if p := signFlip(gapsOf(1, [2]int{10000, 0})); p <= 0 || p > 1e-20 {
		t.Errorf("10,000 wins give p = %g, want a tiny bound above zero", p)
	}
	near(t, "no gaps", signFlip(nil), 1)
}

func TestSignFlipAgreesWithTryingEverySign(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		gaps := make([]fraction, 1+random.IntN(11))
		var observed float64
		for i := range gaps {
			denominator := 1 + random.IntN(10)
			gaps[i] = fraction{(1 + random.IntN(denominator)) * (1 - 2*random.IntN(2)), denominator}
			observed += gaps[i].value()
		}
		extreme := 0
		for signs := range 1 << len(gaps) {
			var sum float64
			for i, gap := range gaps {
				sum += gap.value() * float64(1-2*(signs>>i&1))
			}
			if math.Abs(sum) >= math.Abs(observed)-1e-9 {
				extreme++
			}
		}
		near(t, "p", signFlip(gaps), float64(extreme)/float64(int(1)<<len(gaps)))
	}
}

// unlikeTasks has no small common denominator, so its weights are rounded.
func unlikeTasks(tasks int) (a, b []Score) {
	random := rand.New(rand.NewPCG(2, 2))
	for range tasks {
		trials := 1 + random.IntN(60)
		a, b = append(a, Score{random.IntN(trials + 1), trials}), append(b, Score{random.IntN(trials + 1), trials})
	}
	return a, b
}

func TestRoundedWeightsStayNearTheNormalLimit(t *testing.T) {
	got := Pair(unlikeTasks(10000))
	want := math.Erfc(math.Abs(got.Difference.Value) * math.Sqrt(10000/got.meanSquare/2))
	if math.Abs(got.P-want) > 0.05 {
		t.Errorf("p = %.4f, and the normal limit is %.4f", got.P, want)
	}
}

func TestEqualSumsDifferByExactlyZero(t *testing.T) {
	if got := Pair(outOf(10, 1, 2, 0), outOf(10, 0, 0, 3)); got.Difference.Value != 0 {
		t.Errorf("difference = %g", got.Difference.Value)
	}
}

func TestHolm(t *testing.T) {
	for i, got := range Holm([]float64{0.04, 0.01, 0.03, 0.6, 0.7}) {
		near(t, "adjusted p", got, []float64{0.12, 0.05, 0.12, 1, 1}[i])
	}
}

func TestPassK(t *testing.T) {
	scores := outOf(5, 5, 4, 2, 0)
	near(t, "pass^1", PassK(scores, 1), 11.0/20)
	near(t, "pass^2", PassK(scores, 2), (10.0+6+1)/10/4)
	near(t, "pass^5", PassK(scores, 5), 0.25)
}

func TestQuantileAgreesWithNumPy(t *testing.T) {
	values := []float64{0.2, 0.5, 1.1, 1.3, 2, 9.5}
	near(t, "median", Quantile(values, 0.5), 1.2)
	near(t, "p95", Quantile(values, 0.95), 7.625)
	near(t, "of one", Quantile(values[:1], 0.95), 0.2)
}

func TestFewestTasksIsWhereASweepBecomesSignificant(t *testing.T) {
	for comparisons := 1; comparisons <= 45; comparisons++ {
		sweep := func(tasks int) float64 {
			return Pair(firstRight(tasks, tasks), firstRight(0, tasks)).P * float64(comparisons)
		}
		if n := FewestTasks(comparisons); sweep(n) > Alpha || sweep(n-1) <= Alpha {
			t.Errorf("FewestTasks(%d) = %d", comparisons, n)
		}
	}
}

func BenchmarkPair(b *testing.B) {
	x, y := unlikeTasks(10000)
	b.Run("10000 unlike tasks", func(b *testing.B) {
		for b.Loop() {
			Pair(x, y)
		}
	})
	gaps := gapsOf(5, [2]int{1000, 1000}, [2]int{1000, 1000}, [2]int{1000, 1000}, [2]int{1000, 1000}, [2]int{1000, 1000})
	b.Run("10000 tasks of 5 repeats", func(b *testing.B) {
		for b.Loop() {
			signFlip(gaps)
		}
	})
}
