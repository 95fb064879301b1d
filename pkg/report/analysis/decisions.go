package analysis

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// Decision is what a person decided about a task, or about a kind of near miss in the whole suite.
type Decision struct {
	// The task's id in this run. Absent for the whole suite.
	Task string `json:"task,omitempty"`
	// accept, replace, accept-near-miss, reword, drop or uphold.
	Action   string `json:"decision"`
	NearMiss string `json:"near_miss,omitempty"`
	By       string `json:"by,omitempty"`
	At       string `json:"at,omitempty"`
	Why      string `json:"why,omitempty"`
}

// decisionsOf lists the decisions that some tasks follow: those about the whole suite once, and first.
func decisionsOf(tasks []*pb.Task) []Decision {
	var ofSuite, ofTasks []Decision
	for _, task := range tasks {
		for _, d := range task.GetReview().GetDecisions() {
			decision := Decision{"", d.GetAction(), d.GetNearMiss(), d.GetBy(), d.GetAt(), d.GetWhy()}
			if d.GetTask() != "" {
				decision.Task = task.GetId()
				ofTasks = append(ofTasks, decision)
			} else if !slices.Contains(ofSuite, decision) {
				ofSuite = append(ofSuite, decision)
			}
		}
	}
	return append(ofSuite, ofTasks...)
}

func (a *Analysis) excludedTasks(why string) (ids []string) {
	for _, task := range a.Tasks {
		if task.Excluded() == why {
			ids = append(ids, task.GetId())
		}
	}
	return ids
}

// outdatedCaveats names the tasks that would now be asked in another way.
func (a *Analysis) outdatedCaveats() (caveats []string) {
	for _, change := range [][2]string{
		{pb.Reworded, "Reworded"}, {pb.ConversationChanged, "Following a question or an answer that has changed"},
	} {
		if ids := a.excludedTasks(change[0]); len(ids) > 0 {
			caveats = append(caveats, fmt.Sprintf("%s since this run, and in no figure until a new one: %s. "+
				"Run it again as before, adding `--reuse %s`, to pay only for what has changed.",
				change[1], figure.Tasks(ids...), a.Run.GetId()))
		}
	}
	return caveats
}

// maxSuspicions is how many warnings about references the notes repeat.
const maxSuspicions = 10

// reviewNotes has the warnings about references that nobody has settled, and what people have decided.
// It says so if no task is in doubt.
func (a *Analysis) reviewNotes() (notes []string) {
	for _, task := range a.Tasks {
		for _, suspicion := range task.GetSuspicions() {
			if !task.Settled() {
				notes = append(notes, "In task "+task.GetId()+", "+suspicion+".")
			}
		}
	}
	if more := len(notes) - maxSuspicions; more > 0 {
		notes = append(notes[:maxSuspicions], fmt.Sprintf("`masbench review` shows %s about references.",
			textfmt.Plural(more, "more warning")))
	}
	if len(a.Decisions) > 0 {
		notes = append(notes, "The grades follow "+textfmt.Plural(len(a.Decisions), "decision")+" from a review.")
	}
	if ids := a.excludedTasks(pb.Dropped); len(ids) > 0 {
		notes = append(notes, "Dropped in a review, and in no figure: "+figure.Tasks(ids...)+".")
	}
	if a.Doubt.Tasks == 0 && len(a.Variants) > 0 {
		notes = append(notes, "No task is in doubt.")
	}
	return notes
}
