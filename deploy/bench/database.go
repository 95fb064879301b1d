//go:build linux

package main

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/deploy/bench/workload"
	"github.com/masbench/masbench/pkg/runtime/embedded"
)

// database is the peers' PostgreSQL. It is started by masbench's own code, so it has the same settings.
type database struct {
	server *embedded.Postgres
	conn   *pgx.Conn
}

func startDatabase(ctx context.Context, dir string) (*database, error) {
	server, err := embedded.StartPostgres(ctx, dir)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.Connect(ctx, server.URL)
	if err == nil {
		_, err = conn.Exec(ctx, workload.Setup(suiteTasks, 1))
	}
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return &database{server, conn}, nil
}

// environment tells node-postgres and asyncpg where the server is.
func (d *database) environment() []string {
	c := d.conn.Config()
	return []string{"PGHOST=" + c.Host, "PGUSER=" + c.User, "PGPASSWORD=" + c.Password, "PGDATABASE=" + c.Database}
}

func (d *database) close() {
	if err := errors.Join(d.conn.Close(context.Background()), d.server.Close()); err != nil {
		progress("stop the peers' PostgreSQL: %v", err)
	}
}
