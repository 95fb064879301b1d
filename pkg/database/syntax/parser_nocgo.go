//go:build !cgo

package syntax

import (
	"sync"

	pg_query "github.com/pganalyze/pg_query_go/v6"
	wasm "github.com/wasilibs/go-pgquery"
	"github.com/wasilibs/go-pgquery/parser"
	"google.golang.org/protobuf/proto"
)

type parserError = parser.Error

// These keep the WebAssembly parser within its small stack, whose overflow corrupts it.
const (
	maxTokenDepth = 150
	// maxDeparseDepth counts nested messages, two for an operator.
	maxDeparseDepth = 100
)

// oneInstance serializes calls, since each concurrent one would compile and keep a parser of its own.
var oneInstance sync.Mutex

func scan(sql string) (*pg_query.ScanResult, error) {
	oneInstance.Lock()
	defer oneInstance.Unlock()
	return wasm.Scan(sql)
}

func parseToJSON(sql string) (string, error) {
	scanned, err := scan(sql)
	if err != nil {
		return "", err
	}
	if tokenDepth(scanned.GetTokens()) > maxTokenDepth {
		return "", &parserError{Message: "stack depth limit exceeded"}
	}
	oneInstance.Lock()
	defer oneInstance.Unlock()
	return wasm.ParseToJSON(sql)
}

func parseToTree(sql string) (*pg_query.ParseResult, error) {
	oneInstance.Lock()
	defer oneInstance.Unlock()
	return wasm.Parse(sql)
}

func deparse(tree *pg_query.ParseResult) (string, error) {
	encoded, err := proto.Marshal(tree)
	if err != nil {
		return "", err
	}
	if (proto.UnmarshalOptions{RecursionLimit: maxDeparseDepth}).Unmarshal(encoded, &pg_query.ParseResult{}) != nil {
		return "", errTooDeep()
	}
	oneInstance.Lock()
	defer oneInstance.Unlock()
	return wasm.Deparse(tree)
}

// group is what stands between a pair of brackets, or between CASE and END.
type group struct {
	isCase bool
	// links counts the set operations and joins, which nest however they are separated.
	links int
	// operators and inner are the current expression's operators and deepest group.
	// deepest is that of earlier expressions.
	operators, inner, deepest int
}

func (g *group) endExpression() {
	g.deepest, g.operators, g.inner = max(g.deepest, g.operators+g.inner), 0, 0
}

// tokenDepth bounds the depth of a query's tree from above, without parsing it.
func tokenDepth(tokens []*pg_query.ScanToken) int {
	open := []group{{}, {}}
	closeGroup := func() {
		g, outer := open[len(open)-1], &open[len(open)-2]
		g.endExpression()
		outer.inner, open = max(outer.inner, 1+g.links+g.deepest), open[:len(open)-1]
	}
	afterDot := false
	for _, scanned := range tokens {
		token, g := scanned.GetToken(), &open[len(open)-1]
		if token == pg_query.Token_C_COMMENT || token == pg_query.Token_SQL_COMMENT {
			continue
		}
		if afterDot { // Any word is a name here.
			token = pg_query.Token_IDENT
		}
		afterDot = token == pg_query.Token_ASCII_46
		switch token {
		case pg_query.Token_IDENT, pg_query.Token_ICONST, pg_query.Token_FCONST, pg_query.Token_SCONST,
			pg_query.Token_ASCII_46:
		case pg_query.Token_ASCII_40, pg_query.Token_ASCII_91, pg_query.Token_CASE:
			open = append(open, group{isCase: token == pg_query.Token_CASE})
		case pg_query.Token_ASCII_41, pg_query.Token_ASCII_93, pg_query.Token_END_P:
			if len(open) > 2 && (g.isCase || token != pg_query.Token_END_P) {
				closeGroup()
			}
		case pg_query.Token_UNION, pg_query.Token_INTERSECT, pg_query.Token_EXCEPT, pg_query.Token_JOIN:
			g.links++
			g.endExpression()
		case pg_query.Token_BETWEEN: // Its AND does not end the expression, so what came before counts for good.
			g.links, g.operators = g.links+g.operators+1, 0
		case pg_query.Token_ASCII_44, pg_query.Token_AND, pg_query.Token_OR, pg_query.Token_WHEN:
			g.endExpression()
		default:
			g.operators++
		}
	}
	for len(open) > 1 {
		closeGroup()
	}
	return open[0].inner
}
