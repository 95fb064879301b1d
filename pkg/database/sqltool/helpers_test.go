package sqltool

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const testPassword = "s3cret-word"

var roleCount atomic.Int32

// fixture is a database with one table, and a role that may do anything to that table.
type fixture struct {
	admin         *pgx.Conn
	adminURL      string
	role, roleURL string
	tool          *Tool
}

func newFixture(t testing.TB) *fixture {
	t.Helper()
	f := &fixture{adminURL: testenv.Postgres(t), role: fmt.Sprint("reader_", roleCount.Add(1))}
	f.admin = connect(t, f.adminURL)
	f.exec(t, fmt.Sprintf(`CREATE ROLE %[1]s LOGIN PASSWORD '%[2]s';
		CREATE TABLE orders (id serial, status text); INSERT INTO orders (status) VALUES ('open'), ('done'), (NULL);
		GRANT ALL ON orders, orders_id_seq TO %[1]s; GRANT ALL ON SCHEMA public TO %[1]s`, f.role, testPassword))
	address, err := url.Parse(f.adminURL)
	if err != nil {
		t.Fatal(err)
	}
	address.User = url.UserPassword(f.role, testPassword)
	f.roleURL = address.String()
	f.tool = newTool(t, Config{UserURL: f.roleURL})
	return f
}

// templateURL is the role's URL with {db} as its database.
func (f *fixture) templateURL() string {
	return strings.Replace(f.roleURL, "/"+f.admin.Config().Database+"?", "/{db}?", 1)
}

func newTool(t testing.TB, config Config) *Tool {
	tool := New(config)
	t.Cleanup(tool.Close)
	return tool
}

func connect(t testing.TB, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func (f *fixture) exec(t testing.TB, sql string) {
	t.Helper()
	if _, err := f.admin.Exec(t.Context(), sql); err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) count(t testing.TB, from string) (n int) {
	t.Helper()
	if err := f.admin.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}

// await returns once the server shows n sessions of the role that meet the condition.
func (f *fixture) await(t testing.TB, n int, condition string) {
	t.Helper()
	for f.count(t, "pg_stat_activity, pg_sleep(0.002) WHERE usename = '"+f.role+"' AND "+condition) != n {
		if t.Failed() {
			t.FailNow()
		}
	}
}

// text writes a result as "a|b;c|d", or its error.
func text(result Result, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	for _, row := range result.Table.GetRows() {
		var cells []string
		for _, cell := range row.GetCells() {
			if cell.GetNull() {
				cells = append(cells, "<null>")
			} else {
				cells = append(cells, cell.GetText())
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, ";")
}

func (f *fixture) want(t testing.TB, sql, want string) {
	t.Helper()
	if got := text(f.tool.Query(t.Context(), &pb.Database{}, sql, nil)); got != want {
		t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func kindOf(err error) Kind {
	if fault := AsQueryError(err); fault != nil {
		return fault.Kind
	}
	return 0
}
