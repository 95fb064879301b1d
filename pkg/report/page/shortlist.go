package page

import (
	"cmp"
	"io"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// Spool is a temporary file.
type Spool interface {
	io.Writer
	io.ReaderAt
}

// shortlist sets aside the trials that may deserve a transcript in the page. Which do is known only at the end, when
// it is clear on which tasks the variants disagree.
type shortlist struct {
	spool   Spool
	size    int64
	entries []entry
	seen    map[side]bool
	// others counts the entries that are not the first of their side, by whether they failed.
	others map[bool]int
}

// side is a variant's right trials of a task, or its failed ones.
type side struct {
	task, variant int32
	failed        bool
}

type entry struct {
	side
	first      bool
	at, length int64
}

func newShortlist(spool Spool) *shortlist {
	return &shortlist{spool: spool, seen: map[side]bool{}, others: map[bool]int{}}
}

func (s *shortlist) add(row Listing, trial *pb.Trial) error {
	e := entry{side: side{row.Task, row.Variant, row.failed()}, at: s.size}
	if e.first = !s.seen[e.side] && (e.failed || row.Outcome == pb.Success); e.first {
		s.seen[e.side] = true
	} else if s.others[e.failed]++; s.others[e.failed] > maxTranscripts {
		return nil
	}
	stored, err := proto.Marshal(trial)
	if err != nil {
		return err
	}
	e.length = int64(len(stored))
	s.entries, s.size = append(s.entries, e), s.size+e.length
	_, err = s.spool.Write(stored)
	return err
}

// best yields the trials, those that a reader is likeliest to open first.
func (s *shortlist) best(a *analysis.Analysis) iter.Seq2[*pb.Trial, error] {
	return func(yield func(*pb.Trial, error) bool) {
		for _, e := range s.ranked(a) {
			stored, trial := make([]byte, e.length), &pb.Trial{}
			_, err := io.ReadFull(io.NewSectionReader(s.spool, e.at, e.length), stored)
			if !yield(trial, cmp.Or(err, proto.Unmarshal(stored, trial))) {
				return
			}
		}
	}
}

// The kinds of trial, in the order that they get a transcript.
const (
	// The best variant's right trial and the worst one's failure, of a task that is in doubt or disputed.
	exemplary = iota
	// Any variant's first right or failed trial of such a task.
	disputed
	firstFailure
	firstSuccess
	otherFailure
	other
)

func (s *shortlist) ranked(a *analysis.Analysis) []entry {
	interest := interestOf(a)
	// fit is higher for a better example: a right trial of a variant that does well, or a failure of one that does not.
	fit := func(e entry) int32 {
		if len(a.Variants) == 0 {
			return 0
		} else if e.failed {
			return -a.Variants[e.variant].ByTask[e.task].Final
		}
		return a.Variants[e.variant].ByTask[e.task].Final
	}
	examples := map[side]entry{}
	for _, e := range s.entries {
		key := side{task: e.task, failed: e.failed}
		if old, ok := examples[key]; e.first && (!ok || fit(e) > fit(old)) {
			examples[key] = e
		}
	}
	var kinds [other + 1][]entry
	for _, e := range s.entries {
		kind := other
		switch {
		case interest[e.task] > 0 && e == examples[side{task: e.task, failed: e.failed}]:
			kind = exemplary
		case interest[e.task] > 0 && e.first:
			kind = disputed
		case e.first && e.failed:
			kind = firstFailure
		case e.first:
			kind = firstSuccess
		case e.failed:
			kind = otherFailure
		}
		kinds[kind] = append(kinds[kind], e)
	}
	for _, entries := range kinds {
		slices.SortStableFunc(entries, func(x, y entry) int {
			return cmp.Or(cmp.Compare(interest[y.task], interest[x.task]), cmp.Compare(x.task, y.task))
		})
	}
	return slices.Concat(kinds[:]...)
}

// interestOf scores each task: highest if it is in doubt or was decided on, then by how far the variants disagree.
// It is zero if all of its trials are right, or all wrong.
func interestOf(a *analysis.Analysis) []float64 {
	const mixed, reviewed = 1, 2
	interest := make([]float64, len(a.Tasks))
	for i, task := range a.Tasks {
		var trials, most, least int32
		for j, variant := range a.Variants {
			score := variant.ByTask[i]
			if j == 0 {
				trials, least = score.Trials, score.Final
			}
			most, least = max(most, score.Final), min(least, score.Final)
		}
		if most > 0 && least < trials {
			interest[i] = mixed + float64(most-least)/float64(trials)
		}
		if slices.ContainsFunc(task.GetReview().GetDecisions(), func(d *pb.Decision) bool { return d.GetTask() != "" }) {
			interest[i] += reviewed
		}
	}
	for _, item := range a.Doubt.Queue {
		if item.InDoubt {
			interest[item.Index] += reviewed
		}
	}
	return interest
}
