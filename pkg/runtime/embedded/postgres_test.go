//go:build unix

package embedded

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

func startPostgres(t testing.TB, dir string) *Postgres {
	t.Helper()
	p, err := StartPostgres(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, p.Close()) })
	return p
}

// ask runs statements and returns the first cell of the last one's result.
func ask(address, sql string) (string, error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func want(t *testing.T, address, sql, answer string) {
	t.Helper()
	if got, err := ask(address, sql); got != answer || err != nil {
		t.Errorf("%s: got %q, %v; want %q", sql, got, err, answer)
	}
}

func socketDir(address string) string { return must(url.Parse(address)).Query().Get("host") }

func wantStopped(t *testing.T, dir, address string) {
	t.Helper()
	for _, name := range []string{socketDir(address), folder(dir).pidFile()} {
		if _, err := os.Stat(name); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s is left: %v", name, err)
		}
	}
}

func TestServer(t *testing.T) {
	t.Setenv("PGDATA", "/nowhere")
	t.Setenv("TZ", "Asia/Tokyo")
	t.Setenv("OPENAI_API_KEY", "secret")
	private := t.TempDir()
	check(t, os.Chmod(private, 0o700))
	dir := filepath.Join(private, strings.Repeat("a long name/", 40), `it's "мой", $HOME`)
	p := startPostgres(t, dir)

	for sql, answer := range map[string]string{
		"SELECT current_database()":    "masbench",
		"SHOW server_encoding":         "UTF8",
		"SHOW timezone":                "UTC",
		"SHOW fsync":                   "on",
		"SHOW synchronous_commit":      "on",
		"SHOW listen_addresses":        "",
		"SELECT lower('ЁЖИК')":         "ёжик",
		"SELECT 'Москва' ILIKE 'мОС%'": "t",
		"SELECT to_tsvector('russian', 'Продажи') @@ to_tsquery('russian', 'продажа')":       "t",
		"CREATE TEMP TABLE e (v text); COPY e FROM PROGRAM 'echo x$OPENAI_API_KEY'; TABLE e": "x",
	} {
		want(t, p.URL, sql, answer)
	}
	for _, name := range []string{private, socketDir(p.URL)} {
		if mode := must(os.Stat(name)).Mode().Perm(); mode != 0o700 {
			t.Errorf("%s has mode %o", name, mode)
		}
	}

	must(ask(p.URL, "CREATE ROLE reader LOGIN PASSWORD 'right'"))
	other := must(url.Parse(p.URL))
	other.User, other.Path = url.UserPassword("reader", "right"), "/postgres"
	want(t, other.String(), "SELECT current_user || ' ' || current_database()", "reader postgres")
	for _, user := range []string{"reader", "postgres"} {
		other.User = url.UserPassword(user, "wrong")
		if _, err := ask(other.String(), "SELECT 1"); err == nil ||
			!strings.Contains(err.Error(), "password authentication failed") {
			t.Errorf("%s with a wrong password: %v", user, err)
		}
	}
	check(t, p.Close())
	wantStopped(t, dir, p.URL)
}

func TestDataSurvivesAMoveAndACopy(t *testing.T) {
	dir, moved, copied := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b"), t.TempDir()
	p := startPostgres(t, dir)
	must(ask(p.URL, "CREATE TABLE kept AS SELECT 7"))
	check(t, p.Close())

	check(t, os.CopyFS(copied, os.DirFS(dir)))
	check(t, os.Rename(dir, moved))
	p = must(Attach(t.Context(), moved))
	want(t, p.URL, "TABLE kept", "7")

	// The copy has new owners and modes, and a pid file that names a live server.
	check(t, os.WriteFile(folder(copied).pidFile(), must(os.ReadFile(folder(moved).pidFile())), 0o600))
	second := must(Attach(t.Context(), copied))
	want(t, second.URL, "TABLE kept", "7")
	check(t, errors.Join(second.Close(), p.Close()))

	check(t, os.WriteFile(filepath.Join(moved, postgresDir, dataDir, "PG_VERSION"), []byte("99\n"), 0o600))
	_, err := StartPostgres(t.Context(), moved)
	wantUserError(t, err, "needs PostgreSQL 99")

	check(t,
		os.WriteFile(filepath.Join(copied, postgresDir, dataDir, "postgresql.auto.conf"), []byte("work_mem = lots\n"), 0o600))
	if _, err := StartPostgres(t.Context(), copied); err == nil || !strings.Contains(err.Error(), "contains errors") {
		t.Errorf("got %v, want PostgreSQL's reason", err)
	}
}

func TestHoldersShareOneServer(t *testing.T) {
	dir := t.TempDir()
	var group errgroup.Group
	for range 4 {
		group.Go(func() error {
			for range 5 {
				p, err := StartPostgres(t.Context(), dir)
				if err != nil {
					return err
				}
				_, err = ask(p.URL, "SELECT 1")
				if err = errors.Join(err, p.Close()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	check(t, group.Wait())

	run := startPostgres(t, dir)
	report := must(Attach(t.Context(), dir))
	check(t, run.Close())
	want(t, run.URL, "SELECT 1", "1")
	check(t, report.Close())
	wantStopped(t, dir, report.URL)
}

func TestCancelledFirstStartIsMadeAgain(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_ = awaitInitdb(ctx, dir) // the start's result tells
	}()
	if _, err := StartPostgres(ctx, dir); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancelled start", err)
	}
	if _, err := Attach(t.Context(), dir); !errors.Is(err, ErrNoData) {
		t.Errorf("got %v, want ErrNoData", err)
	}
	want(t, startPostgres(t, dir).URL, "SELECT 1", "1")
}

func awaitInitdb(ctx context.Context, dir string) error {
	return poll(ctx, func() (bool, error) {
		_, err := os.Stat(filepath.Join(dir, postgresDir, stagingDir, "global", "pg_control"))
		return err == nil, nil
	})
}

func BenchmarkFirstStart(b *testing.B) {
	dir := b.TempDir()
	for i := 0; b.Loop(); i++ {
		check(b, must(StartPostgres(b.Context(), filepath.Join(dir, strconv.Itoa(i)))).Close())
	}
}

// BenchmarkWarmStart times a start, a connection, a commit and a stop.
func BenchmarkWarmStart(b *testing.B) {
	dir := b.TempDir()
	p := startPostgres(b, dir)
	must(ask(p.URL, "CREATE TABLE t (n int)"))
	check(b, p.Close())
	for b.Loop() {
		p := must(StartPostgres(b.Context(), dir))
		must(ask(p.URL, "INSERT INTO t VALUES (1)"))
		check(b, p.Close())
	}
}
