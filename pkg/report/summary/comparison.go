package summary

import (
	"cmp"
	"fmt"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/figure"
)

// MovedTitle is the title of the table of tasks whose scores changed.
const MovedTitle = "Tasks that moved"

// OfComparison summarises a run against its baseline.
func OfComparison(c *analysis.Comparison) Summary {
	scores := Table{
		Title: "Final success", Header: pairHeader("Variant", "Before", "After"), Labels: 1, Note: pairNote(c.Sample()),
	}
	replies, questions := repliesOfComparison(c)
	spent := Table{
		Title: "Time and spending", Header: []string{"Variant", "Median time", "Tokens/trial", "Cost/trial"}, Labels: 1,
		Note: "Each figure is over all of its run's tasks.",
	}
	moved := Table{Title: MovedTitle, Header: []string{"Variant", "Worse on", "Better on"}, Labels: 3}
	for _, change := range c.Changes {
		scores.add(pairCells(change.Pair, change.Name, figure.Percent(change.Before), figure.Percent(change.After))...)
		before, after := change.Variants()
		medians := before.NoTime()
		if after.Seconds == nil {
			medians = after.NoTime()
		} else if before.Seconds != nil {
			medians = figure.Seconds(before.Seconds.Median) + " → " + figure.Seconds(after.Seconds.Median)
		}
		costs := analysis.Costs(analysis.Share{Usage: before.Usage, N: before.Trials},
			analysis.Share{Usage: after.Usage, N: after.Trials})
		spent.add(change.Name, medians,
			before.Usage.Marked(before.Usage.TokensPer(before.Trials))+" → "+
				after.Usage.Marked(after.Usage.TokensPer(after.Trials)),
			before.Usage.Marked(costs[0])+" → "+after.Usage.Marked(costs[1]))
		if len(change.Moved) > 0 {
			moved.add(change.Name, cmp.Or(figure.List(change.Worsened), "none"), cmp.Or(figure.List(change.Improved), "none"))
		}
	}
	setup := Table{Title: "What differs in the set-up", Header: []string{"Set-up", "Before", "After"}, Labels: 3}
	for _, difference := range c.Differences {
		setup.add(difference.Name, cmp.Or(difference.Before, "not set"), cmp.Or(difference.After, "not set"))
	}
	summary := Summary{
		Title: fmt.Sprintf("masbench compare: run %s (before) and run %s (after).",
			runName(c.Before.Run), runName(c.After.Run)),
		Verdict: c.Verdict,
		Tables:  []Table{scores, replies, questions, spent, moved, setup},
		Notes:   c.Sample().Notes(),
	}
	if len(c.Differences) == 0 {
		summary.Notes = append(summary.Notes, "The two runs have the same set-up.")
	}
	return summary
}
