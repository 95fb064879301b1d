package report_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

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
	got := strings.Join(before.Verdict.Caveats, " ")
	if !strings.Contains(got, "no chart or claim in 1 of 6 trials of mas") {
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

func TestAFilesAnswersCountOnlyOnTasksThatTheOthersFinished(t *testing.T) {
	f := answered("single:..a", "mas:...")
	f.Run.Variants[0].AnswersFile = "a.csv"
	f.mas(1).Outcome, f.mas(1).FinalSuccess = pb.HarnessError, false
	for _, trial := range f.trials {
		if trial.GetVariant() == "single" && trial.GetTask() < 2 {
			second := proto.CloneOf(trial)
			second.Repeat = 2
			f.add(second)
		}
	}
	a := f.analyze(t)
	if file, team := a.Variants[0], a.Variants[1]; file.Trials != 3 || file.Final.Rate.Value != 0.5 || team.Trials != 2 ||
		len(a.Uncompared) != 3 || a.Coverage.Compared != 5 {
		t.Errorf("the file has %+v, the team %d trials, and the coverage is %+v", file.Final, team.Trials, a.Coverage)
	}
}
