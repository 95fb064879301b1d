// Package pooler holds what a client needs to work the same with PostgreSQL itself and behind a pooler such as
// PgBouncer, which may give each transaction to another session.
package pooler

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/runtime/retry"
)

// ErrLocked is returned by TryLock while another connection holds the lock.
var ErrLocked = errors.New("another process holds the lock")

// UnnameStatements makes connections use no named statements, which live in a session.
// It keeps a default_query_exec_mode that the URL sets.
func UnnameStatements(config *pgx.ConnConfig) {
	if config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
}

// Lock waits for a named advisory lock in config's database, and holds it until unlock is called or the process ends.
// While it waits it uses none of a pooler's sessions, since the lock's holder needs two of them.
func Lock(ctx context.Context, config *pgx.ConnConfig, name string) (unlock func(), err error) {
	err = retry.While(ctx, func(err error) bool { return errors.Is(err, ErrLocked) }, func() (err error) {
		unlock, err = TryLock(ctx, config, name)
		return err
	})
	return unlock, err
}

// TryLock is Lock with no wait.
func TryLock(ctx context.Context, config *pgx.ConnConfig, name string) (unlock func(), err error) {
	conn, unlock, err := BeginLocking(ctx, config)
	if err != nil {
		return nil, err
	}
	taken := false
	err = conn.QueryRow(ctx, "SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0))", name).Scan(&taken)
	if err == nil && !taken {
		err = ErrLocked
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// BeginLocking opens a transaction on a connection of its own, to take advisory locks in. unlock ends both.
func BeginLocking(ctx context.Context, config *pgx.ConnConfig) (conn *pgx.Conn, unlock func(), err error) {
	if conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, nil, err
	}
	unlock = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_, _ = conn.Exec(ctx, "ROLLBACK") // If it fails, the end of the connection frees the lock.
		_ = conn.Close(ctx)
	}
	_, err = conn.Exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0")
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return conn, unlock, nil
}
