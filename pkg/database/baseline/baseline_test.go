package baseline

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/database/catalog"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const shopSQL = `
CREATE TABLE orders AS SELECT n AS id, n % 3 AS store, 10 * n AS total, 'x' AS "Odd, Name"
	FROM generate_series(1, 100) n;
CREATE TABLE notes AS SELECT 1 AS id;
CREATE TABLE unused (id int);
CREATE SCHEMA "Other"; CREATE TABLE "Other".orders AS SELECT 1 AS id;
CREATE VIEW totals AS SELECT sum(total) AS total FROM orders;
CREATE MATERIALIZED VIEW stores AS SELECT DISTINCT store FROM orders;
GRANT USAGE ON SCHEMA "Other" TO READER; GRANT SELECT ON ALL TABLES IN SCHEMA public, "Other" TO READER;
CREATE TABLE people AS SELECT 1 AS id, 'Ann' AS name; GRANT SELECT (id) ON people TO READER;
CREATE TABLE ledger AS SELECT 5 AS amount; CREATE VIEW entries AS TABLE ledger; GRANT SELECT ON entries TO READER;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 WITH NO DATA;
CREATE VIEW broken AS TABLE unfilled; GRANT SELECT ON broken TO READER;
`

type shop struct {
	t           *testing.T
	admin, role string
	tool        *sqltool.Tool
}

func newShop(t *testing.T) *shop {
	s := &shop{t: t, admin: testenv.Postgres(t), role: "reader_" + strings.ToLower(rand.Text())}
	s.exec("CREATE ROLE READER LOGIN PASSWORD 'pw';" + shopSQL)
	address, err := url.Parse(s.admin)
	s.must(err)
	address.User = url.UserPassword(s.role, "pw")
	s.tool = sqltool.New(sqltool.Config{UserURL: address.String()})
	t.Cleanup(s.tool.Close)
	return s
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) exec(sql string) {
	s.t.Helper()
	conn, err := pgconn.Connect(s.t.Context(), s.admin)
	s.must(err)
	defer conn.Close(s.t.Context())
	s.must(conn.Exec(s.t.Context(), strings.ReplaceAll(sql, "READER", s.role)).Close())
}

func (s *shop) read(references ...string) (*pb.Brief, error) {
	schema, err := catalog.Read(s.t.Context(), s.tool, nil, catalog.Options{})
	s.must(err)
	brief := &pb.Brief{Schema: schema.Text, Tables: schema.Tables}
	brief.Baseline, err = Read(s.t.Context(), s.tool, brief, references)
	return brief, err
}

// owner says whose an error is.
func owner(err error) string {
	switch _, own := errors.AsType[*sqltool.QueryError](err); {
	case err == nil:
		return "fine"
	case own:
		return "query"
	case sqltool.Unavailable(err):
		return "wait"
	}
	return "left out"
}

func TestAChangeUnderAQueryIsToldFromItsOwnFault(t *testing.T) {
	const sum = "SELECT sum(total) FROM orders WHERE store = 1"
	const renamed = "ALTER TABLE orders RENAME TO old;"
	for name, c := range map[string]struct {
		change, sql string
		// want is whose the error is at first, and then once the change has lasted.
		want string
	}{
		"no change":                    {"", sum, "fine, fine"},
		"a wrong column":               {"", `SELECT amount, "Odd, Name" FROM orders`, "query, query"},
		"a wrong table":                {"", "SELECT 1 FROM sales JOIN orders USING (id)", "query, query"},
		"a column never granted":       {"", "SELECT id, name FROM people", "query, query"},
		"a view that never worked":     {"", "TABLE broken", "query, query"},
		"a filter that finds nothing":  {"", sum + " AND false", "fine, fine"},
		"a table that was never full":  {"", "SELECT count(*) FROM unused", "fine, fine"},
		"new rows and a new column":    {"INSERT INTO orders VALUES (0); ALTER TABLE orders ADD more int", sum, "fine, fine"},
		"a few rows deleted":           {"DELETE FROM orders WHERE id < 40", sum + " AND id < 40", "fine, fine"},
		"a namesake is dropped":        {`DROP TABLE "Other".orders`, "SELECT amount FROM orders", "query, query"},
		"a rename":                     {"ALTER TABLE orders RENAME TO old", sum, "wait, wait"},
		"a rename under a schema":      {"ALTER TABLE orders RENAME TO old", "TABLE public.orders", "wait, wait"},
		"a renamed column":             {"ALTER TABLE orders RENAME total TO old", sum, "wait, wait"},
		"a revoked grant":              {"REVOKE ALL ON orders FROM READER", sum, "wait, wait"},
		"an unpopulated view":          {"REFRESH MATERIALIZED VIEW stores WITH NO DATA", "TABLE stores", "wait, wait"},
		"a truncation":                 {"TRUNCATE orders", sum, "wait, wait"},
		"a truncation behind a view":   {"TRUNCATE orders", "TABLE totals", "wait, wait"},
		"a truncation out of sight":    {"TRUNCATE ledger", "SELECT sum(amount) FROM entries", "wait, wait"},
		"row-level security":           {"ALTER TABLE orders ENABLE ROW LEVEL SECURITY", sum, "wait, wait"},
		"most rows deleted":            {"DELETE FROM orders WHERE id > 2", sum + " AND id > 2", "wait, fine"},
		"a reference's rows deleted":   {"DELETE FROM orders WHERE store = 1", sum, "wait, fine"},
		"with most other rows":         {"DELETE FROM orders WHERE store > 0", sum, "wait, wait"},
		"a table of no reference gone": {"DROP TABLE notes", "TABLE notes", "wait, left out"},
		"the same, emptied":            {"TRUNCATE notes", "TABLE notes", "wait, fine"},
		"a rename behind a view":       {renamed, "SELECT * FROM totals WHERE false", "wait, fine"},
		"with a truncation":            {renamed + "TRUNCATE old", "TABLE totals", "wait, wait"},
		"revoked and emptied behind a view": {
			"REVOKE ALL ON orders FROM READER; TRUNCATE orders", "TABLE totals", "wait, wait",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			brief, err := s.read(sum, "TABLE stores", "TABLE entries")
			s.must(err)
			expected, err := s.tool.Query(t.Context(), nil, sum, nil)
			s.must(err)
			s.exec(c.change)
			tasks := []*pb.Task{{References: []string{sum}, Expected: expected.Table}}
			var alone, inSnapshot []string
			for _, patience := range []time.Duration{time.Hour, 0} {
				tool := NewTool(s.tool, patience, []*pb.Brief{brief}, tasks)
				_, err := tool.Query(t.Context(), nil, c.sql, nil)
				alone = append(alone, owner(err))
				inSnapshot = append(inSnapshot, owner(tool.Snapshot(t.Context(), nil, func(run sqltool.QueryFunc) error {
					_, err := run(c.sql, nil)
					return err
				})))
			}
			if a, b := strings.Join(alone, ", "), strings.Join(inSnapshot, ", "); a != c.want || b != c.want {
				t.Errorf("alone: %s; in a snapshot: %s; want %s", a, b, c.want)
			}
		})
	}
}

func TestAnOutageIsNoticedInEveryFormOfStatement(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	brief, err := s.read()
	s.must(err)
	tool := NewTool(s.tool, time.Hour, []*pb.Brief{brief}, nil)
	s.exec("TRUNCATE orders; DROP TABLE notes")
	binary, describe := sqltool.Options{ResultFormats: []int16{1}}, sqltool.Options{DescribeOnly: true}
	for _, c := range []struct {
		sql, want string
		options   sqltool.Options
	}{
		{"SELECT count(*), count(*)::numeric(9, 2), sum(total) FROM orders", "wait", binary},
		{"SELECT count(*) FROM unused", "fine", binary},
		{"SELECT id FROM notes WHERE id = $1", "wait", describe},
		{"SELECT name FROM unused WHERE id = $1", "query", describe},
		{"EXPLAIN TABLE notes", "wait", sqltool.Options{}},
	} {
		if _, err := tool.Run(t.Context(), nil, sqltool.NewStatement(c.sql, c.options), nil); owner(err) != c.want {
			t.Errorf("%s: got %v, want %s", c.sql, err, c.want)
		}
	}
}

func TestASecondOutageIsWaitedForLikeTheFirst(t *testing.T) {
	for name, c := range map[string]struct{ change, undo, sql string }{
		"a view's table is renamed": {
			"ALTER TABLE orders RENAME TO old; UPDATE old SET total = 0",
			"ALTER TABLE old RENAME TO orders; UPDATE orders SET total = 1", "TABLE totals",
		},
		"a table is emptied": {"TRUNCATE notes", "INSERT INTO notes VALUES (1)", "TABLE notes"},
		"a table is renamed": {"ALTER TABLE notes RENAME TO old", "ALTER TABLE old RENAME TO notes", "TABLE notes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			brief, err := s.read()
			s.must(err)
			tool := NewTool(s.tool, time.Hour, []*pb.Brief{brief}, nil)
			var got []string
			for _, step := range []string{c.change, c.undo, c.change} {
				s.exec(step)
				_, err := tool.Query(t.Context(), nil, c.sql, nil)
				got = append(got, owner(err))
				for _, d := range tool.databases { // An hour passes.
					for seen, since := range d.since {
						d.since[seen] = since.Add(-time.Hour)
					}
				}
			}
			if got := strings.Join(got, ", "); got != "wait, fine, wait" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestAReaderWhoSeesNoRowIsRefusedWithTheSQLThatFixesIt(t *testing.T) {
	const secured = "ALTER TABLE orders ENABLE ROW LEVEL SECURITY;"
	for name, c := range map[string]struct {
		change, reference string
		refused           bool
	}{
		"no policy": {secured, "TABLE orders", true},
		"a policy for others": {
			secured + "CREATE POLICY p ON orders USING (current_user = 'ann')", "TABLE orders", true,
		},
		"a restrictive policy": {secured + "CREATE POLICY p ON orders USING (true); " +
			"CREATE POLICY r ON orders AS RESTRICTIVE USING (false)", "TABLE orders", true},
		"through the reader's view": {secured + "ALTER VIEW totals SET (security_invoker = on)", "TABLE totals", true},
		"partitions": {"CREATE TABLE parts (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF parts DEFAULT; " +
			"INSERT INTO parts VALUES (1);" +
			"ALTER TABLE parts ENABLE ROW LEVEL SECURITY; GRANT SELECT ON parts TO READER", "TABLE parts", true},
		"through the owner's view": {secured, "TABLE totals", false},
		"some rows":                {secured + "CREATE POLICY p ON orders USING (store = 1)", "TABLE orders", false},
		"another table":            {secured, "TABLE notes", false},
		"an empty table":           {"ALTER TABLE unused ENABLE ROW LEVEL SECURITY", "TABLE unused", false},
		"an emptied, open table": {
			secured + "CREATE POLICY p ON orders USING (true); DELETE FROM orders", "TABLE orders", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			s.exec(c.change)
			_, err := s.read(c.reference)
			if !c.refused {
				s.must(err)
				return
			}
			if !usererr.Is(err) {
				t.Fatalf("got %v, want a refusal", err)
			}
			_, remedy, _ := strings.Cut(err.Error(), "run: ")
			s.exec(remedy)
			_, err = s.read(c.reference)
			s.must(err)
		})
	}
}
