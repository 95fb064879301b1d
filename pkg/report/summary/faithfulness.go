package summary

import (
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/analysis"
)

func faithfulness(a *analysis.Analysis) Table {
	unit := a.Coverage.Sample().Unit()
	t := Table{
		Title: "Faithful summaries", Labels: 1,
		Header: []string{"Variant", "Faithful summaries", "Rate (95% CI)", "Tasks", "Skipped"},
		Note: "A person read a random sample of summaries beside their tables, with no variant's name or grade. Each " +
			unit + " weighs the same, and the intervals are over " + unit + "s. This is no part of final success.",
	}
	if !a.SummariesRead() {
		return t
	}
	for _, v := range a.Variants {
		if f := v.Faithfulness; f != nil {
			t.add(v.Name, outOf(f.Faithful, f.Read), rate(f.Rate), textfmt.Count(f.Tasks), textfmt.Count(f.Skipped))
		} else {
			t.add(v.Name, "none read", "", "", "")
		}
	}
	return t
}
