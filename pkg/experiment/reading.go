package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// Reading is a stored experiment opened for a blind reading of its summaries. Marks are stored with the run, and change
// no grade. It is not safe for concurrent use.
type Reading struct {
	client  *Client
	run, by string
	// order has the compared trials that have a summary, and marks the mark of each that has one, by their seqs.
	order []review.Summary
	marks map[int32]string
}

// Unread is a summary as a reader is shown it. It names no variant, and has no query and no grade.
type Unread struct {
	// Place and Key are what Mark takes.
	Place                    int
	Key                      string
	Question, Hints, Summary string
	Table                    *pb.Table
	Statistics               *pb.Statistics
	// Conversation is what the question follows.
	Conversation []*pb.EarlierQuestion
}

// Reading opens a run's summaries, in the order of review.ReadingOrder. It takes the digests of the run's trials and
// their analysis, and changes nothing.
func (c *Client) Reading(ctx context.Context, a *report.Analysis, digests []*pb.Digest) *Reading {
	r := &Reading{client: c, run: a.Run.GetId(), by: c.userName(ctx, ""), marks: map[int32]string{}}
	for _, d := range digests {
		if d.GetSummarized() && a.InComparison(d.GetSeq()) {
			r.order = append(r.order, review.Summary{
				Seq: d.GetSeq(), Variant: analysis.VariantIndex(a.Run, d), Task: a.Tasks[d.GetTask()].GetId(),
				Paraphrase: d.GetParaphrase(), Repeat: d.GetRepeat(),
			})
			r.marks[d.GetSeq()] = d.GetMark()
		}
	}
	r.order = review.ReadingOrder(r.order, a.Run.GetSeed())
	return r
}

// Progress counts the summaries that have been read, those that were skipped, and all that there are.
func (r *Reading) Progress() (read, skipped, all int) {
	for _, s := range r.order {
		switch r.marks[s.Seq] {
		case pb.Faithful, pb.Unfaithful:
			read++
		case pb.Skipped:
			skipped++
		}
	}
	return read, skipped, len(r.order)
}

// Next returns the first summary that has no mark, or nil if there is none.
func (r *Reading) Next(ctx context.Context) (*Unread, error) {
	for place, s := range r.order {
		if r.marks[s.Seq] != "" {
			continue
		}
		trial, err := r.client.db.Trial(ctx, r.run, s.Seq)
		if err != nil {
			return nil, err
		}
		// Someone else may have read it since, or dropped its task.
		r.marks[s.Seq] = trial.GetReading().GetMark()
		if answer := review.Summarized(trial); answer != nil && r.marks[s.Seq] == "" && trial.GetOutcome() != pb.Excluded {
			return &Unread{
				Place: place, Key: summaryKey(trial), Question: trial.GetBoard().GetQuestion(), Hints: trial.GetBoard().GetHints(),
				Summary: answer.GetReport().GetSummary(), Table: answer.GetTable(), Statistics: answer.GetStatistics(),
				Conversation: trial.GetBoard().GetConversation(),
			}, nil
		}
	}
	return nil, nil
}

// summaryKey tells a summary from any other that might come to stand in its place.
func summaryKey(trial *pb.Trial) string {
	sum := sha256.Sum256(fmt.Append(nil, trial.GetSeq(), " ", review.Summarized(trial).GetReport().GetSummary()))
	return hex.EncodeToString(sum[:16])
}

// Mark changes the mark of a summary that Next returned, from one to another. Each is pb.Faithful, pb.Unfaithful,
// pb.Skipped or "" for none. It reports false, and changes nothing, if that summary is no longer there with that mark.
func (r *Reading) Mark(ctx context.Context, place int, key, from, to string) (marked bool, err error) {
	if !slices.Contains([]string{pb.Faithful, pb.Unfaithful, pb.Skipped, ""}, to) {
		return false, usererr.New("a summary is marked %s, %s or %s", pb.Faithful, pb.Unfaithful, pb.Skipped)
	} else if place < 0 || place >= len(r.order) {
		return false, nil
	}
	s := r.order[place]
	err = r.client.db.ChangeTrial(ctx, r.run, s.Seq, s.Task, func(trial *pb.Trial) bool {
		marked = summaryKey(trial) == key && trial.GetReading().GetMark() == from
		if trial.Reading = nil; to != "" {
			trial.Reading = &pb.Reading{Mark: to, By: r.by, At: time.Now().UTC().Format(time.RFC3339)}
		}
		return marked
	})
	if err != nil || !marked {
		return false, err
	}
	r.marks[s.Seq] = to
	return true, nil
}
