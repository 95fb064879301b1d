// Package store is the results database: the record of every run, its plan and its trials.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// Store is a pool of connections to the results database.
// It keeps nothing in a session, so the database may be behind a pooler.
type Store struct {
	pool   pool
	faults *faultTracer
	// only, if set, is the one run that Claim may take.
	only string
}

type pool struct{ *pgxpool.Pool }

// Begin starts a transaction that the server ends if it stands idle: a frozen process must not keep a run's row locked.
func (p pool) Begin(ctx context.Context) (pgx.Tx, error) {
	return p.BeginTx(ctx, pgx.TxOptions{BeginQuery: "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'"})
}

// Open connects to the results database and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot find the password in one that is malformed.
		return nil, usererr.New("RESULTS_URL is not a PostgreSQL URL such as postgres://user:password@host/masbench")
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	pooler.UnnameStatements(config.ConnConfig)
	faults := &faultTracer{}
	config.ConnConfig.Tracer = faults
	connections, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Store{pool: pool{connections}, faults: faults}
	if err := s.migrate(ctx); err != nil {
		s.Close()
		return nil, fmt.Errorf("open the results database: %w", err)
	}
	return s, nil
}

// Only returns a store on the same connections whose Claim takes one run, for a scheduler with a NATS of its own.
func (s *Store) Only(id string) *Store { return &Store{s.pool, s.faults, id} }

// Close closes every connection.
func (s *Store) Close() { s.pool.Close() }

func code(err error) string {
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) {
		return refusal.Code
	}
	return ""
}

// Passing reports whether an error may go away by itself, as when the server restarts.
func Passing(err error) bool {
	if usererr.Is(err) || errors.Is(err, proto.Error) || errors.Is(err, snappy.ErrCorrupt) {
		return false
	}
	// Of the server's own errors: connection, rollback, resources, operator, file system and idle transaction.
	// A session that cannot start for lack of disk reports an internal error.
	c := code(err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return c == "" || c == "25P03" || c == "XX000" && connecting ||
		slices.Contains([]string{"08", "40", "53", "57", "58"}, c[:2])
}

func pack(message proto.Message) ([]byte, error) {
	body, err := proto.Marshal(message)
	return snappy.Encode(nil, body), err
}

type message[T any] interface {
	*T
	proto.Message
}

func unpack[T any, M message[T]](packed []byte) (M, error) {
	body, err := snappy.Decode(nil, packed)
	if err != nil {
		return nil, err
	}
	decoded := M(new(T))
	return decoded, proto.Unmarshal(body, decoded)
}

// plain makes text fit a text column, which cannot hold NUL.
func plain(text string) string { return strings.ReplaceAll(text, "\x00", "\uFFFD") }
