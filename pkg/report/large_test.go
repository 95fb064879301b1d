package report_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// large streams a run of two variants whose calls have 1 KB of their own text. Each trial is made when it is asked for.
func large(tasks, repeats int) report.Source {
	f := newFixture("single", "mas")
	for i := range tasks {
		f.Tasks = append(f.Tasks, &pb.Task{
			Id: fmt.Sprint("T", i+1), Question: fmt.Sprintf("What is the revenue of shop %d by region?", i+1),
			Expected: rows("Kazan=513.57", "Moscow=357.86", "Tula=218.57"),
		})
	}
	trials := int32(2 * tasks * repeats)
	f.Run.Repeats, f.State.Planned, f.State.Stored = int32(repeats), trials, trials
	prompt := strings.Repeat("A line of the \"prompt\", as long as most are.\n", 23)
	good, bad := right(f.Tasks[0]), wrong(f.Tasks[0])
	f.Trials = func(yield func(*pb.Trial, error) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for seq := range int(trials) {
			variant, chance, attempt := []string{"single", "mas"}[seq%2], []float64{0.6, 0.8}[seq%2], bad
			if random.Float64() < chance {
				attempt = good
			}
			trial := trialOf(seq/2%tasks, variant, rolesOf[variant], attempt)
			trial.Seq, trial.Repeat, trial.Board.Question = int32(seq), int32(seq/2/tasks+1),
				f.Tasks[trial.GetTask()].GetQuestion()
			for _, exchange := range trial.GetBoard().GetLog().GetExchanges() {
				exchange.Messages[1].Content = strings.Clone(prompt)
			}
			if !yield(trial, nil) {
				return
			}
		}
	}
	return f.Source
}

// heldAfterLastTrial returns the bytes that Write keeps alive once it has seen every trial.
func heldAfterLastTrial(t testing.TB, dir string, source report.Source) int64 {
	live := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	held, trials := -live(), source.Trials
	source.Trials = func(yield func(*pb.Trial, error) bool) {
		trials(yield)
		held += live()
	}
	_, err := report.Write(dir, source)
	must(t, err)
	return held
}

func TestMemoryBarelyGrowsWithTrials(t *testing.T) {
	few, many := heldAfterLastTrial(t, t.TempDir(), large(100, 50)), heldAfterLastTrial(t, t.TempDir(), large(100, 100))
	if each := (many - few) / 10_000; few > 20<<20 || each > 100 {
		t.Errorf("10,000 trials hold %d bytes, and each further one %d", few, each)
	}
}

func BenchmarkWrite(b *testing.B) {
	b.Run("demo", func(b *testing.B) {
		source := demo().source()
		for b.Loop() {
			_, err := report.Write(b.TempDir(), source)
			must(b, err)
		}
	})
	for _, size := range []struct{ tasks, repeats int }{{100, 50}, {100, 500}, {10_000, 5}} {
		trials := 2 * size.tasks * size.repeats
		b.Run(fmt.Sprintf("%d trials of %d tasks", trials, size.tasks), func(b *testing.B) {
			source := large(size.tasks, size.repeats)
			var held int64
			for b.Loop() {
				held = heldAfterLastTrial(b, b.TempDir(), source)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*trials), "µs/trial")
			b.ReportMetric(float64(held)/1e6, "MB-held")
		})
	}
}
