package audit

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture has a real PostgreSQL that holds testdata/shop.sql.
type fixture struct {
	t      *testing.T
	server *owndb.Server
	tool   *sqltool.Tool
	judge  *grade.Judge
	shop   *pb.Database
}

func newFixture(t *testing.T) *fixture {
	adminURL := testenv.Postgres(t)
	readerURL, err := owndb.ReaderURL(adminURL)
	must(t, err)
	f := &fixture{t: t, tool: sqltool.New(sqltool.Config{OwnURL: readerURL})}
	t.Cleanup(f.tool.Close)
	f.server, err = owndb.Open(t.Context(), adminURL, readerURL)
	must(t, err)
	f.judge, f.shop = grade.NewJudge(f.tool), f.load("shop", "")
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load makes a database of the shop's data, with changes.
func (f *fixture) load(name, changes string) *pb.Database {
	script, err := os.ReadFile("testdata/shop.sql")
	must(f.t, err)
	db, err := f.server.Load(f.t.Context(), name, owndb.Script{Name: name, Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(string(script) + changes)), nil
	}})
	must(f.t, err)
	return db
}

// task reads "question? SQL", or SQL alone.
func (f *fixture) task(text string, twins ...*pb.Database) (*pb.Task, grade.Checked) {
	f.t.Helper()
	question, sql, asked := strings.Cut(text, "? ")
	if !asked {
		question, sql = "", text
	}
	task := &pb.Task{Id: "T", Question: question, References: []string{sql}, Database: f.shop, Twins: twins}
	task.Ordered = strings.HasSuffix(question, "in order")
	checked, err := f.judge.Check(f.t.Context(), task, pb.DefaultLimits())
	must(f.t, err)
	task.Expected = checked.Expected
	return task, checked
}

const (
	withItems  = " FROM orders o JOIN items i ON i.order_id = o.id"
	withOrders = " FROM customers c JOIN orders o ON o.customer_id = c.id"
	monthly    = "WITH m AS (SELECT date_trunc('month', day) AS month, sum(total) AS total FROM orders GROUP BY 1) "
)

// suspicious maps a part of the one warning to the tasks that get it. Those under "" get none.
var suspicious = map[string][]string{
	"counts a row of orders 2 times in `sum(t)`": {
		"WITH j AS (SELECT o.total AS t, i.price" + withItems + ") SELECT sum(t), sum(price) FROM j",
		"SELECT status, sum(t) FROM (SELECT status, total AS t" + withItems + ") j GROUP BY 1",
	},
	`keeps "Bob", whose height is NULL`: {
		"SELECT name FROM customers ORDER BY height DESC LIMIT 1",
		"SELECT name, height FROM customers ORDER BY 2 DESC FETCH FIRST 2 ROWS ONLY",
		"SELECT name, height AS h FROM customers ORDER BY h NULLS FIRST LIMIT 1",
		"SELECT * FROM customers ORDER BY 4 DESC LIMIT 1",
		"SELECT DISTINCT ON (region) name FROM customers ORDER BY region, height DESC",
		"SELECT name, height FROM customers UNION ALL SELECT 'Zed', 1 ORDER BY 2 DESC LIMIT 1",
		"WITH a AS (TABLE customers), b AS (SELECT id, name FROM a ORDER BY height DESC LIMIT 1) SELECT id FROM b",
	},
	`keeps "Eve", whose sum(o.total) is NULL`: {
		"SELECT c.name FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id " +
			"ORDER BY sum(o.total) DESC LIMIT 1",
	},
	"keeps a row, whose": {
		"SELECT (SELECT name FROM customers WHERE region = c.region ORDER BY height DESC LIMIT 1) FROM customers c",
	},
	`lists first "Bob"`: {"Who is tallest, in order? SELECT name FROM customers ORDER BY height DESC"},
	`ranks first "Bob"`: {
		"SELECT name FROM (SELECT name, rank() OVER w AS r FROM customers WINDOW w AS (ORDER BY height DESC)) t WHERE r = 1",
	},
	`as text, where "4" comes after "31"`: {
		"SELECT name FROM customers ORDER BY place DESC LIMIT 1",
		"SELECT DISTINCT place FROM customers ORDER BY 1 LIMIT 1",
		"SELECT id FROM (SELECT id, place AS p FROM customers) t ORDER BY trim(p) DESC LIMIT 1",
		"SELECT id FROM customers WHERE place > '10'",
		"SELECT id FROM customers WHERE '10' < place",
		"SELECT id FROM customers WHERE place BETWEEN '1' AND '10' OR place BETWEEN '2' AND '11'",
	},
	"takes `max(place)` of text": {"SELECT 'all', max(place) FROM customers UNION SELECT 'none', NULL"},
	"counts a row of orders 2 times": {
		"SELECT sum(o.total)" + withItems,
		"SELECT status, round(avg(total), 2)" + withItems + " GROUP BY status",
		"SELECT o.id, sum(o.total)" + withItems + " GROUP BY 1",
		"SELECT count(o.id) FROM orders o, items i WHERE i.order_id = o.id",
		"How many paid orders have items? SELECT count(*)" + withItems + " WHERE status = 'Paid'",
		"WITH t AS (SELECT sum(CASE WHEN quantity > 0 THEN total END) AS s" + withItems + ") SELECT s FROM t",
	},
	"counts a row of paid 2 times": {"SELECT sum(total) FROM paid JOIN items ON order_id = paid.id"},
	"counts a row of t 2 times": {
		"WITH t AS (SELECT id, total FROM orders) SELECT sum(total) FROM t JOIN items ON order_id = t.id",
	},
	"pairs 2021 with 2019 in lag(), because a year": {
		"SELECT shop, year, amount - lag(amount) OVER (PARTITION BY shop ORDER BY year) FROM yearly WHERE shop <> 'census'",
	},
	"pairs 2024-04-01 with 2024-02-01 in lag(), because a month": {
		monthly + "SELECT month, total - lag(total) OVER (ORDER BY month) FROM m",
	},
	"pairs 2024-02 with 2024-04 in lead(), because a month": {
		"SELECT to_char(day, 'YYYY-MM'), lead(sum(total), 1, 0) " +
			"OVER (ORDER BY to_char(day, 'YYYY-MM')) FROM orders GROUP BY 1",
	},
	"pairs 2024-4 with 2024-2": {
		"SELECT lag(s) OVER (ORDER BY y, m) FROM (SELECT extract(year FROM day) y, extract(month FROM day) m, " +
			"sum(total) s FROM orders GROUP BY 1, 2) t",
	},
	`2 rows of customers that are called "Ann"`: {
		"SELECT DISTINCT c.name" + withOrders,
		"SELECT count(DISTINCT name)" + withOrders,
		"SELECT name, sum(total)" + withOrders + " GROUP BY 1",
	},
	"only once in `sum(DISTINCT total)`": {
		"SELECT sum(DISTINCT total) FROM orders", "SELECT sum(DISTINCT total)" + withItems,
	},
	"only once in `sum(DISTINCT CASE": {"SELECT sum(DISTINCT CASE WHEN total > 20 THEN 1 END) FROM orders"},
	"write UNION ALL":                 {"SELECT sum(total) FROM (SELECT total FROM orders UNION SELECT 5) t"},
	"loses equal rows to DISTINCT": {
		"WITH t AS (SELECT DISTINCT status, total FROM orders) SELECT avg(total) FROM t",
	},
	"with NOT IN": {
		"SELECT id FROM customers WHERE id NOT IN (SELECT referrer FROM customers)",
		"SELECT count(*) FROM customers WHERE id <> ALL (SELECT referrer FROM customers)",
	},
	"so that 4 / 5 gives 0": {"SELECT count(*) FILTER (WHERE status = 'Paid') / count(*) * 100 FROM orders"},
	"so that 1 / 2 gives 0": {"SELECT sum(quantity / 2) FROM items"},
	"write < '2024-02-01'": {
		"SELECT count(*) FROM orders WHERE placed BETWEEN '2024-01-01' AND '2024-01-31'",
		"SELECT count(*) FROM orders WHERE placed <= DATE '2024-01-31'",
	},
	`though "Paid" occurs`: {
		"SELECT count(*) FROM orders WHERE status = 'paid'",
		"SELECT count(*) FROM orders o WHERE o.status NOT IN ('Open', 'PAID')",
		"SELECT count(*) FROM orders WHERE status LIKE 'pa%'",
	},
	"": {
		"SELECT sum(price) FROM (SELECT o.total, i.price" + withItems + ") j",
		"What is the average order total per item? SELECT avg(o.total)" + withItems,
		"How many times was an item of an order sold? SELECT count(o.id)" + withItems,
		"How many customers were referred? SELECT count(*) FROM customers r JOIN customers c ON c.referrer = r.id",
		"Who is shortest, those with no height first? SELECT name FROM customers ORDER BY height NULLS FIRST LIMIT 1",
		"Which codes, in order? SELECT sku FROM (SELECT place AS sku FROM customers) c ORDER BY sku",
		"And the previous year on record? SELECT year, lag(amount) OVER (ORDER BY year) FROM yearly WHERE shop = 'gap'",
		"What customer names are there? SELECT DISTINCT name FROM customers",
		"What is the average of the distinct totals? SELECT avg(DISTINCT total) FROM orders",
		"SELECT sum(height) FROM (SELECT DISTINCT name, height" + withOrders + ") t",
		"SELECT id, (extract(month FROM day)::int + 2) / 3 FROM orders",
		"SELECT name FROM customers ORDER BY height DESC NULLS LAST LIMIT 1",
		"SELECT name FROM customers ORDER BY height LIMIT 1",
		"SELECT id FROM customers ORDER BY height DESC LIMIT 5",
		"SELECT id FROM customers ORDER BY zip DESC LIMIT 1",
		"SELECT id FROM customers ORDER BY place::int DESC LIMIT 1",
		"SELECT id FROM customers ORDER BY place",
		"SELECT max(place) FROM customers WHERE id IN (2, 3)",
		"SELECT sum(quantity * price), count(i.id)" + withItems,
		"SELECT sum(o.total)" + withItems + " WHERE o.id > 1",
		"SELECT avg(o.total)" + withItems + " WHERE o.id < 3",
		"SELECT o.id" + withItems + " GROUP BY 1 ORDER BY sum(o.total) DESC LIMIT 1",
		"SELECT sum(o.total) / count(o.id)" + withItems + " WHERE o.id = 1",
		"SELECT sum(fee)" + withOrders,
		"SELECT c.id, count(c.id)" + withOrders + " GROUP BY 1",
		"SELECT sum(CASE WHEN region = 'north' THEN 1 ELSE 0 END), count(*)" + withOrders,
		"How many orders did customers place? SELECT region, count(c.id)" + withOrders + " GROUP BY 1",
		"SELECT amount - lag(amount) OVER (ORDER BY year) FROM yearly WHERE shop = 'whole'",
		"SELECT amount - lag(amount) OVER (ORDER BY year) FROM yearly WHERE shop = 'census'",
		"SELECT CASE WHEN lag(year) OVER w = year - 1 THEN lag(amount) OVER w END FROM yearly WHERE shop = 'gap' " +
			"WINDOW w AS (ORDER BY year)",
		"SELECT lag(total) OVER (ORDER BY day), lag(total) OVER (ORDER BY id) FROM orders",
		monthly + "SELECT d FROM (SELECT month, total - lag(total) OVER (ORDER BY month) d FROM m) t " +
			"WHERE month = '2024-02-01'",
		"SELECT DISTINCT region FROM customers",
		"SELECT name, count(*) FROM customers GROUP BY 1",
		"SELECT DISTINCT name FROM customers WHERE region = 'north'",
		"How many different names are there? SELECT count(DISTINCT name) FROM customers",
		"SELECT sum(DISTINCT total)" + withItems + " WHERE o.id <> 2",
		"SELECT sum(total) FROM (SELECT DISTINCT o.id, total" + withItems + ") t",
		"SELECT id FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)",
		"SELECT height / 10, sum(height) / 7.0, sum(id)::float / count(*) FROM customers GROUP BY 1",
		"SELECT id / 2 * 2, floor(id / 3) FROM customers",
		"SELECT count(*) FROM orders WHERE day BETWEEN '2024-01-01' AND '2024-01-31'",
		"SELECT count(*) FROM orders WHERE placed BETWEEN '2024-01-01' AND '2024-01-30'",
		"SELECT count(*) FROM orders WHERE status IN ('Paid', 'paid', 'Lost')",
		"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n",
		"VALUES (1)",
	},
}

func TestSuspicions(t *testing.T) {
	f := newFixture(t)
	auditor := New(f.judge, f.tool)
	for want, tasks := range suspicious {
		for _, text := range tasks {
			task, checked := f.task(text)
			got, err := auditor.Suspicions(t.Context(), task, checked)
			must(t, err)
			if len(got) != min(len(want), 1) ||
				want != "" && (!strings.Contains(got[0], want) || !strings.HasPrefix(got[0], "the reference ")) {
				t.Errorf("%s\n got %q\nwant %q", text, got, want)
			}
		}
	}
}

func TestSuspicionsOnATwinAndWithFurtherReferences(t *testing.T) {
	f := newFixture(t)
	twin := f.load("twin", "UPDATE orders SET total = NULL WHERE id = 3")
	task, checked := f.task("SELECT status FROM orders ORDER BY total DESC LIMIT 1", twin)
	got, err := New(f.judge, f.tool).Suspicions(t.Context(), task, checked)
	if want := "the reference on the twin database " + twin.GetName() + ` keeps "Open"`; err != nil || len(got) != 1 ||
		!strings.HasPrefix(got[0], want) {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
	task.References = append(task.References, "SELECT status FROM orders ORDER BY total DESC NULLS LAST LIMIT 1")
	if got, err := New(f.judge, f.tool).Suspicions(t.Context(), task, checked); err != nil || len(got) > 0 {
		t.Errorf("the repaired query is accepted, yet got %q, %v", got, err)
	}
}

func TestWeakness(t *testing.T) {
	f := newFixture(t)
	auditor := New(f.judge, f.tool)
	const regions = "SELECT DISTINCT region" + withOrders + " WHERE status = 'Paid'"
	for _, test := range []struct{ sql, want string }{
		{regions, "dropping `status = 'Paid'`"},
		{"SELECT DISTINCT region" + withOrders + " AND total > 5", "dropping `total > 5`"},
		{"WITH t AS (SELECT id FROM orders WHERE id < 3 AND total < 99) TABLE t", "dropping `total < 99`"},
		{"SELECT count(*) FROM orders WHERE day >= '2024-01-01' AND day < '2025-01-01'",
			"dropping `day >= '2024-01-01' AND day < '2025-01-01'`"},
		{"SELECT status FROM orders GROUP BY 1 HAVING count(*) < 9", "dropping `count(*) < 9`"},
		{"SELECT day, sum(total) FROM orders GROUP BY 1", "writing avg for `sum(total)`"},
		{"SELECT max(total) FROM orders WHERE customer_id = 1", "writing min for `max(total)`"},
		{"SELECT count(*) FROM orders WHERE day >= '2024-01-01' AND day < '2024-02-01'", ""},
		{"SELECT count(*) FROM orders WHERE total IS NOT NULL AND total > 0 AND 1 = 1", ""},
		{"SELECT sum(total) FROM orders o, customers c WHERE c.id = o.customer_id", ""},
		{"SELECT year, sum(amount) FROM yearly WHERE shop = 'gap' GROUP BY 1", ""},
		{"SELECT sum(amount) FROM yearly WHERE year = 2018", "writing avg for `sum(amount)`"},
		{"SELECT id, sum(total) FROM orders GROUP BY 1", ""},
		{"SELECT c.id, max(c.height), max(name), sum(total)" + withOrders + " GROUP BY 1", ""},
		{"SELECT id FROM orders WHERE total > 99 AND status = 'Lost'", ""},
		{"SELECT id FROM orders WHERE customer_id = 1 AND day = " +
			"(SELECT max(day) FROM orders o WHERE o.customer_id = 1)", ""},
	} {
		task, checked := f.task(test.sql)
		got, err := auditor.Weakness(t.Context(), task, checked)
		if err != nil || strings.TrimSuffix(got, " changes nothing on this data") != test.want {
			t.Errorf("%s\n got %q, %v\nwant %q", test.sql, got, err, test.want)
		}
	}
	task, checked := f.task(regions, f.load("twin", "UPDATE orders SET status = 'Open' WHERE id > 3"))
	if got, err := auditor.Weakness(t.Context(), task, checked); got != "" || err != nil {
		t.Errorf("with a twin that shows the mistake: %q, %v", got, err)
	}
}

func TestUnusualSyntaxIsAudited(t *testing.T) {
	f := newFixture(t)
	auditor := New(f.judge, f.tool)
	for sql, want := range map[string]int{
		"SELECT status, sum(total)" + withItems + " GROUP BY ROLLUP (1)":                          1,
		"SELECT sum(id) / 3 FROM orders GROUP BY GROUPING SETS ((), (status, day), CUBE (total))": 1,
		"SELECT sum(o.total) FROM orders o TABLESAMPLE system (100), items":                       1,
		"SELECT sum(generate_series) FROM generate_series(1, 3), orders":                          1,
		"SELECT DISTINCT * FROM customers WHERE id NOT IN (1, 2) AND (id, id) < (9, 9)":           0,
		"SELECT id FROM orders WHERE status LIKE ANY (ARRAY['P%']) AND id <> ALL (ARRAY[1])":      0,
	} {
		task, checked := f.task(sql)
		got, err := auditor.Suspicions(t.Context(), task, checked)
		if err != nil || len(got) != want {
			t.Errorf("%s: got %q, %v", sql, got, err)
		}
		_, err = auditor.Weakness(t.Context(), task, checked)
		must(t, err)
	}
}

// Each query is audited, and then graded as a reference and as an answer, against tasks that take every rewrite.
func TestUnusualSyntaxIsRewrittenSafely(t *testing.T) {
	f := newFixture(t)
	auditor := New(f.judge, f.tool)
	text, err := os.ReadFile("../../database/syntax/testdata/unusual.sql")
	must(t, err)
	keepsTies, _ := f.task("SELECT max(id) FROM orders UNION ALL SELECT 1")
	// Without cgo, this is too deep to deparse.
	deep := "SELECT id" + strings.Repeat(" + 1", 60) + " FROM orders ORDER BY status DESC LIMIT 1"
	for _, sql := range append(strings.Split(strings.TrimSpace(string(text)), "\n")[1:], deep) {
		task, checked := f.task("How many orders, in order? " + sql)
		_, err := auditor.Suspicions(t.Context(), task, checked)
		must(t, err)
		_, err = auditor.Weakness(t.Context(), task, checked)
		must(t, err)
		grade := func(task *pb.Task, answer string) bool {
			match, err := f.judge.Query(t.Context(), task, pb.DefaultLimits(), answer)
			must(t, err)
			return match.GetCorrect()
		}
		other := fmt.Sprintf("SELECT -7.5::real%s FROM generate_series(1, %d)",
			strings.Repeat(", 'x'", len(checked.Expected.GetColumns())), checked.Rows)
		if !grade(task, sql) || grade(keepsTies, sql) ||
			grade(task, other) && checked.Rows > 0 && len(checked.Expected.GetColumns()) > 0 {
			t.Errorf("%s is graded wrongly", sql)
		}
	}
}

// failing answers every probe with one error.
type failing struct {
	grade.Tool
	err     error
	queries int
}

func (f *failing) Query(context.Context, *pb.Database, string, *pb.Limits) (sqltool.Result, error) {
	f.queries++
	return sqltool.Result{}, f.err
}

func TestProbesSpareTheServer(t *testing.T) {
	f := newFixture(t)
	sql := "SELECT name FROM customers WHERE true"
	for i := range 2 * maxProbes {
		sql += " AND id <> " + strings.Repeat("9", 1+i)
	}
	task, checked := f.task(sql + " ORDER BY height DESC LIMIT 1")
	for name, test := range map[string]struct {
		err     error
		took    time.Duration
		queries int
	}{
		"a slow reference": {took: Slow + 1},
		"a timeout":        {err: &sqltool.QueryError{Kind: sqltool.TooSlow}, queries: 2},
		"a failure":        {err: &sqltool.QueryError{Kind: sqltool.Failed}, queries: 3 + maxProbes},
		"an outage":        {err: sqltool.Outage("down"), queries: 2},
	} {
		tool := &failing{Tool: f.tool, err: test.err}
		checked.Took = test.took
		suspicions, err := New(f.judge, tool).Suspicions(t.Context(), task, checked)
		weakness, weakErr := New(f.judge, tool).Weakness(t.Context(), task, checked)
		for _, err := range []error{err, weakErr} {
			if (err != nil) != (name == "an outage") || err != nil && !sqltool.Unavailable(err) {
				t.Errorf("%s: got the error %v", name, err)
			}
		}
		if len(suspicions) > 0 || weakness != "" || tool.queries != test.queries {
			t.Errorf("%s: got %q and %q in %d queries, want none in %d", name, suspicions, weakness, tool.queries, test.queries)
		}
	}
}
