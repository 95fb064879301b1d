package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/grade"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// mutation is a mistake that an answer might make.
type mutation struct {
	edits []edit
	// describe names the mistake, once it has survived. It returns "" if no data could expose it.
	describe func() string
}

// Weakness returns a sentence that names a dropped condition or a changed aggregate with which the reference is still
// graded right, on the task's database and all its twins. It returns "" if there is none, or if the result is blank.
func (a *Auditor) Weakness(ctx context.Context, task *pb.Task, checked grade.Checked) (string, error) {
	if table.Blank(checked.Expected) {
		return "", nil
	}
	p := a.newProber(ctx, task, checked)
	for _, mutations := range []func(*block) []mutation{droppedConditions, changedAggregates} {
		for _, b := range p.blocks {
			for _, m := range mutations(b) {
				if !p.survives(m, checked.Expected) {
					continue
				}
				if mistake := m.describe(); mistake != "" && p.err == nil {
					return mistake + " changes nothing on this data", nil
				}
			}
		}
	}
	return "", p.err
}

func (p *prober) survives(m mutation, expected *pb.Table) bool {
	if p.stopped() {
		return false
	}
	sql := p.edited(m.edits...)
	result := p.query(sql)
	// Most mutations plainly differ, and grading a wrong answer takes more queries.
	if result == nil || table.Count(result) != table.Count(expected) ||
		!table.IsHead(expected) && !grade.SameResult(result, expected) {
		return false
	}
	return p.grade(sql).GetCorrect()
}

// filters returns the conditions that a block's WHERE, HAVING, ON and FILTER clauses join with AND.
func (b *block) filters() (conditions []*pg.Node) {
	clauses := []*pg.Node{b.Stmt.GetWhereClause(), b.Stmt.GetHavingClause()}
	for _, s := range b.sites {
		clauses = append(clauses, s.GetJoinExpr().GetQuals(), s.GetFuncCall().GetAggFilter())
	}
	for _, clause := range clauses {
		if clause != nil {
			conditions = append(conditions, conjuncts(clause)...)
		}
	}
	return slices.DeleteFunc(conditions, func(c *pg.Node) bool { return isJoin(c) || isGuard(c) })
}

func conjuncts(condition *pg.Node) (all []*pg.Node) {
	if condition.GetBoolExpr().GetBoolop() != pg.BoolExprType_AND_EXPR {
		return []*pg.Node{condition}
	}
	for _, part := range condition.GetBoolExpr().GetArgs() {
		all = append(all, conjuncts(part)...)
	}
	return all
}

func columnsIn(node *pg.Node) []*pg.Node {
	if node == nil {
		return nil
	}
	return slices.DeleteFunc(find(node, func(n *pg.Node) bool { return isColumn(n) || isSubquery(n) }), isSubquery)
}

// isJoin reports whether a condition only pairs rows by their columns.
func isJoin(condition *pg.Node) bool {
	e, op := condition.GetAExpr(), operator(condition)
	return (op == "=" || op == "<>") && len(columnsIn(e.GetLexpr())) > 0 && len(columnsIn(e.GetRexpr())) > 0
}

// isGuard reports whether a condition only keeps out values that good data would not have: NULL, zero, empty text or
// the future. So does one such as 1 = 1.
func isGuard(condition *pg.Node) bool {
	readsData := func(n *pg.Node) bool { return isColumn(n) || isSubquery(n) || n.GetFuncCall() != nil }
	if find(condition, readsData) == nil || condition.GetNullTest().GetNulltesttype() == pg.NullTestType_IS_NOT_NULL {
		return true
	}
	switch right := uncast(condition.GetAExpr().GetRexpr()); operator(condition) {
	case "<>", ">", ">=":
		return right.GetAConst() != nil && slices.Contains([]string{"0", "0.0", "''"}, sqlOf(right))
	case "<", "<=":
		return right.GetSqlvalueFunction() != nil || functionName(right) == "now"
	}
	return false
}

// subject is equal for conditions that are dropped together: the two ends of a range, and a condition that is repeated.
func subject(condition *pg.Node) string {
	left := condition.GetAExpr().GetLexpr()
	if left == nil {
		return sqlOf(condition)
	}
	tested := sqlOf(left)
	if isColumn(left) {
		tested = columnName(left)
	}
	if strings.ContainsAny(operator(condition), "<>") && operator(condition) != "<>" {
		return tested
	}
	return tested + operator(condition) + sqlOf(syntax.Build("ROW($1)", operands(condition.GetAExpr())[0]))
}

func droppedConditions(b *block) (mutations []mutation) {
	var seen []string
	for _, condition := range b.filters() {
		key := subject(condition)
		if slices.Contains(seen, key) {
			continue
		}
		seen = append(seen, key)
		var edits []edit
		var own []*pg.Node
		for _, other := range b.blocks {
			for _, c := range other.filters() {
				if subject(c) != key {
					continue
				}
				if edits = append(edits, replace(c, syntax.Build("true"))); other == b {
					own = append(own, c)
				}
			}
		}
		mutations = append(mutations, mutation{edits, func() string { return "dropping " + code(and(own...)) }})
	}
	return mutations
}

var mistakenFor = map[string]string{"sum": "avg", "avg": "sum", "min": "max", "max": "min"}

func changedAggregates(b *block) (mutations []mutation) {
	var seen []string
	for _, s := range b.sites {
		call, other := s.GetFuncCall(), mistakenFor[functionName(s.Node)]
		if other == "" || call.GetOver() != nil || len(call.GetArgs()) != 1 || slices.Contains(seen, sqlOf(s.Node)) {
			continue
		}
		seen = append(seen, sqlOf(s.Node))
		changed := callNode(&pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode(other)}, Args: call.GetArgs(),
			AggDistinct: call.GetAggDistinct(), AggFilter: call.GetAggFilter()})
		mutations = append(mutations, mutation{b.replaceAll(s.Node, changed), func() string {
			if b.onlyPicks(s.Node) {
				return ""
			}
			return fmt.Sprintf("writing %s for %s", other, code(s.Node))
		}})
	}
	return mutations
}

// onlyPicks reports whether an aggregate just picks the one value that a group can have: it is of text, or of a
// subquery's column that was already computed, or of a table whose key the block groups by.
func (b *block) onlyPicks(aggregate *pg.Node) bool {
	columns := valueColumns(aggregate.GetFuncCall().GetArgs()[0])
	if len(columns) == 0 {
		return true
	}
	from, typeName := b.resolve(columns[0])
	picks := isAggregate(aggregate, "min", "max")
	switch {
	case from == nil || picks && (isText(typeName) || !from.isTable() || !isColumn(aggregate.GetFuncCall().GetArgs()[0])):
		return true
	case !from.isTable() || !picks && len(b.sources) > 1:
		return false
	}
	fixed := b.groupKeys()
	for _, condition := range b.filters() {
		if e := condition.GetAExpr(); operator(condition) == "=" && e.GetKind() == pg.A_Expr_Kind_AEXPR_OP {
			fixed = append(fixed, e.GetLexpr())
		}
	}
	return b.isKey(from, slices.DeleteFunc(fixed, func(key *pg.Node) bool {
		of, _ := b.resolve(key)
		return of != from
	}))
}

// hasKeyAmong tells whether the table that $1 names has a unique key whose columns are all in the array $2. It is NULL
// if the table has no key at all.
const hasKeyAmong = `(SELECT bool_or(NOT EXISTS (
		SELECT FROM pg_catalog.pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey) AND attname <> ALL ($2)))
	FROM pg_catalog.pg_index WHERE indrelid = $1::regclass AND indisunique AND indpred IS NULL AND indexprs IS NULL)`

// isKey reports whether columns tell a table's rows apart: by its keys, or if it declares none, by its data. When in
// doubt it reports true.
func (b *block) isKey(s *source, columns []*pg.Node) bool {
	if len(columns) == 0 {
		return false
	}
	names, row := &pg.A_ArrayExpr{}, syntax.Build("ROW()")
	for _, column := range columns {
		names.Elements = append(names.Elements, syntax.Text(columnName(column)))
		row.GetRowExpr().Args = append(row.GetRowExpr().Args, syntax.Column(columnName(column)))
	}
	keyed := b.first("SELECT " + sqlOf(syntax.Build(hasKeyAmong,
		syntax.Text(syntax.TableName(s.item.GetRangeVar())), &pg.Node{Node: &pg.Node_AArrayExpr{AArrayExpr: names}})))
	if keyed != nil && keyed[0].GetNull() {
		keyed = b.first(b.from(s, nil, 1, syntax.Build("count(DISTINCT $1) = count(*)", row)))
	}
	return keyed == nil || keyed[0].GetText() == "t"
}
