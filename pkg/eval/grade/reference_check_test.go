package grade

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

func TestCheckWarns(t *testing.T) {
	c := newFixture(t)
	const ids = "SELECT id FROM customers "
	for _, test := range []struct {
		sql     string
		ordered bool
		want    string
	}{
		{ids, false, ""},
		{ids + "ORDER BY random()", false, ""},
		{"SELECT now()", true, ""},
		{ids + "WHERE false", false, warnEmpty},
		{ids, true, warnUnsorted},
		{"SELECT * FROM (" + ids + "ORDER BY 1) s", true, ""},
		{ids + "ORDER BY region LIMIT 1", false, ""},
		{ids + "ORDER BY region LIMIT 3", true, ""},
		{ids + "ORDER BY region LIMIT 2", true, ""},
		{ids + "ORDER BY region, id LIMIT 1", false, ""},
		{ids + "ORDER BY region LIMIT 6", false, ""},
		{ids + "ORDER BY region LIMIT 1 OFFSET 1", false, ""},
		{ids + "ORDER BY region OFFSET 2", false, ""},
		{ids + "ORDER BY region FETCH FIRST ROW ONLY", false, ""},
		{ids + "ORDER BY region FETCH FIRST ROW WITH TIES", false, ""},
		{ids + "LIMIT 2", false, ""},
		{"SELECT region FROM customers c ORDER BY c.region LIMIT 1", false, ""},
		{"(TABLE customers) UNION (TABLE customers) ORDER BY region LIMIT 1", false, ""},
		{"WITH a AS (TABLE customers), b AS (SELECT id FROM a ORDER BY region LIMIT 1) SELECT count(*) FROM b JOIN " +
			"orders USING (id)", false, ""},
		{"SELECT total FROM orders WHERE id = (" + ids + "ORDER BY region LIMIT 1)", false, ""},
		{"SELECT (SELECT total FROM orders WHERE customer_id = c.id ORDER BY id LIMIT 1) FROM customers c", false, ""},
		{"SELECT sum(total) FROM (SELECT total FROM orders ORDER BY status DESC LIMIT 3) s", false, warnCutTie},
		{"SELECT count(*) FROM (SELECT total FROM orders ORDER BY status DESC LIMIT 3) s", false, ""},
		{"SELECT id, rank() OVER (ORDER BY region) FROM customers LIMIT 1", false, warnCutTie},
		{"SELECT array_agg(id) FROM (SELECT id FROM orders GROUP BY random(), id) o", false, ""},
		{"SELECT id FROM orders GROUP BY random(), id LIMIT 2", false, ""},
		{"SELECT EXISTS (" + ids + "LIMIT 1)", false, ""},
	} {
		task := c.task(test.sql, test.sql+";")
		task.Ordered = test.ordered
		got, err := c.Check(t.Context(), task, pb.DefaultLimits())
		must(t, err)
		if strings.TrimPrefix(strings.Join(got.Warnings, "\n"), "task T: reference 1 ") != test.want {
			t.Errorf("%s: got %q, want %q", test.sql, got.Warnings, test.want)
		}
	}
}

func TestCheckNamesABadReference(t *testing.T) {
	c := newFixture(t)
	twin := c.load("bare", "CREATE TABLE t ()")
	for sql, want := range map[string]string{
		"SELECT nothing":                  `task T: reference 2 fails: column "nothing"`,
		"DELETE FROM orders":              "task T: reference 2 fails",
		"SELECT generate_series(1, 1000)": "task T: reference 2 fails",
		"SELECT gen_random_uuid()":        "task T: reference 2 is nondeterministic",
		"TABLE customers":                 "task T: reference 2 on the twin database " + twin.Name + " fails",
	} {
		task := c.task("SELECT 1", sql)
		task.Twins = []*pb.Database{twin}
		if _, err := c.Check(t.Context(), task, pb.DefaultLimits()); !usererr.Is(err) ||
			!strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sql, err, want)
		}
	}
}

func TestCheckMeasuresAndIsFrugal(t *testing.T) {
	c := newFixture(t)
	task := c.task("SELECT id FROM customers")
	task.Twins = []*pb.Database{c.load("larger", "CREATE TABLE customers AS SELECT generate_series(1, 100) AS id")}
	for range 2 {
		got, err := c.Check(t.Context(), task, pb.DefaultLimits())
		must(t, err)
		if len(got.Expected.Rows) != 6 || got.Rows != 100 || got.Took <= 0 {
			t.Errorf("got %+v", got)
		}
		for spare, fits := range map[int64]bool{0: true, -1: false} {
			_, err := c.sql.Query(t.Context(), task.Twins[0], task.References[0], &pb.Limits{MaxResultBytes: got.Bytes + spare})
			if (err == nil) != fits {
				t.Errorf("under a limit of %d%+d bytes: %v", got.Bytes, spare, err)
			}
		}
	}
	task.Twins = nil
	c.grade(task, c.answer(c.sales, task.References[0]))
	if got := c.queries.Load(); got != 3 {
		t.Errorf("%d queries ran, want two on the database and one on its twin", got)
	}
	if _, err := c.Check(t.Context(), task, &pb.Limits{MaxRows: 5}); err == nil {
		t.Error("an earlier check let a reference past a lower ceiling")
	}
}
