package experiment

import (
	"context"
	"fmt"
	"iter"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/baseline"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/score"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/ordered"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/proto/pb"
)

// manyAnswers take long enough to grade that the user is told.
const manyAnswers = 2000

// fileTrial is a trial of a variant whose answers are in a file.
type fileTrial struct {
	store.Placed
	answer suite.Answer
}

// fileTrials returns a trial for each answer in a file, and one for each task that the file does not answer. They
// follow the trials that workers run, and a task's answers are its repeats.
func (p *Plan) fileTrials() (trials []fileTrial) {
	if len(p.files) == 0 {
		return nil
	}
	first := plan.CountTrials(p.Run, p.Tasks)
	for i, task := range p.suite.Tasks {
		for j, variant := range p.Run.GetVariants() {
			file := p.files[variant.GetDesign()]
			if file == nil {
				continue
			}
			answers := file.byTask[task.Task]
			if answers == nil {
				answers = []suite.Answer{{Place: file.path}}
			}
			for n, answer := range answers {
				planned := store.Planned{Task: int32(i), Variant: int32(j), Repeat: int32(n + 1)}
				trials = append(trials, fileTrial{store.Placed{Planned: planned, Seq: int32(first) + int32(len(trials))}, answer})
			}
		}
	}
	return trials
}

// withFileTrials adds the trials of a plan's files to its others, and their results to those given, which may be nil.
func (c *Client) withFileTrials(
	ctx context.Context, p *Plan, trials iter.Seq[store.Planned], results iter.Seq2[*store.Result, error],
) (iter.Seq[store.Planned], iter.Seq2[*store.Result, error]) {
	given := p.fileTrials()
	if len(given) == 0 {
		return trials, results
	} else if len(given) >= manyAnswers {
		c.notify(Note, "grading %s.", textfmt.Plural(len(given), "answer"))
	}
	allTrials := func(yield func(store.Planned) bool) {
		for trial := range trials {
			if !yield(trial) {
				return
			}
		}
		for _, trial := range given {
			if !yield(trial.Planned) {
				return
			}
		}
	}
	tool := baseline.NewTool(c.databases.SQL, c.Patience(), p.Briefs, p.Tasks)
	g := fileGrader{Setup: p.Setup, client: c, tool: tool, judge: grade.NewJudge(tool)}
	g.grade = score.Memo(g.judge.Candidate)
	graded := ordered.Map(ctx, g.judge.Parallel(), ordered.Of(given), g.result)
	if results == nil {
		return allTrials, graded
	}
	return allTrials, func(yield func(*store.Result, error) bool) {
		for result, err := range results {
			if !yield(result, err) {
				return
			}
		}
		graded(yield)
	}
}

// fileGrader makes stored trials of answers.
type fileGrader struct {
	store.Setup
	client *Client
	tool   *baseline.Tool
	judge  *grade.Judge
	grade  score.Grader
}

// result runs and grades an answer. It waits for a database that is unavailable.
func (g fileGrader) result(ctx context.Context, given fileTrial) (*store.Result, error) {
	board := blackboard.New(g.Run, g.Tasks, given.Task, 0, given.Repeat, given.Variant)
	board.Key = &pb.TrialKey{Run: g.Run.GetId(), Seq: given.Seq}
	took, timed := given.answer.Reported.Time()
	board.Spending = &pb.Spending{Usage: given.answer.Reported.Usage(), WorkingNanos: int64(took), Untimed: !timed}

	task, began := g.Tasks[given.Task], awake.Now()
	passing := func(err error) bool { return sqltool.Unavailable(err) && awake.Since(began) < g.client.Patience() }
	var trial *pb.Trial
	err := retry.While(ctx, passing, func() error {
		candidate, err := g.candidate(ctx, task, g.Run.VariantOf(board).GetLimits(), given.answer)
		if err == nil {
			candidate.TableOnly, board.Log.Candidates, board.Failure = true, []*pb.Candidate{candidate}, candidate.GetFailure()
			trial, err = score.Trial(ctx, g.grade, g.Run, task, board)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", given.answer.Place, err)
	}
	return store.NewResult(trial, task.GetId())
}

// candidate runs an answer's query. One that failed only because the database did is run again.
func (g fileGrader) candidate(
	ctx context.Context, task *pb.Task, limits *pb.Limits, answer suite.Answer,
) (*pb.Candidate, error) {
	sql := syntax.Unfence(answer.SQL)
	switch {
	case answer.Decline != nil:
		return &pb.Candidate{Decline: new(blackboard.Clip(*answer.Decline))}, nil
	case sql == "":
		return &pb.Candidate{Failure: &pb.Failure{Outcome: pb.NoAnswer, Reason: "the file has no query for the task"}}, nil
	}
	for restarts := 0; ; restarts++ {
		ran, err := g.tool.Query(ctx, task.GetDatabase(), sql, limits)
		fault := sqltool.AsQueryError(err)
		if err == nil {
			return agent.NewCandidate(sql, ran.Table), nil
		} else if fault == nil {
			return nil, err
		}
		failed := &pb.Candidate{Sql: sql, Failure: agent.QueryFault(fault, sql, g.Briefs[task.GetBrief()]).Failure()}
		recovered, err := g.judge.Recovered(ctx, task, limits, failed)
		if !recovered || restarts == pb.MostRestarts {
			return failed, err
		}
	}
}
