package grade

import (
	"slices"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestWhichChartsATaskTakes(t *testing.T) {
	c := newFixture(t)
	task, answer := c.task(customers), c.answer(c.sales, customers)
	for wanted, right := range map[string][]string{
		"":    {"bar", "line", "table", "number", "pie"},
		"bar": {"bar", "table", "number", "pie"}, "line": {"line"}, "table": {"table"}, "number": {"number"}, "pie": {"pie"},
	} {
		task.Chart = wanted
		for _, chart := range append(slices.Clone(pb.Charts), "radar") {
			want := pb.WrongChart
			if slices.Contains(right, chart) {
				want = pb.Success
			} else if chart == "radar" {
				want = pb.BadReport
			}
			answer.Report.Chart = chart
			if got := c.grade(task, answer); got.Outcome != want {
				t.Errorf("%s for a task that says %q: got %v, want %s", chart, wanted, got, want)
			}
		}
	}
}
