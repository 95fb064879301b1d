package viewer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/page"
	"github.com/masbench/masbench/pkg/report/summary"
	"github.com/masbench/masbench/proto/pb"
)

// unfoldedMoves is the most tasks of a variant that are shown without a click.
const unfoldedMoves = 20

// comparisonView is what comparison.html shows.
type comparisonView struct {
	summary.Summary
	// Runs has the baseline and the later run.
	Runs  [2]*pb.Run
	Moves []variantMoves
}

// variantMoves has the tasks on which a variant changed, the largest fall first.
type variantMoves struct {
	Name          string
	Worse, Better int
	Unfolded      bool
	Tasks         []movedTask
}

type movedTask struct {
	*pb.Task
	Change float64
	// Sides has the task's score in each run, with a link to those trials.
	Sides [2]struct{ Score, Link string }
}

// comparisonScreen takes two values of run, of which the older is the baseline unless swap is set.
func (s *Server) comparisonScreen(r *http.Request) (screen, error) {
	ids := r.URL.Query()["run"]
	if len(ids) != 2 {
		return screen{}, usererr.New("a comparison takes two runs: tick two in the list")
	}
	var runs [2]experiment.Status
	var analyses [2]*report.Analysis
	var both errgroup.Group
	for i, id := range ids {
		both.Go(func() (err error) {
			if runs[i], err = s.runNamed(r, id); err != nil {
				return err
			} else if runs[i].Kind != pb.KindExperiment {
				return usererr.New("run %s is one question, and only experiments can be compared", id)
			}
			f, err := s.figuresOf(r.Context(), runs[i])
			if err == nil {
				analyses[i] = f.analysis
			}
			return err
		})
	}
	if err := both.Wait(); err != nil {
		return screen{}, err
	}
	if runs[0].Created.After(runs[1].Created) != r.URL.Query().Has("swap") {
		slices.Reverse(analyses[:])
	}
	c := report.Compare(analyses[0], analyses[1])
	view := comparisonView{Summary: summary.OfComparison(c.Comparison), Runs: [2]*pb.Run{c.Before.Run, c.After.Run}}
	view.Tables = slices.DeleteFunc(view.Tables, func(t summary.Table) bool { return t.Title == summary.MovedTitle })
	for _, change := range c.Changes {
		if len(change.Moved) > 0 {
			view.Moves = append(view.Moves, s.movesOf(c.Comparison, change))
		}
	}
	return screen{Name: "comparison", Title: "Two runs compared", Data: view}, nil
}

// Swapped reports whether the baseline is the newer run.
func (v comparisonView) Swapped() bool {
	return v.Runs[0].GetCreatedUnixNanos() > v.Runs[1].GetCreatedUnixNanos()
}

func (s *Server) movesOf(c *analysis.Comparison, change analysis.Change) variantMoves {
	moves := variantMoves{
		Name: change.Name, Worse: len(change.Worsened), Better: len(change.Improved),
		Unfolded: len(change.Moved) <= unfoldedMoves,
	}
	runs, variants := [2]*analysis.Analysis{c.Before, c.After}, [2]*analysis.Variant{}
	variants[0], variants[1] = change.Variants()
	for _, at := range change.Moved {
		task := movedTask{Task: c.After.Tasks[at[1]]}
		for side, run := range runs {
			score := variants[side].ByTask[at[side]]
			task.Change = float64(score.Final)/float64(score.Trials) - task.Change
			task.Sides[side].Score = fmt.Sprint(score.Final, "/", score.Trials)
			task.Sides[side].Link = s.runPath(run.Run.GetId()) +
				page.TrialsLink(run.Tasks[at[side]].GetId(), variants[side].Name)
		}
		moves.Tasks = append(moves.Tasks, task)
	}
	slices.SortStableFunc(moves.Tasks, func(a, b movedTask) int { return cmp.Compare(a.Change, b.Change) })
	return moves
}
