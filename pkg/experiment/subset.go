package experiment

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// selectTasks returns the indexes of a stored run's tasks that choices name, as Spec.Tasks does. None names them all.
func selectTasks(setup store.Setup, choices []string) (keep []int, err error) {
	asked := &suite.Suite{Name: setup.Run.GetSuite() + ", as it was run,"}
	index := map[*pb.Task]int{}
	for i, task := range setup.Tasks {
		asked.Tasks, index[task] = append(asked.Tasks, suite.Task{Task: task}), i
	}
	if err := asked.Select(choices); err != nil {
		return nil, fmt.Errorf("--task: %w", err)
	}
	for _, task := range asked.Tasks {
		keep = append(keep, index[task.Task])
	}
	return keep, nil
}

// keepAsked cuts a suite down to the wanted tasks of a run, in the run's order, and returns the indexes of those that
// it still has.
func (c *Client) keepAsked(s *suite.Suite, asked []*pb.Task, wanted []int) (keep []int, err error) {
	now := tasksOf(s)
	var kept []suite.Task
	var lost []string
	matches := pb.MatchTasks(asked, now)
	for _, i := range wanted {
		switch task, at := asked[i], matches[i]; {
		case at < 0:
			lost = append(lost, task.GetId())
		case now[at].AllAsked() != task.AllAsked() && now[at].Version() != task.Version():
			return nil, usererr.New("%s: task %s now asks another question than the run answered (%q); "+
				"only a new run can score that, and --task leaves it out", s.Tasks[at].Place, task.GetId(), task.AllAsked())
		default:
			keep, kept = append(keep, i), append(kept, s.Tasks[at])
		}
	}
	if len(keep) == 0 {
		return nil, usererr.New("suite %s has none of the run's tasks", s.Name)
	} else if len(lost) > 0 {
		c.notify(Note, "left out %s that the suite has lost: %s.",
			textfmt.Plural(len(lost), "task"), textfmt.Clip(strings.Join(lost, ", "), 200))
	}
	s.Tasks = kept
	return keep, nil
}

func tasksOf(s *suite.Suite) (tasks []*pb.Task) {
	for _, task := range s.Tasks {
		tasks = append(tasks, task.Task)
	}
	return tasks
}

// subset is the part of a stored run that is about some of its tasks.
type subset struct {
	// planned has the trials in their order, with indexes into the tasks that are kept and their seq as it was.
	planned []store.Placed
	// position has each one's index in planned, by that seq.
	position map[int32]int32
}

// subsetOf cuts a stored run's setup down to some of its tasks, and notes that in the run.
func (c *Client) subsetOf(ctx context.Context, id string, setup *store.Setup, keep []int) (subset, error) {
	index, tasks := map[int32]int32{}, make([]*pb.Task, len(keep))
	for now, was := range keep {
		index[int32(was)], tasks[now] = int32(now), setup.Tasks[was]
	}
	if len(keep) < len(setup.Tasks) {
		setup.Run.Notes = append(setup.Run.Notes, fmt.Sprintf("This covers %s of the %s of run %s.",
			textfmt.Count(len(keep)), textfmt.Plural(len(setup.Tasks), "task"), id))
	}
	setup.Tasks = tasks
	planned, err := c.db.Planned(ctx, id, false)
	part := subset{position: map[int32]int32{}}
	for _, trial := range planned {
		if task, kept := index[trial.Task]; kept {
			trial.Task, part.position[trial.Seq] = task, int32(len(part.planned))
			part.planned = append(part.planned, trial)
		}
	}
	return part, err
}

// filter yields the subset's trials, pointed at the tasks that are kept.
func (s subset) filter(trials iter.Seq2[*pb.Trial, error]) iter.Seq2[*pb.Trial, error] {
	return func(yield func(*pb.Trial, error) bool) {
		for trial, err := range trials {
			if err == nil {
				at, kept := s.position[trial.GetSeq()]
				if !kept {
					continue
				}
				trial.Task, trial.Board.Task = s.planned[at].Task, s.planned[at].Task
			}
			if !yield(trial, err) {
				return
			}
		}
	}
}
