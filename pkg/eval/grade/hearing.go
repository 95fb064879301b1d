package grade

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// hearing is the grading of one answer's table.
type hearing struct {
	*Judge
	task   *pb.Task
	limits *pb.Limits
	sql    string
	// stored is the table that the answer gave in its trial, if there was one.
	stored *pb.Table
	afresh bool

	// standing are the references that the answer has matched on every database so far. Matching one reference here
	// and another on a twin is luck.
	standing []int
}

// round is a hearing's part on one database.
type round struct {
	*hearing
	db            *pb.Database
	isTwin, final bool

	matched []int
	exact   bool
	failed  []*comparison
}

func (h *hearing) decide(ctx context.Context) (*pb.Match, error) {
	for i := range h.task.References {
		h.standing = append(h.standing, i)
	}
	match := &pb.Match{Correct: true}
	for i, db := range databasesOf(h.task) {
		r := &round{hearing: h, db: db, isTwin: i > 0, final: i == len(h.task.Twins)}
		fault, err := r.play(ctx)
		switch {
		case err != nil:
			return nil, err
		case len(r.matched) == 0:
			return r.verdict(fault), nil
		case !r.isTwin:
			match.Exact = r.exact
		}
		h.standing = r.matched
	}
	return match, nil
}

// play compares the answer with the kept results first. Unless they match, it runs the answer and the references again
// in one snapshot, since the data may have changed, or the database have failed for a moment.
func (r *round) play(ctx context.Context) (*sqltool.QueryError, error) {
	if !r.afresh {
		if err := r.againstKept(ctx); err != nil || len(r.matched) > 0 {
			return nil, err
		}
	}
	var fault *sqltool.QueryError
	err := r.tool.Snapshot(ctx, r.db, func(run sqltool.QueryFunc) (err error) {
		fault, err = r.againstFresh(run)
		return err
	})
	return fault, err
}

func (r *round) againstKept(ctx context.Context) error {
	answer := r.stored
	if r.isTwin || answer == nil || table.IsHead(answer) {
		ran, err := r.tool.Query(ctx, r.db, r.sql, r.limits)
		if err != nil {
			_, err = sortError(err)
			return err
		}
		answer = ran.Table
	}
	moved := false
	err := r.compareWith(answer, func(key referenceKey) (*reference, error) {
		kept, err := r.references.get(ctx, key, func() (loaded *reference, err error) {
			err = r.tool.Snapshot(ctx, r.db, func(run sqltool.QueryFunc) error {
				loaded, err = runReference(run, key, generous(r.limits), nil)
				return err
			})
			return loaded, err
		})
		moved = moved || err == nil && r.hasMoved(key, kept)
		return kept, err
	})
	if moved {
		r.matched, r.exact = nil, false
	}
	return err
}

// hasMoved reports whether a kept result is not what the run was planned with. The data may have moved again since,
// so a match with it proves nothing.
func (r *round) hasMoved(key referenceKey, kept *reference) bool {
	planned := r.task.GetExpected()
	switch {
	case planned == nil || r.isTwin:
		return false
	case key.sql == r.task.References[0]:
		return !proto.Equal(table.Head(kept.Table, headRows, headBytes), planned)
	}
	return table.Blank(kept.Table) && !table.Blank(planned)
}

func (r *round) againstFresh(run sqltool.QueryFunc) (*sqltool.QueryError, error) {
	fresh := map[referenceKey]*reference{}
	fetch := func(key referenceKey) (_ *reference, err error) {
		if fresh[key] == nil {
			if fresh[key], err = runReference(run, key, generous(r.limits), r.references.peek(key)); err == nil {
				r.references.put(key, fresh[key])
			}
		}
		return fresh[key], err
	}
	// An answer that fails is wrong only where a reference works.
	first, err := fetch(keyFor(r.task, r.standing[0], r.db))
	if err != nil {
		return nil, referenceError(r.task, r.standing[0], r.db, err)
	}
	ran, err := run(r.sql, r.limits)
	if fault := sqltool.AsQueryError(err); fault != nil && fault.Kind == sqltool.TooSlow && r.stored != nil &&
		first.took > r.limits.SQLTimeout() {
		return nil, sqltool.Outage("%s now takes longer than --sql-timeout", referenceName(r.task, r.standing[0], r.db))
	} else if err != nil {
		return sortError(err)
	}
	return nil, r.compareWith(ran.Table, fetch)
}

// sortError tells the answer's own fault from the harness's.
func sortError(err error) (*sqltool.QueryError, error) {
	if fault := sqltool.AsQueryError(err); fault != nil {
		return fault, nil
	}
	return nil, fmt.Errorf("running the answer: %w", err)
}

func (r *round) compareWith(answer *pb.Table, fetch func(referenceKey) (*reference, error)) error {
	got := newResult(answer)
	r.matched, r.failed = nil, nil
	for _, index := range r.standing {
		want, err := fetch(keyFor(r.task, index, r.db))
		if err != nil {
			return referenceError(r.task, index, r.db, err)
		}
		c := compare(&want.expectation, got, toleranceOf(r.task))
		if !c.matches() && !c.matchesByJoinedMonth() {
			r.failed = append(r.failed, c)
			continue
		}
		r.matched = append(r.matched, index)
		r.exact = r.exact || sameText(want.Table, answer)
		if r.final && (r.exact || r.isTwin) {
			break
		}
	}
	return nil
}

// verdict explains a lost round.
func (r *round) verdict(fault *sqltool.QueryError) *pb.Match {
	match := &pb.Match{}
	var nearest *difference
	for _, c := range r.failed {
		if d := c.difference(); nearest == nil || d.distance() < nearest.distance() {
			nearest = d
		}
	}
	switch {
	case nearest == nil:
		match.Reason = faultReason(fault)
	case r.isTwin:
		// The twin's rows would only mislead beside the table that the answer shows.
		match.Reason = nearest.reason()
	default:
		match = nearest.match(r.stored)
	}
	if r.isTwin {
		match.Reason = fmt.Sprintf("right only by luck: on the twin database %s, %s", r.db.GetName(), match.Reason)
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
