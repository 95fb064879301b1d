package audit

import (
	"slices"
	"strings"
	"sync"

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

var templates sync.Map

// build parses a constant expression, and puts the arguments in place of $1, $2 and so on.
func build(template string, arguments ...*pg.Node) *pg.Node {
	parsed, known := templates.Load(template)
	if !known {
		tree, err := syntax.Parse("SELECT " + template)
		if err != nil {
			panic(err) // The template is ours.
		}
		parsed = tree.GetStmts()[0].GetStmt().GetSelectStmt().GetTargetList()[0].GetResTarget().GetVal()
		templates.Store(template, parsed)
	}
	node, _ := parsed.(*pg.Node)
	node = proto.CloneOf(node)
	for _, parameter := range find(node, func(n *pg.Node) bool { return n.GetParamRef() != nil }) {
		parameter.Node = arguments[parameter.GetParamRef().GetNumber()-1].GetNode()
	}
	return node
}

func selectNode(stmt *pg.SelectStmt) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
}

// treeVersion is the version that the deparser expects of a tree.
var treeVersion = sync.OnceValue(func() int32 {
	tree, _ := syntax.Parse("SELECT")
	return tree.GetVersion()
})

// deparse returns a statement's SQL, or "" if it cannot be written. The deparser is C that trusts its input: a list
// in place of an expression, or an empty alias, crashes the process.
func deparse(stmt *pg.SelectStmt) string {
	sql, _ := syntax.Deparse(&pg.ParseResult{Version: treeVersion(), Stmts: []*pg.RawStmt{{Stmt: selectNode(stmt)}}})
	return sql
}

func sqlOf(expression *pg.Node) string {
	return strings.TrimPrefix(deparse(&pg.SelectStmt{TargetList: targets(expression)}), "SELECT ")
}

func targets(expressions ...*pg.Node) (list []*pg.Node) {
	for _, expression := range expressions {
		list = append(list, pg.MakeResTargetNodeWithVal(expression, -1))
	}
	return list
}

func integer(n int) *pg.Node { return pg.MakeAConstIntNode(int64(n), -1) }

func columnRef(names ...string) *pg.Node {
	var fields []*pg.Node
	for _, name := range names {
		fields = append(fields, pg.MakeStrNode(name))
	}
	return pg.MakeColumnRefNode(fields, -1)
}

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

func lastName(names []*pg.Node) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1].GetString_().GetSval()
}

func functionName(node *pg.Node) string { return lastName(node.GetFuncCall().GetFuncname()) }
func operator(node *pg.Node) string     { return lastName(node.GetAExpr().GetName()) }
func columnName(node *pg.Node) string   { return lastName(node.GetColumnRef().GetFields()) }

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
