package owndb

import (
	"bufio"
	"context"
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

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// batchBytes bounds the INSERTs that go to the server in one round trip.
const batchBytes = 256 << 10

// loader runs one script on one connection, and never opens another.
type loader struct {
	conn   *pgconn.PgConn
	target string
	// part is the name of the part that splitter reads.
	part     string
	splitter *splitter
	// firstLines is the part's first lines, which may say what made it.
	firstLines string
	// parameters are the settings that this server has.
	parameters []string
	// source is the database that the last \connect named.
	source string
	// pending are the database's settings that its next connection would start with, as SET statements.
	pending []statement
	// filled is set once a statement may have made something.
	filled   bool
	warnings []string
	// inserts are waiting to be sent, and insertBytes is their size.
	inserts     []statement
	insertBytes int
}

func (s Script) run(ctx context.Context, conn *pgx.Conn) error {
	l := loader{conn: conn.PgConn(), target: conn.Config().Database}
	if err := conn.QueryRow(ctx, "SELECT array_agg(lower(name)) FROM pg_settings").Scan(&l.parameters); err != nil {
		return err
	}
	parts := s.Parts
	if len(parts) == 0 {
		parts = []Script{s}
	}
	for i, part := range parts {
		err := l.runPart(ctx, part)
		switch {
		case err != nil:
		case s.OneSession && i < len(parts)-1 && !l.endsDump():
			err = l.conn.Exec(ctx, "RESET client_encoding").Close()
		default:
			err = l.resetSession(ctx)
		}
		if err != nil {
			return err
		}
	}
	if !l.filled {
		return usererr.New("%s holds no statement that creates anything", s.Name)
	}
	return l.storeWarnings(ctx)
}

func (l *loader) runPart(ctx context.Context, part Script) error {
	file, err := part.Open()
	if err != nil {
		return part.unreadable(err)
	}
	defer file.Close()
	l.part, l.splitter = part.Name, &splitter{
		in:      bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10),
		escapes: func() bool { return l.conn.ParameterStatus("standard_conforming_strings") == "off" },
	}
	firstLines, err := l.splitter.in.Peek(sniffBytes)
	if l.firstLines = string(firstLines); err != nil && !errors.Is(err, io.EOF) {
		return part.unreadable(err)
	}
	for {
		next, err := l.splitter.next()
		if errors.Is(err, io.EOF) {
			return l.flush(ctx)
		}
		if err != nil {
			return usererr.New("%s: %w%s", l.place(next.line), err, l.dialectAdvice(next))
		}
		if err := l.run(ctx, next); err != nil {
			return err
		}
	}
}

// endsDump reports whether the part that has just run is pg_dump's, and no transaction goes on past it.
func (l *loader) endsDump() bool {
	return strings.Contains(l.firstLines, "-- PostgreSQL database dump") && l.conn.TxStatus() == 'I'
}

// resetSession leaves the connection as a new one to the database would be.
func (l *loader) resetSession(ctx context.Context) error {
	if l.conn.TxStatus() != 'I' {
		return usererr.New("%s: the script ends inside a transaction: add COMMIT", l.place(l.splitter.line))
	}
	for _, sql := range []string{"DISCARD ALL", "SET synchronous_commit = off"} {
		if err := l.conn.Exec(ctx, sql).Close(); err != nil {
			return err
		}
	}
	return l.applyPending(ctx)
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
	switch setting := s.setting(); {
	case s.text[0] == '\\':
		return l.psqlCommand(ctx, s)
	case s.isToolMessage():
		l.warn(s.line, "a message of "+strings.TrimSuffix(s.head[0].text, ":")+", not SQL")
		return nil
	case setting != "" && !strings.Contains(setting, ".") && !slices.Contains(l.parameters, setting):
		return nil // The dump is from another version.
	case s.starts("alter database * set") || s.starts("alter database * reset"):
		return l.databaseSetting(ctx, s)
	case s.setsRoleDefault():
		l.warn(s.line, "a role's setting, which the reader does not get; "+
			"if queries need it, write ALTER DATABASE ... SET")
		return nil
	}
	sql := s.adapt()
	switch {
	case sql == "":
		return nil
	case s.starts("copy"):
		l.filled = true
		return l.copy(ctx, s)
	case !l.filled && (s.starts("drop") || s.starts("alter table") || s.starts("select pg_catalog . lo_unlink")):
		return nil // pg_dump --clean starts by dropping what a new database does not have.
	}
	err := l.conn.Exec(ctx, sql).Close()
	if err == nil && !s.starts("set") && !s.starts("select pg_catalog . set_config") && !s.starts("begin") {
		l.filled = true
	}
	return l.failure(ctx, s, err)
}

// databaseSetting carries a setting over to the new database if it changes what queries mean.
func (l *loader) databaseSetting(ctx context.Context, s statement) error {
	if !changesResults(s.parameter(4)) {
		return nil
	}
	change := s
	change.text = s.text[s.head[3].offset:]
	err := l.conn.Exec(ctx, "ALTER DATABASE "+quote(l.target)+" "+change.text).Close()
	if err == nil {
		l.pending = append(l.pending, change)
	}
	if sqltool.SQLState(err) == "42501" {
		return usererr.New("%s: the role of RESULTS_URL may not give a database this setting; as a superuser, run "+
			"GRANT SET ON PARAMETER %s TO that role, or take the line out", l.place(s.line), s.parameter(4))
	}
	return l.failure(ctx, s, err)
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
		return usererr.New("%s: COPY may only read the script's own lines: use COPY ... FROM stdin, as pg_dump does",
			l.place(s.line))
	}
	l.splitter.rest = nil // The data starts on the next line.
	before := l.splitter.line
	data := &copyData{splitter: l.splitter}
	_, err := l.conn.CopyFrom(ctx, data, s.text)
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		if data.err != nil {
			return usererr.New("%s: %w", l.place(s.line), data.err)
		}
		if row := regexp.MustCompile(`COPY .*?, \pL+ (\d+)`).FindStringSubmatch(failure.Where); row != nil {
			n, _ := strconv.Atoi(row[1])
			s.line = before + n
		}
	}
	return l.failure(ctx, s, err)
}

// psqlCommand passes over the commands that do not affect the data, and refuses the rest.
func (l *loader) psqlCommand(ctx context.Context, s statement) error {
	switch command := s.head[0].text; strings.ToLower(command) {
	case `\restrict`, `\unrestrict`, `\echo`, `\qecho`, `\timing`, `\pset`, `\set`, `\unset`, `\encoding`:
	case `\connect`, `\c`:
		return l.connect(ctx, s)
	default:
		if unsupportedCommand.MatchString(s.text) {
			return usererr.New("%s: the psql command %.20s is not supported: "+
				"load the script with psql, then use the output of pg_dump", l.place(s.line), command)
		}
		l.warn(s.line, fmt.Sprintf("%.20s is not SQL", command))
	}
	return nil
}

// unsupportedCommand matches psql's commands that run, repeat, skip or load something, and a line that goes on after
// one.
var unsupportedCommand = regexp.MustCompile(`(?i)^\\(!|(i|ir|include\w*|copy|g|gx|gexec|gset|` +
	`if|elif|else|endif|q|quit|lo_\w+|e|edit)\b)|.\\\\`)

func (l *loader) connect(ctx context.Context, s statement) error {
	command := s.head[0].text
	source := strings.TrimRight(strings.TrimSpace(strings.TrimPrefix(s.text, command)), ";")
	if l.filled && source != l.source {
		return usererr.New("%s: %s moves on to another database, and a script may fill only one: "+
			"give each database a file of its own", l.place(s.line), command)
	}
	l.source = source
	return l.applyPending(ctx)
}

func (l *loader) applyPending(ctx context.Context) error {
	for _, change := range l.pending {
		if err := l.failure(ctx, change, l.conn.Exec(ctx, change.text).Close()); err != nil {
			return err
		}
	}
	return nil
}
