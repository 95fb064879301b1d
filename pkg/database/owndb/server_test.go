package owndb_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type fixture struct {
	*owndb.Server
	admin                 *pgx.Conn
	resultsURL, readerURL string
}

// newFixture opens a server whose results role is a superuser, or else may only create databases and roles.
func newFixture(t testing.TB, superuser bool) *fixture {
	t.Helper()
	f := &fixture{resultsURL: testenv.Postgres(t)}
	f.admin = must(pgx.Connect(t.Context(), f.resultsURL))
	t.Cleanup(func() { f.admin.Close(context.Background()) })
	if !superuser {
		name := f.admin.Config().Database
		must(f.admin.Exec(t.Context(),
			fmt.Sprintf("CREATE ROLE %[1]s LOGIN CREATEDB CREATEROLE PASSWORD 'pw'; ALTER DATABASE %[1]s OWNER TO %[1]s", name)))
		f.resultsURL = withLogin(f.resultsURL, name, "pw")
	}
	f.readerURL = must(owndb.ReaderURL(f.resultsURL))
	f.reopen(t)
	return f
}

func (f *fixture) reopen(t testing.TB) {
	if f.Server != nil {
		f.Release()
	}
	f.Server = must(owndb.Open(t.Context(), f.resultsURL, f.readerURL))
	t.Cleanup(f.Release)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func withLogin(address, role, password string) string {
	parsed := must(url.Parse(address))
	parsed.User = url.UserPassword(role, password)
	return parsed.String()
}

func script(text string) owndb.Script {
	return owndb.Script{Name: "shop.sql", Open: func() (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(text)), nil
	}}
}

// want checks the one value that the reader gets for a query.
func (f *fixture) want(t *testing.T, database *pb.Database, sql, want string) {
	t.Helper()
	tool := sqltool.New(sqltool.Config{OwnURL: f.readerURL})
	defer tool.Close()
	result, err := tool.Query(t.Context(), database, sql, nil)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if got := result.Table.GetRows()[0].GetCells()[0].GetText(); got != want {
		t.Errorf("%s\n got %q\nwant %q", sql, got, want)
	}
}

func (f *fixture) value(t *testing.T, sql string) (value string) {
	t.Helper()
	if err := f.admin.QueryRow(t.Context(), "SELECT ("+sql+")::text").Scan(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

func (f *fixture) connectReader(ctx context.Context, database string) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, must(sqltool.ParseURL("", f.readerURL, database)))
}

const oneTable = "CREATE TABLE t AS SELECT 7 AS n"

func TestReaderOnlyReadsLoadedDatabases(t *testing.T) {
	for _, superuser := range []bool{true, false} {
		f := newFixture(t, superuser)
		if _, err := f.connectReader(t.Context(), f.admin.Config().Database); err == nil ||
			!strings.Contains(err.Error(), "42501") {
			t.Errorf("connecting to the results: got %v", err)
		}
		database := must(f.Load(t.Context(), "shop", script(oneTable)))
		f.want(t, database, "SELECT n || ' ' || reltuples FROM t, pg_class WHERE relname = 't'", "7 1")
		reader := must(f.connectReader(t.Context(), database.GetName()))
		defer reader.Close(t.Context())
		must(reader.Exec(t.Context(), "SET default_transaction_read_only = off"))
		for _, sql := range []string{"DELETE FROM t", "CREATE TABLE u ()", "CREATE TEMP TABLE u ()"} {
			if _, err := reader.Exec(t.Context(), sql); err == nil {
				t.Errorf("the reader may %s", sql)
			}
		}
		var seen int
		err := reader.QueryRow(t.Context(), "SELECT count(*) FROM pg_stat_activity WHERE query ~* 'select|create' AND "+
			"(usename <> user OR $1)", superuser).Scan(&seen)
		if err != nil || seen > 0 {
			t.Errorf("the reader sees %d queries: %v", seen, err)
		}
	}
}

func TestOpenFollowsTheReaderURL(t *testing.T) {
	f := newFixture(t, false)
	database := must(f.Load(t.Context(), "shop", script(oneTable)))
	role := `Odd "` + f.admin.Config().Database
	for _, password := range []string{"first", "it's пароль"} {
		f.readerURL = withLogin(f.readerURL, role, password)
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() { must(owndb.Open(t.Context(), f.resultsURL, f.readerURL)) })
		}
		group.Wait()
		f.want(t, database, "TABLE t", "7")
	}
	verifier := "SELECT rolpassword FROM pg_authid WHERE rolname = '" + role + "'"
	before := f.value(t, verifier)
	f.reopen(t)
	if f.value(t, verifier) != before {
		t.Error("an unchanged password was set again")
	}
}

func TestOpenRefusesAReaderThatReachesTheResults(t *testing.T) {
	f := newFixture(t, true)
	name := f.admin.Config().Database
	must(f.admin.Exec(t.Context(), fmt.Sprintf(`CREATE ROLE %[1]s_boss CREATEROLE; CREATE ROLE %[1]s_staff;
		GRANT CONNECT ON DATABASE %[1]s TO %[1]s_staff; CREATE ROLE %[1]s_member IN ROLE %[1]s_staff`, name)))
	for role, want := range map[string]string{
		f.admin.Config().User: "both name", name + "_boss": "administer", name + "_member": "can connect to the results",
	} {
		_, err := owndb.Open(t.Context(), f.resultsURL, withLogin(f.readerURL, role, "pw"))
		if !usererr.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", role, err)
		}
	}
}

func TestReaderURLKeepsThePlaceAndDropsTheSecret(t *testing.T) {
	for _, address := range []string{
		"postgres://owner:s3cret@h:1/results?sslmode=disable",
		"postgresql://h:1?user=owner&password=s3cret&dbname=results&sslmode=disable",
		"host=h port=1 user=owner password = 's3cret' dbname=results sslmode=disable",
	} {
		derived := must(owndb.ReaderURL(address))
		config := must(sqltool.ParseURL("", derived, "shop"))
		other := must(sqltool.ParseURL("", must(owndb.ReaderURL(strings.Replace(address, "s3cret", "other", 1))), "shop"))
		if sqltool.Describe(derived) != "results_reader@h:1/{db}" || strings.Contains(derived, "s3cret") ||
			config.TLSConfig != nil || config.Password == other.Password || derived != must(owndb.ReaderURL(address)) {
			t.Errorf("%s gives %s", address, derived)
		}
	}
}

func TestCreateFillsOnce(t *testing.T) {
	f := newFixture(t, false)
	var fills atomic.Int32
	fill := func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, fmt.Sprint("CREATE TABLE t AS SELECT ", fills.Add(1)))
		return err
	}
	name := strings.Repeat(`Склад "x"; `, 30)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			must(must(owndb.Open(t.Context(), f.resultsURL, f.readerURL)).Create(t.Context(), name, "a", fill))
		})
	}
	group.Wait()
	f.want(t, must(f.Create(t.Context(), name, "b", fill)), "TABLE t", "2")
	f.reopen(t)
	f.want(t, must(f.Create(t.Context(), name, "a", fill)), "TABLE t", "1")
}

func TestUnfinishedDatabaseIsNeverUsed(t *testing.T) {
	f := newFixture(t, false)
	const count = "SELECT count(*) FROM pg_database WHERE datname LIKE 'unfinished%'"
	ctx, cancel := context.WithCancel(t.Context())
	var staging string
	_, err := f.Create(ctx, "unfinished", "a", func(ctx context.Context, conn *pgx.Conn) error {
		staging = conn.Config().Database
		if _, err := f.connectReader(ctx, staging); err == nil {
			t.Error("the reader can connect to a staging database")
		}
		cancel()
		return ctx.Err()
	})
	if !errors.Is(err, context.Canceled) || f.value(t, count) != "0" {
		t.Errorf("got %v, and %s databases", err, f.value(t, count))
	}
	// This is what a killed process leaves.
	must(f.admin.Exec(t.Context(), "CREATE DATABASE "+staging+" TEMPLATE template0 OWNER "+f.admin.Config().Database))
	f.reopen(t)
	must(f.Load(t.Context(), "another", script(oneTable)))
	if f.value(t, count) != "0" {
		t.Error("an abandoned staging database was kept")
	}
}

func BenchmarkWarmStart(b *testing.B) {
	f := newFixture(b, true)
	must(f.Load(b.Context(), "shop", script(oneTable)))
	for b.Loop() {
		f.reopen(b)
		must(f.Load(b.Context(), "shop", script(oneTable)))
	}
}
