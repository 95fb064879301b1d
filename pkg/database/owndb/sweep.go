package owndb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/pkg/database/sqltool"
)

// ownQuery lists the databases that this installation made, by their names and their owner.
const ownQuery = `SELECT datname::text FROM pg_database WHERE datname ~ $1 AND pg_get_userbyid(datdba) = current_user`

// Sweep drops the databases that no Server holds and that needed does not list, and returns their names. It also drops
// what killed loads left. needed is called at most once, when no Server can take a new hold, so a database that is
// recorded as needed before its Release is never dropped.
func (s *Server) Sweep(ctx context.Context, needed func(context.Context) (map[string]bool, error)) ([]string, error) {
	locks, unlock, err := pooler.BeginLocking(ctx, s.results)
	if err != nil {
		return nil, err
	}
	defer unlock()
	names, err := s.lockUnheld(ctx, locks)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	keep, err := needed(ctx)
	if names = slices.DeleteFunc(names, func(name string) bool { return keep[name] }); err != nil || len(names) == 0 {
		return nil, err
	}
	admin, err := s.connect(ctx, s.results.Database)
	if err != nil {
		return nil, err
	}
	defer admin.Close(ctx)
	var dropped []string
	for _, name := range names {
		if failure := s.drop(ctx, admin, name); failure != nil {
			err = errors.Join(err, fmt.Errorf("drop the database %s: %w", name, failure))
		} else if !isStaging(name) {
			dropped = append(dropped, name)
		}
	}
	return dropped, err
}

// lockUnheld locks and returns the databases that nobody holds, and the staging databases that nobody is filling.
func (s *Server) lockUnheld(ctx context.Context, locks *pgx.Conn) ([]string, error) {
	// One sweep at a time: a second would take the first one's locks for holds.
	if _, err := locks.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('masbench sweep', 0))"); err != nil {
		return nil, err
	}
	const simple = pgx.QueryExecModeSimpleProtocol
	rows, _ := locks.Query(ctx, ownQuery, simple,
		fmt.Sprintf("^[a-z0-9_]+_%s[0-9a-f]{%d}(%s)?$", s.scope, hashDigits, stagingSuffix))
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !isStaging(name) && s.holds.keeps(name) })
	rows, _ = locks.Query(ctx, `SELECT name FROM unnest($1::text[]) name
		WHERE pg_try_advisory_xact_lock(hashtextextended(name, 0))`, simple, names)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// drop drops a database, even one to which workers keep idle connections.
func (s *Server) drop(ctx context.Context, admin *pgx.Conn, name string) error {
	_, err := admin.Exec(ctx, "DROP DATABASE IF EXISTS "+quote(name)+" WITH (FORCE)")
	if sqltool.SQLState(err) != "42501" {
		return err
	}
	// The results role may lack the right to end the reader's sessions, which the reader itself has.
	config := s.reader.Copy()
	config.Database = name
	reader, refusal := pgx.ConnectConfig(ctx, config)
	if refusal != nil {
		return err
	}
	_, err = reader.Exec(ctx, `SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity
		WHERE datname = pg_catalog.current_database() AND usename = current_user
			AND pid <> pg_catalog.pg_backend_pid()`)
	if err = errors.Join(err, reader.Close(ctx)); err == nil {
		// Without FORCE, the server waits a few seconds for sessions to end.
		_, err = admin.Exec(ctx, "DROP DATABASE IF EXISTS "+quote(name))
	}
	return err
}
