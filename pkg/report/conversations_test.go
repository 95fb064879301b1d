package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

// Two equal variants meet 20 conversations of one to six questions, which nearly always go right or wrong together.
func TestConversationsKeepFalseVerdictsAtFivePercent(t *testing.T) {
	const rounds, conversations, chance, apart = 600, 20, 0.6, 0.1
	random := rand.New(rand.NewPCG(19, 3))
	source := newFixture("single", "mas").Source
	var clustered, alone []*pb.Task
	for c := range conversations {
		for question := range 1 + c%6 {
			id := fmt.Sprint(c, "-", question)
			alone, clustered = append(alone, &pb.Task{Id: id}), append(clustered, &pb.Task{Id: id})
			if question > 0 {
				clustered[len(clustered)-1].ConversationId = fmt.Sprint(c, "-0")
			}
		}
	}
	var falseVerdicts, missedRates [2]float64
	for range rounds {
		var digests []*pb.Digest
		for _, variant := range []string{"single", "mas"} {
			var shared bool
			for i, task := range clustered {
				if task.GetConversationId() == "" {
					shared = random.Float64() < chance
				}
				right := shared
				if random.Float64() < apart {
					right = random.Float64() < chance
				}
				digests = append(digests, &pb.Digest{
					Seq: int32(len(digests)), Task: int32(i), Variant: variant, Model: "small", FinalSuccess: right,
					Outcome: map[bool]string{true: pb.Success, false: pb.SQLError}[right],
				})
			}
		}
		for i, tasks := range [][]*pb.Task{clustered, alone} {
			source.Tasks = tasks
			a, err := report.AnalyzeDigests(source, digests)
			must(t, err)
			if a.Verdict.Best != "" {
				falseVerdicts[i] += 1.0 / rounds
			}
			if rate := a.Variants[0].Final.Rate; chance < rate.Low || chance > rate.High {
				missedRates[i] += 1.0 / rounds
			}
		}
	}
	t.Logf("by conversation, then by task: false verdicts %.3f, intervals that miss %.3f", falseVerdicts, missedRates)
	most := stats.Alpha + 2*math.Sqrt(stats.Alpha*(1-stats.Alpha)/rounds)
	if falseVerdicts[0] > most || missedRates[0] > most || falseVerdicts[1] < 3*stats.Alpha {
		t.Error("want at most 5% by conversation, and far more by task")
	}
}

// A conversation of three questions must give the figures of one task with three repeats, and those must be what the
// formulas give for the tasks' own scores.
func TestAConversationIsOneTaskInEveryFigure(t *testing.T) {
	const single, mas = "3012330231", "3223333132"
	spread := func(digits string) (letters string, scores []stats.Score) {
		for _, digit := range digits {
			right := int(digit - '0')
			letters += strings.Repeat("r", right) + strings.Repeat("w", 3-right)
			scores = append(scores, stats.Score{Right: right, Trials: 3})
		}
		return letters, scores
	}
	singleReplies, singleScores := spread(single)
	masReplies, masScores := spread(mas)
	talk := replying(strings.Repeat("aff", 10), "single:"+singleReplies, "mas:"+masReplies).analyze(t)
	repeated := scored(3, "single:"+single, "mas:"+mas).analyze(t)
	for _, a := range []*report.Analysis{talk, repeated} {
		if a.Variants[0].Final.Rate != stats.Rate(singleScores) || a.Variants[1].First.Rate != stats.Rate(masScores) ||
			a.Pairs[0].Paired != stats.Pair(masScores, singleScores) || a.Coverage.Clusters != 10 {
			t.Errorf("got %+v and %+v", a.Variants[0].Final, a.Pairs[0])
		}
	}
	want := strings.ReplaceAll(repeated.Verdict.Details[0], " tasks ", " conversations ")
	if diff := cmp.Diff(want, talk.Verdict.Details[0]); diff != "" {
		t.Error(diff)
	}
	says(t, printed(t, talk), "30 tasks in 10 conversations cannot rank", "So 30 tasks make 10 such clusters.")
}

func TestOneLongConversationDecidesNothing(t *testing.T) {
	kinds, right := "a"+strings.Repeat("f", 11)+strings.Repeat("a", 9), strings.Repeat("r", 21)
	lost := strings.Repeat("w", 12) + right[12:]
	f := replying(kinds, "single:"+lost, "mas:"+right)
	a := f.analyze(t)
	says(t, printed(t, a), "21 tasks in 10 conversations cannot rank", "9/21 of single is 43% of its trials, but its "+
		"rate is 90%")
	must(t, a.FailUnder(report.Threshold{Rate: 0.9}))

	// The conversation's first task need not be in the run.
	f.Tasks[0].ConversationId, f.Tasks[0].Id = "T1", "another"
	if got := f.analyze(t).Coverage.Clusters; got != 10 {
		t.Errorf("%d clusters", got)
	}

	// It is one cluster even if only one of two runs has it as a conversation.
	plain := strings.Repeat("a", 21)
	for _, sides := range [][2]string{{kinds, kinds}, {kinds, plain}, {plain, kinds}} {
		c := report.Compare(replying(sides[0], "mas:"+right).analyze(t), replying(sides[1], "mas:"+lost).analyze(t))
		says(t, printed(t, c), "21 common tasks in 10 conversations cannot tell these runs apart", "0/9/1")
		must(t, c.Regression())
	}
	c := report.Compare(replying(plain, "mas:"+right).analyze(t), replying(plain, "mas:"+lost).analyze(t))
	if c.Regression() == nil {
		t.Error("twelve tasks that stand alone were lost, and the gate passed")
	}
}

func TestTasksThatMoveWithinAConversationAreListed(t *testing.T) {
	c := report.Compare(replying("af", "mas:rw").analyze(t), replying("af", "mas:wr").analyze(t))
	if change := c.Changes[0]; change.Ties != 1 || !slices.Equal(change.Worsened, []string{"T1"}) {
		t.Errorf("got %+v", change)
	}
	says(t, printed(t, c), "Worse on Better on mas T1 T2", "!No score changed")
}
