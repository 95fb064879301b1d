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
	"slices"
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
	// Tasks keeps only these of the run's tasks, as Spec.Tasks does. Tasks that the suite has lost are left out too.
	Tasks []string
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
	keep, err := selectTasks(setup, options.Tasks)
	if err != nil {
		return "", 0, err
	}
	s, err := c.suiteNow(setup, options)
	if s != nil && err == nil {
		keep, err = c.keepAsked(s, setup.Tasks, keep)
	}
	if err != nil {
		return "", 0, err
	}
	part, err := c.subsetOf(ctx, id, &setup, keep)
	if err != nil {
		return "", 0, err
	}
	judge, err := c.updateReferences(ctx, setup, s)
	if err != nil {
		return "", 0, err
	}
	planned := make([]store.Planned, len(part.planned))
	for i, trial := range part.planned {
		planned[i] = trial.Planned
	}
	renumbered := func(yield func(*pb.Trial, error) bool) {
		part.filter(c.db.Trials(ctx, id))(func(trial *pb.Trial, err error) bool {
			if at := part.position[trial.GetSeq()]; err == nil {
				place(trial.GetBoard(), setup, store.Placed{Planned: planned[at], Seq: at})
			}
			return yield(trial, err)
		})
	}
	var count atomic.Int64
	results := gradeAgain(ctx, judge, setup, renumbered, &count)
	err = c.db.Copy(ctx, id, setup, slices.Values(planned), results)
	return run.GetId(), count.Load(), err
}

// gradeAgain grades stored trials as trials of setup, which their blackboards must point into. It counts in changed
// those whose outcome is new.
func gradeAgain(
	ctx context.Context, judge *grade.Judge, setup store.Setup, trials iter.Seq2[*pb.Trial, error], changed *atomic.Int64,
) iter.Seq2[*store.Result, error] {
	grader := score.Memo(judge.Regrade)
	return ordered.Map(ctx, judge.Parallel(), trials, func(ctx context.Context, old *pb.Trial) (*store.Result, error) {
		task := setup.Tasks[old.GetBoard().GetTask()]
		trial, err := score.Trial(ctx, grader, setup.Run, task, old.GetBoard())
		if err != nil {
			return nil, fmt.Errorf("grade task %s: %w", task.GetId(), err)
		}
		trial.Reused, trial.Reading = old.GetReused(), old.GetReading()
		if trial.GetOutcome() != old.GetOutcome() {
			changed.Add(1)
		}
		return store.NewResult(trial, task.GetId())
	})
}

// suiteNow reads a run's suite as it is now. It returns nil if the file is gone.
func (c *Client) suiteNow(setup store.Setup, options Regrading) (*suite.Suite, error) {
	run := setup.Run
	source := cmp.Or(options.Suite, run.GetSuiteSource())
	if _, err := os.Stat(source); options.Suite == "" && filepath.IsAbs(source) && errors.Is(err, fs.ErrNotExist) {
		c.notify(Note, "%s is gone, so the references that were stored with the run are used.", source)
		return nil, nil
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
	if err == nil {
		c.notifyAll(Warning, s.ReviewWarnings)
		if missingReview(s, setup.Tasks) != nil {
			c.notify(Warning, "%s is not there, so the decisions that the run follows are left out.", s.ReviewPath())
		}
	}
	return s, err
}

// updateReferences gives the stored tasks the references that they have in s, if that is set, and returns a judge.
func (c *Client) updateReferences(ctx context.Context, setup store.Setup, s *suite.Suite) (*grade.Judge, error) {
	if s == nil {
		err := c.reopenDatabases(ctx, setup)
		return c.judgeFor(setup.Briefs), err
	}
	run := setup.Run
	updated, err := c.bind(ctx, s)
	if err != nil {
		return nil, err
	}
	judge := grade.NewJudge(c.databases.SQL)
	if run.GetDatabaseFingerprint() == c.databaseFingerprint(updated) {
		judge = c.judgeFor(setup.Briefs)
	}
	for i, task := range updated {
		keepAsAsked(task, setup.Tasks[i])
	}
	err = plan.ExcludeChangedConversations(ctx, func() (*grade.Judge, error) { return judge, nil }, s.Tasks, updated)
	if err != nil {
		return nil, err
	}
	// Grading runs every reference anyway, so only tasks that have changed are checked first.
	changed := &suite.Suite{}
	for i, task := range updated {
		if !proto.Equal(task, setup.Tasks[i]) {
			changed.Tasks = append(changed.Tasks, suite.Task{Task: task, Place: s.Tasks[i].Place})
		}
		setup.Tasks[i] = task
	}
	run.SuiteHash, run.DatabaseFingerprint = s.Hash(), c.databaseFingerprint(updated)
	return judge, c.checkChanged(ctx, judge, changed)
}

// checkChanged runs the references of tasks that have changed since their run, and records in them what it finds.
func (c *Client) checkChanged(ctx context.Context, judge *grade.Judge, changed *suite.Suite) error {
	tasks := tasksOf(changed)
	needs, err := plan.CheckReferences(ctx, judge, changed, tasks, nil)
	if err == nil {
		_, err = plan.NewAudit(judge, c.databases.SQL, changed, tasks, needs).Suspicions(ctx)
	}
	return err
}

// keepAsAsked gives a task of the suite as it is now what agents were shown of it in a run, and what was found when
// that run was planned. If a review has changed its question, it is excluded.
func keepAsAsked(task, stored *pb.Task) {
	version, reworded := task.Version(), task.GetQuestion() != stored.GetQuestion()
	task.Id, task.Question, task.Paraphrases = stored.GetId(), stored.GetQuestion(), stored.GetParaphrases()
	task.Hints, task.Brief = stored.GetHints(), stored.GetBrief()
	task.Clarification, task.Follows = stored.GetClarification(), stored.GetFollows()
	task.Conversation, task.ConversationId = stored.GetConversation(), stored.GetConversationId()
	task.EarlierReferences = stored.GetEarlierReferences()
	task.Expected, task.Suspicions = stored.GetExpected(), stored.GetSuspicions()
	if task.Version() != version {
		task.Review = &pb.TaskReview{Version: version}
	}
	if reworded && task.Excluded() == "" {
		task.Exclude(pb.Reworded)
	}
}

// judgeFor returns a judge that refuses to grade on a table that has been emptied since the briefs were read.
func (c *Client) judgeFor(briefs []*pb.Brief) *grade.Judge {
	return grade.NewJudge(baseline.NewTool(c.databases.SQL, 0, briefs, nil))
}
