package sqltool

import (
	"errors"
	"strings"
	"unicode/utf8"

	pg_query "github.com/pganalyze/pg_query_go/v6"
)

const (
	maxQueryBytes = 64 << 10
	// maxNesting counts levels of the parse tree's JSON: two for an operator, about seven for a subquery.
	maxNesting = 1000
)

// Parse returns the syntax tree of sql, whatever statements it holds. Its error is a *QueryError.
func Parse(sql string) (*pg_query.ParseResult, error) {
	// Building this form of the tree takes time quadratic in its depth, so the depth is checked first.
	if _, err := parseBounded(sql); err != nil {
		return nil, err
	}
	tree, err := parseToTree(sql)
	if err != nil {
		return nil, parseFault(sql, err)
	}
	return tree, nil
}

// Deparse writes a syntax tree as SQL.
func Deparse(tree *pg_query.ParseResult) (string, error) { return deparse(tree) }

// parseBounded returns the syntax tree as JSON, if the text and the tree are within bounds.
func parseBounded(sql string) (string, error) {
	switch {
	case len(sql) > maxQueryBytes:
		return "", fault(Refused, "the query is longer than %d KiB: write a shorter one", maxQueryBytes>>10)
	case strings.ContainsRune(sql, 0) || !utf8.ValidString(sql):
		return "", fault(Refused, "the query holds a NUL byte or text that is not UTF-8: remove it")
	}
	tree, err := parseToJSON(sql)
	if err != nil {
		return "", parseFault(sql, err)
	}
	if nesting(tree) > maxNesting {
		return "", errTooDeep()
	}
	return tree, nil
}

func errTooDeep() error {
	return fault(Refused, "the query is nested too deeply: write a simpler one")
}

func parseFault(sql string, err error) error {
	syntax, ok := errors.AsType[*syntaxError](err)
	if !ok {
		return fault(Failed, "%s", shorten(err.Error(), 300))
	}
	if strings.HasPrefix(syntax.Message, "memory exhausted") || strings.HasPrefix(syntax.Message, "stack depth") {
		return errTooDeep()
	}
	return fault(Failed, "%s", explain(sql, syntax.Cursorpos, syntax.Message, "", ""))
}

// nesting returns the depth of a JSON text.
func nesting(json string) int {
	depth, deepest, quoted := 0, 0, false
	for i := 0; i < len(json); i++ {
		switch c := json[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
			deepest = max(deepest, depth)
		case c == '}' || c == ']':
			depth--
		}
	}
	return deepest
}
