package sqltool

import (
	"cmp"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	pg_query "github.com/pganalyze/pg_query_go/v6"
	"github.com/tidwall/gjson"
)

const (
	maxQueryBytes = 64 << 10
	// maxOperators is checked before parsing. The parser is C that recurses once for each operator of a chain,
	// and takes quadratic time over a run of them.
	maxOperators = 8000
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
	case len(sql) > maxOperators && countOperators(sql) > maxOperators:
		return "", fault(Refused, "the query has more than %d operator characters: write a simpler one", maxOperators)
	}
	tree, err := parseToJSON(sql)
	if err != nil {
		return "", parseFault(sql, err)
	}
	for m := range members(tree) {
		if m.depth > maxNesting {
			return "", errTooDeep()
		}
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

func countOperators(sql string) int {
	n := 0
	for i := range len(sql) {
		if strings.IndexByte("+-*/<>=~!@#%^&|`?:", sql[i]) >= 0 {
			n++
		}
	}
	return n
}

// member is one key of a JSON object. value is the text from its value on, to the end of the whole JSON.
type member struct {
	key, value string
	depth      int
}

// members yields every member at any depth of compact JSON, in one pass.
func members(json string) iter.Seq[member] {
	return func(yield func(member) bool) {
		depth := 0
		for i := 0; i < len(json); i++ {
			switch json[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case '"':
				start := i + 1
				for i++; i < len(json) && json[i] != '"'; i++ {
					if json[i] == '\\' {
						i++
					}
				}
				if i+1 < len(json) && json[i+1] == ':' && !yield(member{json[start:i], json[i+2:], depth}) {
					return
				}
			}
		}
	}
}

// NamesOfTables returns what a query calls each table that it reads: its aliases, or else its own name.
// The keys are in lower case, with no schema. A query that does not parse reads none.
func NamesOfTables(sql string) map[string][]string {
	names := map[string][]string{}
	tree, _ := parseBounded(sql)
	for m := range members(tree) {
		if m.key == "RangeVar" {
			table := gjson.Get(m.value, "relname").Str
			key := strings.ToLower(table)
			names[key] = append(names[key], cmp.Or(gjson.Get(m.value, "alias.aliasname").Str, table))
		}
	}
	return names
}
