// Package collector grades finished trials and stores each one once. It is the only service that reads references.
package collector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/runtime/traces"
	"github.com/masbench/masbench/proto/pb"
)

// Name is the service's name.
const Name = blackboard.Collector

// A trial that this many collectors have gone silent on is stored without being graded.
const maxTakeovers = 5

type collector struct {
	*service.Env
	db      *store.Store
	setups  service.PerRun[*lazySetup]
	pending chan *pending
	traces  *traces.Sender
}

type lazySetup struct {
	mu sync.Mutex
	store.Setup
	judge *grade.Judge
}

// Serve collects trials until the process drains or ctx ends.
func Serve(ctx context.Context, env *service.Env, db *store.Store) error {
	sender, err := traces.Start(ctx, env.Setting, env.Log)
	if err != nil {
		return err
	}
	defer sender.Close(ctx)
	c := &collector{Env: env, db: db, pending: make(chan *pending, largestBatch), traces: sender}
	c.setups.New = func() *lazySetup { return &lazySetup{} }
	stopHellos, err := env.AnswerHello(Name, map[string]string{service.SettingDatabase: env.DatabaseFingerprint})
	if err != nil {
		return err
	}
	defer stopHellos()
	env.Ready()

	var writer sync.WaitGroup
	writer.Go(func() { c.writeBatches(ctx) })
	env.Consume(ctx, Name, c.collect)
	close(c.pending)
	writer.Wait()
	return nil
}

func (c *collector) collect(ctx context.Context, board *blackboard.Board, delivery bus.Delivery) error {
	if delivery.Abandoned {
		board.Takeovers++
		if err := c.Boards.Save(ctx, board); err != nil {
			return err
		}
	}
	pages, err := c.Boards.GatherLog(ctx, board.Blackboard)
	if err == nil {
		err = c.storeOrPark(ctx, board.Blackboard)
	}
	// A blackboard that lacks a page goes too, so that the scheduler starts its trial again.
	if err == nil || errors.Is(err, blackboard.ErrGone) {
		c.Boards.Delete(board.GetKey(), pages)
	}
	return err
}

// storeOrPark takes a trial out of flight: it stores its result, or parks it.
func (c *collector) storeOrPark(ctx context.Context, board *pb.Blackboard) error {
	setup, err := c.setup(ctx, board)
	if usererr.Is(err) {
		c.Log.Warn("dropping a trial of a run that the results database does not have",
			bus.LogFields(board.GetKey(), Name)...)
		return nil
	} else if err != nil {
		return err
	}
	switch suspension := board.GetSuspension(); {
	case board.Unanswered() != nil:
		return c.park(ctx, board, "it has questions for you")
	case suspension.GetPausesRun():
		return c.park(ctx, board, suspension.GetCause())
	case suspension != nil:
		return c.park(ctx, board, "")
	}

	task := setup.Tasks[board.GetTask()]
	if !task.GetDatabase().GetOwn() && task.Graded() &&
		setup.Run.GetDatabaseFingerprint() != c.DatabaseFingerprint {
		return c.park(ctx, board, "a collector's DATABASE_URL is not the run's database")
	}
	trial, err := c.score(ctx, setup, task, board)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errRecovered):
		return c.park(ctx, setup.restarted(board, err.Error()), "")
	case sqltool.Unavailable(err):
		return c.park(ctx, board, err.Error())
	case usererr.Is(err) && board.GetRestarts() < pb.MostRestarts:
		board.Restarts++
		return c.park(ctx, board, err.Error())
	case err != nil:
		c.Log.Error("cannot grade a trial", append(bus.LogFields(board.GetKey(), Name), zap.Error(err))...)
		trial = score.Ungradable(setup.Run, board, strings.ToValidUTF8(err.Error(), ""))
	}
	result, err := store.NewResult(trial, task.GetId())
	if err != nil {
		return err
	}
	return c.record(setup.Setup, result)
}

func (c *collector) setup(ctx context.Context, board *pb.Blackboard) (*lazySetup, error) {
	lazy, release := c.setups.Use(board)
	defer release()
	lazy.mu.Lock()
	defer lazy.mu.Unlock()
	if lazy.Run != nil {
		return lazy, nil
	}
	err := retry.While(ctx, store.Passing, func() error {
		setup, err := c.db.Setup(ctx, board.GetKey().GetRun())
		if err == nil {
			lazy.Setup, lazy.judge = setup, grade.NewJudge(baseline.NewTool(c.SQL, c.Patience, setup.Briefs, setup.Tasks))
		}
		return err
	})
	return lazy, err
}

// score grades a trial. It waits for a database that is unavailable, and for references that worked when the run was
// planned and fail now, whose error is a usererr.
func (c *collector) score(
	ctx context.Context, setup *lazySetup, task *pb.Task, board *pb.Blackboard,
) (trial *pb.Trial, err error) {
	if board.GetTakeovers() >= maxTakeovers {
		return nil, fmt.Errorf("%d collectors in a row went silent on it", board.GetTakeovers())
	}
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("the grader panicked: %v", crash)
		}
	}()
	began := awake.Now()
	transient := func(err error) bool {
		unavailable := sqltool.Unavailable(err) || usererr.Is(err)
		if unavailable && !task.GetDatabase().GetOwn() {
			c.WarnOfOutage("the database", err)
		}
		return unavailable && awake.Since(began) < c.Patience
	}
	err = retry.While(ctx, transient, func() (err error) {
		if err := setup.checkFailures(ctx, task, board); err != nil {
			return err
		}
		trial, err = score.Trial(ctx, setup.judge.Candidate, setup.Run, task, board)
		return err
	})
	return trial, err
}

func (c *collector) park(ctx context.Context, board *pb.Blackboard, pauseCause string) error {
	if board.GetNext() == Name {
		board.Takeovers = 0
	}
	err := retry.While(ctx, store.Passing, func() error { return c.db.Park(ctx, board, pauseCause) })
	c.Bus.Signal(bus.ProgressSubject(board.GetKey().GetRun()), &pb.Progress{})
	return err
}
