package grade

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
)

// query tells what the tables alone cannot: whether a label stands for NULL, or a number was rounded. It parses its SQL
// on first use, and knows nothing of SQL that does not parse.
type query struct {
	sql    string
	parsed bool
	stmt   *pg.SelectStmt
	// calls has the names of its functions and operators.
	calls map[string]bool
	// fallbacks has the constants that it puts in place of NULL, normalized.
	fallbacks map[string]bool
	// aggregated has the names of its columns, at any depth, that come from an aggregate.
	aggregated map[string]bool
}

var (
	aggregateName = regexp.MustCompile(`^(count|sum|avg|min|max|(stddev|var|percentile|bool)\w*|\w+_agg)$`)
	// placeholder matches the labels that say of themselves that a value is missing.
	placeholder = regexp.MustCompile(`^[(<\[]?(|-+|—|null|none|n/a|unknown|unspecified|missing|not specified)[)>\]]?$`)
)

func (q *query) parse() *query {
	if q.parsed {
		return q
	}
	q.parsed, q.calls, q.fallbacks, q.aggregated = true, map[string]bool{}, map[string]bool{}, map[string]bool{}
	var err error
	if q.stmt, err = syntax.ParseSelect(q.sql); err != nil {
		return q
	}
	var targets []*pg.ResTarget
	for _, node := range syntax.All[*pg.Node](q.stmt) {
		q.calls[syntax.LastName(node.GetFuncCall().GetFuncname())] = true
		q.calls[syntax.LastName(node.GetAExpr().GetName())] = true
		for _, fallback := range fallbacksOf(node) {
			if text, ok := constantText(fallback); ok {
				q.fallbacks[table.NormalizeLabel(text)] = true
			}
		}
		if target := node.GetResTarget(); target != nil {
			targets = append(targets, target)
		}
	}
	// A column may pass through several CTEs, each of which renames it.
	for grew := true; grew; {
		before := len(targets)
		targets = slices.DeleteFunc(targets, q.markIfAggregated)
		grew = len(targets) < before
	}
	return q
}

// fallbacksOf returns what an expression gives in place of NULL.
func fallbacksOf(node *pg.Node) (fallbacks []*pg.Node) {
	if args := node.GetCoalesceExpr().GetArgs(); len(args) > 0 {
		return args[1:]
	}
	for _, arg := range node.GetCaseExpr().GetArgs() {
		switch when := arg.GetCaseWhen(); when.GetExpr().GetNullTest().GetNulltesttype() {
		case pg.NullTestType_IS_NULL:
			fallbacks = append(fallbacks, when.GetResult())
		case pg.NullTestType_IS_NOT_NULL:
			fallbacks = append(fallbacks, node.GetCaseExpr().GetDefresult())
		}
	}
	return fallbacks
}

func constantText(node *pg.Node) (string, bool) {
	if value, ok := constantOf(node); ok {
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	if literal := new(scope).originOf(node).literal; literal != nil {
		return *literal, true
	}
	return "", false
}

func (q *query) markIfAggregated(target *pg.ResTarget) bool {
	if !slices.ContainsFunc(syntax.All[*pg.Node](target), func(node *pg.Node) bool {
		return aggregateName.MatchString(syntax.LastName(node.GetFuncCall().GetFuncname())) ||
			q.aggregated[syntax.LastName(node.GetColumnRef().GetFields())]
	}) {
		return false
	}
	q.aggregated[cmp.Or(syntax.ColumnName(target), "?column?")] = true
	return true
}

func (q *query) aggregates(column string) bool { return q.parse().aggregated[column] }

func (q *query) divides() bool { return q.parse().calls["/"] }

// dividesAlike reports whether the query divides a quantity by another of its kind, as in profit / lag(profit).
func (q *query) dividesAlike() bool {
	return q.divides() && slices.ContainsFunc(syntax.All[*pg.A_Expr](q.stmt), func(e *pg.A_Expr) bool {
		return syntax.LastName(e.Name) == "/" && quantityOf(e.Rexpr) != "" && quantityOf(e.Lexpr) == quantityOf(e.Rexpr)
	})
}

// quantityOf returns the name of the first column that an expression reads, or "" if it counts.
func quantityOf(expression *pg.Node) (name string) {
	for _, node := range syntax.All[*pg.Node](expression) {
		if syntax.LastName(node.GetFuncCall().GetFuncname()) == "count" {
			return ""
		}
		name = cmp.Or(name, syntax.LastName(node.GetColumnRef().GetFields()))
	}
	return name
}

func (q *query) truncates() bool {
	calls := q.parse().calls
	return calls["floor"] || calls["trunc"] || calls["div"] || calls["ceil"] || calls["ceiling"]
}

// nullGroupIn returns a row of one of the query's columns that is NULL, or else has a label for NULL, or unpaired.
func (q *query) nullGroupIn(c *column) int {
	found := unpaired
	for row := range c.rows {
		if c.cell(row).GetNull() {
			return row
		}
		if found != unpaired {
			continue
		}
		label := table.NormalizeLabel(c.text(row))
		if q.parse().fallbacks[label] && !c.isBlankAt(row) || c.kind == asLabel && placeholder.MatchString(label) {
			found = row
		}
	}
	return found
}
