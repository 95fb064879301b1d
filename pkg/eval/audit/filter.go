package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// notInNull finds NOT IN over a subquery that gives a NULL.
func notInNull(b *block) string {
	for _, s := range b.sites {
		link := s.GetSubLink()
		negated := s.parent != nil && s.parent.GetBoolExpr().GetBoolop() == pg.BoolExprType_NOT_EXPR
		notIn := link.GetSubLinkType() == pg.SubLinkType_ANY_SUBLINK && negated ||
			link.GetSubLinkType() == pg.SubLinkType_ALL_SUBLINK && syntax.LastName(link.GetOperName()) == "<>"
		if !notIn {
			continue
		}
		withoutNull := syntax.SelectAll(syntax.Subquery(link.GetSubselect().GetSelectStmt(), "masbench_values"),
			syntax.Build("masbench_values IS NOT NULL"))
		if b.changesAnswer(set(&link.Subselect, syntax.SelectNode(withoutNull))) {
			return fmt.Sprintf("tests %s with NOT IN against a subquery that gives a NULL, so the test is never true; "+
				"write NOT EXISTS", code(link.GetTestexpr()))
		}
	}
	return ""
}

// lastDayCut finds a range of timestamps that ends with a date, and so at the start of that day.
func lastDayCut(b *block) string {
	for _, s := range b.sites {
		if op := operator(s.Node); op != "BETWEEN" && op != "<=" {
			continue
		}
		column, bounds := s.GetAExpr().GetLexpr(), operands(s.GetAExpr())
		end := bounds[len(bounds)-1]
		last, err := time.Parse(time.DateOnly, textOf(end))
		// A range that ends on the first of a month is meant to stop there.
		if err != nil || last.Day() == 1 {
			continue
		}
		if _, typeName := b.resolve(column); strings.HasPrefix(typeName, "timestamp") &&
			b.changesAnswer(replace(end, syntax.Text(textOf(end)+" 23:59:59.999999"))) {
			return fmt.Sprintf("leaves out the rows of %s after midnight, because %s is a timestamp; write < '%s'",
				textOf(end), code(column), last.AddDate(0, 0, 1).Format(time.DateOnly))
		}
	}
	return ""
}

// wrongLetterCase finds a filter on text that occurs only in another letter case, or with spaces around it.
func wrongLetterCase(b *block) string {
	for _, s := range b.sites {
		e, op := s.GetAExpr(), operator(s.Node)
		if !slices.Contains([]string{"=", "<>", "~~", "!~~"}, op) {
			continue
		}
		value, constants := e.GetLexpr(), operands(e)
		if textOf(value) != "" {
			value, constants = constants[0], []*pg.Node{value}
		}
		for _, constant := range constants {
			text := textOf(constant)
			if strings.ToLower(text) == strings.ToUpper(text) {
				continue
			}
			from, typeName := b.resolve(value)
			if from == nil || !isText(typeName) {
				break
			}
			column, same, alike := syntax.Column(columnName(value)), "$1 = $2", "lower(btrim($1::text)) = lower($2)"
			if strings.HasSuffix(op, "~~") {
				same, alike = "$1 LIKE $2", "$1 ILIKE $2"
			}
			exact := b.queryOnce(b.from(from, syntax.Build(same, column, constant), 1))
			if exact == nil || len(exact.GetRows()) > 0 {
				continue
			}
			other := b.first(b.from(from, syntax.Build(alike, column, constant), 1, column))
			if other == nil {
				continue
			}
			repair := replace(constant, syntax.Text(other[0].GetText()))
			if strings.HasSuffix(op, "~~") {
				repair = replace(s.Node, syntax.Build(map[string]string{"~~": alike, "!~~": "NOT " + alike}[op], value, constant))
			}
			if b.changesAnswer(repair) {
				return fmt.Sprintf("looks for %s in %s, which no row has, though %s occurs; write it as the data does",
					code(constant), code(value), quote(other[0]))
			}
		}
	}
	return ""
}
