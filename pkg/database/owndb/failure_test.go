package owndb_test

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	tableSQL = "CREATE TABLE t (n int);\n"
	rowSQL   = "\nINSERT INTO t VALUES (1);\n"
)

func TestWhatLeavesTheDataAloneIsAWarning(t *testing.T) {
	f := newFixture(t, false)
	harmless := []string{
		"CREATE PROCEDURAL LANGUAGE plpgsql;", "CREATE EXTENSION not_installed_here;",
		"COMMENT ON TABLE absent IS 'x';",
		"DROP TABLE absent;", "CREATE SCHEMA s; CREATE SCHEMA s;", "CREATE INDEX ON t USING gin (n absent_ops);",
		"SET statement_timeout = 'soon';", `\dt`, `\unheard of`, "pg_dump: warning: it's creating TABLE t",
		"Dump completed;", "ALTER ROLE app SET search_path = s;",
	}
	s := script(tableSQL + strings.Join(harmless, "\n") + rowSQL + "(2 rows)")
	var warnings []string
	s.Warn = func(warning string) { warnings = append(warnings, warning) }
	f.want(t, must(f.Load(t.Context(), "shop", s)), "SELECT count(*) FROM t", "1")
	if len(warnings) != len(harmless)+1 ||
		!strings.HasPrefix(warnings[3], `shop.sql, line 5: passed over: table "absent"`) {
		t.Errorf("got %s", strings.Join(warnings, "\n"))
	}
}

func TestWhatMayChangeTheDataIsAnError(t *testing.T) {
	f := newFixture(t, false)
	for _, text := range []string{
		"INSRT INTO t VALUES (2);", "Dump of the shop", "COMMENT ON TABLE t IS 'no semicolon'",
		"BEGIN; DROP TABLE absent; COMMIT;",
		"DROP TABLE absent, t;", "SET TimeZone = 'Mars';", "2\t3;", "('a', 2);",
		`\gexec`, `\COPY t from rows.csv`, `\x \\ DELETE FROM t;`,
		"ALTER DATABASE shop SET TimeZone = 'Mars';",
	} {
		_, err := f.Load(t.Context(), "faulty", script(tableSQL+text+rowSQL))
		if !usererr.Is(err) || !strings.HasPrefix(err.Error(), "shop.sql, line ") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestSettingsOfTheDatabaseHoldAsUnderPsql(t *testing.T) {
	f := newFixture(t, true)
	database := must(f.Load(t.Context(), "shop", script(`
		ALTER DATABASE shop SET app.lang TO 'en'; ALTER DATABASE shop SET TIME ZONE 'Asia/Tokyo';
		ALTER DATABASE shop SET default_text_search_config = 'pg_catalog.german';
		ALTER DATABASE shop SET default_transaction_read_only = on;
		ALTER DATABASE shop SET session_preload_libraries = absent;
		\connect shop
		SET "app.city" = 'Oslo';
		CREATE TABLE t AS SELECT current_setting('app.lang') || current_setting('app.city') AS v;`)))
	f.want(t, database,
		`SELECT concat_ws(' ', v, current_setting('app.lang'), current_setting('TimeZone'), get_current_ts_config()) FROM t`,
		"enOslo en Asia/Tokyo german")
}
