// Package migrations holds the results database's schema. A released migration is never edited.
package migrations

import "embed"

// Files holds the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS
