package grade

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// output is one column of a query, or a * over columns that the parse tree doesn't list.
type output struct {
	name   string
	isStar bool
	// sorted is set when the query sorts its rows, or reads rows that are sorted.
	sorted bool
	origin
}

func isStar(o output) bool { return o.isStar }

// scope holds what a name can refer to inside one SELECT. It knows CTEs and subqueries, but not the database's tables.
type scope struct {
	ctes      map[string][]output
	relations []relation
	// reordered is set when a join's USING or NATURAL changes what * lists.
	reordered bool
}

type relation struct {
	name    string
	outputs []output
}

// originsOf returns the origin of each of a query's columns. Those behind a table's * have none.
func originsOf(stmt *pg.SelectStmt, columns int) []origin {
	outputs := new(scope).outputsOf(stmt)
	origins := make([]origin, columns)
	for i := range origins {
		origins[i] = outputAt(outputs, i, columns).origin
	}
	return origins
}

// outputAt counts from the left up to the first *, and from the right back to the last.
func outputAt(outputs []output, index, columns int) output {
	if index < len(outputs) && !slices.ContainsFunc(outputs[:index+1], isStar) {
		return outputs[index]
	}
	if fromRight := len(outputs) - (columns - index); fromRight >= 0 && !slices.ContainsFunc(outputs[fromRight:], isStar) {
		return outputs[fromRight]
	}
	return output{}
}

func (s *scope) outputsOf(stmt *pg.SelectStmt) []output {
	if stmt == nil {
		return []output{{isStar: true}}
	}
	inner := s.with(stmt.WithClause)
	outputs := inner.listOutputs(stmt)
	sorted := len(stmt.SortClause) > 0 || inner.readsSorted()
	for i := range outputs {
		outputs[i].sorted = outputs[i].sorted || sorted
	}
	return outputs
}

// readsSorted reports whether FROM has a subquery or a CTE that sorts its rows.
func (s *scope) readsSorted() bool {
	return slices.ContainsFunc(s.relations, func(r relation) bool { return len(r.outputs) > 0 && r.outputs[0].sorted })
}

// listOutputs is outputsOf in the SELECT's own scope.
func (s *scope) listOutputs(stmt *pg.SelectStmt) []output {
	switch {
	case stmt.Larg != nil:
		return setOperationOutputs(stmt.Op, s.outputsOf(stmt.Larg), s.outputsOf(stmt.Rarg))
	case len(stmt.ValuesLists) > 0:
		return s.valuesOutputs(stmt.ValuesLists)
	}
	for _, item := range stmt.FromClause {
		s.addRelations(item, false)
	}
	var outputs []output
	for _, node := range stmt.TargetList {
		target := node.GetResTarget()
		if fields := target.Val.GetColumnRef().GetFields(); fields != nil && syntax.IsStar(target.Val) {
			outputs = append(outputs, s.expandStar(syntax.LastName(fields[:len(fields)-1]))...)
			continue
		}
		outputs = append(outputs, output{
			name: syntax.ColumnName(target), isStar: syntax.IsStar(target.Val), origin: s.originOf(target.Val),
		})
	}
	return outputs
}

// with returns the scope of a nested SELECT, which sees the CTEs so far and its own.
func (s *scope) with(clause *pg.WithClause) *scope {
	inner := &scope{ctes: map[string][]output{}}
	maps.Copy(inner.ctes, s.ctes)
	for _, node := range clause.GetCtes() {
		cte := node.GetCommonTableExpr()
		inner.ctes[cte.Ctename] = renamed(inner.outputsOf(cte.Ctequery.GetSelectStmt()), cte.Aliascolnames)
	}
	return inner
}

func setOperationOutputs(op pg.SetOperation, left, right []output) []output {
	if op != pg.SetOperation_SETOP_UNION {
		return left
	}
	aligned := len(left) == len(right) && !slices.ContainsFunc(left, isStar) && !slices.ContainsFunc(right, isStar)
	for i := range left {
		var other origin
		if aligned {
			other = right[i].origin
		}
		left[i].origin = mergeOrigins(left[i].origin, other)
	}
	return left
}

// valuesOutputs treats VALUES as data, so that none of its columns is a caption.
func (s *scope) valuesOutputs(rows []*pg.Node) []output {
	outputs := make([]output, len(rows[0].GetList().GetItems()))
	for i := range outputs {
		var cells []*pg.Node
		for _, row := range rows {
			if items := row.GetList().GetItems(); i < len(items) {
				cells = append(cells, items[i])
			}
		}
		outputs[i].origin = s.anyOf(cells)
	}
	return outputs
}

// addRelations adds a FROM item. On the optional side of an outer join a constant tells whether a row matched, so it is
// no caption.
func (s *scope) addRelations(item *pg.Node, optional bool) {
	r := relation{outputs: []output{{isStar: true}}}
	var alias *pg.Alias
	switch n := item.GetNode().(type) {
	case *pg.Node_JoinExpr:
		join, full := n.JoinExpr, n.JoinExpr.Jointype == pg.JoinType_JOIN_FULL
		s.reordered = s.reordered || join.IsNatural || len(join.UsingClause) > 0
		s.addRelations(join.Larg, optional || full || join.Jointype == pg.JoinType_JOIN_RIGHT)
		s.addRelations(join.Rarg, optional || full || join.Jointype == pg.JoinType_JOIN_LEFT)
		return
	case *pg.Node_RangeSubselect:
		r.outputs, alias = s.outputsOf(n.RangeSubselect.Subquery.GetSelectStmt()), n.RangeSubselect.Alias
	case *pg.Node_RangeVar:
		r.name, alias = n.RangeVar.Relname, n.RangeVar.Alias
		if outputs, isCTE := s.ctes[r.name]; isCTE && n.RangeVar.Schemaname == "" {
			r.outputs = outputs
		}
	}
	if alias != nil {
		r.name = alias.Aliasname
	}
	r.outputs = renamed(r.outputs, alias.GetColnames())
	for i := 0; optional && i < len(r.outputs); i++ {
		r.outputs[i].origin = r.outputs[i].passedOn()
	}
	s.relations = append(s.relations, r)
}

// renamed returns a copy of outputs with the first ones named anew.
func renamed(outputs []output, names []*pg.Node) []output {
	outputs = slices.Clone(outputs)
	for i, name := range names[:min(len(names), len(outputs))] {
		if outputs[i].isStar {
			return outputs[:i+1]
		}
		outputs[i].name = name.GetString_().GetSval()
	}
	return outputs
}

// expandStar lists the columns of *, or of qualifier.*.
func (s *scope) expandStar(qualifier string) (outputs []output) {
	for _, r := range s.relations {
		if qualifier == "" && !s.reordered || qualifier != "" && qualifier == r.name {
			outputs = append(outputs, r.outputs...)
		}
	}
	if outputs == nil {
		return []output{{isStar: true}}
	}
	return outputs
}

func (s *scope) find(column *pg.ColumnRef) origin {
	name, qualifier := syntax.LastName(column.Fields), syntax.LastName(column.Fields[:len(column.Fields)-1])
	for _, r := range s.relations {
		for _, o := range r.outputs {
			if o.name == name && (qualifier == "" || qualifier == r.name) {
				return o.origin
			}
		}
	}
	return origin{}
}
