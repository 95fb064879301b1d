package grade

import (
	"context"
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/prose"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Judge grades answers against a task's references. It is safe for concurrent use.
//
// An error from one of its methods means that it could not grade, because the database is unavailable or a reference is
// broken. A wrong answer is never an error.
type Judge struct {
	tool       Tool
	references *cache
}

// Tool is the part of the SQL tool that a Judge uses.
type Tool interface {
	Parallel() int
	Query(ctx context.Context, db *pb.Database, sql string, limits *pb.Limits) (sqltool.Result, error)
	Snapshot(ctx context.Context, db *pb.Database, use func(sqltool.QueryFunc) error) error
}

// NewJudge returns a Judge that runs its queries with tool.
func NewJudge(tool Tool) *Judge { return &Judge{tool, newCache(cacheBytes)} }

// Parallel returns how many answers are worth grading at once.
func (j *Judge) Parallel() int { return j.tool.Parallel() }

// Query runs a query, without any code fence, under the limits and grades its table. A query that is refused, fails or
// is stopped is wrong.
func (j *Judge) Query(ctx context.Context, task *pb.Task, limits *pb.Limits, sql string) (*pb.Match, error) {
	if !task.Graded() {
		return nil, usererr.New("task %s has no reference to grade against", task.Id)
	}
	if sql = syntax.Unfence(sql); sql == "" {
		return &pb.Match{Reason: "the answer has no query"}, nil
	} else if task.ExpectsRefusal() && !prose.MeantAsSQL(sql) {
		return &pb.Match{Reason: "the data cannot answer the question, and the answer is no plain refusal"}, nil
	} else if task.ExpectsRefusal() {
		return &pb.Match{Reason: shouldDecline}, nil
	}
	return (&grading{Judge: j, task: task, limits: limits, sql: sql}).matchTable(ctx)
}

// Candidate grades an attempt: its table, on the twins too, then its chart, then its report. It ignores any review. A
// withdrawn or table-only attempt is graded on its table alone. On a task that expects a refusal any table is wrong,
// and on one that is not graded any is right.
func (j *Judge) Candidate(ctx context.Context, task *pb.Task, limits *pb.Limits, c *pb.Candidate) (*pb.Grade, error) {
	return (&grading{Judge: j, task: task, limits: limits, sql: c.GetSql(), stored: c.GetTable()}).grade(ctx, c)
}

// Regrade is Candidate for a stored attempt. It uses no stored or cached result: the answer and the references run
// again, in one snapshot.
func (j *Judge) Regrade(ctx context.Context, task *pb.Task, limits *pb.Limits, c *pb.Candidate) (*pb.Grade, error) {
	g := &grading{Judge: j, task: task, limits: limits, sql: c.GetSql(), stored: c.GetTable(), skipCache: true}
	return g.grade(ctx, c)
}

func (g *grading) grade(ctx context.Context, c *pb.Candidate) (*pb.Grade, error) {
	if c.Decline != nil {
		return Refusal(g.task, c.GetDecline()), nil
	}
	grade := &pb.Grade{}
	// A table is graded even when its attempt broke down later, to show whether a right table was lost.
	if c.GetTable() != nil && len(g.task.References) > 0 {
		var err error
		if grade.Match, err = g.matchTable(ctx); err != nil {
			return nil, err
		}
	}
	grade.Outcome, grade.Reason = outcome(g.task, c, grade.Match)
	return grade, nil
}

func outcome(task *pb.Task, c *pb.Candidate, match *pb.Match) (outcome, reason string) {
	chart, wanted := table.NormalizeLabel(c.GetReport().GetChart()), table.NormalizeLabel(task.Chart)
	switch {
	case c.GetFailure() != nil:
		return c.Failure.Outcome, c.Failure.Reason
	case task.ExpectsRefusal():
		return pb.ShouldDecline, shouldDecline
	case c.GetTable() == nil:
		return pb.WrongTable, "the answer has no table"
	case match != nil && !match.Correct:
		return pb.WrongTable, match.Reason
	case c.GetWithdrawn(), c.GetTableOnly():
		return pb.Success, ""
	case slices.Contains(pb.Charts, chart) && !chartFits(chart, wanted):
		return pb.WrongChart, fmt.Sprintf("the task needs %s, not %s", chartPhrase(wanted), chartPhrase(chart))
	}
	if fault := table.ReportFault(c); fault != "" {
		return pb.BadReport, fault
	}
	return pb.Success, ""
}

// databasesOf returns a task's own database, then its twins.
func databasesOf(task *pb.Task) []*pb.Database {
	return append([]*pb.Database{task.Database}, task.Twins...)
}
