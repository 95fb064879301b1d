package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/masbench/masbench/proto/pb"
)

// Summary is the place in a run of a trial whose answer has a summary.
type Summary struct {
	Seq int32
	// Variant is an index, and Task an id.
	Variant            int
	Task               string
	Paraphrase, Repeat int32
}

// Summarized returns a trial's answer if that has a summary, and a table to read it against. Otherwise it returns nil.
func Summarized(trial *pb.Trial) *pb.Candidate {
	answer, _ := last(trial)
	if answer.GetReport().GetSummary() == "" || answer.GetTable() == nil {
		return nil
	}
	return answer
}

// ReadingOrder returns the order in which to read summaries, so that wherever a reader stops they have read a fair
// sample. It goes in rounds, each shuffled, with one summary of every variant that has any left. A variant's summaries
// cover its tasks once before any task comes again, and the tasks that most variants share come first, in one random
// order for all. The order depends on the seed, and not on grades, marks or the order given.
func ReadingOrder(summaries []Summary, seed int64) []Summary {
	draw := func(of ...any) uint64 { return xxhash.Sum64String(fmt.Sprintln(seed, of)) }
	type entry struct {
		Summary
		// nth counts the earlier summaries of its variant and task, and round those of its variant.
		nth, round int
		// shared counts the variants that have an nth summary of its task.
		shared int
		// These put in order the tasks, the trials of a task, and the variants in a round.
		taskDraw, trialDraw, roundDraw uint64
	}
	entries := make([]*entry, len(summaries))
	for i, s := range summaries {
		entries[i] = &entry{Summary: s, taskDraw: draw(s.Task), trialDraw: draw(s.Task, s.Paraphrase, s.Repeat)}
	}
	type slot struct {
		task   string
		number int
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.trialDraw, b.trialDraw) })
	ofVariant, sharedBy := map[slot]int{}, map[slot]int{}
	for _, e := range entries {
		e.nth = ofVariant[slot{e.Task, e.Variant}]
		ofVariant[slot{e.Task, e.Variant}]++
		sharedBy[slot{e.Task, e.nth}]++
	}
	for _, e := range entries {
		e.shared = sharedBy[slot{e.Task, e.nth}]
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(a.nth-b.nth, b.shared-a.shared, cmp.Compare(a.taskDraw, b.taskDraw))
	})
	rounds := map[int]int{}
	for _, e := range entries {
		e.round, e.roundDraw = rounds[e.Variant], draw(rounds[e.Variant], e.Variant)
		rounds[e.Variant]++
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(a.round-b.round, cmp.Compare(a.roundDraw, b.roundDraw))
	})
	ordered := make([]Summary, len(entries))
	for i, e := range entries {
		ordered[i] = e.Summary
	}
	return ordered
}
