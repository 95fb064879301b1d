package experiment

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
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
	// setup is the run as it was at revision.
	setup    store.Setup
	revision int32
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
	} else if err := r.readOnly(); err != nil {
		c.notify(Warning, "%v", err)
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
	r := &Review{client: c, setup: store.Setup{Run: &pb.Run{Id: id}}, revision: -1}
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	s, err := suite.Load(cmp.Or(suitePath, r.setup.Run.GetSuiteSource()), suite.Options{})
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

// refresh reads the run again if something else has changed it.
func (r *Review) refresh(ctx context.Context) error {
	info, err := r.client.db.RunInfo(ctx, r.setup.Run.GetId())
	if err != nil || info.Revision == r.revision {
		return err
	}
	setup, err := r.client.db.Setup(ctx, info.ID)
	if err == nil {
		r.setup, r.revision = setup, info.Revision
	}
	return err
}

// Follow applies the review file as it is now, which may also take decisions back. It fails without a suite, and if a
// file whose decisions the run follows is gone.
func (r *Review) Follow(ctx context.Context) error {
	before := r.changes
	outcomes, err := r.change(ctx, nil, nil)
	if r.changes > before {
		r.client.notify(Note, "run %s now follows %s: %s changed.",
			r.setup.Run.GetId(), r.Path(), textfmt.Plural(outcomes, "outcome"))
	}
	return err
}

// Warnings says which of the review file's decisions are set aside or conflict.
func (r *Review) Warnings() []string {
	if r.suite == nil {
		return nil
	}
	return r.suite.ReviewWarnings
}

// readOnly says why nothing can be decided, or returns nil.
func (r *Review) readOnly() error {
	if r.suite == nil {
		return r.noSuite
	}
	return missingReview(r.suite, r.setup.Tasks)
}

// missingReview returns an error if stored tasks follow decisions, and their suite has no review file.
func missingReview(s *suite.Suite, stored []*pb.Task) error {
	if _, err := os.Stat(s.ReviewPath()); errors.Is(err, fs.ErrNotExist) &&
		slices.ContainsFunc(stored, func(task *pb.Task) bool { return len(task.GetReview().GetDecisions()) > 0 }) {
		return usererr.New("the run follows decisions, and %s is not there: put it back, or make an empty one to "+
			"take them all back", s.ReviewPath())
	}
	return nil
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

// Changes counts the times that this review has changed the run, and so put its report out of date.
func (r *Review) Changes() int { return r.changes }

// WholeSuite stands for a task's position in a decision to accept a near miss everywhere.
const WholeSuite = -1

// Decide saves decisions about the task at a position, grades its trials again, and returns how many outcomes changed.
// It fills in each decision's task, version and time. A query that cannot be a reference is refused. After an error
// nothing has changed.
func (r *Review) Decide(ctx context.Context, task int, decisions ...*pb.Decision) (outcomes int64, err error) {
	var id, version string
	var seen int
	switch {
	case r.suite == nil:
		return 0, r.noSuite
	case task == WholeSuite:
	case r.inSuite[task] < 0:
		return 0, usererr.New("the suite has changed task %s since this run", r.setup.Tasks[task].GetId())
	default:
		id, version = r.suite.Tasks[r.inSuite[task]].Id, r.setup.Tasks[task].Version()
		seen = len(r.setup.Tasks[task].OwnDecisions())
	}
	for _, d := range decisions {
		d.After = int32(seen)
		d.Task, d.Version, d.At, d.Sql = id, version, time.Now().UTC().Format(time.RFC3339), syntax.OneLine(d.GetSql())
	}
	return r.change(ctx, decisions, nil)
}

// Undo takes back decisions that were given to Decide.
func (r *Review) Undo(ctx context.Context, decisions ...*pb.Decision) (outcomes int64, err error) {
	return r.change(ctx, nil, decisions)
}

// change edits the review file and the run together.
func (r *Review) change(ctx context.Context, add, remove []*pb.Decision) (outcomes int64, err error) {
	if err := cmp.Or(r.refresh(ctx), r.readOnly()); err != nil {
		return 0, err
	}
	edit, err := r.suite.EditReview(add, remove)
	if err != nil {
		return 0, err
	}
	save := func() error {
		attributes, err := edit.Save(ctx)
		if attributes != "" {
			r.client.notify(Note, "added a line to %s, so that git merges people's decisions. Commit it too.", attributes)
		}
		return err
	}
	changed, err := r.changedTasks(ctx)
	if err != nil {
		return 0, err
	}
	next := r.setup
	next.Tasks = slices.Clone(next.Tasks)
	for i, task := range changed {
		next.Tasks[i] = task
	}
	if len(changed) == 0 {
		err = save()
	} else if outcomes, err = r.rescore(ctx, next, changed, save); err == nil {
		r.setup, r.revision, r.changes = next, r.revision+1, r.changes+1
	}
	return outcomes, err
}

// changedTasks returns, by position, the run's tasks that the suite's decisions change. A decision about an earlier
// question may exclude its follow-ups, and undoing it brings them back.
func (r *Review) changedTasks(ctx context.Context) (map[int]*pb.Task, error) {
	changed := map[int]*pb.Task{}
	hasDecisions := func(task suite.Task) bool { return len(task.OwnDecisions()) > 0 }
	var now []suite.Task
	var followUps []*pb.Task
	for i, at := range r.inSuite {
		if at < 0 {
			continue
		}
		stored, task := r.setup.Tasks[i], r.suite.Tasks[at]
		if stored.Excluded() == pb.ConversationChanged || slices.ContainsFunc(task.Earlier(), hasDecisions) {
			changed[i] = reviewed(stored, task.Task)
			now, followUps = append(now, task), append(followUps, changed[i])
		} else if !sameDecisions(stored, task.Task) {
			changed[i] = reviewed(stored, task.Task)
		}
	}
	err := plan.ExcludeChangedConversations(ctx, func() (*grade.Judge, error) { return r.openJudge(ctx) }, now, followUps)
	maps.DeleteFunc(changed, func(i int, task *pb.Task) bool {
		return sameDecisions(r.setup.Tasks[i], task) && r.setup.Tasks[i].Excluded() == task.Excluded()
	})
	return changed, err
}

// openJudge returns a judge on the run's databases, which it opens the first time.
func (r *Review) openJudge(ctx context.Context) (*grade.Judge, error) {
	if r.judge == nil {
		if err := r.client.reopenDatabases(ctx, r.setup); err != nil {
			return nil, err
		}
		r.judge = r.client.judgeFor(r.setup.Briefs)
	}
	return r.judge, nil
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
	// In a task with the same grading, only the trials that are near misses can move.
	edited, sameGrading := &suite.Suite{}, map[int32]bool{}
	for i, task := range changed {
		old := r.setup.Tasks[i]
		sameGrading[int32(i)] = task.Excluded() == old.Excluded() && task.SameGrading(old)
		if !sameGrading[int32(i)] || !slices.Equal(task.GetAcceptedNearMisses(), old.GetAcceptedNearMisses()) {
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
		if _, err := r.openJudge(ctx); err != nil {
			return 0, err
		}
		if err := c.checkChanged(ctx, r.judge, edited); err != nil {
			return 0, err
		}
		trials := func(yield func(*pb.Trial, error) bool) {
			for trial, err := range c.db.TrialsOf(ctx, id, affected) {
				isNearMiss := func(g *pb.Grade) bool { return len(g.GetMatch().GetNearMisses()) > 0 }
				if (err != nil || !sameGrading[trial.GetTask()] || slices.ContainsFunc(trial.GetGrades(), isNearMiss)) &&
					!yield(trial, err) {
					return
				}
			}
		}
		results = gradeAgain(ctx, r.judge, next, trials, &outcomes)
	}
	err := c.db.Rescore(ctx, id, r.revision, changed, results, save)
	return outcomes.Load(), err
}
