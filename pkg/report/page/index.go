package page

import (
	"slices"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// Index answers the trial list's questions about all of a run's trials, for a server. It is safe for concurrent use.
type Index struct {
	run  *pb.Run
	rows []indexed
}

type indexed struct {
	// place is the task, variant, paraphrase and repeat, which give the list's order.
	place [4]int32
	trial *pb.Digest
}

// NewIndex keeps the digests, and changes none.
func NewIndex(run *pb.Run, digests []*pb.Digest) *Index {
	rows := make([]indexed, len(digests))
	for i, d := range digests {
		rows[i] = indexed{[4]int32{d.GetTask(), int32(analysis.VariantIndex(run, d)), d.GetParaphrase(), d.GetRepeat()}, d}
	}
	slices.SortFunc(rows, func(a, b indexed) int { return slices.Compare(a.place[:], b.place[:]) })
	return &Index{run, rows}
}

// Found is what the script's Source.trials returns.
type Found struct {
	Total int       `json:"total"`
	Rows  []Listing `json:"rows"`
}

// Find counts the trials that a filter matches, and returns at most limit of them, after the first from.
func (x *Index) Find(filter Filter, from, limit int) Found {
	found := Found{Rows: []Listing{}}
	for _, row := range x.rows {
		if !filter.Matches(filteredPart(row.trial, row.place[1])) {
			continue
		}
		if found.Total++; found.Total > from && len(found.Rows) < limit {
			found.Rows = append(found.Rows, listingOf(x.run, row.trial))
		}
	}
	return found
}
