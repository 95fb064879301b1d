package page

import (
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
	// Reply is analysis.ReplyOf the trial, and Asked says that the agent asked the user a question.
	Reply string `json:"reply,omitempty"`
	Asked bool   `json:"asked,omitempty"`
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

// ListingOf returns a trial's row.
func ListingOf(run *pb.Run, trial *pb.Trial) Listing {
	row := listingOf(run, analysis.OutlineOf(trial))
	row.Question = trial.GetBoard().GetQuestion()
	return row
}

// listingOf leaves out the question.
func listingOf(run *pb.Run, trial *pb.Digest) Listing {
	row, spending := filteredPart(trial, int32(analysis.VariantIndex(run, trial))), trial.GetSpending()
	usage := analysis.UsageOf(spending.GetUsage())
	row.Calls = figure.Calls(int(spending.GetCalls()), !analysis.BypassedMeter(spending))
	row.Time = figure.Seconds(time.Duration(spending.GetWorkingNanos()).Seconds())
	if spending.GetUntimed() {
		row.Time = "unknown"
	}
	row.Tokens, row.Cost = usage.TokensPer(1), usage.CostIn(figure.FineUSD, 1)
	row.Reason = textfmt.Clip(row.Reason, reasonColumns)
	if reuse := trial.GetReused(); reuse != nil {
		row.Reused = "run " + reuse.GetRun() + ", which ran it on " + figure.Time(time.Unix(0, reuse.GetRanUnixNanos()))
		row.Time = "reused"
	}
	return row
}

// filteredPart returns what a filter reads of a row, which is quick to make.
func filteredPart(trial *pb.Digest, variant int32) Listing {
	row := Listing{
		Seq: trial.GetSeq(), Task: trial.GetTask(), Variant: variant, Repeat: trial.GetRepeat(),
		Paraphrase: trial.GetParaphrase(), Outcome: trial.GetOutcome(), Reason: trial.GetReason(),
		Repaired: trial.GetFinalSuccess() && !trial.GetFirstSuccess(), LeftOut: trial.GetLeftOut(),
		Reused: trial.GetReused().GetRun(), Reply: analysis.ReplyOf(trial), Asked: trial.GetAsked(),
	}
	if kinds := trial.GetAcceptedNearMisses(); len(kinds) > 0 {
		row.Reason = acceptedNearMiss + strings.Join(kinds, "; "+acceptedNearMiss)
	}
	return row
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
	// Outcome is empty, an outcome, a kind of reply, "failed", "repaired", "asked", "left out" or "reused".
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
	case "asked":
		return l.Asked
	case "left out":
		return l.LeftOut
	case "reused":
		return l.Reused != ""
	}
	return f.Outcome == "" || f.Outcome == l.Outcome || f.Outcome == l.Reply
}
