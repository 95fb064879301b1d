package owndb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/masbench/masbench/pkg/database/dump"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// sniffBytes is how much of a script, and of a statement, is searched for signs of another dialect.
const sniffBytes = 4096

func (l *loader) place(line int) string { return fmt.Sprintf("%s, line %d", l.part, line) }

// failure returns a statement's error as one line that names the file and line. It returns nil if err is nil, or if
// the error does not affect the data, which it records as a warning.
func (l *loader) failure(ctx context.Context, s statement, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.SeverityUnlocalized != "ERROR" {
		return fmt.Errorf("%s: %w", l.place(s.line), err)
	}
	line, before := s.line, failure.Position-1
	for _, character := range s.text {
		if before--; before < 0 {
			break
		}
		if character == '\n' {
			line++
		}
	}
	cause := failure.Message
	for _, more := range []string{failure.Detail, failure.Hint} {
		if more != "" {
			cause += " (" + more + ")"
		}
	}
	cause = textfmt.OneLine(cause)
	var advice string
	if strings.HasPrefix(failure.Code, "42") { // The syntax, or an unknown name.
		advice = l.dialectAdvice(s)
	}
	// In a transaction any error undoes the statements around it.
	if advice == "" && l.conn.TxStatus() == 'I' && s.mayFail(failure) {
		l.warn(line, cause)
		return nil
	}
	return usererr.New("%s: %.500s%s", l.place(line), cause, advice)
}

func (l *loader) dialectAdvice(s statement) string {
	if dialect := dump.Dialect(l.firstLines, s.text[:min(len(s.text), sniffBytes)]); dialect != "" {
		return fmt.Sprintf("; this looks like SQL for %s, and %s", dialect, dump.ConvertAdvice)
	}
	return ""
}

// optionalStatements change no table and no row. A statement that needs one fails by itself.
var optionalStatements = []string{
	"comment on", "analyze", "vacuum", "reindex", "create index", "create statistics",
	"create extension", "alter extension", "create language", "create procedural language", "create trusted",
	"create or replace language", "create or replace procedural language", "create or replace trusted",
}

// mayFail reports whether the data is as the script's author meant it, although the statement failed in this way.
func (s statement) mayFail(failure *pgconn.PgError) bool {
	switch failure.Code {
	case "42601": // A syntax error, as from a lost semicolon, may take the next statement with it.
		return rowCount.MatchString(s.text) || !sqlWords.MatchString(s.text)
	case "42P06": // The schema exists.
		return !s.starts("create schema * create")
	case "42P01", "42704", "42883", "3F000": // What it names does not exist.
		if s.starts("drop") && !strings.Contains(s.text, ",") {
			return true
		}
	}
	if s.starts("alter database") {
		return strings.HasPrefix(s.parameter(4), "lc_") // This server lacks the locale.
	}
	if setting := s.setting(); setting != "" {
		return !changesResults(setting) && setting != "client_encoding" && setting != "standard_conforming_strings"
	}
	return slices.ContainsFunc(optionalStatements, s.starts)
}

// sqlWords matches text that may be, or may have run into, a statement that matters, even with a word misspelt.
// A tab, or a start with a digit or a bracket, suggests rows that have lost their statement.
var sqlWords = regexp.MustCompile(`(?i)\t|\b(create|alter|drop|truncate|table|view|insert|into|values|update|` +
	`set|delete|from|where|merge|copy|select|call|do|refresh|begin|commit|rollback)\b|^[(,\d]`)

// rowCount matches the line that psql prints under a result.
var rowCount = regexp.MustCompile(`^\(\d+ rows?\)\s*$`)
