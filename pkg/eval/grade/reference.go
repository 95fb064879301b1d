package grade

import (
	"errors"
	"fmt"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// reference is a reference query's result on one database. It doesn't change once it is made.
type reference struct {
	expectation
	analysis *analysis
	took     time.Duration
	bytes    int64
	// checked is set once Check has accepted the reference, with what it has to say about it.
	checked  bool
	warnings []string
}

// analysis is what the parse tree of a reference says.
type analysis struct {
	columns []string
	origins []origin
	// keys are the sort keys in an ordered task. When the reference doesn't select them all, keyQuery does.
	keys     []sortKey
	keyQuery string
}

// generous returns the limits for a reference. They only stop a runaway: a trial's limits are not meant for it.
func generous(trial *pb.Limits) *pb.Limits {
	return &pb.Limits{
		SqlTimeoutNanos: max(trial.GetSqlTimeoutNanos(), int64(10*time.Minute)),
		MaxRows:         max(trial.GetMaxRows(), 1_000_000),
		MaxResultBytes:  max(trial.GetMaxResultBytes(), 256<<20),
	}
}

// runReference runs a reference as it is written. An earlier run of it, if there is one, saves parsing it again.
func runReference(run sqltool.QueryFunc, key referenceKey, limits *pb.Limits, earlier *reference) (*reference, error) {
	ran, err := run(key.sql, limits)
	if err != nil {
		return nil, err
	}
	r := &reference{took: ran.Working, bytes: ran.Bytes}
	if earlier != nil && slices.Equal(earlier.analysis.columns, columnNames(ran.Table)) {
		r.analysis = earlier.analysis
	} else if r.analysis, err = analyse(key, columnNames(ran.Table)); err != nil {
		return nil, err
	}
	r.result, r.origins = newResult(ran.Table), withTrueCaptions(r.analysis.origins, ran.Table)
	if key.ordered {
		r.ranks, err = r.findTies(run, limits)
	}
	return r, err
}

func analyse(key referenceKey, columns []string) (*analysis, error) {
	tree, stmt, err := parseSelect(key.sql)
	if err != nil {
		return nil, err
	}
	a := &analysis{columns: columns, origins: originsOf(stmt, len(columns))}
	if key.ordered {
		var selector keySelector
		if a.keys = selector.selectKeys(stmt, columns); len(a.keys) > 0 && selector.added > 0 {
			a.keyQuery, err = syntax.Deparse(tree)
		}
	}
	return a, err
}

func parseSelect(sql string) (*pg.ParseResult, *pg.SelectStmt, error) {
	tree, err := syntax.Parse(sql)
	if err != nil {
		return nil, nil, err
	}
	if len(tree.Stmts) != 1 || tree.Stmts[0].Stmt.GetSelectStmt() == nil {
		return nil, nil, errors.New("it is not one SELECT")
	}
	return tree, tree.Stmts[0].Stmt.GetSelectStmt(), nil
}

// withTrueCaptions keeps a constant as a caption only where it is text and stands in every row, which ROLLUP can undo.
func withTrueCaptions(origins []origin, t *pb.Table) []origin {
	origins = slices.Clone(origins)
	for i, o := range origins {
		if o.literal == nil {
			continue
		}
		isText := slices.Contains([]string{"text", "varchar", "bpchar", "name", "unknown"}, t.Columns[i].Type)
		if !isText || slices.ContainsFunc(t.Rows, func(row *pb.Row) bool {
			return !sameCell(row.Cells[i], t.Rows[0].Cells[i])
		}) {
			origins[i].literal = nil
		}
	}
	return origins
}

// findTies ranks the rows by their sort keys.
// Where the keys can't be found, rows must come as the reference returned them.
func (r *reference) findTies(run sqltool.QueryFunc, limits *pb.Limits) ([]uint64, error) {
	keyed := r.Table
	if len(r.Rows) > 1 && r.analysis.keyQuery != "" {
		ran, err := run(r.analysis.keyQuery, generous(limits))
		if err != nil && sqltool.AsQueryError(err) == nil {
			return nil, err
		}
		keyed = ran.Table
	}
	if len(r.analysis.keys) > 0 && len(r.Rows) > 1 && len(keyed.GetRows()) == len(r.Rows) {
		if ranks := ranksOf(keyed, r.analysis.keys); ranks != nil {
			return ranks, nil
		}
	}
	return strictRanks(len(r.Rows)), nil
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
		name += " on the twin database " + db.GetName()
	}
	return fmt.Sprintf("task %s: %s", task.Id, name)
}

// referenceError names the reference that could not be run. A broken one is the user's to mend.
func referenceError(task *pb.Task, index int, db *pb.Database, err error) error {
	if sqltool.AsQueryError(err) != nil {
		return usererr.New("%s fails: %w", referenceName(task, index, db), err)
	}
	return fmt.Errorf("%s could not be run: %w", referenceName(task, index, db), err)
}
