package analysis

import (
	"maps"
	"slices"

	"github.com/masbench/masbench/pkg/eval/stats"
	"github.com/masbench/masbench/proto/pb"
)

// Faithfulness is what people made of a sample of a variant's summaries, read with no variant's name or grade.
type Faithfulness struct {
	// Summaries that were marked faithful or unfaithful.
	Read     int `json:"read"`
	Faithful int `json:"faithful"`
	// Summaries that were shown and passed over. They are not among those read.
	Skipped int `json:"skipped"`
	// Tasks with a summary that was read.
	Tasks int `json:"tasks"`
	// The mean over those tasks of each one's share of faithful summaries. A conversation counts as one task.
	Rate stats.Estimate `json:"rate"`
}

// readingTally gathers the marks of one variant's summaries.
type readingTally struct {
	byTask  map[int32]stats.Score
	skipped int
}

func (t *readingTally) add(mark string, task int32) {
	switch mark {
	case pb.Skipped:
		t.skipped++
	case pb.Faithful, pb.Unfaithful:
		if t.byTask == nil {
			t.byTask = map[int32]stats.Score{}
		}
		score := t.byTask[task]
		t.byTask[task] = stats.Score{Right: score.Right + one(mark == pb.Faithful), Trials: score.Trials + 1}
	}
}

// finish returns nil if no summary was read.
func (t *readingTally) finish(tasks []TaskScore) *Faithfulness {
	if len(t.byTask) == 0 {
		return nil
	}
	f := &Faithfulness{Skipped: t.skipped, Tasks: len(t.byTask)}
	var read []TaskScore
	for _, task := range slices.Sorted(maps.Keys(t.byTask)) {
		score := t.byTask[task]
		f.Read, f.Faithful = f.Read+score.Trials, f.Faithful+score.Right
		read = append(read, TaskScore{Trials: int32(score.Trials), Final: int32(score.Right), cluster: tasks[task].cluster})
	}
	f.Rate = stats.Rate(scores(read, finalRight))
	return f
}

// SummariesRead reports whether a person has marked any compared trial's summary as faithful or not.
func (a *Analysis) SummariesRead() bool {
	return slices.ContainsFunc(a.Variants, func(v *Variant) bool { return v.Faithfulness != nil })
}

func (a *Analysis) proseNote() string {
	note := "The meaning of a summary's prose is not graded: only the table, the chart kind and the cited value are. "
	if a.TablesOnly {
		note = "The meaning of a summary's prose is not graded: only the table is. "
	}
	if a.SummariesRead() {
		return note + "The share of faithful summaries comes from a person's blind reading, and changes no score."
	}
	return note + "To judge it, read a blind sample under Summaries in `masbench view`."
}
