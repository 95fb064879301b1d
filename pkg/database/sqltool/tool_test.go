package sqltool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

func TestValuesHaveOneTextForm(t *testing.T) {
	f := newFixture(t)
	for _, setting := range []string{
		"DateStyle = German", "IntervalStyle = iso_8601", "extra_float_digits = -10", "bytea_output = escape",
		"client_encoding = WIN1251", "standard_conforming_strings = off", "TimeZone = 'Asia/Tokyo'",
		"search_path = mine, public",
	} {
		f.exec(t, "ALTER ROLE "+f.role+" SET "+setting)
	}
	f.want(t, `SELECT timestamptz '2026-01-02 00:00Z', interval '1 day', 0.1::float8 + 0.2, 'a'::bytea, chr(1103), `+
		`'a\b', '', NULL, current_setting('search_path')`,
		`2026-01-02 09:00:00+09|1 day|0.30000000000000004|\x61|я|a\b||<null>|mine, public`)

	f.exec(t, "CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN amount AS numeric")
	result, err := f.tool.Query(t.Context(), nil, "SELECT 1 x, 2::amount x, 'ok'::mood, ARRAY[now()] y", nil)
	var columns []string
	for _, column := range result.Table.GetColumns() {
		columns = append(columns, column.GetName()+" "+column.GetType())
	}
	if got := strings.Join(columns, ", "); got != "x int4, x numeric, mood text, y _timestamptz" ||
		result.Table.GetTotalRows() != 1 {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestErrorsSayWhatToChange(t *testing.T) {
	f := newFixture(t)
	f.want(t, "SELECT 'я',\n  statu FROM orders",
		`error: column "statu" does not exist (line 2, at: statu FROM orders). Hint: `+
			`Perhaps you meant to reference the column "orders.status".`)
	f.want(t, "SELECT '{1'::int[]",
		`error: malformed array literal: "{1" (line 1, at: '{1'::int[]). Detail: Unexpected end of input`)
	_, err := f.tool.Query(t.Context(), nil, "SELECT repeat('я', 1000000)::int", nil)
	if kindOf(err) != Failed || len(err.Error()) > 400 {
		t.Errorf("got %.500v", err)
	}
	f.want(t, "SELECT count(*) FROM orders", "3")
}

// stoppable are queries that pass the tight limits.
var stoppable = map[string]Kind{
	"SELECT generate_series(1, 1000000000)":                  TooManyRows,
	"SELECT generate_series(1, 11)":                          TooManyRows,
	"SELECT repeat('x', 997)":                                TooLarge,
	"SELECT repeat('x', 200) FROM generate_series(1, 9)":     TooLarge,
	"SELECT repeat('x', 2000000) FROM generate_series(1, 9)": TooLarge,
	"SELECT pg_sleep(60)":                                    TooSlow,
	"SELECT 1 / 0":                                           Failed,
	"SELECT nextval('orders_id_seq')":                        Refused,
}

func tight(kind Kind) *pb.Limits {
	limits := &pb.Limits{MaxRows: 10, MaxResultBytes: 1000, SqlTimeoutNanos: int64(time.Minute)}
	if kind == TooSlow {
		limits.SqlTimeoutNanos = int64(50 * time.Millisecond)
	}
	return limits
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	for sql, want := range stoppable {
		result, err := f.tool.Query(t.Context(), nil, sql, tight(want))
		if kindOf(err) != want || result.Table != nil || result.Working <= 0 {
			t.Errorf("%s: got %+v, %v", sql, result, err)
		}
	}
	result, err := f.tool.Query(t.Context(), nil, "SELECT repeat('x', 96) FROM generate_series(1, 10)", tight(0))
	if err != nil || result.Bytes != 1000 || len(result.Table.GetRows()) != 10 {
		t.Errorf("a result that just fits: %d bytes, %v", result.Bytes, err)
	}
	f.await(t, 0, "state <> 'idle'")
}

func TestHugeValueIsNotHeld(t *testing.T) {
	f := newFixture(t)
	const huge = "SELECT repeat(repeat('x', 1000), 40000)"
	limits := &pb.Limits{SqlTimeoutNanos: int64(time.Minute)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, alone := f.tool.Query(t.Context(), nil, huge, limits)
	shared := f.tool.Snapshot(t.Context(), nil, func(query QueryFunc) error {
		_, err := query(huge, limits)
		return err
	})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; kindOf(alone) != TooLarge || kindOf(shared) != TooLarge ||
		allocated > 4<<20 {
		t.Errorf("allocated %d bytes; %v; %v", allocated, alone, shared)
	}
}

func TestSnapshotOutlivesHugeMessagesWithoutHoldingThem(t *testing.T) {
	f := newFixture(t)
	f.exec(t, `CREATE FUNCTION chatter(text) RETURNS int LANGUAGE plpgsql AS 'BEGIN RAISE NOTICE ''%'', $1; RETURN 1; END';
		ALTER ROLE `+f.role+` SET log_min_messages = panic`)
	const huge = "repeat(repeat('x', 1000), 40000)"
	limits := &pb.Limits{SqlTimeoutNanos: int64(time.Minute)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := f.tool.Snapshot(t.Context(), nil, func(query QueryFunc) error {
		for sql, want := range map[string]string{
			"SELECT " + huge:               "error: the result is larger than",
			"SELECT " + huge + "::int":     `error: invalid input syntax for type integer: "xxx`,
			"SELECT chatter(" + huge + ")": "1",
		} {
			if got := text(query(sql, limits)); !strings.HasPrefix(got, want) {
				t.Errorf("%s: got %.100s", sql, got)
			}
			if got := text(query("SELECT count(*) FROM orders", nil)); got != "3" {
				t.Errorf("after %s: got %s", sql, got)
			}
		}
		return nil
	})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > 4<<20 {
		t.Errorf("allocated %d bytes; %v", allocated, err)
	}
}

func TestQueryThatOutlivesItsTimeoutIsStopped(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.exec(t, `CREATE FUNCTION stubborn() RETURNS void LANGUAGE plpgsql AS
		'BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(60); END'`)
	if _, err := f.tool.Query(t.Context(), nil, "SELECT stubborn()", tight(TooSlow)); kindOf(err) != TooSlow {
		t.Errorf("got %v", err)
	}
	f.await(t, 0, "true")
}

func TestSnapshotOutlivesFailedQueries(t *testing.T) {
	f := newFixture(t)
	err := f.tool.Snapshot(t.Context(), nil, func(query QueryFunc) error {
		const probe = "SELECT now(), count(*), current_setting('DateStyle') FROM orders"
		first := text(query(probe, nil))
		f.exec(t, "INSERT INTO orders DEFAULT VALUES")
		for sql, want := range stoppable {
			if _, err := query(sql, tight(want)); kindOf(err) != want {
				t.Errorf("%s: got %v", sql, err)
			}
			if got := text(query(probe, nil)); got != first || !strings.Contains(got, "|3|ISO") {
				t.Errorf("after %s: got %s, want %s", sql, got, first)
			}
		}
		return errors.ErrUnsupported
	})
	if !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
	f.want(t, "SELECT count(*) FROM orders", "4")
}

func TestSecondLayerHoldsWithoutTheGuard(t *testing.T) {
	f := newFixture(t)
	f.tool.guard = func(string) (names, error) { return names{}, nil }
	statements := []string{
		"DELETE FROM orders", "COMMIT; DELETE FROM orders", "WITH d AS (DELETE FROM orders RETURNING 1) TABLE d",
		"SELECT 1 INTO made", "CREATE TEMP TABLE made ()", "SELECT nextval('orders_id_seq')",
		"SET TRANSACTION READ WRITE", "SELECT set_config('transaction_read_only', 'off', false)",
		"DO 'BEGIN COMMIT; DELETE FROM orders; END'", "SET work_mem = 77", "SELECT set_config('work_mem', '77', false)",
		"SELECT pg_advisory_lock(1)", "SELECT pg_advisory_lock(2), 1 / (random() * 0)::int", "PREPARE p AS SELECT 1",
		"LISTEN channel",
		"DECLARE kept CURSOR WITH HOLD FOR SELECT 1", "SELECT lo_create(0)", "COMMIT", "COMMIT AND CHAIN", "RELEASE query",
		"COPY orders TO STDOUT", "COPY orders FROM STDIN", "",
	}
	for _, sql := range statements {
		_, _ = f.tool.Query(t.Context(), nil, sql, nil)
		err := f.tool.Snapshot(t.Context(), nil, func(query QueryFunc) error {
			_, _ = query(sql, nil)
			_, err := query("DELETE FROM orders", nil)
			return err
		})
		if err == nil {
			t.Errorf("after %q, a snapshot let DELETE run", sql)
		}
		f.want(t, `SELECT (SELECT count(*) FROM orders), (SELECT last_value FROM orders_id_seq), to_regclass('made'),
			current_setting('work_mem') = '77kB', EXISTS (SELECT FROM pg_prepared_statements),
			EXISTS (SELECT pg_listening_channels()),
			EXISTS (SELECT FROM pg_cursors WHERE name = 'kept'), EXISTS (SELECT FROM pg_largeobject_metadata),
			EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory') -- after `+sql, "3|3|<null>|f|f|f|f|f|f")
	}
}

func TestRunningQueryIsHiddenFromItsOwnRole(t *testing.T) {
	f := newFixture(t)
	f.tool.guard = func(string) (names, error) { return names{}, nil }
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := f.tool.Query(ctx, nil, "SELECT pg_sleep(60), 'reference'", tight(0))
		done <- err
	}()
	f.await(t, 1, "wait_event = 'PgSleep'")
	f.want(t, "SELECT trim(query) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND usename = user", paddingComment)
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.await(t, 0, "wait_event = 'PgSleep'")
}

func TestUsersViewsOfQueryTextAreRefused(t *testing.T) {
	f := newFixture(t)
	f.exec(t, `CREATE VIEW sessions AS SELECT query FROM pg_stat_activity;
		CREATE VIEW "Outer (view" AS TABLE sessions;
		CREATE VIEW direct AS SELECT query FROM pg_stat_get_activity(NULL);
		CREATE FUNCTION peek() RETURNS text SECURITY DEFINER LANGUAGE sql AS 'SELECT max(query) FROM SESSIONS';
		CREATE FUNCTION atomic_peek() RETURNS text RETURN (SELECT max(query) FROM direct);
		CREATE FUNCTION atomic_direct() RETURNS text RETURN pg_stat_get_backend_activity(1);
		CREATE VIEW peeking AS SELECT peek();
		CREATE VIEW plain AS SELECT count(*) AS sessions FROM orders;
		CREATE SCHEMA monitoring; CREATE VIEW monitoring.plain AS TABLE direct;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC`)
	for _, from := range []string{
		"sessions", `"Outer (view"`, "public.direct", "peek()", "atomic_peek()", "atomic_direct()", "peeking",
		"monitoring.plain",
		"orders JOIN (SELECT FROM ONLY sessions) s ON true", "pg_stat_activity TABLESAMPLE SYSTEM (1)",
	} {
		if _, err := f.tool.Query(t.Context(), nil, "SELECT * FROM "+from, nil); kindOf(err) != Refused {
			t.Errorf("%s: got %v", from, err)
		}
	}
	f.want(t, "SELECT p.sessions FROM plain p", "3")
}

func TestHarmfulRolesAreRefused(t *testing.T) {
	f := newFixture(t)
	f.exec(t, "CREATE ROLE boss SUPERUSER; CREATE ROLE staff NOINHERIT IN ROLE pg_execute_server_program")
	for _, c := range []struct{ give, take, want string }{
		{"ALTER ROLE %s SUPERUSER", "ALTER ROLE %s NOSUPERUSER", "is a superuser"},
		{"ALTER ROLE %s REPLICATION", "ALTER ROLE %s NOREPLICATION", "REPLICATION"},
		{"GRANT boss TO %s", "REVOKE boss FROM %s", "the superuser boss"},
		{"GRANT staff TO %s", "REVOKE staff FROM %s", "pg_execute_server_program"},
		{"GRANT pg_read_server_files TO %s", "REVOKE pg_read_server_files FROM %s", "pg_read_server_files"},
		{"GRANT pg_write_server_files TO %s", "REVOKE pg_write_server_files FROM %s", "pg_write_server_files"},
		{"GRANT EXECUTE ON FUNCTION pg_read_file(text) TO %s", "REVOKE EXECUTE ON FUNCTION pg_read_file(text) FROM %s",
			"pg_read_file()"},
	} {
		f.exec(t, fmt.Sprintf(c.give, f.role))
		_, err := f.tool.Query(t.Context(), nil, "SELECT 1", nil)
		if !usererr.Is(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "CREATE ROLE") {
			t.Errorf("%s: got %v", c.give, err)
		}
		f.exec(t, fmt.Sprintf(c.take, f.role))
	}
	if version, err := f.tool.ServerVersion(t.Context(), nil); err != nil ||
		f.count(t, "version() v WHERE v LIKE 'PostgreSQL "+version+" %'") != 1 {
		t.Errorf("got version %q, %v", version, err)
	}
}

func TestTroubleOnTheServerIsNotTheQuerysFault(t *testing.T) {
	f := newFixture(t)
	f.want(t, "SELECT 1", "1")
	f.exec(t, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '"+f.role+"'")
	f.await(t, 0, "true")
	f.want(t, "SELECT 2", "2")

	f.exec(t, "BEGIN; LOCK orders")
	limits := &pb.Limits{SqlTimeoutNanos: int64(time.Second)}
	if _, err := f.tool.Query(t.Context(), nil, "TABLE orders", limits); !Unavailable(err) {
		t.Errorf("a locked table: got %v", err)
	}
}

func TestSlotsAreSharedByAllDatabases(t *testing.T) {
	f := newFixture(t)
	tool := newTool(t, Config{UserURL: f.templateURL(), Parallel: 2})
	holding, finish := make(chan bool), make(chan bool)
	var holders sync.WaitGroup
	for _, name := range []string{"postgres", f.admin.Config().Database} {
		holders.Go(func() {
			_ = tool.Snapshot(t.Context(), &pb.Database{Name: name}, func(QueryFunc) error {
				holding <- true
				<-finish
				return nil
			})
		})
		<-holding
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	result, err := tool.Query(ctx, &pb.Database{Name: "postgres"}, "SELECT 1", nil)
	if !errors.Is(err, context.DeadlineExceeded) || result.Waiting <= result.Working {
		t.Errorf("a third query: got %+v, %v", result, err)
	}
	close(finish)
	holders.Wait()
}

func TestManyDatabasesShareFewConnections(t *testing.T) {
	f := newFixture(t)
	names := []string{"a b", "x/y?host=z&a#b", "/it's \\ 100%", "склад", "a+b@c"}
	for _, name := range names {
		f.exec(t, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()+" TEMPLATE template0")
	}
	config := f.admin.Config()
	keywords := fmt.Sprintf("host=%s port=%d user=%s password=%s dbname={db}",
		config.Host, config.Port, f.role, testPassword)
	for i, address := range []string{f.templateURL(), keywords} {
		tool := newTool(t, Config{UserURL: address, Parallel: 1})
		for _, name := range names {
			if got := text(tool.Query(t.Context(), &pb.Database{Name: name}, "SELECT current_database()", nil)); got != name {
				t.Errorf("got %s, want %s", got, name)
			}
		}
		f.await(t, 3-2*i, "true")
		tool.Close()
		f.await(t, 0, "true")
		// Idle connections must give way under a limit.
		f.exec(t, "ALTER ROLE "+f.role+" CONNECTION LIMIT 2")
	}
}

func BenchmarkQuery(b *testing.B) {
	f := newFixture(b)
	for b.Loop() {
		if _, err := f.tool.Query(b.Context(), nil, typicalQuery, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkFirstQuery(b *testing.B) {
	f := newFixture(b)
	for b.Loop() {
		tool := New(Config{UserURL: f.roleURL})
		if err := tool.Verify(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
		tool.Close()
	}
}
