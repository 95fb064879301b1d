package experiment

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// Review is a stored experiment opened for a person's decisions. Each is saved in the suite's review file, and changes
// the run's own grades. It calls no model, and is not safe for concurrent use.
type Review struct {
	client *Client
	setup  store.Setup
	// suite is nil if it cannot be read, and noSuite then says why.
	suite   *suite.Suite
	noSuite error
	// inSuite has each task's position in the suite, or -1 if the suite has changed or lost it.
	inSuite []int
	judge   *grade.Judge
	// changes counts the times that the run was changed.
	changes int
	by      string
}

// Review opens a run for review. suitePath is where its suite is now, if that is not where the run read it. Decisions
// in the review file that the run does not follow yet are applied first.
func (c *Client) Review(ctx context.Context, id, suitePath string) (*Review, error) {
	r, err := c.OpenReview(ctx, id, suitePath)
	if err != nil {
		return nil, err
	} else if r.suite == nil {
		c.notify(Warning, "%v", r.noSuite)
		return r, nil
	}
	if err := r.Follow(ctx); err != nil {
		return nil, err
	}
	c.notifyAll(Warning, r.Warnings())
	return r, nil
}

// OpenReview is Review, but changes nothing until Follow or a decision does.
func (c *Client) OpenReview(ctx context.Context, id, suitePath string) (*Review, error) {
	if err := c.attach(ctx); err != nil {
		return nil, err
	}
	setup, err := c.db.Setup(ctx, id)
	if err != nil {
		return nil, err
	}
	r := &Review{client: c, setup: setup}
	s, err := suite.Load(cmp.Or(suitePath, setup.Run.GetSuiteSource()), suite.Options{})
	if err != nil && suitePath != "" {
		return nil, err
	} else if err != nil {
		r.noSuite = usererr.New(
			"nothing can be decided without the run's suite, which `masbench review --suite` can name: %w", err)
		return r, nil
	}
	r.suite = s
	r.matchSuite()
	return r, nil
}

// Follow applies the review file as it is now, which may also take decisions back. It fails without a suite.
func (r *Review) Follow(ctx context.Context) error {
	if r.suite == nil {
		return r.noSuite
	}
	before := r.changes
	outcomes, err := r.revise(ctx, nil, nil)
	if r.changes > before {
		r.client.notify(Note, "run %s now follows %s: %s changed.",
			r.setup.Run.GetId(), r.Path(), textfmt.Plural(outcomes, "outcome"))
	}
	return err
}

// Warnings says which of the review file's decisions are set aside or overruled.
func (r *Review) Warnings() []string {
	if r.suite == nil {
		return nil
	}
	return r.suite.ReviewWarnings
}

// FileMissing reports whether the run follows decisions whose file is not there, so that Follow would undo them.
func (r *Review) FileMissing() bool {
	_, err := os.Stat(r.Path())
	return r.suite != nil && errors.Is(err, fs.ErrNotExist) &&
		slices.ContainsFunc(r.setup.Tasks, func(task *pb.Task) bool { return len(task.GetReview().GetDecisions()) > 0 })
}

func (r *Review) matchSuite() {
	r.inSuite = pb.MatchTasks(r.setup.Tasks, tasksOf(r.suite))
	var stale []string
	for i, at := range r.inSuite {
		if task := r.setup.Tasks[i]; at < 0 || r.suite.Tasks[at].Version() != task.Version() {
			r.inSuite[i], stale = -1, append(stale, task.GetId())
		}
	}
	if len(stale) > 0 {
		r.client.notify(Note, "since this run, the suite has changed or lost %s, which cannot be reviewed here: %s. "+
			"`masbench regrade` scores the run against the suite as it is now.",
			textfmt.Plural(len(stale), "task"), textfmt.Clip(strings.Join(stale, ", "), 200))
	}
}

// Path returns the file that decisions are saved in, or "" if the suite cannot be read.
func (r *Review) Path() string {
	if r.suite == nil {
		return ""
	}
	return r.suite.ReviewPath()
}

// Changed reports whether the run has changed since it was opened, so that its report is out of date.
func (r *Review) Changed() bool { return r.changes > 0 }

// Changes counts the times that this review has changed the run. Each raised the run's Status.Revision by one.
func (r *Review) Changes() int { return r.changes }

// WholeSuite stands for a task's position in a decision to accept a near miss everywhere.
const WholeSuite = -1

// Decide saves decisions about the task at a position, grades its trials again, and returns how many outcomes changed.
// It fills in each decision's task, version and time. A query that cannot be a reference is refused. After an error
// nothing has changed.
func (r *Review) Decide(ctx context.Context, task int, decisions ...*pb.Decision) (outcomes int64, err error) {
	var id, version string
	switch {
	case r.suite == nil:
		return 0, r.noSuite
	case task == WholeSuite:
	case r.inSuite[task] < 0:
		return 0, usererr.New("the suite has changed task %s since this run", r.setup.Tasks[task].GetId())
	default:
		id, version = r.suite.Tasks[r.inSuite[task]].Id, r.setup.Tasks[task].Version()
	}
	for _, d := range decisions {
		d.Task, d.Version, d.At, d.Sql = id, version, time.Now().UTC().Format(time.RFC3339), syntax.OneLine(d.GetSql())
	}
	return r.revise(ctx, decisions, nil)
}

// Undo takes back decisions that were given to Decide.
func (r *Review) Undo(ctx context.Context, decisions ...*pb.Decision) (outcomes int64, err error) {
	return r.revise(ctx, nil, decisions)
}

// revise changes the review file and the run together.
func (r *Review) revise(ctx context.Context, add, remove []*pb.Decision) (outcomes int64, err error) {
	revision, err := r.suite.Revise(add, remove)
	if err != nil {
		return 0, err
	}
	save := func() error {
		attributes, err := revision.Save(ctx)
		if attributes != "" {
			r.client.notify(Note, "added a line to %s, so that git merges people's decisions. Commit it too.", attributes)
		}
		return err
	}
	next, changed := r.setup, map[int]*pb.Task{}
	next.Tasks = slices.Clone(next.Tasks)
	for i, at := range r.inSuite {
		if at >= 0 && !sameDecisions(next.Tasks[i], r.suite.Tasks[at].Task) {
			next.Tasks[i] = reviewed(next.Tasks[i], r.suite.Tasks[at].Task)
			changed[i] = next.Tasks[i]
		}
	}
	if len(changed) == 0 {
		err = save()
	} else if outcomes, err = r.rescore(ctx, next, changed, save); err == nil {
		r.setup, r.changes = next, r.changes+1
	}
	return outcomes, err
}

func sameDecisions(a, b *pb.Task) bool {
	return slices.EqualFunc(a.GetReview().GetDecisions(), b.GetReview().GetDecisions(),
		func(x, y *pb.Decision) bool { return proto.Equal(x, y) })
}

// reviewed returns a stored task with the grading that it has in the suite now, on the data that it ran on.
func reviewed(stored, now *pb.Task) *pb.Task {
	task := proto.CloneOf(now)
	task.Tags, task.Database, task.Twins = stored.GetTags(), stored.GetDatabase(), stored.GetTwins()
	keepAsAsked(task, stored)
	return task
}

// rescore stores the changed tasks of a run with their trials' new grades, and calls save before it commits.
func (r *Review) rescore(
	ctx context.Context, next store.Setup, changed map[int]*pb.Task, save func() error,
) (int64, error) {
	var affected []int
	// Accepting a kind of near miss can only move the trials that are near misses.
	edited, onlyNearMisses := &suite.Suite{}, map[int32]bool{}
	for i, task := range changed {
		old := r.setup.Tasks[i]
		onlyNearMisses[int32(i)] = task.Excluded() == old.Excluded() && task.SameGrading(old)
		if !onlyNearMisses[int32(i)] || !slices.Equal(task.GetAcceptedNearMisses(), old.GetAcceptedNearMisses()) {
			affected = append(affected, i)
		}
		if !slices.Equal(task.GetReferences(), old.GetReferences()) || old.Excluded() != "" {
			edited.Tasks = append(edited.Tasks, suite.Task{Task: task, Place: r.Path()})
		}
	}
	id, c := next.Run.GetId(), r.client
	results := ordered.Of[*store.Result](nil)
	var outcomes atomic.Int64
	if len(affected) > 0 {
		if r.judge == nil {
			if err := c.reopenDatabases(ctx, next); err != nil {
				return 0, err
			}
			r.judge = c.judgeFor(next.Briefs)
		}
		if err := c.checkChanged(ctx, r.judge, edited); err != nil {
			return 0, err
		}
		trials := func(yield func(*pb.Trial, error) bool) {
			for trial, err := range c.db.TrialsOf(ctx, id, affected) {
				isNearMiss := func(g *pb.Grade) bool { return len(g.GetMatch().GetNearMisses()) > 0 }
				if (err != nil || !onlyNearMisses[trial.GetTask()] || slices.ContainsFunc(trial.GetGrades(), isNearMiss)) &&
					!yield(trial, err) {
					return
				}
			}
		}
		results = gradeAgain(ctx, r.judge, next, trials, &outcomes)
	}
	err := c.db.Rescore(ctx, id, changed, results, save)
	return outcomes.Load(), err
}
