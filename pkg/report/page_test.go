package report_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/terminal"
	"github.com/masbench/masbench/proto/pb"
)

func TestDisputedTasksKeepARightAndAWrongTranscript(t *testing.T) {
	// The disputes come last, after far more failures than the page holds.
	f := scored(3, "single:"+strings.Repeat("0", 400)+"30", "mas:"+strings.Repeat("0", 400)+"13")
	for _, trial := range f.trials {
		// Wrong answers that agree would put every task in doubt.
		if !trial.GetFinalSuccess() {
			stop(trial, pb.SQLError, "")
		}
	}
	held := map[string]bool{}
	for _, found := range regexp.MustCompile(`id="transcript-\d+">(.*)</script>`).
		FindAllStringSubmatch(read(t, f.write(t), report.PageFile), -1) {
		var trial struct{ Task, Variant, Outcome string }
		must(t, json.Unmarshal([]byte(found[1]), &trial))
		held[fmt.Sprint(trial)] = true
	}
	for _, want := range []string{
		"{T401 single success}", "{T401 mas sql_error}", "{T402 mas success}", "{T402 single sql_error}",
	} {
		if !held[want] {
			t.Errorf("the page has no transcript of %s", want)
		}
	}
}

func TestCostsThatDifferReadDifferently(t *testing.T) {
	run := func(costs ...float64) *report.Analysis {
		f := withModels([]string{"single", "mas"}, "small")
		f.Tasks = []*pb.Task{{Id: "T1", Expected: rows("Total=1")}}
		for i, variant := range f.Run.GetVariants() {
			f.addTrial(0, variant, costs[i], right(f.Tasks[0]))
		}
		return f.analyze(t)
	}
	a := run(0.001689, 0.001733)
	says(t, printed(t, a), "$0.00169 $0.00169", "$0.00173 $0.00173", "$0.00169 a trial, against $0.00173")
	says(t, markdown(t, a), `\$0.00169 | \$0.00169`)
	says(t, printed(t, report.Compare(a, run(0.001691, 0.001733))), "$0.001689 → $0.001691")
}

func TestACaseShowsTheRowsThatDiffer(t *testing.T) {
	f := awkward()
	for i, phrases := range [][]string{
		{"+ 250 shop 250 777"},
		{"On the twin next_year, it gives: label value + Total 950", "- Total 900"},
		{"~ c 3", "~ is right, but out of place", "!not in"},
	} {
		trial, task := f.trials[i], f.Tasks[i]
		task.References = []string{"SELECT 1"}
		shown := review.Shown{Table: trial.GetBoard().GetLog().GetCandidates()[0].GetTable(), Grade: trial.GetGrades()[0]}
		var out strings.Builder
		c := &review.Case{Task: task, Answers: []review.Shown{shown}}
		must(t, terminal.WriteCase(&out, "T", "why", c, terminal.Screen{Width: terminal.LineWidth}))
		says(t, out.String(), phrases...)
	}
}
