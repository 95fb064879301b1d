package owndb

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

const maxWarnings = 20

func (l *loader) warn(line int, cause string) {
	switch {
	case len(l.warnings) < maxWarnings:
		l.warnings = append(l.warnings, fmt.Sprintf("%s: passed over: %.500s", l.place(line), cause))
	case len(l.warnings) == maxWarnings:
		l.warnings = append(l.warnings, l.place(line)+": more was passed over from here on, and is not listed")
	}
}

// storeWarnings keeps the warnings as a JSON list in the database's comment, so that they last as long as it does.
func (l *loader) storeWarnings(ctx context.Context) error {
	if len(l.warnings) == 0 {
		return nil
	}
	list, err := json.Marshal(l.warnings)
	if err != nil {
		return err
	}
	escaped := strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(string(list))
	return l.conn.Exec(ctx, "COMMENT ON DATABASE "+quote(l.target)+" IS E'"+escaped+"'").Close()
}

// storedWarnings returns the warnings of a held database's load.
func (s *Server) storedWarnings(ctx context.Context, database string) (warnings []string, err error) {
	s.holds.mu.Lock()
	defer s.holds.mu.Unlock()
	var comment string
	err = s.holds.conn.QueryRow(ctx,
		"SELECT coalesce(shobj_description(oid, 'pg_database'), '') FROM pg_database WHERE datname = $1",
		pgx.QueryExecModeSimpleProtocol, database).Scan(&comment)
	_ = json.Unmarshal([]byte(comment), &warnings) // Any other comment holds no warnings.
	return warnings, err
}
