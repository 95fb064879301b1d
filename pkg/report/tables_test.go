package report_test

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/proto/pb"
)

func TestARunOfTablesIsComparedWithAFullOneOnTables(t *testing.T) {
	tables, full := answered("mas:......"), answered("mas:......")
	tables.State.TablesOnly, tables.mas(1).Board.Log.Candidates[0].TableOnly = true, true
	for _, trial := range full.trials[:4] {
		trial.Outcome, trial.FirstSuccess, trial.FinalSuccess, trial.ExactSuccess = pb.WrongChart, false, false, false
		trial.Grades[0].Outcome = pb.WrongChart
	}
	before, after := tables.analyze(t), full.analyze(t)
	if got := strings.Join(before.Verdict.Caveats, " "); !strings.Contains(got, "no chart or claim in 1 of 6 trials of mas") {
		t.Errorf("the caveats are %q", got)
	}
	for _, c := range []*report.Comparison{report.Compare(before, after), report.Compare(after, before)} {
		if change := c.Changes[0]; c.Regression() != nil || change.Before != 1 || change.After != 1 ||
			!strings.Contains(c.Verdict.Caveats[0], "tables only") {
			t.Errorf("got %+v and %v", c.Verdict, c.Regression())
		}
	}
	if right := after.Variants[0].ByTask[0].Final; right != 0 {
		t.Error("the comparison changed the full run's own figures")
	}
}
