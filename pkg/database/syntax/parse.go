// Package syntax reads SQL with PostgreSQL's own scanner and parser, through pg_query. A build without cgo runs them
// as WebAssembly, which takes about a second to start.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	pg_query "github.com/pganalyze/pg_query_go/v6"
)

const (
	maxQueryBytes = 64 << 10
	// maxOperators is checked before parsing. The parser is C that recurses once for each operator of a chain,
	// and takes quadratic time over a run of them.
	maxOperators = 8000
	// maxNesting counts levels of the parse tree's JSON: two for an operator, about seven for a subquery.
	maxNesting = 1000
)

// Error says why a text was not parsed, in words for its author.
type Error struct {
	Message string
	// Refused is set for a text that is too large or too deep to parse, or that holds bytes which SQL cannot.
	// Otherwise the error is one of syntax.
	Refused bool
	// Position is the place of a syntax error in SQL, in characters from 1. It is 0 if there is none.
	SQL      string
	Position int
}

func (e *Error) Error() string { return e.Message }

func refuse(format string, args ...any) error {
	return &Error{Message: fmt.Sprintf(format, args...), Refused: true}
}

// Parse returns the syntax tree of sql, whatever statements it holds. Its error is an *Error.
func Parse(sql string) (*pg_query.ParseResult, error) {
	// Building this form of the tree takes time quadratic in its depth, so the depth is checked first.
	if _, err := ParseJSON(sql); err != nil {
		return nil, err
	}
	tree, err := parseToTree(sql)
	if err != nil {
		return nil, parseError(sql, err)
	}
	return tree, nil
}

// ParseJSON is Parse with the tree as JSON, which is several times cheaper to get.
func ParseJSON(sql string) (string, error) {
	switch {
	case len(sql) > maxQueryBytes:
		return "", refuse("the query is longer than %d KiB: write a shorter one", maxQueryBytes>>10)
	case strings.ContainsRune(sql, 0) || !utf8.ValidString(sql):
		return "", refuse("the query holds a NUL byte or text that is not UTF-8: remove it")
	case len(sql) > maxOperators && countOperators(sql) > maxOperators:
		return "", refuse("the query has more than %d operator characters: write a simpler one", maxOperators)
	}
	tree, err := parseToJSON(sql)
	if err != nil {
		return "", parseError(sql, err)
	}
	for m := range Members(tree) {
		if m.depth > maxNesting {
			return "", errTooDeep()
		}
	}
	return tree, nil
}

func errTooDeep() error {
	return refuse("the query is nested too deeply: write a simpler one")
}

func parseError(sql string, err error) error {
	failure, ok := errors.AsType[*parserError](err)
	if !ok {
		return &Error{Message: err.Error()}
	}
	if strings.HasPrefix(failure.Message, "memory exhausted") || strings.HasPrefix(failure.Message, "stack depth") {
		return errTooDeep()
	}
	return &Error{Message: failure.Message, SQL: sql, Position: failure.Cursorpos}
}

func isOperator(c byte) bool { return strings.IndexByte("+-*/<>=~!@#%^&|`?:", c) >= 0 }

func countOperators(sql string) int {
	n := 0
	for i := range len(sql) {
		if isOperator(sql[i]) {
			n++
		}
	}
	return n
}
