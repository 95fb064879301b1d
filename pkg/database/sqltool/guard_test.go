package sqltool

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/syntax"
)

func TestGuardPassesQueries(t *testing.T) {
	for _, sql := range []string{
		"select 1;",
		"-- DROP TABLE t;\nSELECT /* ; */ 1 -- end",
		"SELECT 1;;",
		"(SELECT 1) UNION ALL (SELECT 2) ORDER BY 1",
		"WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 3) TABLE n",
		"SELECT sum(x) OVER (ORDER BY y ROWS 1 PRECEDING), percentile_cont(0.5) WITHIN GROUP (ORDER BY x) FROM t",
		"VALUES (1, 'a')",
		`WITH "update" AS (SELECT 'DELETE FROM t; nextval(1) pg_stat_activity' AS "into") SELECT * FROM "update"`,
		`SELECT '"intoClause":{', $$ "funcname":[ \ $$, E'\\'`,
		"SELECT nextval, t.lo_price, t.http, t.crosstab, (t).*, a[1], pg_typeof(1) FROM t",
		"SELECT 1 WHERE 1 IN (" + strings.Repeat("1,", 10_000) + "1)",
		"SELECT 1 WHERE " + strings.Repeat("a = 1 OR ", 2000) + "true",
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 100),
		"SELECT 1" + strings.Repeat(" + 1", 100),
	} {
		if _, err := guard(sql); err != nil {
			t.Errorf("%.80s: %v", sql, err)
		}
	}
}

func TestGuardRefuses(t *testing.T) {
	for sql, want := range map[string]string{
		" -- nothing":                                            "empty",
		"SELECT 1; SELECT 2":                                     "one statement",
		"DELETE FROM t":                                          "write one SELECT",
		"EXPLAIN ANALYZE SELECT 1":                               "write one SELECT",
		"COPY (SELECT 1) TO STDOUT":                              "write one SELECT",
		"WITH d AS (DELETE FROM t) SELECT 1":                     "DELETE changes",
		"WITH d AS (UPDATE t SET a = 1) TABLE t":                 "UPDATE changes",
		"SELECT (WITH d AS (INSERT INTO t VALUES (1)) SELECT 1)": "INSERT changes",
		"SELECT 1 INTO t UNION SELECT 2":                         "remove INTO",
		"SELECT * FROM (SELECT * FROM t FOR KEY SHARE) s":        "lock rows",
		"SELECT 1" + strings.Repeat("/*", 30_000):                "operator characters",
		"SELECT $1":                                             "parameter",
		"SELECT 1" + strings.Repeat("+1", 2000):                 "nested too deeply",
		"SELECT PG_CATALOG.SET_CONFIG('a', 'b', false)":         "changes a setting",
		`SELECT U&"set\005fconfig"('a', 'b', false)`:            "changes a setting",
		"SELECT 1 FROM t ORDER BY nextval('s')":                 "sequence",
		"SELECT * FROM pg_try_advisory_xact_lock(1)":            "lock",
		"SELECT (1::bigint).pg_advisory_lock":                   "lock",
		"SELECT n.pg_advisory_lock FROM generate_series(1,2) n": "lock",
		"SELECT pg_notify('a', 'b')":                            "signals",
		"SELECT pg_read_file('x')":                              "files",
		"SELECT * FROM dblink('a', 'b') t(a int)":               "another server",
		"SELECT query_to_xml('', true, true, '')":               "runs text",
		"SELECT * FROM ts_stat('')":                             "runs text",
		"SELECT * FROM crosstab('') t(a int)":                   "runs text",
		`TABLE pg_catalog."pg_stat_activity"`:                   "other connections",
		"SELECT (pg_stat_get_activity(NULL)).query":             "other connections",
		"SELECT pg_stat_get_backend_activity(1)":                "other connections",
		"SELECT * FROM ext.pg_stat_statements":                  "other connections",
		"SELECT 1\x00; DELETE FROM t":                           "NUL",
		"SELECT '\xff'":                                         "UTF-8",
		"SELECT '" + strings.Repeat("x", 64<<10) + "'":          "longer than",
	} {
		if _, err := guard(sql); kindOf(err) != Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want a refusal with %q", sql, err, want)
		}
	}
}

func TestSyntaxErrorNamesItsPlace(t *testing.T) {
	_, err := guard("SELECT 'я'\nFROM t WHERE ORDER BY 1")
	if want := `syntax error at or near "ORDER" (line 2, at: ORDER BY 1)`; kindOf(err) != Failed || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// A function with a side effect must be declared volatile, so the server's own list shows what the guard has missed.
func TestEveryVolatileFunctionIsJudged(t *testing.T) {
	harmless := []string{
		"random*", "gen_random_uuid", "uuidv*", "array_sample", "array_shuffle", "clock_timestamp", "timeofday", "pg_sleep*",
		"currval", "lastval", "current_query", "currtid2", "amvalidate", "plpgsql_*", "txid_status", "loread",
		"lo_get", "lo_close",
		"lo_lseek*", "lo_tell*", "pg_stat_get_*", "pg_stat_clear_snapshot", "pg_stat_have_stats", "pg_get_*",
		"pg_is_*", "pg_last_*",
		"pg_current_wal_*", "pg_control_*", "pg_partition_*", "pg_xact_*", "pg_sequence_last_value", "pg_lock_status",
		"pg_prepared_xact",
		"pg_blocking_pids", "pg_safe_snapshot_blocking_pids", "pg_isolation_test_session_is_blocked", "pg_jit_available",
		"pg_notification_queue_usage", "pg_collation_actual_version", "pg_database_collation_actual_version",
		"pg_show_replication_origin_status",
		"pg_available_wal_summaries", "pg_wal_summary_contents",
	}
	rows, _ := newFixture(t).admin.Query(t.Context(), `SELECT DISTINCT proname::text FROM pg_proc
		WHERE provolatile = 'v' AND proname !~ '^pg_.*_size$' AND prorettype::regtype::text !~ 'trigger|handler|internal'`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(names) < 100 {
		t.Fatalf("found %d functions: %v", len(names), err)
	}
	for _, name := range names {
		if forbidden(name) == "" && !matchesAny(harmless, name) {
			t.Errorf("%s is neither forbidden nor known to be harmless", name)
		}
	}
}

func FuzzGuard(f *testing.F) {
	f.Add(typicalQuery)
	f.Add(`SELECT (a).b[1], t.*, 'x\"' FROM f(1) t FOR UPDATE`)
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := guard(sql); err != nil {
			if kindOf(err) == 0 {
				t.Fatalf("%v is not a QueryError", err)
			}
			return
		}
		tree, err := syntax.Parse(sql)
		if err != nil || len(tree.GetStmts()) != 1 || tree.GetStmts()[0].GetStmt().GetSelectStmt() == nil {
			t.Fatalf("passed what is not one SELECT: %v", err)
		}
	})
}

const typicalQuery = `SELECT a.status AS label, avg(b.id) AS value FROM orders a JOIN orders b ON a.id = b.id
	WHERE a.status <> 'cancelled' GROUP BY 1 ORDER BY 2 DESC`

func BenchmarkGuard(b *testing.B) {
	for b.Loop() {
		if _, err := guard(typicalQuery); err != nil {
			b.Fatal(err)
		}
	}
}
