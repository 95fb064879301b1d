package grade

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// reference is a reference query's result on one database. It doesn't change once it is cached.
type reference struct {
	expectation
	key    referenceKey
	parsed *parsedReference
	took   time.Duration
	bytes  int64
	// checked is set, and warnings filled, once Check has accepted the reference.
	checked  bool
	warnings []string
}

// parsedReference is what is known of a reference from its syntax tree.
type parsedReference struct {
	columns []string
	origins []origin
	// keys are the sort keys in an ordered task. When the reference doesn't select them all, keyQuery does.
	keys     []sortKey
	keyQuery string
	// ordered is set when row order is graded.
	ordered bool
}

// referenceLimits returns the trial's limits, raised so far that they stop only a runaway query.
func referenceLimits(trial *pb.Limits) *pb.Limits {
	return &pb.Limits{
		SqlTimeoutNanos: max(trial.GetSqlTimeoutNanos(), int64(10*time.Minute)),
		MaxRows:         max(trial.GetMaxRows(), 1_000_000),
		MaxResultBytes:  max(trial.GetMaxResultBytes(), 256<<20),
	}
}

// runReference runs a reference as it is written. earlier, which may be nil, saves parsing it again.
func runReference(run sqltool.QueryFunc, key referenceKey, limits *pb.Limits, earlier *reference) (*reference, error) {
	ran, err := run(key.sql, limits)
	if err != nil {
		return nil, err
	}
	r := &reference{key: key, took: ran.Working, bytes: ran.Bytes}
	if earlier != nil && slices.Equal(earlier.parsed.columns, columnNames(ran.Table)) {
		r.parsed = earlier.parsed
	} else if r.parsed, err = parseReference(key, columnNames(ran.Table)); err != nil {
		return nil, err
	}
	r.result, r.origins = newResult(ran.Table), withTrueCaptions(r.parsed.origins, ran.Table)
	if r.parsed.ordered {
		err = r.findTies(run, limits)
	}
	return r, err
}

func parseReference(key referenceKey, columns []string) (*parsedReference, error) {
	stmt, err := syntax.ParseSelect(key.sql)
	if err != nil {
		return nil, err
	}
	a := &parsedReference{columns: columns, origins: originsOf(stmt, len(columns))}
	for i := range a.origins {
		o := &a.origins[i]
		o.displayed = !key.typedTolerance && len(o.steps) == 0
		if key.wantsZero && o.empty == emptyIsZero {
			o.empty = emptyIsNull
		}
	}
	if a.ordered = key.ordered && (key.request.Keys == 0 || len(stmt.SortClause) > 0); a.ordered {
		var selector keySelector
		if a.keys = selector.selectKeys(stmt, columns); len(a.keys) > 0 && selector.added > 0 {
			a.keyQuery = syntax.Deparse(stmt)
		}
	}
	return a, nil
}

// withTrueCaptions unmarks each constant that is not text or is not the same in every row, as after ROLLUP.
func withTrueCaptions(origins []origin, t *pb.Table) []origin {
	origins = slices.Clone(origins)
	for i, o := range origins {
		if o.literal == nil {
			continue
		}
		if !isTextType(t.Columns[i].Type) || slices.ContainsFunc(t.Rows, func(row *pb.Row) bool {
			return !sameCell(row.Cells[i], t.Rows[0].Cells[i])
		}) {
			origins[i].literal = nil
		}
	}
	return origins
}

func isTextType(name string) bool {
	return slices.Contains([]string{"text", "varchar", "bpchar", "name", "unknown"}, name)
}

// size estimates the memory that a reference holds, with its columns read once or twice.
func (r *reference) size() int64 {
	const overhead, perColumn, perRow, perCell = 1024, 400, 100, 150
	columns := int64(len(r.columns))
	return overhead + perColumn*columns + int64(len(r.Rows))*(perRow+perCell*columns) + r.bytes
}

// referenceName names a reference for a message, and the database when it is a twin.
func referenceName(task *pb.Task, index int, db *pb.Database) string {
	name := "the reference"
	if len(task.References) > 1 {
		name = fmt.Sprintf("reference %d", index+1)
	}
	if !proto.Equal(db, task.Database) {
		name += " on the twin database " + db.Title()
	}
	return fmt.Sprintf("task %s: %s", task.Id, name)
}

// referenceError names the reference that could not be run. It is a user's error if the query itself is at fault.
func referenceError(task *pb.Task, index int, db *pb.Database, err error) error {
	if sqltool.AsQueryError(err) != nil {
		return usererr.New("%s fails: %w", referenceName(task, index, db), err)
	}
	return fmt.Errorf("%s could not be run: %w", referenceName(task, index, db), err)
}
