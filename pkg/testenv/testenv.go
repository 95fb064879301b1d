// Package testenv gives tests a real PostgreSQL. Package natstest gives them a real NATS.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/runtime/embedded"
)

// shared is the test binary's one server.
var shared struct {
	sync.Mutex
	dir       string
	server    *embedded.Postgres
	databases int
}

// Main is the body of a TestMain: it runs the tests, removes the server if one was started, and exits.
func Main(m *testing.M) {
	code := m.Run()
	if err := Stop(); err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		code = 1
	}
	os.Exit(code)
}

// Stop removes the server. It is for a TestMain that cannot end in Main.
func Stop() error {
	shared.Lock()
	defer shared.Unlock()
	var err error
	if shared.server != nil {
		err = shared.server.Close()
	}
	return errors.Join(err, os.RemoveAll(shared.dir))
}

// Postgres returns the superuser's URL of a new, empty database.
// Roles belong to the server, which a binary's tests share.
func Postgres(t testing.TB) string {
	t.Helper()
	address, err := newDatabase(context.WithoutCancel(t.Context()))
	if err != nil {
		t.Fatalf("testenv: %v", err)
	}
	return address
}

func newDatabase(ctx context.Context) (string, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.server == nil {
		if err := start(ctx); err != nil {
			return "", err
		}
	}
	address, err := url.Parse(shared.server.URL)
	if err != nil {
		return "", err
	}
	shared.databases++
	name := fmt.Sprint("test_", shared.databases)
	address.Path = "/" + name
	return address.String(), execute(ctx, "CREATE DATABASE "+name+" TEMPLATE template0")
}

func start(ctx context.Context) (err error) {
	if shared.dir == "" {
		if shared.dir, err = os.MkdirTemp("", "masbench-test-"); err != nil {
			return err
		}
	}
	if shared.server, err = embedded.StartPostgres(ctx, shared.dir); err != nil {
		return err
	}
	return execute(ctx, "ALTER SYSTEM SET fsync = off", "ALTER SYSTEM SET full_page_writes = off",
		"SELECT pg_reload_conf()")
}

func execute(ctx context.Context, statements ...string) error {
	conn, err := pgconn.Connect(ctx, shared.server.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			return err
		}
	}
	return nil
}
