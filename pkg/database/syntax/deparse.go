package syntax

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Deparse writes a SELECT as SQL. It returns "" for a tree that is not well formed, and without cgo for a very deep
// one.
//
// pg_query's deparser is C that crashes the process where a part is missing, and that drops some brackets and quotes.
// So it gets only a copy that has been checked and given those.
func Deparse(stmt *pg.SelectStmt) string {
	if stmt == nil || !wellFormed(stmt, maxNesting) {
		return ""
	}
	stmt = proto.CloneOf(stmt)
	for _, part := range All[proto.Message](stmt) {
		for _, operand := range operandsOf(part) {
			bracket(operand)
		}
		switch part := part.(type) {
		case *pg.A_Indirection:
			if arg := part.GetArg(); arg.GetColumnRef() == nil && arg.GetAIndirection() == nil {
				enclose(arg)
			}
		case *pg.WindowDef:
			if !plainName.MatchString(part.GetName()) {
				part.Name = quoted(part.GetName())
			}
		}
	}
	sql, _ := deparse(&pg.ParseResult{Version: treeVersion(), Stmts: []*pg.RawStmt{{Stmt: SelectNode(stmt)}}})
	return sql
}

// plainName matches only names that are no reserved word, of which all have two letters or more.
var plainName = regexp.MustCompile(`^(|[a-z][0-9]*)$`)

// treeVersion is the version that the deparser expects of a tree.
var treeVersion = sync.OnceValue(func() int32 {
	tree, _ := Parse("SELECT")
	return tree.GetVersion()
})

// required lists the fields that the deparser reads without looking whether they are set.
var required = map[protoreflect.Name][]protoreflect.Name{
	"A_Expr":            {"name"},
	"A_Indirection":     {"arg"},
	"Alias":             {"aliasname"},
	"CTECycleClause":    {"cycle_mark_column", "cycle_path_column"},
	"CTESearchClause":   {"search_seq_column"},
	"CommonTableExpr":   {"ctename"},
	"JsonArrayAgg":      {"constructor"},
	"JsonObjectAgg":     {"arg", "constructor"},
	"JsonArgument":      {"name"},
	"JsonTable":         {"pathspec"},
	"JsonTableColumn":   {"coltype"},
	"JsonTablePathSpec": {"string"},
	"RangeTableFuncCol": {"colname"},
	"List":              {"items"},
	"NamedArgExpr":      {"name"},
	"RangeVar":          {"relname"},
}

// wellFormed reports whether a tree has all that the deparser needs, and ends within depth levels.
func wellFormed(m proto.Message, depth int) bool {
	message := m.ProtoReflect()
	for _, name := range required[message.Descriptor().Name()] {
		if !message.Has(message.Descriptor().Fields().ByName(name)) {
			return false
		}
	}
	// An empty node stands for a plain DISTINCT, and for the column list that a function in FROM does not have.
	var mayBeEmpty []*pg.Node
	switch m := m.(type) {
	case *pg.SelectStmt:
		if len(m.GetDistinctClause()) == 1 {
			mayBeEmpty = m.GetDistinctClause()
		}
	case *pg.List:
		if items := m.GetItems(); len(items) == 2 && items[0].GetNode() != nil {
			mayBeEmpty = items[1:]
		}
	}
	ok := depth > 0 && !lacksPart(m)
	Children(m, func(child proto.Message) {
		if node, isNode := child.(*pg.Node); isNode && node.GetNode() == nil {
			ok = ok && mayBeEmpty != nil && node == mayBeEmpty[0]
		} else {
			ok = ok && wellFormed(child, depth-1)
		}
	})
	return ok
}

// lacksPart finds the missing parts that only some forms of a node need.
func lacksPart(m proto.Message) bool {
	switch m := m.(type) {
	case *pg.SelectStmt:
		return slices.ContainsFunc(m.GetWindowClause(), func(w *pg.Node) bool { return w.GetWindowDef().GetName() == "" })
	case *pg.XmlExpr:
		return m.GetName() == "" && (m.GetOp() == pg.XmlExprOp_IS_XMLELEMENT || m.GetOp() == pg.XmlExprOp_IS_XMLPI)
	case *pg.JsonTableColumn:
		if m.GetColtype() == pg.JsonTableColumnType_JTC_NESTED {
			return m.GetPathspec() == nil
		}
		return m.GetName() == ""
	}
	return false
}

// operandsOf returns the parts of an expression that stand next to its operator.
func operandsOf(m proto.Message) []*pg.Node {
	switch e := m.(type) {
	case *pg.A_Expr:
		operands := []*pg.Node{e.GetLexpr(), e.GetRexpr()}
		if strings.Contains(LastName(e.GetName()), "BETWEEN") {
			operands = append(operands, e.GetRexpr().GetList().GetItems()...)
		}
		return operands
	case *pg.SubLink:
		return []*pg.Node{e.GetTestexpr()}
	case *pg.JsonIsPredicate:
		return []*pg.Node{e.GetExpr()}
	case *pg.NullTest, *pg.BooleanTest, *pg.TypeCast, *pg.CollateClause:
		if test, ok := e.(interface{ GetArg() *pg.Node }); ok {
			return []*pg.Node{test.GetArg()}
		}
	}
	return nil
}

// bracket encloses an operand that has an operator of its own.
func bracket(node *pg.Node) {
	switch n := node.GetNode().(type) {
	case *pg.Node_AExpr:
		if n.AExpr.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF {
			enclose(node)
		}
	case *pg.Node_SubLink:
		if n.SubLink.GetTestexpr() != nil {
			enclose(node)
		}
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CollateClause, *pg.Node_JsonIsPredicate:
		enclose(node)
	}
}

// enclose makes an expression a row of one value without the word ROW, which is written as just its brackets.
func enclose(node *pg.Node) {
	node.Node = &pg.Node_RowExpr{RowExpr: &pg.RowExpr{
		Args: []*pg.Node{{Node: node.GetNode()}}, RowFormat: pg.CoercionForm_COERCE_IMPLICIT_CAST,
	}}
}

// TableName returns a table's name as SQL, with its schema if it has one.
func TableName(table *pg.RangeVar) string {
	name := quoted(table.GetRelname())
	if table.GetSchemaname() != "" {
		return quoted(table.GetSchemaname()) + "." + name
	}
	return name
}

func quoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
