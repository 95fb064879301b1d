package audit

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// block is one SELECT of a reference: the whole query, a CTE, a subquery or a side of a set operation.
type block struct {
	*prober
	syntax.Select
	// sites are its own nodes, without those of its subqueries. Parents come first.
	sites   []*site
	sources []*source
}

// site is a node in its place.
type site struct {
	*pg.Node
	parent *site
	// perRow is set where an expression has a value for each row of FROM, and not for each group.
	perRow bool
}

// under reports whether any node above the site matches.
func (s *site) under(matches func(*pg.Node) bool) bool {
	return s.parent != nil && (matches(s.parent.Node) || s.parent.under(matches))
}

// source is a table, CTE, subquery or function in FROM.
type source struct {
	item *pg.Node
	// alias is what the block calls it, and is never empty. name is the table's or CTE's own, or else the alias.
	alias, name string
	// query is set for a CTE or a subquery.
	query *pg.SelectStmt
	// columnsSQL is a query for its columns, once that was needed.
	columnsSQL string
}

var aggregates = []string{"count", "sum", "avg", "min", "max", "string_agg", "array_agg", "bool_or", "bool_and"}

func (p *prober) newBlock(s syntax.Select) *block {
	b, from := &block{prober: p, Select: s}, s.Stmt.GetFromClause()
	for _, item := range from {
		b.addSources(item)
	}
	syntax.Children(s.Stmt, func(child proto.Message) {
		node, _ := child.(*pg.Node)
		b.addSites(child, nil, node != nil && (node == s.Stmt.GetWhereClause() || slices.Contains(from, node)))
	})
	return b
}

func (b *block) addSites(m proto.Message, parent *site, perRow bool) {
	switch m := m.(type) {
	case *pg.WithClause, *pg.SelectStmt:
		return
	case *pg.Node:
		parent = &site{m, parent, perRow}
		b.sites = append(b.sites, parent)
		perRow = perRow || isAggregate(m, aggregates...)
	}
	syntax.Children(m, func(child proto.Message) { b.addSites(child, parent, perRow) })
}

func (b *block) addSources(item *pg.Node) {
	if join := item.GetJoinExpr(); join != nil {
		b.addSources(join.GetLarg())
		b.addSources(join.GetRarg())
		return
	}
	table, derived := item.GetRangeVar(), item.GetRangeSubselect()
	if sample := item.GetRangeTableSample(); sample != nil {
		table = sample.GetRelation().GetRangeVar()
	}
	alias := syntax.SourceName(item)
	s := &source{
		item: item, alias: cmp.Or(alias, valueName(len(b.sources))),
		name: cmp.Or(table.GetRelname(), alias, "its FROM clause"), query: derived.GetSubquery().GetSelectStmt(),
	}
	for _, node := range b.With.GetCtes() {
		if cte := node.GetCommonTableExpr(); cte.GetCtename() == table.GetRelname() && table.GetSchemaname() == "" {
			s.query = cte.GetCtequery().GetSelectStmt()
		}
	}
	b.sources = append(b.sources, s)
}

func (s *source) isTable() bool { return s.item.GetRangeVar() != nil && s.query == nil }

// from returns a SELECT on one source alone. A table goes by its own name, so that tasks can share the result.
func (b *block) from(s *source, where *pg.Node, limit int, expressions ...*pg.Node) string {
	stmt := &pg.SelectStmt{TargetList: targets(expressions...), FromClause: []*pg.Node{s.item}, WhereClause: where}
	if !s.isTable() {
		stmt.WithClause = b.With
	} else if table := s.item.GetRangeVar(); len(table.GetAlias().GetColnames()) == 0 {
		defer apply(set(&table.Alias, nil))()
	}
	return limited(stmt, limit)
}

func (b *block) columnsOf(s *source) []*pb.Column {
	if s.columnsSQL == "" {
		s.columnsSQL = b.from(s, nil, 0, syntax.Build("*"))
	}
	return b.queryOnce(s.columnsSQL).GetColumns()
}

// resolve returns the source and the type of a column. The source is nil for any other expression, and for a column
// of an outer query.
func (b *block) resolve(node *pg.Node) (_ *source, typeName string) {
	fields := node.GetColumnRef().GetFields()
	for _, s := range b.sources {
		if len(fields) == 0 || len(fields) > 1 && syntax.LastName(fields[:len(fields)-1]) != s.alias {
			continue
		}
		for _, column := range b.columnsOf(s) {
			if column.GetName() == syntax.LastName(fields) {
				return s, column.GetType()
			}
		}
	}
	return nil, ""
}

// expand returns the expression that a key of ORDER BY or DISTINCT ON stands for, which may be a position or an alias.
func (b *block) expand(key *pg.Node) *pg.Node {
	if target := b.Target(key); target != nil {
		return target
	}
	if position := int(key.GetAConst().GetIval().GetIval()); position > 0 {
		if columns := b.queryOnce(b.values(false, 0)).GetColumns(); position <= len(columns) {
			return syntax.Column(columns[position-1].GetName())
		}
	}
	return key
}

// groupKeys returns the expressions of GROUP BY, where a column of FROM goes before an alias. Those in ROLLUP and
// its kin are listed one by one.
func (b *block) groupKeys() (keys []*pg.Node) {
	clause := &pg.List{Items: b.Stmt.GetGroupClause()}
	for _, key := range find(clause, func(n *pg.Node) bool { return n.GetGroupingSet() == nil }) {
		if s, _ := b.resolve(key); s == nil {
			key = b.expand(key)
		}
		keys = append(keys, key)
	}
	return keys
}

// selecting returns the block as a query that can run alone, with no DISTINCT, ORDER BY or LIMIT, and with the
// expressions as further columns, named by valueName. With perRow it has only those, for each row before grouping.
func (b *block) selecting(perRow bool, expressions ...*pg.Node) *pg.SelectStmt {
	own := b.Stmt
	stmt := &pg.SelectStmt{WithClause: b.With, FromClause: own.GetFromClause(), WhereClause: own.GetWhereClause()}
	switch {
	case own.GetLarg() != nil:
		both := &pg.SelectStmt{Op: own.GetOp(), All: own.GetAll(), Larg: own.GetLarg(), Rarg: own.GetRarg()}
		stmt.TargetList, stmt.FromClause = targets(syntax.Build("*")), []*pg.Node{syntax.Subquery(both, "t")}
	case !perRow:
		stmt.TargetList, stmt.WindowClause = slices.Clip(own.GetTargetList()), own.GetWindowClause()
		stmt.GroupClause, stmt.HavingClause = own.GetGroupClause(), own.GetHavingClause()
	}
	for i, expression := range expressions {
		stmt.TargetList = append(stmt.TargetList, pg.MakeResTargetNodeWithNameAndVal(valueName(i), expression, -1))
	}
	return stmt
}

func valueName(index int) string { return fmt.Sprintf("masbench_%d", index+1) }

// values returns a query for the first values of expressions, or for the block's own columns if none are given.
func (b *block) values(perRow bool, limit int, expressions ...*pg.Node) string {
	var columns []*pg.Node
	for i := range expressions {
		columns = append(columns, syntax.Column(valueName(i)))
	}
	if columns == nil {
		columns = []*pg.Node{syntax.Build("*")}
	}
	rows := syntax.Subquery(b.selecting(perRow, expressions...), "t")
	return limited(&pg.SelectStmt{TargetList: targets(columns...), FromClause: []*pg.Node{rows}}, limit)
}

// limited returns the SQL of a SELECT that was made for a probe, with a LIMIT.
func limited(stmt *pg.SelectStmt, limit int) string {
	stmt.LimitCount, stmt.LimitOption = integer(limit), pg.LimitOption_LIMIT_OPTION_COUNT
	return syntax.Deparse(stmt)
}

// replaceAll returns the edits that replace an expression wherever the block repeats it.
func (b *block) replaceAll(expression, with *pg.Node) (edits []edit) {
	sql := sqlOf(expression)
	for _, s := range b.sites {
		if (s.GetFuncCall() != nil || s.GetAExpr() != nil) && functionName(s.Node) == functionName(expression) &&
			operator(s.Node) == operator(expression) && sqlOf(s.Node) == sql {
			edits = append(edits, replace(s.Node, with))
		}
	}
	return edits
}
