package page

import (
	"encoding/json"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/diff"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/proto/pb"
)

// opened is the script's Opened.
type opened struct {
	Listing    Listing    `json:"listing"`
	Transcript transcript `json:"transcript"`
}

// transcript is the script's Transcript: a trial of results.json, with its tables set beside the expected ones.
type transcript struct {
	*export.Trial
	// Diffs has an entry for each candidate, or one if there is none.
	Diffs         []diff.Diff `json:"diffs"`
	Chart         string      `json:"chart,omitempty"`
	ExpectedChart string      `json:"expected_chart,omitempty"`
	References    []string    `json:"references,omitempty"`
	Clarification string      `json:"clarification,omitempty"`
	BriefText     string      `json:"brief_text,omitempty"`
}

// TrialJSON returns all that the page shows of one trial, for a Source to hand to the script.
func TrialJSON(run *pb.Run, task *pb.Task, briefs []*pb.Brief, trial *pb.Trial) ([]byte, error) {
	t := transcriptOf(trial, task)
	t.BriefText = briefText(briefs, t.Brief)
	return json.Marshal(opened{ListingOf(run, trial), t})
}

func briefText(briefs []*pb.Brief, index int32) string {
	if index < 0 || int(index) >= len(briefs) {
		return ""
	}
	return briefs[index].Text()
}

func transcriptOf(stored *pb.Trial, task *pb.Task) transcript {
	t := transcript{
		Trial:         export.TrialOf(stored, task, analysis.NumbersNotChecked(stored)).ForReading(),
		ExpectedChart: task.GetChart(), References: task.GetReferences(), Clarification: task.GetClarification(),
	}
	candidates := stored.GetBoard().GetLog().GetCandidates()
	for i, candidate := range candidates {
		var match *pb.Match
		shown := &t.Candidates[i]
		if shown.Table, shown.Statistics = nil, nil; shown.Grade != nil {
			match = stored.GetGrades()[i].GetMatch()
			shown.Grade = &export.Grade{Outcome: shown.Grade.Outcome, Reason: shown.Grade.Reason}
		}
		t.Diffs = append(t.Diffs, diff.Of(candidate.GetTable(), task.GetExpected(), match))
		if i == len(candidates)-1 && shown.Chart != "" {
			t.Chart = chart.SVG(shown.Chart, candidate.GetTable())
		}
	}
	if len(candidates) == 0 {
		t.Diffs = []diff.Diff{diff.Of(nil, task.GetExpected(), nil)}
	}
	return t
}
