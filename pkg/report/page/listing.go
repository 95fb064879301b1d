package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// reasonColumns bounds a reason in the list.
	reasonColumns = 1000
	// acceptedNearMiss comes before the kind, in the reason of a trial that is right only by a decision.
	acceptedNearMiss = "accepted near miss: "
)

// Listing is a row of the trial list, and the script's Listing.
type Listing struct {
	Seq int32 `json:"seq"`
	// Task and Variant are indexes into the run's.
	Task       int32  `json:"task"`
	Variant    int32  `json:"variant"`
	Repeat     int32  `json:"repeat"`
	Paraphrase int32  `json:"paraphrase,omitempty"`
	Outcome    string `json:"outcome"`
	Reason     string `json:"reason,omitempty"`
	// Question is the wording that was asked.
	Question string `json:"question,omitempty"`
	Repaired bool   `json:"repaired,omitempty"`
	LeftOut  bool   `json:"left_out,omitempty"`
	Reused   string `json:"reused,omitempty"`
	Calls    string `json:"calls"`
	Time     string `json:"time"`
	Tokens   string `json:"tokens"`
	Cost     string `json:"cost"`
}

// ListingOf returns a trial's row. Of the trial's board it needs only the spending and the question.
func ListingOf(run *pb.Run, trial *pb.Trial) Listing {
	spending := trial.GetBoard().GetSpending()
	usage := analysis.UsageOf(spending.GetUsage())
	row := Listing{
		Seq: trial.GetSeq(), Task: trial.GetTask(), Variant: int32(analysis.VariantIndex(run, trial)),
		Repeat: trial.GetRepeat(), Paraphrase: trial.GetParaphrase(), Question: trial.GetBoard().GetQuestion(),
		Outcome: trial.GetOutcome(), Reason: textfmt.Clip(trial.GetReason(), reasonColumns),
		Repaired: trial.GetFinalSuccess() && !trial.GetFirstSuccess(), LeftOut: trial.LeftOut(),
		Calls:  figure.Calls(int(spending.GetCalls()), !analysis.BypassedMeter(spending)),
		Time:   figure.Seconds(time.Duration(spending.GetWorkingNanos()).Seconds()),
		Tokens: usage.TokensPer(1), Cost: usage.CostIn(figure.FineUSD, 1),
	}
	if grades := trial.GetGrades(); trial.GetFinalSuccess() && len(grades) > 0 {
		if kinds := grades[len(grades)-1].GetMatch().GetNearMisses(); len(kinds) > 0 {
			row.Reason = acceptedNearMiss + strings.Join(kinds, "; "+acceptedNearMiss)
		}
	}
	if reuse := trial.GetReused(); reuse != nil {
		row.Reused = "run " + reuse.GetRun() + ", which ran it on " + figure.Time(time.Unix(0, reuse.GetRanUnixNanos()))
		row.Time = "reused"
	}
	return row
}

// Compare gives the order of the list: by task, variant, paraphrase and repeat.
func (l Listing) Compare(other Listing) int {
	return cmp.Or(cmp.Compare(l.Task, other.Task), cmp.Compare(l.Variant, other.Variant),
		cmp.Compare(l.Paraphrase, other.Paraphrase), cmp.Compare(l.Repeat, other.Repeat))
}

// failed reports whether the trial counts against its variant.
func (l Listing) failed() bool {
	return !l.LeftOut && l.Outcome != pb.Success && l.Outcome != pb.Excluded && l.Outcome != pb.Cancelled
}

// Filter is the script's Filter, which chooses trials. The script has already turned tags and ids into tasks.
type Filter struct {
	// Tasks has the indexes of the tasks to list, in order. Nil lists all.
	Tasks   []int32 `json:"tasks"`
	Variant *int32  `json:"variant"`
	// Outcome is empty, an outcome, "failed", "repaired", "left out" or "reused".
	Outcome string `json:"outcome"`
	// Text is in lower case. A trial must have it in its outcome or reason, or be of a task in TextTasks, which is in
	// order.
	Text      string  `json:"text"`
	TextTasks []int32 `json:"text_tasks"`
}

// Matches reports whether the filter lists a trial, as `matches` in source.js does for report.html.
func (f Filter) Matches(l Listing) bool {
	has := func(tasks []int32) bool {
		_, found := slices.BinarySearch(tasks, l.Task)
		return found
	}
	return (f.Tasks == nil || has(f.Tasks)) && (f.Variant == nil || *f.Variant == l.Variant) && f.matchesOutcome(l) &&
		(f.Text == "" || has(f.TextTasks) || strings.Contains(strings.ToLower(l.Outcome+"\n"+l.Reason), f.Text))
}

func (f Filter) matchesOutcome(l Listing) bool {
	switch f.Outcome {
	case "failed":
		return l.failed()
	case "repaired":
		return l.Repaired
	case "left out":
		return l.LeftOut
	case "reused":
		return l.Reused != ""
	}
	return f.Outcome == "" || f.Outcome == l.Outcome
}
