package grade

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// childrenOf returns the parts of a syntax tree just below a node, in the order of its fields.
func childrenOf(node proto.Message) (children []proto.Message) {
	message := node.ProtoReflect()
	if wrapper, ok := node.(*pg.Node); ok && wrapper.GetNode() != nil {
		return []proto.Message{message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()}
	}
	for i, fields := 0, message.Descriptor().Fields(); i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case field.Kind() != protoreflect.MessageKind || !message.Has(field):
		case field.IsList():
			for j, list := 0, message.Get(field).List(); j < list.Len(); j++ {
				children = append(children, list.Get(j).Message().Interface())
			}
		default:
			children = append(children, message.Get(field).Message().Interface())
		}
	}
	return children
}

func operation(kind pg.A_Expr_Kind, operator string, left, right *pg.Node) *pg.Node {
	return pg.MakeAExprNode(kind, []*pg.Node{pg.MakeStrNode(operator)}, left, right, -1)
}

func selectNode(stmt *pg.SelectStmt) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}
}
