package audit

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// edit changes a syntax tree in place, and returns how to change it back.
type edit func() (undo func())

func set[T any](field *T, value T) edit {
	return func() func() {
		old := *field
		*field = value
		return func() { *field = old }
	}
}

func replace(node, with *pg.Node) edit { return set(&node.Node, with.GetNode()) }

func apply(edits ...edit) (undo func()) {
	undos := make([]func(), len(edits))
	for i, e := range edits {
		undos[i] = e()
	}
	return func() {
		for _, undo := range slices.Backward(undos) {
			undo()
		}
	}
}

// find returns the nodes at and under m that match. It does not look inside a match.
func find(m proto.Message, matches func(*pg.Node) bool) (found []*pg.Node) {
	if node, ok := m.(*pg.Node); ok && matches(node) {
		return []*pg.Node{node}
	}
	syntax.Children(m, func(child proto.Message) { found = append(found, find(child, matches)...) })
	return found
}

func isColumn(node *pg.Node) bool   { return node.GetColumnRef() != nil }
func isSubquery(node *pg.Node) bool { return node.GetSubLink() != nil }

func sqlOf(expression *pg.Node) string {
	return strings.TrimPrefix(syntax.Deparse(&pg.SelectStmt{TargetList: targets(expression)}), "SELECT ")
}

func targets(expressions ...*pg.Node) (list []*pg.Node) {
	for _, expression := range expressions {
		list = append(list, pg.MakeResTargetNodeWithVal(expression, -1))
	}
	return list
}

func integer(n int) *pg.Node { return pg.MakeAConstIntNode(int64(n), -1) }

// and joins the conditions that are not nil.
func and(conditions ...*pg.Node) *pg.Node {
	switch conditions = slices.DeleteFunc(conditions, func(n *pg.Node) bool { return n == nil }); len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, conditions, -1)
}

func functionName(node *pg.Node) string { return syntax.LastName(node.GetFuncCall().GetFuncname()) }
func operator(node *pg.Node) string     { return syntax.LastName(node.GetAExpr().GetName()) }
func columnName(node *pg.Node) string   { return syntax.LastName(node.GetColumnRef().GetFields()) }

// isAggregate reports whether a node calls one of the named functions, and not over a window.
func isAggregate(node *pg.Node, names ...string) bool {
	return slices.Contains(names, functionName(node)) && node.GetFuncCall().GetOver() == nil
}

// uncast returns an expression without the casts around it.
func uncast(node *pg.Node) *pg.Node {
	for node.GetTypeCast() != nil {
		node = node.GetTypeCast().GetArg()
	}
	return node
}

// textOf returns the text of a quoted constant, cast or not, or "".
func textOf(node *pg.Node) string { return uncast(node).GetAConst().GetSval().GetSval() }

// operands returns the right side of an operator: its one operand, or those of IN and BETWEEN.
func operands(e *pg.A_Expr) []*pg.Node {
	if list := e.GetRexpr().GetList(); list != nil {
		return list.GetItems()
	}
	return []*pg.Node{e.GetRexpr()}
}
