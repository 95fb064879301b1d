package grade

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// nodesIn returns the nodes of one type in a syntax tree, outer ones first.
func nodesIn[T proto.Message](tree proto.Message) (nodes []T) {
	var visit func(proto.Message)
	visit = func(part proto.Message) {
		if node, ok := part.(T); ok {
			nodes = append(nodes, node)
		}
		syntax.Children(part, visit)
	}
	visit(tree)
	return nodes
}

func operation(kind pg.A_Expr_Kind, operator string, left, right *pg.Node) *pg.Node {
	return pg.MakeAExprNode(kind, []*pg.Node{pg.MakeStrNode(operator)}, left, right, -1)
}

func selectNode(stmt *pg.SelectStmt) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
}
