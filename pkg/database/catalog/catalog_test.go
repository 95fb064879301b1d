package catalog

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// setUp runs the scripts, in which READER is a role that may read what they create unless they revoke it.
func setUp(t testing.TB, scripts ...string) (*sqltool.Tool, *pgx.Conn) {
	t.Helper()
	address, err := url.Parse(testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	admin, err := pgx.Connect(t.Context(), address.String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { admin.Close(context.Background()) })
	role := admin.Config().Database
	for _, script := range append([]string{"CREATE ROLE READER LOGIN PASSWORD 'pw'; " +
		"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO READER"}, scripts...) {
		if _, err := admin.Exec(t.Context(), strings.ReplaceAll(script, "READER", role)); err != nil {
			t.Fatal(err)
		}
	}
	address.User = url.UserPassword(role, "pw")
	tool := sqltool.New(sqltool.Config{UserURL: address.String()})
	t.Cleanup(tool.Close)
	return tool, admin
}

func wantText(t *testing.T, tool *sqltool.Tool, want ...string) {
	t.Helper()
	schema, err := Read(t.Context(), tool, nil, Options{})
	if diff := cmp.Diff(want, strings.Split(schema.Text, "\n")); diff != "" || len(schema.Tables) != len(want) {
		t.Errorf("%d tables, error %v (-want +got):\n%s", len(schema.Tables), err, diff)
	}
}

const shop = `
CREATE EXTENSION pg_buffercache; GRANT SELECT ON pg_buffercache TO READER;
CREATE SCHEMA "Back"; GRANT USAGE ON SCHEMA "Back" TO READER;
CREATE SCHEMA shut; CREATE TABLE shut.unreachable (n int);
CREATE TYPE mood AS ENUM ('sad', 'it''s ok');
CREATE DOMAIN amount AS numeric(12, 2);
CREATE TABLE customers (id int PRIMARY KEY, region varchar(20), mood mood, hidden text);
REVOKE ALL ON customers FROM READER; GRANT SELECT (id, region, mood) ON customers TO READER;
CREATE TABLE denied (id int PRIMARY KEY); REVOKE ALL ON denied FROM READER;
CREATE TABLE orders (id bigint, gone int, day date, customer_id int REFERENCES customers, d int REFERENCES denied,
	status text, total amount, PRIMARY KEY (id, day)) PARTITION BY RANGE (day);
ALTER TABLE orders DROP gone;
CREATE TABLE orders_rest PARTITION OF orders DEFAULT;
CREATE TABLE "Back"."Order Lines" ("order" bigint, day date, at timestamptz[],
	FOREIGN KEY ("order", day) REFERENCES orders);
COMMENT ON TABLE orders IS E'One row\n an order'; COMMENT ON COLUMN orders.total IS 'In roubles';
INSERT INTO customers VALUES (1, 'Tula'), (2, 'Kazan');
INSERT INTO orders SELECT n, '2026-01-01', 1, NULL, (ARRAY['open', 'done'])[n % 2 + 1] FROM generate_series(1, 6) n;
CREATE VIEW open AS SELECT status FROM orders WHERE status = 'open';
CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM orders;
CREATE MATERIALIZED VIEW unfilled AS SELECT 1 WITH NO DATA`

func TestSchemaIsWhatTheReaderSees(t *testing.T) {
	tool, _ := setUp(t, shop)
	wantText(t, tool,
		`"Back"."Order Lines"("order" bigint, day date, at timestamptz[], ("order", day) -> orders(id, day))`,
		`customers(id int PK, region varchar ['Kazan','Tula'], mood mood ['sad','it''s ok'])`,
		`view open(status text ['open'])`,
		`orders(id bigint, day date, customer_id int -> customers.id, d int, status text ['done','open'], `+
			`total numeric /* In roubles */, PK(id, day)) -- One row an order`,
		`view totals(count bigint)`)
}

func TestAnOldBriefGivesTheSameTables(t *testing.T) {
	tool, _ := setUp(t, shop)
	schema, err := Read(t.Context(), tool, nil, Options{})
	old := &pb.Brief{Schema: schema.Text, Outline: outlineOf(schema)}
	uncommented := protocmp.IgnoreFields(&pb.BriefTable{}, "comment")
	if diff := cmp.Diff(schema.Tables, old.AllTables(), protocmp.Transform(), uncommented); diff != "" || err != nil {
		t.Errorf("error %v (-new +old):\n%s", err, diff)
	}
}

func outlineOf(schema Schema) string {
	var lines []string
	for _, table := range schema.Tables {
		lines = append(lines, table.GetName()+"("+strings.Join(table.GetColumns(), ", ")+")")
	}
	return strings.Join(lines, "\n")
}

func TestNamesMayHoldTheSchemasPunctuation(t *testing.T) {
	tool, _ := setUp(t, `CREATE TABLE "Sales (v1.2)" ("a, b" int, "two`+"\n"+`lines" int); CREATE TABLE z (n int)`)
	schema, err := Read(t.Context(), tool, nil, Options{})
	if err != nil {
		t.Fatal(err)
	}
	brief := &pb.Brief{Schema: schema.Text, Tables: schema.Tables}
	var got [][]string
	for _, table := range brief.AllTables() {
		got = append(got, append([]string{brief.SchemaOf(table), table.Name, table.BareName}, table.Columns...))
	}
	want := [][]string{
		{"\"Sales (v1.2)\"(\"a, b\" int, \"two\nlines\" int)", `"Sales (v1.2)"`, "sales (v1.2)", `"a, b"`, "\"two\nlines\""},
		{"z(n int)", "z", "z", "n"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPatterns(t *testing.T) {
	tool, _ := setUp(t, shop)
	const lines, customers = `"Back"."Order Lines"("order", day, at)`, "customers(id, region, mood)"
	for patterns, want := range map[string]string{
		"CUSTOMERS":                    customers,
		"public.c?st*, back.*":         lines + "\n" + customers,
		`"Back"."Order Lines",* lines`: lines,
		"t*":                           "totals(count)",
	} {
		schema, err := Read(t.Context(), tool, nil, Options{Tables: strings.Split(patterns, ",")})
		if outline := outlineOf(schema); outline != want {
			t.Errorf("%s: got %s, %v", patterns, outline, err)
		}
	}
	for _, pattern := range []string{"denied", "order", "pub*", "[(", ""} {
		if _, err := Read(t.Context(), tool, nil, Options{Tables: []string{"orders", pattern}}); !usererr.Is(err) ||
			!strings.Contains(err.Error(), `"`+pattern+`"`) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}

func TestNothingToReadIsAnError(t *testing.T) {
	tool, _ := setUp(t)
	if _, err := Read(t.Context(), tool, nil, Options{}); !usererr.Is(err) {
		t.Errorf("got %v", err)
	}
}

func TestExamplesComeOnlyFromHarmlessCategories(t *testing.T) {
	tool, _ := setUp(t, `CREATE DOMAIN email AS text;
		CREATE TABLE t AS SELECT 'k' || n % 10 AS many, 'u' || n AS uniq, repeat('x', 41) AS long,
			'Zed' AS "lastName", 'x'::email AS typed,
			'x' AS remarked, CASE n WHEN 9 THEN 'a@b.test' ELSE 'none' END AS mixed FROM generate_series(1, 3000) n;
		COMMENT ON COLUMN t.remarked IS 'PII';
		CREATE VIEW u AS SELECT "lastName" AS label FROM t;
		CREATE MATERIALIZED VIEW v AS SELECT label, many FROM u, t WHERE many = 'k1' LIMIT 40`)
	wantText(t, tool,
		`t(many text ['k0','k1','k2','k3','k4','k5','k6','k7',...], uniq text, long text, "lastName" text, typed text, `+
			`remarked text /* PII */, mixed text)`,
		`view u(label text)`, `view v(label text, many text ['k1'])`)
}

func TestSlowBrokenAndLockedTablesOnlyLoseTheirExamples(t *testing.T) {
	tool, admin := setUp(t, `CREATE TABLE a AS SELECT 'x' AS status; CREATE TABLE locked AS TABLE a;
		CREATE VIEW broken AS SELECT (1 / (random() * 0)::int)::text AS status;
		CREATE VIEW slow AS SELECT 'x' AS status FROM pg_sleep(60); CREATE VIEW sound AS TABLE a`)
	if _, err := admin.Exec(t.Context(), "BEGIN; LOCK locked"); err != nil {
		t.Fatal(err)
	}
	wantText(t, tool, "a(status text ['x'])", "view broken(status text)", "locked(status text)", "view slow(status text)",
		"view sound(status text ['x'])")
}

func BenchmarkRead(b *testing.B) {
	for _, tables := range []int{4, 1000} {
		scripts := []string{"CREATE TABLE t0 (id int PRIMARY KEY)"}
		for i := 1; i < tables; i++ {
			scripts = append(scripts,
				fmt.Sprintf(`CREATE TABLE t%d (id int PRIMARY KEY, status text, region text, sku text, email text,
				up int REFERENCES t%d, a date, b numeric, c bool, d timestamptz);
				INSERT INTO t%[1]d SELECT n, 's' || n %% 3, 'r' || n %% 7, 'u' || n FROM generate_series(1, 100) n`, i, i-1))
		}
		tool, _ := setUp(b, scripts...)
		b.Run(fmt.Sprint(tables, " tables"), func(b *testing.B) {
			for b.Loop() {
				schema, err := Read(b.Context(), tool, nil, Options{})
				if err != nil || strings.Count(schema.Text, "['s0','s1','s2'") != tables-1 {
					b.Fatalf("%d tables: %v", len(schema.Tables), err)
				}
			}
		})
	}
}
