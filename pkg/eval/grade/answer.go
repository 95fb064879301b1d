package grade

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// grading is the state of grading one answer's table on the task's database and then on each twin.
type grading struct {
	*Judge
	task   *pb.Task
	limits *pb.Limits
	sql    string
	// stored is the table that the answer gave in its trial, if there was one.
	stored    *pb.Table
	skipCache bool

	// remaining has the index of each reference that the answer has matched on every database so far. To be right, it must
	// match the same reference on all of them.
	remaining []int
}

// databaseGrading is the part of a grading that is done on one database.
type databaseGrading struct {
	*grading
	db             *pb.Database
	isTwin, isLast bool

	matched []int
	exact   bool
	failed  []*comparison
}

// matchTable stops at the first database where the answer matches no remaining reference.
func (g *grading) matchTable(ctx context.Context) (*pb.Match, error) {
	for i := range g.task.References {
		g.remaining = append(g.remaining, i)
	}
	match := &pb.Match{Correct: true}
	for i, db := range databasesOf(g.task) {
		d := &databaseGrading{grading: g, db: db, isTwin: i > 0, isLast: i == len(g.task.Twins)}
		fault, err := d.compareAnswer(ctx)
		switch {
		case err != nil:
			return nil, err
		case len(d.matched) == 0:
			return d.mismatch(fault), nil
		case !d.isTwin:
			match.Exact = d.exact
		}
		g.remaining = d.matched
	}
	return match, nil
}

// compareAnswer fills matched and failed, or returns the error of the answer's own query. It tries the cached
// references first. On a mismatch it runs the answer and the references again in one snapshot, since the data may have
// changed, or the database have failed for a moment.
func (d *databaseGrading) compareAnswer(ctx context.Context) (*sqltool.QueryError, error) {
	if !d.skipCache {
		if err := d.compareWithCached(ctx); err != nil || len(d.matched) > 0 {
			return nil, err
		}
	}
	var fault *sqltool.QueryError
	err := d.tool.Snapshot(ctx, d.db, func(run sqltool.QueryFunc) (err error) {
		fault, err = d.compareInSnapshot(run)
		return err
	})
	return fault, err
}

func (d *databaseGrading) compareWithCached(ctx context.Context) error {
	answer := d.stored
	if d.isTwin || answer == nil || table.IsHead(answer) {
		ran, err := d.tool.Query(ctx, d.db, d.sql, d.limits)
		if err != nil {
			_, err = splitError(err)
			return err
		}
		answer = ran.Table
	}
	stale := false
	err := d.compareWith(answer, func(key referenceKey) (*reference, error) {
		want, err := d.references.get(ctx, key, func() (loaded *reference, err error) {
			err = d.tool.Snapshot(ctx, d.db, func(run sqltool.QueryFunc) error {
				loaded, err = runReference(run, key, referenceLimits(d.limits), nil)
				return err
			})
			return loaded, err
		})
		stale = stale || err == nil && d.differsFromPlan(key, want)
		return want, err
	})
	if stale {
		d.matched, d.exact = nil, false
	}
	return err
}

// differsFromPlan reports whether a cached result differs from the one that the run was planned with. The data is then
// changing, so a match with that result does not count.
func (d *databaseGrading) differsFromPlan(key referenceKey, want *reference) bool {
	planned := d.task.GetExpected()
	switch {
	case planned == nil || d.isTwin:
		return false
	case key.sql == d.task.References[0]:
		return !proto.Equal(table.Head(want.Table, headRows, headBytes), planned)
	}
	return table.Blank(want.Table) && !table.Blank(planned)
}

func (d *databaseGrading) compareInSnapshot(run sqltool.QueryFunc) (*sqltool.QueryError, error) {
	fresh := map[referenceKey]*reference{}
	fetch := func(key referenceKey) (_ *reference, err error) {
		if fresh[key] == nil {
			if fresh[key], err = runReference(run, key, referenceLimits(d.limits), d.references.peek(key)); err == nil {
				d.references.put(key, fresh[key])
			}
		}
		return fresh[key], err
	}
	// A reference runs first: if it fails too, the answer's failure is an error and not a verdict.
	first, err := fetch(keyFor(d.task, d.remaining[0], d.db))
	if err != nil {
		return nil, referenceError(d.task, d.remaining[0], d.db, err)
	}
	ran, err := run(d.sql, d.limits)
	if fault := sqltool.AsQueryError(err); fault != nil && fault.Kind == sqltool.TooSlow && d.stored != nil &&
		first.took > d.limits.SQLTimeout() {
		return nil, sqltool.Outage("%s now takes longer than --sql-timeout", referenceName(d.task, d.remaining[0], d.db))
	} else if err != nil {
		return splitError(err)
	}
	return nil, d.compareWith(ran.Table, fetch)
}

// splitError returns err as the first result if the answer's query caused it, and otherwise as the second.
func splitError(err error) (*sqltool.QueryError, error) {
	if fault := sqltool.AsQueryError(err); fault != nil {
		return fault, nil
	}
	return nil, fmt.Errorf("running the answer: %w", err)
}

func (d *databaseGrading) compareWith(answer *pb.Table, fetch func(referenceKey) (*reference, error)) error {
	got := newResult(answer)
	d.matched, d.failed = nil, nil
	for _, index := range d.remaining {
		want, err := fetch(keyFor(d.task, index, d.db))
		if err != nil {
			return referenceError(d.task, index, d.db, err)
		}
		c := compare(&want.expectation, got, toleranceOf(d.task))
		if !c.matches() && !c.matchesByJoinedMonth() {
			d.failed = append(d.failed, c)
			continue
		}
		d.matched = append(d.matched, index)
		d.exact = d.exact || sameText(want.Table, answer)
		if d.isLast && (d.exact || d.isTwin) {
			break
		}
	}
	return nil
}

// mismatch explains why the answer matched no reference here: by its error, or by the nearest reference.
func (d *databaseGrading) mismatch(fault *sqltool.QueryError) *pb.Match {
	match := &pb.Match{}
	var nearest *difference
	for _, c := range d.failed {
		if other := c.difference(); nearest == nil || other.distance() < nearest.distance() {
			nearest = other
		}
	}
	switch {
	case nearest == nil:
		match.Reason = faultReason(fault)
	case d.isTwin:
		// The twin's rows would only mislead beside the table that the answer shows.
		match.Reason = nearest.reason()
	default:
		match = nearest.match(d.stored)
	}
	if d.isTwin {
		match.Reason = fmt.Sprintf("right only by luck: on the twin database %s, %s", d.db.GetName(), match.Reason)
	}
	return match
}

func faultReason(fault *sqltool.QueryError) string {
	switch {
	case fault.Kind == sqltool.Refused:
		return "the query was refused: " + fault.Message
	case fault.Limit() != "":
		return fmt.Sprintf("stopped by %s: %s", fault.Limit(), fault.Message)
	}
	return "the query failed: " + fault.Message
}
