package owndb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/proto/pb"
)

// A database is named SLUG_SCOPEHASH, which with the staging suffix fits PostgreSQL's 63 bytes.
const (
	slugBytes     = 32
	scopeDigits   = 6
	hashDigits    = 14
	stagingSuffix = "_draft"

	cleanupTimeout = 10 * time.Second

	existsQuery = "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)"
)

// Create returns the database for a name and a hash of its content, first making it with fill if it does not exist.
//
// fill works on a staging database that takes the final name only when it is complete, analyzed and open to the reader.
// If several processes call it at once, one fills and the others wait. No Sweep drops the database before Release.
func (s *Server) Create(
	ctx context.Context, name, contentHash string, fill func(context.Context, *pgx.Conn) error,
) (*pb.Database, error) {
	final := slug(name) + "_" + s.scope + digest(name, contentHash)[:hashDigits]
	exists, err := s.hold(ctx, final)
	if err == nil && !exists {
		err = s.create(ctx, final, fill)
	}
	if err != nil {
		return nil, err
	}
	return &pb.Database{Own: true, Name: final}, nil
}

// namePattern matches, with LIKE, the complete databases of this installation.
func (s *Server) namePattern() string { return `%\_` + s.scope + strings.Repeat("_", hashDigits) }

func isStaging(database string) bool { return strings.HasSuffix(database, stagingSuffix) }

// slugIn returns the slug in the name of a complete database.
func slugIn(database string) string { return database[:len(database)-len("_")-scopeDigits-hashDigits] }

// slug turns a name into a short one that needs no quoting.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	if len(words) == 0 || words[0] == "pg" || words[0][0] <= '9' {
		words = append([]string{"db"}, words...)
	}
	joined := strings.Join(words, "_")
	return joined[:min(len(joined), slugBytes)]
}

func (s *Server) create(ctx context.Context, final string, fill func(context.Context, *pgx.Conn) error) error {
	admin, err := s.connect(ctx, s.results.Database)
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	staging := final + stagingSuffix
	unlock, err := pooler.Lock(ctx, s.results, staging)
	if err != nil {
		return s.adminError("create a database", err)
	}
	defer unlock()
	exists, err := s.createStaging(ctx, admin, final, staging)
	if err != nil {
		return s.adminError("create a database", err)
	}
	if exists {
		return nil
	}
	if err = s.fillStaging(ctx, staging, fill); err == nil {
		// A pooler keeps its session open, and a database in use cannot be renamed.
		_, err = admin.Exec(ctx,
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1 AND usename = current_user", staging)
	}
	if err == nil {
		_, err = admin.Exec(ctx, fmt.Sprintf("GRANT CONNECT ON DATABASE %[1]s TO %[2]s; ALTER DATABASE %[1]s RENAME TO %[3]s",
			quote(staging), quote(s.reader.User), quote(final)))
	}
	if err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		_ = s.drop(cleanup, admin, staging) // If it stays, the next load drops it.
	}
	return err
}

// createStaging creates an empty staging database, unless the final one exists. The caller holds the lock on its name.
func (s *Server) createStaging(ctx context.Context, admin *pgx.Conn, final, staging string) (exists bool, err error) {
	err = admin.QueryRow(ctx, existsQuery, final).Scan(&exists)
	if err != nil || exists {
		return exists, err
	}
	if err := errors.Join(s.drop(ctx, admin, staging), s.dropAbandoned(ctx, admin)); err != nil {
		return false, err
	}
	if _, err := admin.Exec(ctx, "CREATE DATABASE "+quote(staging)+" TEMPLATE template0 ENCODING 'UTF8'"); err != nil {
		return false, err
	}
	// Compiling a query takes longer than running it on data of this kind, and cannot be interrupted.
	_, err = admin.Exec(ctx, fmt.Sprintf("REVOKE ALL ON DATABASE %[1]s FROM PUBLIC; ALTER DATABASE %[1]s SET jit = off",
		quote(staging)))
	return false, err
}

// dropAbandoned drops the staging databases of killed loads: those whose lock no other connection holds.
func (s *Server) dropAbandoned(ctx context.Context, admin *pgx.Conn) error {
	rows, _ := admin.Query(ctx, "SELECT datname::text FROM pg_database WHERE datname LIKE $1",
		s.namePattern()+stagingSuffix)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, staging := range names {
		unlock, err := pooler.TryLock(ctx, s.results, staging)
		if err == nil {
			err = s.drop(ctx, admin, staging)
			unlock()
		}
		if err != nil && !errors.Is(err, pooler.ErrLocked) {
			return err
		}
	}
	return nil
}

func (s *Server) fillStaging(ctx context.Context, staging string, fill func(context.Context, *pgx.Conn) error) error {
	conn, err := s.connect(ctx, staging)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// The commit that renames the database waits for the disk, and so for everything before it.
	if _, err := conn.Exec(ctx, "SET synchronous_commit = off"); err != nil {
		return err
	}
	if err := fill(ctx, conn); err != nil {
		return err
	}
	if conn.PgConn().TxStatus() != 'I' {
		return errors.New("a transaction was left open while filling the database")
	}
	for _, sql := range []string{
		"RESET ALL; SET search_path = pg_catalog; SET synchronous_commit = off", logTables, publish,
	} {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("cannot open the loaded database to the reader: %w", err)
		}
	}
	return nil
}
