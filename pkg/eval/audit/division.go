package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
)

var wantsWhole = regexp.MustCompile(`(?i)\b(integer|whole|full|complete|rounded down|decade|century)`)

// fractionLost finds a division of integers that leaves a remainder.
func fractionLost(b *block) string {
	for _, s := range b.sites {
		left, right := s.GetAExpr().GetLexpr(), s.GetAExpr().GetRexpr()
		if operator(s.Node) != "/" || hasFraction(left) || hasFraction(right) || b.meantWhole(s) {
			continue
		}
		pairs := b.query(b.values(s.perRow, sampleRows, left, right))
		for _, row := range pairs.GetRows() {
			if !strings.HasPrefix(pairs.GetColumns()[0].GetType(), "int") ||
				!strings.HasPrefix(pairs.GetColumns()[1].GetType(), "int") {
				break
			}
			dividend, _ := strconv.ParseInt(row.Texts()[0], 10, 64)
			divisor, _ := strconv.ParseInt(row.Texts()[1], 10, 64)
			if divisor == 0 || dividend%divisor == 0 {
				continue
			}
			if !b.changesAnswer(b.replaceAll(s.Node, syntax.Build("$1::numeric / $2", left, right))...) {
				break
			}
			return fmt.Sprintf("divides integers in %s, so that %d / %d gives %d; cast one side to numeric",
				code(s.Node), dividend, divisor, dividend/divisor)
		}
	}
	return ""
}

// hasFraction reports whether an expression is plainly not of an integer type.
func hasFraction(node *pg.Node) bool {
	if cast := node.GetTypeCast(); cast != nil {
		return !strings.HasPrefix(syntax.LastName(cast.GetTypeName().GetNames()), "int")
	}
	if e := node.GetAExpr(); e != nil {
		return operator(node) != "-" && (hasFraction(e.GetLexpr()) || hasFraction(e.GetRexpr()))
	}
	return node.GetAConst().GetFval() != nil || functionName(node) == "avg" || functionName(node) == "extract"
}

// isMonthNumber finds what quarters and half years are made from.
func isMonthNumber(node *pg.Node) bool {
	arguments := node.GetFuncCall().GetArgs()
	return len(arguments) == 2 && strings.EqualFold(textOf(arguments[0]), "month") &&
		functionName(arguments[1]) != "age"
}

// meantWhole reports whether a division is meant to drop its remainder: it is cut anyway, it makes buckets, or the
// question asks for whole units.
func (b *block) meantWhole(s *site) bool {
	if s.under(func(n *pg.Node) bool { return functionName(n) == "floor" || functionName(n) == "trunc" }) {
		return true
	}
	divisor := s.GetAExpr().GetRexpr()
	if divisor.GetAConst() == nil {
		return false
	}
	isDivisor := func(n *pg.Node) bool { return n.GetAConst() != nil && sqlOf(n) == sqlOf(divisor) }
	return wantsWhole.MatchString(b.task.AllAsked()) || find(s.Node, isMonthNumber) != nil ||
		s.under(func(n *pg.Node) bool {
			return operator(n) == "=" || operator(n) == "%" ||
				operator(n) == "*" && (isDivisor(n.GetAExpr().GetLexpr()) || isDivisor(n.GetAExpr().GetRexpr()))
		}) ||
		slices.ContainsFunc(b.groupKeys(), func(key *pg.Node) bool { return strings.Contains(sqlOf(key), sqlOf(s.Node)) })
}
