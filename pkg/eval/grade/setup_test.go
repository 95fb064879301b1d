package grade

import (
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/db/suites"
	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is a Judge on a real PostgreSQL that holds the sales data, with a count of the queries that it runs.
type fixture struct {
	*Judge
	tb       testing.TB
	sql      *sqltool.Tool
	server   *owndb.Server
	adminURL string
	sales    *pb.Database
	queries  atomic.Int64
}

func newFixture(tb testing.TB) *fixture {
	c := &fixture{tb: tb, adminURL: testenv.Postgres(tb)}
	readerURL, err := owndb.ReaderURL(c.adminURL)
	must(tb, err)
	c.server, err = owndb.Open(tb.Context(), c.adminURL, readerURL)
	must(tb, err)
	c.sql = sqltool.New(sqltool.Config{OwnURL: readerURL})
	tb.Cleanup(c.sql.Close)
	c.Judge = NewJudge(c.sql)
	c.tool = counting{c.sql, &c.queries}
	c.sales = c.load("sales", salesScript(tb, "data.sql"))
	return c
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func salesScript(tb testing.TB, data string) (script string) {
	for _, name := range []string{"schema.sql", data} {
		text, err := suites.Files.ReadFile("sales/" + name)
		must(tb, err)
		script += string(text)
	}
	return script
}

func (c *fixture) load(name, script string) *pb.Database {
	db, err := c.server.Load(c.tb.Context(), name, owndb.Script{
		Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(script)), nil },
	})
	must(c.tb, err)
	return db
}

// change runs SQL as the database's owner.
func (c *fixture) change(db *pb.Database, sql string) {
	config, err := pgx.ParseConfig(c.adminURL)
	must(c.tb, err)
	config.Database = db.Name
	conn, err := pgx.ConnectConfig(c.tb.Context(), config)
	must(c.tb, err)
	defer conn.Close(c.tb.Context())
	_, err = conn.Exec(c.tb.Context(), "SET default_transaction_read_only = off")
	must(c.tb, err)
	_, err = conn.Exec(c.tb.Context(), sql)
	must(c.tb, err)
}

func (c *fixture) task(references ...string) *pb.Task {
	return &pb.Task{Id: "T", Database: c.sales, References: references}
}

// answer runs a query as a trial would, and adds a valid report.
func (c *fixture) answer(db *pb.Database, sql string) *pb.Candidate {
	ran, err := c.sql.Query(c.tb.Context(), db, sql, pb.DefaultLimits())
	must(c.tb, err)
	return &pb.Candidate{
		Sql: sql, Table: ran.Table, Statistics: table.Describe(ran.Table),
		Report: &pb.Report{
			Chart: pb.ChartBar, Summary: "It is " + ran.Table.Rows[0].Cells[0].Text, Claim: ran.Table.Rows[0].Cells[0].Text,
		},
	}
}

func (c *fixture) grade(task *pb.Task, candidate *pb.Candidate) *pb.Grade {
	c.tb.Helper()
	grade, err := c.Candidate(c.tb.Context(), task, pb.DefaultLimits(), candidate)
	must(c.tb, err)
	return grade
}

func (c *fixture) match(task *pb.Task, sql string) *pb.Match {
	c.tb.Helper()
	match, err := c.Query(c.tb.Context(), task, pb.DefaultLimits(), sql)
	must(c.tb, err)
	return match
}

// counting passes queries on to the real tool.
type counting struct {
	tool    *sqltool.Tool
	queries *atomic.Int64
}

func (c counting) Parallel() int { return c.tool.Parallel() }

func (c counting) Query(ctx context.Context, db *pb.Database, sql string, limits *pb.Limits) (sqltool.Result, error) {
	c.queries.Add(1)
	return c.tool.Query(ctx, db, sql, limits)
}

func (c counting) Snapshot(
	ctx context.Context, db *pb.Database, use func(sqltool.QueryFunc) error,
) error {
	return c.tool.Snapshot(ctx, db, func(run sqltool.QueryFunc) error {
		return use(func(sql string, limits *pb.Limits) (sqltool.Result, error) {
			c.queries.Add(1)
			return run(sql, limits)
		})
	})
}
