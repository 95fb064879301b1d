package store

import (
	"context"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/masbench/masbench/db/migrations"
	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	// schemaVersion is the number of the last migration, in db/migrations or here.
	schemaVersion  = 4
	versionTable   = "masbench_migrations"
	undefinedTable = "42P01"
)

// migrate brings the schema up to date. It is safe for several processes at once.
func (s *Store) migrate(ctx context.Context) error {
	var version int
	err := s.pool.QueryRow(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable).Scan(&version)
	switch {
	case err != nil && code(err) != undefinedTable:
		return err
	case version == schemaVersion:
		return nil
	case version > schemaVersion:
		return usererr.New("a later masbench wrote it (schema %d, and this one knows %d): upgrade masbench",
			version, schemaVersion)
	}
	unlock, err := pooler.Lock(ctx, s.pool.Config().ConnConfig, versionTable)
	if err != nil {
		return err
	}
	defer unlock()
	db := stdlib.OpenDBFromPool(s.pool.Pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithTableName(versionTable),
		goose.WithGoMigrations(goose.NewGoMigration(2, &goose.GoFunc{RunTx: migrateVariants}, nil)))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
