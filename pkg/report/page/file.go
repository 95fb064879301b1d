package page

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/proto/pb"
)

// The most that report.html holds.
const (
	maxListed          = 200_000
	maxReasonBytes     = 4 << 20
	maxTranscripts     = 1000
	maxTranscriptBytes = 32 << 20
)

// File gathers the trials that report.html will hold. Its memory is bounded.
type File struct {
	run    *pb.Run
	briefs []*pb.Brief
	listed packedListings
	kept   *shortlist
}

// NewFile starts a run's report.html. It sets trials aside in the spool, which must be empty.
func NewFile(run *pb.Run, briefs []*pb.Brief, spool Spool) *File {
	return &File{run: run, briefs: briefs, listed: packedListings{numbers: map[string]int32{}}, kept: newShortlist(spool)}
}

// Add takes a trial.
func (f *File) Add(trial *pb.Trial) error {
	if len(f.listed.Rows) == maxListed {
		return nil
	}
	row := ListingOf(f.run, trial)
	f.listed.add(row)
	return f.kept.add(row, trial)
}

// Write writes the page.
func (f *File) Write(w io.Writer, a *analysis.Analysis) error {
	var (
		embedded []embeddedJSON
		texts    export.Texts
		size     int
	)
	shared := struct {
		*packedListings
		Briefs map[int32]string `json:"briefs"`
		Parts  map[int]string   `json:"parts"`
		Held   []int32          `json:"held"`
	}{&f.listed, map[int32]string{}, map[int]string{}, []int32{}}
	for stored, err := range f.kept.best(a) {
		if err != nil {
			return err
		}
		t := transcriptOf(stored, a.Tasks[stored.GetTask()])
		t.Trial = texts.Share(t.Trial)
		for number, part := range t.Texts {
			shared.Parts[number], size = strings.Clone(part), size+len(part)
		}
		if t.Texts = nil; shared.Briefs[t.Brief] == "" {
			shared.Briefs[t.Brief] = briefText(f.briefs, t.Brief)
		}
		text, err := json.Marshal(t)
		if err != nil {
			return err
		}
		embedded = append(embedded, embeddedJSON{fmt.Sprint("transcript-", t.Seq), json.RawMessage(text)})
		shared.Held, size = append(shared.Held, t.Seq), size+len(text)
		if len(embedded) == maxTranscripts || size > maxTranscriptBytes {
			break
		}
	}
	slices.SortFunc(f.listed.Rows, func(x, y packedListing) int { return slices.Compare(x[:4], y[:4]) })
	v := viewOf(a)
	if len(embedded) < a.Coverage.Stored {
		v.Holds = &holdings{Listed: len(f.listed.Rows), Transcripts: len(embedded)}
	}
	return Frame{}.write(w, v, append(embedded, embeddedJSON{"embedded", shared}))
}

// packedListing is a Listing whose texts are numbers in a shared list. `unpack` in source.js reads it.
type packedListing [15]int32

type packedListings struct {
	Rows  []packedListing `json:"rows,omitempty"`
	Texts []string        `json:"texts,omitempty"`

	numbers     map[string]int32
	reasonBytes int
}

func (p *packedListings) add(l Listing) {
	if _, known := p.numbers[l.Reason]; !known {
		if p.reasonBytes += len(l.Reason); p.reasonBytes > maxReasonBytes {
			l.Reason = "results.json has the reason"
		}
	}
	var flags int32
	for i, set := range []bool{l.Repaired, l.LeftOut, l.Asked} {
		if set {
			flags |= 1 << i
		}
	}
	row := packedListing{l.Task, l.Variant, l.Paraphrase, l.Repeat, l.Seq, flags}
	texts := []string{l.Outcome, l.Reason, l.Question, l.Reused, l.Calls, l.Time, l.Tokens, l.Cost, l.Reply}
	for i, text := range texts {
		number, known := p.numbers[text]
		if !known {
			text, number = strings.Clone(text), int32(len(p.Texts))
			p.numbers[text], p.Texts = number, append(p.Texts, text)
		}
		row[6+i] = number
	}
	p.Rows = append(p.Rows, row)
}
