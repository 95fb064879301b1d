// Package migrations holds the results database's schema. A released migration is never edited.
// Migrations that rewrite stored messages are Go functions of pkg/runtime/store.
package migrations

import "embed"

// Files holds the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS
