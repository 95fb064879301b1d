package owndb

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/pooler"
)

// holds are the databases that a Server's caller is using. Each has a shared advisory lock on its name, so that no
// process's Sweep drops it. The locks end with this process at the latest.
type holds struct {
	mu     sync.Mutex
	conn   *pgx.Conn
	unlock func()
	// names are held. spared are slugs, of which Sweep keeps every database unless one of them is held.
	names, spared map[string]bool
}

// hold keeps a database from being dropped until Release, and reports whether it exists.
func (s *Server) hold(ctx context.Context, name string) (exists bool, err error) {
	h := &s.holds
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.conn == nil || h.conn.IsClosed() {
		if h.conn, h.unlock, err = pooler.BeginLocking(ctx, s.results); err != nil {
			return false, err
		}
	}
	// The simple protocol leaves no snapshot open, which would hold up vacuum for as long as a load lasts.
	const simple = pgx.QueryExecModeSimpleProtocol
	_, err = h.conn.Exec(ctx, "SELECT pg_advisory_xact_lock_shared(hashtextextended($1, 0))", simple, name)
	if err == nil {
		err = h.conn.QueryRow(ctx, existsQuery, simple, name).Scan(&exists)
	}
	h.names[name] = true
	return exists, err
}

// Spare stops this Server's Sweep from dropping the databases made under these names, such as those of a suite that the
// chosen tasks do not read. Once Create has returned one of them, its older versions may be dropped after all.
func (s *Server) Spare(names []string) {
	s.holds.mu.Lock()
	defer s.holds.mu.Unlock()
	for _, name := range names {
		s.holds.spared[slug(name)] = true
	}
}

// keeps reports whether this Server's caller is using a database, or has spared it.
func (h *holds) keeps(database string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for held := range h.names {
		if slugIn(held) == slugIn(database) {
			return h.names[database]
		}
	}
	return h.spared[slugIn(database)]
}

// Release lets other Servers' sweeps drop the databases that Create has returned. This one's Sweep still keeps them.
func (s *Server) Release() {
	s.holds.mu.Lock()
	defer s.holds.mu.Unlock()
	if s.holds.conn != nil {
		s.holds.unlock()
		s.holds.conn = nil
	}
}
