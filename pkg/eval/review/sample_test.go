package review_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/masbench/masbench/pkg/eval/review"
)

// summariesOf has two repeats of 40 tasks in three variants. Variant 2 wrote none on the first ten tasks.
func summariesOf() (all []review.Summary) {
	for task := range 40 {
		for variant := range 3 {
			for repeat := int32(1); repeat <= 2 && (variant < 2 || task >= 10); repeat++ {
				all = append(all, review.Summary{Seq: int32(len(all)), Variant: variant, Task: fmt.Sprint(task), Repeat: repeat})
			}
		}
	}
	return all
}

func TestEveryPrefixOfTheReadingOrderIsFair(t *testing.T) {
	all := summariesOf()
	order := review.ReadingOrder(all, 42)
	bySeq := func(a, b review.Summary) int { return int(a.Seq - b.Seq) }
	if !slices.Equal(all, slices.SortedFunc(slices.Values(order), bySeq)) {
		t.Fatal("the order does not have each summary once")
	}
	counts, tasks, first := make([]int, 3), map[string]bool{}, map[int]int{}
	for i, s := range order[:3*60] {
		if counts[s.Variant]++; slices.Max(counts)-slices.Min(counts) > 1 {
			t.Fatalf("after %d summaries the variants have %v", i+1, counts)
		}
		if opener := order[i-i%3]; i < 3*30 && (s.Task != opener.Task || s.Repeat != opener.Repeat) {
			t.Errorf("round %d has %v and %v, while there are tasks that all share", i/3, opener, s)
		}
		if i < 3*40 && s.Variant == 0 {
			tasks[s.Task] = true
		}
		if i%3 == 0 {
			first[s.Variant]++
		}
	}
	if len(tasks) != 40 {
		t.Errorf("a variant's first 40 summaries are of %d tasks", len(tasks))
	}
	if len(first) < 3 || slices.Max(slices.Collect(maps.Values(first))) > 32 {
		t.Errorf("a place in a round gives the variant away: they open %v of 60", first)
	}
}

func TestTheReadingOrderFollowsTheSeedAlone(t *testing.T) {
	all := summariesOf()
	order := review.ReadingOrder(all, 42)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	if !slices.Equal(order, review.ReadingOrder(all, 42)) || slices.Equal(order, review.ReadingOrder(all, 43)) {
		t.Error("the order depends on the trials' order, or not on the seed")
	}
}
