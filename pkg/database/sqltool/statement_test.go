package sqltool

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestKindsOfStatement(t *testing.T) {
	columnsOf := func(table string) int { return map[string]int{"orders": 3, "pg_mine": 1}[table] }
	for columns, want := range map[string]bool{"*": true, "id, city, total": true, "id, city": false} {
		if got := NewQuery("SELECT " + columns + " FROM orders LIMIT 5").IsPreview(columnsOf); got != want {
			t.Errorf("a sample of %s is a preview: %t", columns, got)
		}
	}
	for want, statements := range map[string][]string{
		pb.QueryCatalog: {
			"SELECT 1", "select pg_catalog.version(), current_schema(), current_user", "SHOW ALL",
			"SELECT array_agg(relname) FROM pg_class", "SELECT * FROM information_schema.columns WHERE table_name = 'orders'",
			"WITH RECURSIVE tree AS (TABLE pg_catalog.pg_type) SELECT count(*) FROM tree",
		},
		pb.QuerySample: {
			"SELECT * FROM orders LIMIT 5", "SELECT orders.id, orders.total \nFROM s.orders \n LIMIT ('3'::int2)::INTEGER",
			"SELECT o.* FROM orders o FETCH FIRST 3 ROWS ONLY",
		},
		pb.QueryLook: {
			"TABLE orders", "TABLE pg_mine", "TABLE nothing", "TABLE public.pg_class", "SELECT revenue()",
			"SELECT generate_series(1, 9)", "SELECT pg_sleep(1) FROM pg_class", "SELECT s.revenue() FROM pg_class",
			"SELECT 1 FROM pg_class WHERE EXISTS (TABLE orders)", "WITH orders AS (TABLE orders) SELECT FROM orders, pg_class",
			"WITH RECURSIVE n AS (SELECT 1 UNION ALL TABLE n) TABLE n", "EXPLAIN SELECT 1", "SELEC 1", "TABLE pg_stat_activity",
			"SELECT * FROM orders LIMIT 6", "SELECT * FROM orders LIMIT ALL", "SELECT * FROM orders LIMIT 3 OFFSET 3",
			"SELECT id FROM orders LIMIT 3", "SELECT * FROM orders ORDER BY 1 LIMIT 3",
			"SELECT * FROM orders WHERE id > 1 LIMIT 3",
			"SELECT count(*), 1 FROM orders LIMIT 1", "SELECT DISTINCT * FROM orders LIMIT 3", "SELECT * FROM orders, t LIMIT 3",
		},
	} {
		for _, sql := range statements {
			if got := NewStatement(sql, Options{}).Kind(columnsOf); got != want {
				t.Errorf("%s is a %s, want a %s", sql, got, want)
			}
		}
	}
}

func TestOnlyALookMayShowOrExplain(t *testing.T) {
	for sql, allowed := range map[string]bool{
		"SHOW TimeZone": true, "EXPLAIN (FORMAT JSON) TABLE t": true, "EXPLAIN (VERBOSE, ANALYSE) TABLE t": false,
		"EXPLAIN DELETE FROM t": false, "EXPLAIN SELECT nextval('s')": false, "SELECT $1": false,
	} {
		look, answer := NewStatement(sql, Options{}), NewQuery(sql)
		if (look.refusal == nil) != allowed || answer.refusal == nil {
			t.Errorf("%s: a look gets %v, and an answer %v", sql, look.refusal, answer.refusal)
		}
	}
}
