package owndb

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// Script is plain SQL, or pg_dump's plain output.
type Script struct {
	// Name is how errors refer to it.
	Name string
	// Open is called once to hash the script, and once more if it has to be run.
	Open func() (io.ReadCloser, error)
}

// Load returns the database that the script makes, running it only if no earlier call has, as Create does.
func (s *Server) Load(ctx context.Context, name string, script Script) (*pb.Database, error) {
	hash, err := script.read(func(r io.Reader) error {
		if _, err := io.Copy(io.Discard, r); err != nil {
			return usererr.New("cannot read %s: %w", script.Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Create(ctx, name, hash, func(ctx context.Context, conn *pgx.Conn) error {
		loaded, err := script.read(func(r io.Reader) error { return runScript(ctx, conn, script.Name, r) })
		if err == nil && loaded != hash {
			return usererr.New("%s changed while it was being loaded, or is a pipe: save it to a file and try again", script.Name)
		}
		return err
	})
}

// read passes the script to use, and returns the hash of what was read.
func (s Script) read(use func(io.Reader) error) (string, error) {
	file, err := s.Open()
	if err != nil {
		return "", usererr.New("cannot read %s: %w", s.Name, err)
	}
	defer file.Close()
	hash := sha256.New()
	err = use(io.TeeReader(file, hash))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// batchBytes bounds the INSERTs that go to the server in one round trip.
const batchBytes = 256 << 10

// loader runs one script on one connection, and never opens another.
type loader struct {
	conn    *pgconn.PgConn
	name    string
	target  string
	scanner *scanner
	// parameters are the settings that this server has.
	parameters []string
	// source is the database that the last \connect named.
	source string
	// filled is set once a statement may have made something.
	filled bool
	// inserts are waiting to be sent, and insertBytes is their size.
	inserts     []statement
	insertBytes int
}

func runScript(ctx context.Context, conn *pgx.Conn, name string, r io.Reader) error {
	l := loader{conn: conn.PgConn(), name: name, target: conn.Config().Database}
	l.scanner = &scanner{
		in:      bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10),
		escapes: func() bool { return l.conn.ParameterStatus("standard_conforming_strings") == "off" },
	}
	if err := conn.QueryRow(ctx, "SELECT array_agg(lower(name)) FROM pg_settings").Scan(&l.parameters); err != nil {
		return err
	}
	for {
		next, err := l.scanner.next()
		if errors.Is(err, io.EOF) {
			return l.finish(ctx)
		}
		if err != nil {
			return usererr.New("%s, line %d: %w", name, next.line, err)
		}
		if err := l.run(ctx, next); err != nil {
			return err
		}
	}
}

func (l *loader) finish(ctx context.Context) error {
	switch err := l.flush(ctx); {
	case err != nil:
		return err
	case !l.filled:
		return usererr.New("%s holds no statement that creates anything", l.name)
	case l.conn.TxStatus() != 'I':
		return usererr.New("%s, line %d: the script ends inside a transaction: add COMMIT", l.name, l.scanner.line)
	}
	return nil
}

func (l *loader) run(ctx context.Context, s statement) error {
	if s.starts("insert") {
		l.inserts, l.insertBytes = append(l.inserts, s), l.insertBytes+len(s.text)
		if l.insertBytes < batchBytes {
			return nil
		}
		return l.flush(ctx)
	}
	if err := l.flush(ctx); err != nil {
		return err
	}
	if s.text[0] == '\\' {
		return l.psqlCommand(s)
	}
	if setting := s.setting(); setting != "" && !slices.Contains(l.parameters, setting) {
		return nil // The dump is from another version.
	}
	sql := s.adapt(l.target)
	switch {
	case sql == "":
		return nil
	case s.starts("set") || s.starts("select pg_catalog . set_config") || s.starts("alter database") || s.starts("begin"):
	case !l.filled && (s.starts("drop") || s.starts("alter table") || s.starts("select pg_catalog . lo_unlink")):
		return nil // pg_dump --clean starts by dropping what a new database does not have.
	default:
		l.filled = true
	}
	if s.starts("copy") {
		return l.copy(ctx, s)
	}
	return l.failure(ctx, s, l.conn.Exec(ctx, sql).Close())
}

func (l *loader) flush(ctx context.Context) error {
	inserts := l.inserts
	if len(inserts) == 0 {
		return nil
	}
	l.inserts, l.insertBytes = nil, 0
	var batch pgconn.Batch
	for _, insert := range inserts {
		batch.ExecParams(insert.text, nil, nil, nil, nil)
	}
	results, done := l.conn.ExecBatch(ctx, &batch), 0
	for results.NextResult() {
		if _, err := results.ResultReader().Close(); err == nil {
			done++
		}
	}
	return l.failure(ctx, inserts[min(done, len(inserts)-1)], results.Close())
}

func (l *loader) copy(ctx context.Context, s statement) error {
	if !s.fromStdin {
		return usererr.New("%s, line %d: COPY may only read the script's own lines: use COPY ... FROM stdin, as pg_dump does", l.name, s.line)
	}
	l.scanner.rest = nil // The data starts on the next line.
	before := l.scanner.line
	data := &copyData{scanner: l.scanner}
	_, err := l.conn.CopyFrom(ctx, data, s.text)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		if data.err != nil {
			return usererr.New("%s, line %d: %w", l.name, s.line, data.err)
		}
		if row := regexp.MustCompile(`COPY .*?, \pL+ (\d+)`).FindStringSubmatch(failure.Where); row != nil {
			n, _ := strconv.Atoi(row[1])
			s.line = before + n
		}
	}
	return l.failure(ctx, s, err)
}

// psqlCommand passes over the commands that do not affect the data, and refuses the rest.
func (l *loader) psqlCommand(s statement) error {
	switch command := s.head[0].text; command {
	case `\restrict`, `\unrestrict`, `\echo`, `\qecho`, `\timing`, `\pset`, `\set`, `\unset`, `\encoding`:
		return nil
	case `\connect`, `\c`:
		source := strings.TrimRight(strings.TrimSpace(strings.TrimPrefix(s.text, command)), ";")
		if l.filled && source != l.source {
			return usererr.New(`%s, line %d: %s moves on to another database, and a script may fill only one: give each database a file of its own`,
				l.name, s.line, command)
		}
		l.source = source
		return nil
	default:
		return usererr.New("%s, line %d: the psql command %.20s is not supported: load the script with psql, then use the output of pg_dump",
			l.name, s.line, command)
	}
}

// failure words an error of the statement, if there is one, as one line with its place.
func (l *loader) failure(ctx context.Context, s statement, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.SeverityUnlocalized != "ERROR" {
		return fmt.Errorf("%s, line %d: %w", l.name, s.line, err)
	}
	characters := []rune(s.text)
	line := s.line + strings.Count(string(characters[:min(max(int(failure.Position)-1, 0), len(characters))]), "\n")
	cause := failure.Message
	for _, more := range []string{failure.Detail, failure.Hint} {
		if more != "" {
			cause += " (" + more + ")"
		}
	}
	return usererr.New("%s, line %d: %.500s", l.name, line, strings.Join(strings.Fields(cause), " "))
}
