package page

import (
	"slices"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/proto/pb"
)

// data is the script's Data: what it knows of the run, wherever the trials come from.
type data struct {
	Variants []string `json:"variants"`
	// Short has each variant's name for a narrow place.
	Short    []string  `json:"short"`
	Repeats  int32     `json:"repeats"`
	Outcomes []string  `json:"outcomes"`
	Tasks    []gridRow `json:"tasks"`
}

type gridRow struct {
	ID          string   `json:"id"`
	Question    string   `json:"question"`
	Paraphrases []string `json:"paraphrases,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Trials is the number of compared trials of each variant, and Right how many of them each variant got right.
	Trials int32   `json:"trials"`
	Right  []int32 `json:"right,omitempty"`
}

func dataOf(a *analysis.Analysis) data {
	d := data{Short: shortNames(a.Run), Repeats: a.Run.GetRepeats(), Tasks: make([]gridRow, len(a.Tasks))}
	for _, variant := range a.Run.GetVariants() {
		d.Variants = append(d.Variants, variant.GetName())
	}
	// Where some trials are not compared, the analysis does not say how they ended.
	d.Outcomes = slices.DeleteFunc(slices.Clone(pb.Outcomes), func(outcome string) bool {
		return a.Coverage.Compared == a.Coverage.Stored &&
			!slices.ContainsFunc(a.Variants, func(v *analysis.Variant) bool { return v.Outcomes[outcome] > 0 })
	})
	for i, task := range a.Tasks {
		row := gridRow{ID: task.GetId(), Question: task.GetQuestion(), Paraphrases: task.GetParaphrases()}
		row.Tags = task.GetTags()
		for _, variant := range a.Variants {
			row.Trials, row.Right = variant.ByTask[i].Trials, append(row.Right, variant.ByTask[i].Final)
		}
		d.Tasks[i] = row
	}
	return d
}
