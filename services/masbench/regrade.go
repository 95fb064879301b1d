package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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

type regradeCmd struct {
	ID    string `arg:"" name:"run" optional:"" default:"latest" help:"The run's id, its report's folder, or latest."`
	Suite string `placeholder:"NAME|FILE" help:"Take references from this suite. By default the run's own is read again."`
	dataFlags
	stateFlag
	outputFlags `group:"Report"`
}

func (c *regradeCmd) Run(ctx context.Context, a *app) error {
	h, err := a.openRecords(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	original, err := h.findExperiment(ctx, c.ID, "")
	if err != nil {
		return err
	}
	setup, err := h.db.Setup(ctx, original.ID)
	if err != nil {
		return err
	}
	run, now := setup.Run, time.Now()
	run.Id, run.RegradeOf, run.CreatedUnixNanos = plan.NewID(now), original.ID, now.UnixNano()
	if err := errors.Join(c.checkGates(run), c.findBaseline(ctx, h, run)); err != nil {
		return err
	}
	out, err := reserveOut(c.Out, run)
	if err != nil {
		return err
	}
	defer out.release()
	judge, err := c.mend(ctx, h, setup)
	if err != nil {
		return err
	}

	changed, err := h.regrade(ctx, original.ID, setup, judge)
	if err != nil {
		return err
	}
	a.say("Run %s scores %s again, which is kept as it was: %s changed.",
		run.GetId(), original.ID, counted(changed, "outcome"))
	analysis, err := h.publish(ctx, run.GetId(), out, c.Open)
	if err != nil {
		return err
	}
	return c.gate(ctx, h, analysis)
}

func (h *host) regrade(
	ctx context.Context, from string, setup store.Setup, judge *grade.Judge,
) (changed int64, err error) {
	var count atomic.Int64
	grader := score.Memo(judge.Regrade)
	results := ordered.Map(ctx, judge.Parallel(), h.db.Trials(ctx, from),
		func(ctx context.Context, old *pb.Trial) (*store.Result, error) {
			task := setup.Tasks[old.GetTask()]
			trial, err := score.Trial(ctx, grader, setup.Run, task, old.GetBoard())
			if err != nil {
				return nil, fmt.Errorf("grade task %s: %w", task.GetId(), err)
			}
			if trial.GetOutcome() != old.GetOutcome() {
				count.Add(1)
			}
			return store.NewResult(trial, task.GetId())
		})
	err = h.db.Copy(ctx, from, setup, results)
	return count.Load(), err
}

// mend gives the stored tasks the references that their suite has now, and returns a judge for them.
func (c *regradeCmd) mend(ctx context.Context, h *host, setup store.Setup) (*grade.Judge, error) {
	run := setup.Run
	source := cmp.Or(c.Suite, run.GetSuiteSource())
	if _, err := os.Stat(source); c.Suite == "" && filepath.IsAbs(source) && errors.Is(err, fs.ErrNotExist) {
		h.app.say("note: %s is gone, so the references that were stored with the run are used.", source)
		err := h.reopenDatabases(ctx, setup, c.url(h.app))
		return h.judgeAgain(setup, true), err
	}
	data := c.dataFlags
	switch {
	case data.Database != "" || len(data.Setup) > 0:
	case setup.Tasks[0].GetDatabase().GetOwn():
		data.Setup = run.GetSetupSources()
	case sqltool.Fingerprint(c.url(h.app)) != run.GetDatabaseFingerprint():
		return nil, usererr.New("run %s read a database that DATABASE_URL does not name: "+
			"set DATABASE_URL to it (or --database)", run.GetRegradeOf())
	default:
		data.Database = c.url(h.app)
	}
	s, err := data.load(source)
	if err != nil {
		return nil, err
	}
	if err := keepAsked(s, setup.Tasks); err != nil {
		return nil, err
	}
	if err := h.openDatabases(ctx, c.url(h.app), len(s.Setup) > 0); err != nil {
		return nil, err
	}
	mended, err := h.databases.Bind(ctx, s)
	if err != nil {
		return nil, err
	}
	// Grading runs every reference anyway, so only tasks that have changed are checked first.
	changed, places := []*pb.Task{}, &suite.Suite{}
	for i, task := range mended {
		// What the agents were shown stays as it was.
		old := setup.Tasks[i]
		task.Paraphrases, task.Hints, task.Brief, task.Expected = old.GetParaphrases(), old.GetHints(), old.GetBrief(),
			old.GetExpected()
		if setup.Tasks[i] = task; !proto.Equal(task, old) {
			changed, places.Tasks = append(changed, task), append(places.Tasks, s.Tasks[i])
		}
	}
	judge := h.judgeAgain(setup, run.GetDatabaseFingerprint() == h.fingerprintFor(mended))
	run.SuiteHash, run.DatabaseFingerprint = s.Hash(), h.fingerprintFor(mended)
	_, err = plan.CheckReferences(ctx, judge, places, changed, &pb.Limits{})
	return judge, err
}

// judgeAgain returns a judge for stored trials.
// On the run's own server it refuses to grade on a table that has been emptied.
func (h *host) judgeAgain(setup store.Setup, sameServer bool) *grade.Judge {
	if !sameServer {
		return grade.NewJudge(h.databases.SQL)
	}
	return grade.NewJudge(baseline.NewTool(h.databases.SQL, 0, setup.Briefs, nil))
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
