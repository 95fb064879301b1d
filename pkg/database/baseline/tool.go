package baseline

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Tool wraps the SQL tool. Where a query's failure or result comes from a table that is missing or being reloaded, it
// returns an error that is sqltool.Unavailable. It is safe for concurrent use.
type Tool struct {
	*sqltool.Tool
	databases map[pb.DatabaseKey]*database
}

// NewTool returns a tool that compares the briefs' databases with their baselines, and the tasks' references with their
// expected results. A loss of rows that may be an ordinary change of the data is accepted after a tenth of patience.
func NewTool(tool *sqltool.Tool, patience time.Duration, briefs []*pb.Brief, tasks []*pb.Task) *Tool {
	t := &Tool{Tool: tool, databases: map[pb.DatabaseKey]*database{}}
	for _, brief := range briefs {
		d := &database{
			patience: patience, tables: brief.GetBaseline(), byName: map[string]*pb.TableState{},
			columns: map[string][]string{}, findsRows: map[string]string{}, since: map[change]time.Time{},
		}
		for _, state := range d.tables {
			for _, name := range namesOf(state) {
				d.byName[name] = state
			}
		}
		for _, shown := range brief.AllTables() {
			d.columns[shown.Name] = shown.Columns
		}
		t.databases[brief.GetDatabase().Key()] = d
	}
	for _, task := range tasks {
		if d := t.databases[task.GetDatabase().Key()]; d != nil && len(task.GetReferences()) > 0 &&
			!table.Blank(task.GetExpected()) {
			d.findsRows[task.GetReferences()[0]] = task.GetId()
		}
	}
	return t
}

// Query runs a query as the SQL tool does. If it fails, or finds only NULLs and zeros, Query checks its tables and runs
// it again.
func (t *Tool) Query(ctx context.Context, db *pb.Database, sql string, limits *pb.Limits) (sqltool.Result, error) {
	return t.Run(ctx, db, sqltool.NewQuery(sql), limits)
}

// Run is Query for a statement that the guard has read.
func (t *Tool) Run(
	ctx context.Context, db *pb.Database, s *sqltool.Statement, limits *pb.Limits,
) (sqltool.Result, error) {
	result, err := t.Tool.Run(ctx, db, s, limits)
	d, sql := t.databases[db.Key()], s.SQL
	if d == nil {
		return result, err
	}
	switch named := d.named(result.Relations); {
	case len(named) > 0 && !s.IsPlainQuery() && suspectInAnyForm(s, result, err):
		// A snapshot runs only plain queries, so this one is run again after it.
		err = t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) error { return d.check(run, named, sql) })
		if err != nil {
			return sqltool.Result{}, err
		}
		return t.Tool.Run(ctx, db, s, limits)
	case len(named) > 0 && s.IsPlainQuery() && suspect(result, err):
		err = t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) (err error) {
			result, err = d.rerun(run, named, sql, limits)
			return err
		})
	case err == nil && d.anyChange(named, sql):
		// The result stands. The checks only forget the changes that have ended, so that the next one is waited for.
		_ = t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) error {
			return errors.Join(d.checkReadable(run, named, ""), d.checkResult(run, named, sql, result.Table))
		})
	}
	return result, err
}

// Snapshot is the SQL tool's, and checks the tables of every query in the same snapshot.
func (t *Tool) Snapshot(ctx context.Context, db *pb.Database, use func(sqltool.QueryFunc) error) error {
	d := t.databases[db.Key()]
	if d == nil {
		return t.Tool.Snapshot(ctx, db, use)
	}
	return t.Tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) error {
		return use(func(sql string, limits *pb.Limits) (sqltool.Result, error) {
			result, err := run(sql, limits)
			if named := d.named(result.Relations); suspect(result, err) {
				return d.rerun(run, named, sql, limits)
			} else if err == nil {
				err = d.checkResult(run, named, sql, result.Table)
			}
			return result, err
		})
	})
}

// suspect reports whether a query failed, or found nothing but NULLs and zeros.
func suspect(result sqltool.Result, err error) bool {
	if failure := sqltool.AsQueryError(err); failure != nil {
		return failure.Kind == sqltool.Failed
	}
	return err == nil && table.Blank(result.Table)
}

// suspectInAnyForm is suspect for a statement that may be only described, or have binary columns.
func suspectInAnyForm(s *sqltool.Statement, result sqltool.Result, err error) bool {
	if err != nil {
		return suspect(result, err)
	}
	return !s.DescribeOnly && blankInAnyForm(result)
}

// blankInAnyForm is table.Blank for a result whose columns may be binary. A binary zero has only zero bytes, except
// that a numeric is told by its first two, which count its digits.
func blankInAnyForm(result sqltool.Result) bool {
	for _, row := range result.Table.GetRows() {
		text := &pb.Row{}
		for i, cell := range row.GetCells() {
			if value := cell.GetText(); result.Fields[i].Format == pgproto3.BinaryFormat && !cell.GetNull() {
				if result.Fields[i].DataTypeOID == pgtype.NumericOID {
					value = value[:2]
				}
				if strings.Trim(value, "\x00") != "" {
					return false
				}
				cell = &pb.Cell{Text: "0"}
			}
			text.Cells = append(text.Cells, cell)
		}
		if !table.Blank(&pb.Table{Columns: result.Table.GetColumns(), Rows: []*pb.Row{text}}) {
			return false
		}
	}
	return true
}
