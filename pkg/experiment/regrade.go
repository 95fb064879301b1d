package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Regrading says where Regrade finds its references and data. By default they are the run's own, read again.
type Regrading struct {
	Suite string
	Setup []string
}

// Regrade scores a stored experiment again, as a new run, and calls no model. It returns the new run's id, and how
// many outcomes changed.
func (c *Client) Regrade(ctx context.Context, id string, options Regrading) (_ string, changed int64, err error) {
	if err := c.attach(ctx); err != nil {
		return "", 0, err
	}
	setup, err := c.db.Setup(ctx, id)
	if err != nil {
		return "", 0, err
	}
	run, now := setup.Run, time.Now()
	run.Id, run.RegradeOf, run.CreatedUnixNanos = plan.NewID(now), id, now.UnixNano()
	judge, err := c.updateReferences(ctx, &setup, options)
	if err != nil {
		return "", 0, err
	}
	var count atomic.Int64
	results := gradeAgain(ctx, judge, setup, c.db.Trials(ctx, id), func(old, trial *pb.Trial) {
		if trial.GetOutcome() != old.GetOutcome() {
			count.Add(1)
		}
	})
	err = c.db.Copy(ctx, id, setup, results)
	return run.GetId(), count.Load(), err
}

// gradeAgain grades stored trials as trials of setup, which their blackboards must point into. It shows each to
// graded, from several goroutines.
func gradeAgain(
	ctx context.Context, judge *grade.Judge, setup store.Setup, trials iter.Seq2[*pb.Trial, error],
	graded func(old, trial *pb.Trial),
) iter.Seq2[*store.Result, error] {
	grader := score.Memo(judge.Regrade)
	return ordered.Map(ctx, judge.Parallel(), trials, func(ctx context.Context, old *pb.Trial) (*store.Result, error) {
		task := setup.Tasks[old.GetBoard().GetTask()]
		trial, err := score.Trial(ctx, grader, setup.Run, task, old.GetBoard())
		if err != nil {
			return nil, fmt.Errorf("grade task %s: %w", task.GetId(), err)
		}
		trial.Reused = old.GetReused()
		graded(old, trial)
		return store.NewResult(trial, task.GetId())
	})
}

// updateReferences gives the stored tasks the references that their suite has now, and returns a judge for them.
func (c *Client) updateReferences(ctx context.Context, setup *store.Setup, options Regrading) (*grade.Judge, error) {
	run := setup.Run
	source := cmp.Or(options.Suite, run.GetSuiteSource())
	if _, err := os.Stat(source); options.Suite == "" && filepath.IsAbs(source) && errors.Is(err, fs.ErrNotExist) {
		c.notify(Note, "%s is gone, so the references that were stored with the run are used.", source)
		err := c.reopenDatabases(ctx, *setup)
		return c.judgeFor(setup.Briefs), err
	}
	useURL := c.config.DatabaseURL != ""
	switch {
	case useURL || len(options.Setup) > 0:
	case setup.Tasks[0].GetDatabase().GetOwn():
		options.Setup = run.GetSetupSources()
	case sqltool.Fingerprint(c.databaseURL()) != run.GetDatabaseFingerprint():
		return nil, usererr.New("run %s read a database that DATABASE_URL does not name: "+
			"set DATABASE_URL to it (or --database)", run.GetRegradeOf())
	default:
		useURL = true
	}
	s, err := loadSuite(source, suite.Options{Setup: options.Setup}, useURL)
	if err != nil {
		return nil, err
	}
	if err := keepAsked(s, setup.Tasks); err != nil {
		return nil, err
	}
	updated, err := c.bind(ctx, s)
	if err != nil {
		return nil, err
	}
	// Grading runs every reference anyway, so only tasks that have changed are checked first.
	changed, places := []*pb.Task{}, &suite.Suite{}
	for i, task := range updated {
		// What the agents were shown stays as it was.
		old := setup.Tasks[i]
		task.Paraphrases, task.Hints, task.Brief = old.GetParaphrases(), old.GetHints(), old.GetBrief()
		task.Expected = old.GetExpected()
		if setup.Tasks[i] = task; !proto.Equal(task, old) {
			changed, places.Tasks = append(changed, task), append(places.Tasks, s.Tasks[i])
		}
	}
	judge := grade.NewJudge(c.databases.SQL)
	if run.GetDatabaseFingerprint() == c.databaseFingerprint(updated) {
		judge = c.judgeFor(setup.Briefs)
	}
	run.SuiteHash, run.DatabaseFingerprint = s.Hash(), c.databaseFingerprint(updated)
	_, err = plan.CheckReferences(ctx, judge, places, changed, nil)
	return judge, err
}

// judgeFor returns a judge that refuses to grade on a table that has been emptied since the briefs were read.
func (c *Client) judgeFor(briefs []*pb.Brief) *grade.Judge {
	return grade.NewJudge(baseline.NewTool(c.databases.SQL, 0, briefs, nil))
}

// keepAsked cuts a suite down to the tasks of a run, in the run's order.
func keepAsked(s *suite.Suite, asked []*pb.Task) error {
	kept := make([]suite.Task, len(asked))
	for i, task := range asked {
		found, err := s.Find(task.GetId())
		if err != nil {
			return fmt.Errorf("the suite lacks a task of the run: %w", err)
		}
		if kept[i] = s.Tasks[found]; kept[i].GetQuestion() != task.GetQuestion() {
			return usererr.New("%s: task %s now asks another question than the run answered (%q); only a new run can score that",
				kept[i].Place, task.GetId(), task.GetQuestion())
		}
	}
	s.Tasks = kept
	return nil
}
