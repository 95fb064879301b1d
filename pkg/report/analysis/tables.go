package analysis

import (
	"slices"

	"github.com/masbench/masbench/pkg/report/figure"
)

// tablesCaveat says that a run is scored on tables alone, and why.
func (a *Analysis) tablesCaveat() []string {
	if !a.TablesOnly {
		return nil
	}
	var without []string
	for _, variant := range a.Variants {
		if variant.TableOnly > 0 {
			without = append(without, variant.trialsPhrase(variant.TableOnly))
		}
	}
	if without == nil {
		without = []string{"some trials"}
	}
	return []string{"This is a comparison of tables only: there was no chart or claim in " + figure.List(without) +
		", so no variant is scored on its chart, summary or claim."}
}

// onTables returns a copy in which each task's final successes are those on tables alone. Other figures stay.
func (a *Analysis) onTables() *Analysis {
	scored := *a
	scored.Variants = make([]*Variant, len(a.Variants))
	for i, variant := range a.Variants {
		v := *variant
		v.ByTask = slices.Clone(v.ByTask)
		for j, task := range v.ByTask {
			v.ByTask[j].Final, v.ByTask[j].Limited = task.Final+task.LostOverReport, task.Limited-task.LimitedOverReport
			v.ByTask[j].wrong -= task.wrongOverReport
		}
		scored.Variants[i] = &v
	}
	return &scored
}

func (c *Comparison) tablesCaveat() []string {
	full := c.Before
	if full.TablesOnly {
		full = c.After
	}
	if c.Before.TablesOnly == c.After.TablesOnly {
		return nil
	}
	return []string{"Both runs are compared on tables only, so run " + full.Run.GetId() +
		" may score higher here than in its own report, which also counts charts and claims."}
}
