package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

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

	// remaining has the index of each reference that the answer has matched or nearly missed on every database so far.
	// It must be the same reference on all of them.
	remaining []int
	// missed has the conventions that set the answer apart from a reference, on all databases so far.
	missed map[int]conventions
	// explained has the verdict on the first database where the answer did not match a reference that it nearly missed.
	explained map[int]*pb.Match
	// thorough looks for near misses of the other references even where the answer matches one.
	thorough bool
}

// databaseGrading is the part of a grading that is done on one database.
type databaseGrading struct {
	*grading
	db             *pb.Database
	isTwin, isLast bool

	matched []int
	exact   bool
	failed  []failure
	// run is set while the answer and the references are compared in one snapshot.
	run sqltool.QueryFunc
}

// failure is a comparison with a reference that did not match.
type failure struct {
	*comparison
	reference   int
	conventions conventions
}

// matchTable stops at the first database where the answer neither matches nor nearly misses a remaining reference.
func (g *grading) matchTable(ctx context.Context) (*pb.Match, error) {
	g.remaining, g.missed, g.explained = nil, map[int]conventions{}, map[int]*pb.Match{}
	for i := range g.task.References {
		g.remaining = append(g.remaining, i)
	}
	exact, skipped := false, false
	var onOwn *databaseGrading
	databases := databasesOf(g.task)
	if len(databases) > 1 && quotesEarlierAnswer(g.task, g.sql) {
		databases = databases[:1]
	}
	for i, db := range databases {
		d := &databaseGrading{grading: g, db: db, isTwin: i > 0, isLast: i == len(databases)-1}
		fault, err := d.compareAnswer(ctx)
		if err != nil {
			return nil, err
		}
		if !d.isTwin {
			onOwn, exact = d, d.exact
		}
		if g.remaining = d.keepNearMisses(); len(g.remaining) > 0 {
			skipped = skipped || len(d.matched) > 0 && len(d.failed) > 0
			continue
		}
		if skipped && !g.thorough {
			g.thorough = true
			return g.matchTable(ctx)
		}
		match := d.mismatch(fault)
		match.Reason = d.where() + match.Reason
		switch {
		case len(onOwn.matched) > 0:
			match.Reason = "the answer matches the reference on the task's database, but " + match.Reason
		case d.isTwin:
			onTwin := match.Reason
			match = onOwn.mismatch(nil)
			match.Reason += "; and " + onTwin
		}
		return match, nil
	}
	return g.verdict(exact), nil
}

// keepNearMisses records the near misses on this database, and returns the references that remain.
func (d *databaseGrading) keepNearMisses() []int {
	remaining := d.matched
	for _, f := range d.failed {
		if !f.conventions.isNearMiss() {
			continue
		}
		remaining = append(remaining, f.reference)
		if d.explained[f.reference] == nil {
			d.explained[f.reference] = d.describe(f.difference())
		}
		for _, c := range f.conventions {
			c.reason = d.where() + c.reason
			d.missed[f.reference] = append(d.missed[f.reference], c)
		}
	}
	return remaining
}

// verdict picks among the remaining references: one that the answer matches, or else the nearest miss.
func (g *grading) verdict(exact bool) *pb.Match {
	unaccepted := func(reference int) int {
		return len(slices.DeleteFunc(g.missed[reference].kinds(), func(kind string) bool {
			return slices.Contains(g.task.AcceptedNearMisses, kind)
		}))
	}
	best := slices.MinFunc(g.remaining, func(a, b int) int {
		return cmp.Or(unaccepted(a)-unaccepted(b), len(g.missed[a].kinds())-len(g.missed[b].kinds()))
	})
	missed := g.missed[best]
	if unaccepted(best) == 0 {
		return &pb.Match{Correct: true, Exact: exact && len(missed) == 0, NearMisses: missed.kinds()}
	}
	match := g.explained[best]
	match.NearMisses, match.Reason = missed.kinds(), "near miss: "+missed.reason()
	return match
}

// compareAnswer fills matched and failed, or returns the error of the answer's own query. It tries the cached
// references first. On a mismatch it runs the answer and the references again in one snapshot, since the data may have
// changed, or the database have failed for a moment.
func (d *databaseGrading) compareAnswer(ctx context.Context) (*sqltool.QueryError, error) {
	if !d.skipCache && !d.thorough {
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
	d.run = run
	if err := d.compareWith(ran.Table, fetch); err != nil || len(d.matched) > 0 && !d.thorough {
		return nil, err
	}
	return nil, d.findConventions(run)
}

// findConventions looks for a near miss in each failure.
func (d *databaseGrading) findConventions(run sqltool.QueryFunc) (err error) {
	got := &query{sql: d.sql}
	for i, f := range d.failed {
		want := &query{sql: d.task.References[f.reference]}
		d.failed[i].conventions = f.comparison.conventions(want, got, sync.OnceValue(func() (cuts bool) {
			cuts, err = f.cutsTie(run, d.limits, want, got)
			return cuts
		}))
		if err != nil {
			return fmt.Errorf("running the answer with its ties: %w", err)
		}
	}
	return nil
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
		matches := c.matches() || c.matchesByJoinedMonth()
		if !matches && d.run != nil {
			if matches, err = (chance{d.run, d.limits, want, d.sql, got, c.tolerance}).allows(); err != nil {
				return referenceError(d.task, index, d.db, err)
			}
		}
		if !matches {
			d.failed = append(d.failed, failure{comparison: c, reference: index})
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
	if len(d.failed) == 0 {
		return &pb.Match{Reason: faultReason(fault), Twin: d.twin()}
	}
	var nearest *difference
	for _, f := range d.failed {
		if len(f.conventions) > 0 {
			match := d.describe(f.difference())
			match.Reason = f.conventions.reason()
			return match
		}
		if other := f.difference(); nearest == nil || other.distance() < nearest.distance() {
			nearest = other
		}
	}
	return d.describe(nearest)
}

func (d *databaseGrading) describe(found *difference) *pb.Match {
	if d.isTwin {
		return found.matchOnTwin(d.twin())
	}
	return found.match(d.stored)
}

// twin returns the database's name if it is a twin.
func (d *databaseGrading) twin() string {
	if d.isTwin {
		return d.db.Title()
	}
	return ""
}

// where starts a reason that is about a twin. Either query may be the wrong one there, so it blames neither.
func (d *databaseGrading) where() string {
	if d.isTwin {
		return fmt.Sprintf("on the twin database %s, ", d.twin())
	}
	return ""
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
