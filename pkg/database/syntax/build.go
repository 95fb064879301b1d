package syntax

import (
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

var templates sync.Map

// Build parses an expression, and puts the arguments in place of $1, $2 and so on. The template must be a constant of
// the program: Build keeps it for good, and panics if it does not parse.
func Build(template string, arguments ...*pg.Node) *pg.Node {
	parsed, known := templates.Load(template)
	if !known {
		stmt, err := ParseSelect("SELECT " + template)
		if err != nil {
			panic(err)
		}
		parsed = stmt.GetTargetList()[0].GetResTarget().GetVal()
		templates.Store(template, parsed)
	}
	node, _ := parsed.(*pg.Node)
	node = proto.CloneOf(node)
	for _, part := range All[*pg.Node](node) {
		if parameter := part.GetParamRef(); parameter != nil {
			part.Node = arguments[parameter.GetNumber()-1].GetNode()
		}
	}
	return node
}

// Column returns a reference to a column, by its name with any qualifiers before it.
func Column(names ...string) *pg.Node {
	var fields []*pg.Node
	for _, name := range names {
		fields = append(fields, pg.MakeStrNode(name))
	}
	return pg.MakeColumnRefNode(fields, -1)
}

// Text returns a quoted constant.
func Text(text string) *pg.Node { return pg.MakeAConstStrNode(text, -1) }

// SelectNode returns a SELECT as a node.
func SelectNode(stmt *pg.SelectStmt) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
}

// Subquery returns a SELECT as an item of FROM, with new names for any of its first columns.
func Subquery(stmt *pg.SelectStmt, alias string, columns ...string) *pg.Node {
	return &pg.Node{Node: &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{
		Subquery: SelectNode(stmt),
		Alias:    &pg.Alias{Aliasname: alias, Colnames: Column(columns...).GetColumnRef().GetFields()},
	}}}
}

// SelectAll returns SELECT * FROM item WHERE condition. The condition may be nil.
func SelectAll(item, condition *pg.Node) *pg.SelectStmt {
	return &pg.SelectStmt{
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(Build("*"), -1)}, FromClause: []*pg.Node{item},
		WhereClause: condition,
	}
}

// Replace makes stmt a copy of with, in whatever tree holds it. with may hold parts of stmt, but not stmt itself.
func Replace(stmt, with *pg.SelectStmt) {
	proto.Reset(stmt)
	proto.Merge(stmt, with)
}
