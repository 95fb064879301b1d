package syntax

import (
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// ParseSelect returns the syntax tree of a text that is one SELECT, VALUES or TABLE statement.
func ParseSelect(sql string) (*pg.SelectStmt, error) {
	tree, err := Parse(sql)
	if err != nil {
		return nil, err
	}
	if len(tree.GetStmts()) != 1 || tree.GetStmts()[0].GetStmt().GetSelectStmt() == nil {
		return nil, errors.New("it is not one SELECT")
	}
	return tree.GetStmts()[0].GetStmt().GetSelectStmt(), nil
}

// Select is one SELECT of a query: the whole of it, a CTE, a subquery or a side of a set operation.
type Select struct {
	Stmt *pg.SelectStmt
	// With has the CTEs that it can see, its own last. It is nil if there are none.
	With *pg.WithClause
	// InExists is set anywhere under EXISTS, and InRecursion anywhere in a CTE that reads itself.
	InExists, InRecursion bool
}

// Selects returns the SELECTs of a query, each before its CTEs and those before its other parts.
func Selects(query *pg.SelectStmt) []Select { return Select{}.selectsIn(query) }

func (s Select) selectsIn(part proto.Message) (found []Select) {
	switch node := part.(type) {
	case *pg.WithClause:
		return nil // Its SELECT has listed it.
	case *pg.SubLink:
		s.InExists = s.InExists || node.GetSubLinkType() == pg.SubLinkType_EXISTS_SUBLINK
	case *pg.SelectStmt:
		recursive := node.GetWithClause().GetRecursive()
		for _, cte := range node.GetWithClause().GetCtes() {
			inner := s
			inner.InRecursion = s.InRecursion || recursive && slices.ContainsFunc(All[*pg.RangeVar](cte),
				func(read *pg.RangeVar) bool { return read.GetRelname() == cte.GetCommonTableExpr().GetCtename() })
			found = append(found, inner.selectsIn(cte)...)
			s.With = &pg.WithClause{
				Ctes: append(slices.Clip(s.With.GetCtes()), cte), Recursive: s.With.GetRecursive() || recursive,
			}
		}
		s.Stmt = node
		found = slices.Insert(found, 0, s)
	}
	Children(part, func(child proto.Message) { found = append(found, s.selectsIn(child)...) })
	return found
}

// Standalone returns a copy of the SELECT that declares all the CTEs that it can see.
func (s Select) Standalone() *pg.SelectStmt {
	stmt := proto.CloneOf(s.Stmt)
	stmt.WithClause = proto.CloneOf(s.With)
	return stmt
}

// Target returns the expression of the column that a key of ORDER BY or DISTINCT ON stands for, by its position or its
// name. It returns nil for any other key, and for a position at or after a *.
func (s Select) Target(key *pg.Node) *pg.Node {
	position, fields := int(key.GetAConst().GetIval().GetIval()), key.GetColumnRef().GetFields()
	for i, node := range s.Stmt.GetTargetList() {
		target := node.GetResTarget()
		if position > 0 && IsStar(target.GetVal()) {
			break
		}
		if position == i+1 || len(fields) == 1 && LastName(fields) == ColumnName(target) {
			return target.GetVal()
		}
	}
	return nil
}

// DistinctOn returns the keys of DISTINCT ON, and none for a plain DISTINCT.
func (s Select) DistinctOn() []*pg.Node {
	if keys := s.Stmt.GetDistinctClause(); len(keys) > 0 && keys[0].GetNode() != nil {
		return keys
	}
	return nil
}

// Window returns the definition that orders a call's window, which may be a named one, or nil if it has no window.
func (s Select) Window(call *pg.FuncCall) *pg.WindowDef {
	over := call.GetOver()
	for _, node := range s.Stmt.GetWindowClause() {
		if named := node.GetWindowDef(); over != nil && len(over.GetOrderClause()) == 0 &&
			(named.GetName() == over.GetName() || named.GetName() == over.GetRefname()) {
			return named
		}
	}
	return over
}
