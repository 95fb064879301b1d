package page

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// A table in the page is cut to its head. results.json has all that was stored.
	tableRows  = 100
	tableBytes = 32 << 10
	// textColumns bounds a question or a reason in a list.
	textColumns = 200
)

// sample keeps the first items up to a limit. A failure takes the place of a success.
type sample[T any] struct {
	limit               int
	failures, successes []T
}

func (s *sample[T]) size() int { return len(s.failures) + len(s.successes) }

func (s *sample[T]) wants(failed bool) bool {
	return s.size() < s.limit || failed && len(s.successes) > 0
}

// add keeps an item that the sample wants.
func (s *sample[T]) add(failed bool, item T) {
	if s.size() == s.limit {
		s.successes = slices.Delete(s.successes, len(s.successes)-1, len(s.successes))
	}
	if failed {
		s.failures = append(s.failures, item)
	} else {
		s.successes = append(s.successes, item)
	}
}

func (s *sample[T]) all() []T { return slices.Concat(s.failures, s.successes) }

// listing is a row of the trial list. It is the script's Listing.
type listing struct {
	Seq        int32  `json:"seq"`
	Task       int32  `json:"task"`
	Variant    int    `json:"variant"`
	Repeat     int32  `json:"repeat"`
	Paraphrase int32  `json:"paraphrase,omitempty"`
	Outcome    string `json:"outcome"`
	Reason     string `json:"reason,omitempty"`
	Repaired   bool   `json:"repaired,omitempty"`
	LeftOut    bool   `json:"left_out,omitempty"`
	Reused     string `json:"reused,omitempty"`
	Calls      string `json:"calls"`
	Time       string `json:"time"`
	Tokens     string `json:"tokens"`
	Cost       string `json:"cost"`
}

func (p *Page) listingOf(stored *pb.Trial, trial *export.Trial) listing {
	row := listing{
		Seq: trial.Seq, Task: stored.GetTask(), Repeat: trial.Repeat, Paraphrase: trial.Paraphrase,
		Variant: analysis.VariantIndex(p.run, stored),
		Outcome: trial.Outcome, Reason: strings.Clone(textfmt.Clip(trial.Reason, textColumns)),
		Repaired: trial.FinalSuccess && !trial.FirstSuccess, LeftOut: trial.LeftOut,
		Calls: figure.Calls(int(trial.Calls), !analysis.BypassedMeter(stored.GetBoard().GetSpending())),
		Time:  figure.Seconds(trial.Seconds), Tokens: trial.Usage.TokensPer(1), Cost: trial.Usage.CostPer(1),
	}
	if reuse := trial.Reused; reuse != nil {
		row.Reused, row.Time = "run "+reuse.Run+", which ran it on "+figure.Time(reuse.Ran), "reused"
	}
	return row
}

// transcript is an embedded trial. It is encoded at once, so that the stored trial can be freed.
type transcript struct {
	seq, brief int32
	json       []byte
	chart      string
	// parts lists the shared texts that it refers to.
	parts []int
}

func transcriptOf(stored *pb.Trial, trial export.Trial, task *pb.Task) (transcript, error) {
	t := transcript{seq: trial.Seq, brief: trial.Brief}
	for _, call := range trial.Exchanges {
		t.parts = append(t.parts, call.RawRequestParts...)
		for _, message := range call.Messages {
			t.parts = append(t.parts, message.Parts...)
		}
	}
	head := func(t *pb.Table) *table.Table { return table.JSON(table.Head(t, tableRows, tableBytes)) }
	trial.Candidates = slices.Clone(trial.Candidates)
	for i, candidate := range stored.GetBoard().GetLog().GetCandidates() {
		shown := &trial.Candidates[i]
		if shown.Table = head(candidate.GetTable()); shown.Grade != nil {
			shown.Grade = new(*shown.Grade)
			shown.Grade.Expected = head(stored.GetGrades()[i].GetMatch().GetExpected())
		}
		if i == len(trial.Candidates)-1 && shown.Chart != "" {
			t.chart = chart.SVG(shown.Chart, candidate.GetTable())
		}
	}
	var err error
	t.json, err = json.Marshal(struct {
		export.Trial
		Expected      *table.Table `json:"expected,omitempty"`
		ExpectedChart string       `json:"expected_chart,omitempty"`
		References    []string     `json:"references,omitempty"`
	}{trial, head(task.GetExpected()), task.GetChart(), task.GetReferences()})
	return t, err
}

// data is the script's Data.
type data struct {
	Variants []string  `json:"variants"`
	Tasks    []gridRow `json:"tasks"`
	Trials   []listing `json:"trials,omitempty"`
	// Briefs and Texts hold those that an embedded trial uses.
	Briefs map[int32]string `json:"briefs"`
	Texts  map[int]string   `json:"texts"`
}

type gridRow struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	// Trials is the number of compared trials of each variant, and Right how many of them each variant got right.
	Trials int32   `json:"trials"`
	Right  []int32 `json:"right,omitempty"`
}

func (p *Page) data(a *analysis.Analysis, transcripts []transcript) data {
	d := data{
		Tasks: make([]gridRow, len(p.tasks)), Trials: p.listed.all(),
		Briefs: map[int32]string{}, Texts: map[int]string{},
	}
	for _, variant := range p.run.GetVariants() {
		d.Variants = append(d.Variants, variant.GetName())
	}
	for i, task := range p.tasks {
		row := gridRow{ID: task.GetId(), Question: textfmt.Clip(task.GetQuestion(), textColumns)}
		for _, variant := range a.Variants {
			row.Trials, row.Right = variant.ByTask[i].Trials, append(row.Right, variant.ByTask[i].Final)
		}
		d.Tasks[i] = row
	}
	for _, t := range transcripts {
		if t.brief >= 0 && int(t.brief) < len(p.briefs) && d.Briefs[t.brief] == "" {
			d.Briefs[t.brief] = p.briefs[t.brief].Text()
		}
		for _, number := range t.parts {
			d.Texts[number] = p.parts[number]
		}
	}
	return d
}
