// Package owndb keeps databases in masbench's own PostgreSQL, the server that also holds the results.
// It loads them from scripts, and maintains the role that reads them and cannot read the results.
package owndb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/pooler"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// Server is safe for concurrent use. It keeps one connection from the first Create until Release.
type Server struct {
	results, reader *pgx.ConnConfig
	// scope is part of each database's name, and keeps apart installations that share a server.
	scope string
	holds holds
}

// Open makes the reader role agree with readerURL and shuts it out of the results database.
// When all that is so already, it changes nothing.
func Open(ctx context.Context, resultsURL, readerURL string) (*Server, error) {
	s, err := New(resultsURL, readerURL)
	if err == nil {
		err = s.ensureReader(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// New returns a Server without looking at the reader role, which is enough for Sweep.
func New(resultsURL, readerURL string) (*Server, error) {
	results, err := sqltool.ParseURL("RESULTS_URL", resultsURL, "")
	if err != nil {
		return nil, err
	}
	reader, err := sqltool.ParseURL("READER_URL", readerURL, "postgres")
	if err != nil {
		return nil, err
	}
	if reader.User == results.User {
		return nil, usererr.New("READER_URL and RESULTS_URL both name the role %q, so agents could read the references: "+
			"give READER_URL another role", reader.User)
	}
	results.Database = cmp.Or(results.Database, results.User)
	pooler.UnnameStatements(results)
	s := &Server{results: results, reader: reader, scope: digest(results.User, results.Database)[:scopeDigits]}
	s.holds.names, s.holds.spared = map[string]bool{}, map[string]bool{}
	return s, nil
}

// connect opens a connection as the results role.
func (s *Server) connect(ctx context.Context, database string) (*pgx.Conn, error) {
	config := s.results.Copy()
	config.Database = database
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), sqltool.ConnectError("RESULTS_URL", &config.Config, err))
	}
	return conn, nil
}

// adminError wraps the error of a step. If the results role lacks a privilege, it says how to grant it.
func (s *Server) adminError(step string, err error) error {
	if sqltool.SQLState(err) == "42501" {
		return usererr.New("cannot %s: %w; the role of RESULTS_URL needs: ALTER ROLE %s CREATEDB CREATEROLE",
			step, err, quote(s.results.User))
	}
	return fmt.Errorf("cannot %s: %w", step, err)
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
