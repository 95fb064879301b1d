package summary

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
)

// maxReviewRows bounds each table about the review. results.json has them whole.
const maxReviewRows = 30

// clip keeps a table's first rows, and says so.
func (t *Table) clip(noun string) {
	if len(t.Rows) > maxReviewRows {
		t.Note += fmt.Sprintf(" These are the first %d of %s.", maxReviewRows, textfmt.Plural(len(t.Rows), noun))
		t.Rows = t.Rows[:maxReviewRows]
	}
}

func doubts(a *analysis.Analysis) Table {
	t := Table{
		Title: "Tasks in doubt", Header: []string{"Task", "Question", "Why"}, Labels: 3,
		Note: "Here the suite may be at fault, and not the variants. Such answers count as wrong until a person accepts " +
			"them with masbench review.",
	}
	for _, item := range a.Doubt.Queue {
		if item.InDoubt {
			t.add(item.Task, textfmt.Clip(a.Tasks[item.Index].GetQuestion(), causeColumns), item.Why)
		}
	}
	t.clip("task")
	return t
}

func decisions(a *analysis.Analysis) Table {
	t := Table{
		Title: "Decisions", Header: []string{"Task", "Decision", "By", "On", "Why"}, Labels: 5,
		Note: "Each holds for every variant alike.",
	}
	for _, d := range a.Decisions {
		day, _, _ := strings.Cut(d.At, "T")
		t.add(cmp.Or(d.Task, "all tasks"), strings.TrimSpace(d.Action+" "+d.NearMiss), d.By, day,
			textfmt.Clip(d.Why, causeColumns))
	}
	t.clip("decision")
	return t
}
