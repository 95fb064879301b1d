//go:build unix

package harness

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
)

// Sessions are few and taken in turn, so that a client which leans on one is soon found out.
const pgbouncerConfig = `[databases]
* = host=%s port=%s auth_user=postgres
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = 5
log_connections = 0
log_disconnections = 0
server_round_robin = 1
`

// StartPgBouncer puts PgBouncer, in transaction mode, before a server. It returns the server's URL by way of it.
func StartPgBouncer(t testing.TB, server *Postgres) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer" // Debian's, which is not on an ordinary user's PATH
	}
	dir, err := os.MkdirTemp("/tmp", "masbench-e2e-") //nolint:usetesting // its account cannot enter t.TempDir
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	direct, err := url.Parse(server.URL)
	must(t, err)
	pooled := *direct
	pooled.Host = FreeAddress(t)
	host, port, _ := net.SplitHostPort(pooled.Host)
	password, _ := direct.User.Password()
	config, users := filepath.Join(dir, "pgbouncer.ini"), filepath.Join(dir, "users")
	must(t, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", direct.User.Username(), password), 0o600))
	text := fmt.Appendf(nil, pgbouncerConfig, direct.Hostname(), direct.Port(), host, port, users)
	must(t, os.WriteFile(config, text, 0o600))
	account, err := pgbin.Adopt(dir) // PgBouncer refuses root too
	must(t, err)
	launch(&Process{
		t: t, name: "pgbouncer", quit: syscall.SIGKILL,
		command: func() *exec.Cmd { return account.Command(context.Background(), program, config) },
		ready: func(ctx context.Context) error {
			conn, err := pgconn.Connect(ctx, pooled.String())
			if err != nil {
				return err
			}
			return conn.Close(ctx)
		},
	})
	return pooled.String()
}
