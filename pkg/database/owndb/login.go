package owndb

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// loginConfig says where to try the reader's password. That is the database postgres, unless it holds the results:
// a pooler that has been refused a database keeps the next clients waiting for it.
func (s *Server) loginConfig(ctx context.Context) *pgconn.Config {
	config := s.reader.Config.Copy()
	if config.Database != s.results.Database {
		return config
	}
	admin, err := s.connect(ctx, s.results.Database)
	if err == nil {
		defer admin.Close(ctx)
		err = admin.QueryRow(ctx, "SELECT datname::text FROM pg_database WHERE datname LIKE $1", s.namePattern()).
			Scan(&config.Database)
	}
	if err != nil {
		// None is loaded yet. A login that runs out of time only has the password set once more.
		config.ConnectTimeout = time.Second
	}
	return config
}
