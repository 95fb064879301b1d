// Package plan turns a suite into a run: its databases, briefs, limits and order of trials.
package plan

import (
	"crypto/rand"
	"encoding/hex"
	"iter"
	mathrand "math/rand/v2"
	"time"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

const mostTrials = 10_000_000

// CheckSize refuses a run with more trials than masbench plans.
func CheckSize(run *pb.Run, tasks []*pb.Task) error {
	if trials := CountTrials(run, tasks); trials > mostTrials {
		return usererr.New("that makes %d trials, and a run holds at most %d: lower --repeat", trials, mostTrials)
	}
	return nil
}

// NewID returns a run's id: when it began, in UTC, and a random tail. It is safe in a NATS subject and key.
func NewID(now time.Time) string {
	var tail [3]byte
	_, _ = rand.Read(tail[:]) // It never fails.
	return now.UTC().Format("20060102-150405-") + hex.EncodeToString(tail[:])
}

// Trials yields the trials that workers run, from one repeat to the last, in the order of admission. Repeats come in
// turn. In each, the questions are shuffled, and so are each question's variants, which stay together: they meet the
// same conditions at the provider, and a run that stops early is still paired.
func Trials(run *pb.Run, tasks []*pb.Task, firstRepeat int32) iter.Seq[store.Planned] {
	return func(yield func(store.Planned) bool) {
		for repeat := firstRepeat; repeat <= run.GetRepeats(); repeat++ {
			// A repeat's order depends on the seed alone, so a run that is extended is the run that would have been planned.
			random := mathrand.New(mathrand.NewPCG(uint64(run.GetSeed()), uint64(repeat)))
			questions, variants := questionsOf(tasks), variantsToRun(run)
			shuffle(random, questions)
			for _, question := range questions {
				shuffle(random, variants)
				for _, trial := range variants {
					trial.Task, trial.Paraphrase, trial.Repeat = question.Task, question.Paraphrase, repeat
					if !yield(trial) {
						return
					}
				}
			}
		}
	}
}

// CountTrials returns how many trials Trials yields from the first repeat.
func CountTrials(run *pb.Run, tasks []*pb.Task) int64 {
	return TrialsPerVariant(run, tasks) * int64(len(variantsToRun(run)))
}

func variantsToRun(run *pb.Run) (variants []store.Planned) {
	for i, variant := range run.GetVariants() {
		if !variant.FromFile() {
			variants = append(variants, store.Planned{Variant: int32(i)})
		}
	}
	return variants
}

// TrialsPerVariant returns how many trials each variant has whose answers are not in a file.
func TrialsPerVariant(run *pb.Run, tasks []*pb.Task) int64 {
	return int64(len(questionsOf(tasks))) * int64(run.GetRepeats())
}

func shuffle(random *mathrand.Rand, trials []store.Planned) {
	random.Shuffle(len(trials), func(i, j int) { trials[i], trials[j] = trials[j], trials[i] })
}

func questionsOf(tasks []*pb.Task) (questions []store.Planned) {
	for i, task := range tasks {
		if task.Excluded() != "" {
			continue // More repeats would be paid for, and in no figure.
		}
		for paraphrase := range len(task.GetParaphrases()) + 1 {
			questions = append(questions, store.Planned{Task: int32(i), Paraphrase: int32(paraphrase)})
		}
	}
	return questions
}
