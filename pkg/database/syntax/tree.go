package syntax

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Children calls visit with each part of a syntax tree directly under m, in the order of its fields.
func Children(m proto.Message, visit func(proto.Message)) {
	message := m.ProtoReflect()
	if _, isNode := m.(*pg.Node); isNode {
		if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
			visit(message.Get(field).Message().Interface())
		}
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Kind() != protoreflect.MessageKind || !message.Has(field):
		case field.IsList():
			for list, at := message.Get(field).List(), 0; at < list.Len(); at++ {
				visit(list.Get(at).Message().Interface())
			}
		default:
			visit(message.Get(field).Message().Interface())
		}
	}
}

// All returns the parts of one type at and under tree, each before those inside it.
func All[T proto.Message](tree proto.Message) (parts []T) {
	var visit func(proto.Message)
	visit = func(m proto.Message) {
		if part, ok := m.(T); ok {
			parts = append(parts, part)
		}
		Children(m, visit)
	}
	visit(tree)
	return parts
}

// LastName returns a dotted name without its qualifiers, or "" if it ends in a *.
func LastName(names []*pg.Node) string {
	if len(names) == 0 {
		return ""
	}
	return names[len(names)-1].GetString_().GetSval()
}

// IsStar reports whether an expression stands for many columns: *, t.* or (value).*.
func IsStar(node *pg.Node) bool {
	fields := node.GetColumnRef().GetFields()
	if fields == nil {
		fields = node.GetAIndirection().GetIndirection()
	}
	return len(fields) > 0 && fields[len(fields)-1].GetAStar() != nil
}

// ColumnName returns a column's alias, or else its implied name.
func ColumnName(target *pg.ResTarget) string {
	if target.GetName() != "" {
		return target.GetName()
	}
	return ImpliedName(target.GetVal())
}

// ImpliedName returns the name that PostgreSQL gives a column with no alias, in the common cases, or else "".
func ImpliedName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return LastName(n.ColumnRef.GetFields())
	case *pg.Node_FuncCall:
		return LastName(n.FuncCall.GetFuncname())
	case *pg.Node_TypeCast:
		return ImpliedName(n.TypeCast.GetArg())
	case *pg.Node_CollateClause:
		return ImpliedName(n.CollateClause.GetArg())
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	}
	return ""
}

// SourceName returns what a query calls an item of FROM: its alias, or else a table's own name, or else "".
func SourceName(item *pg.Node) string {
	if sample := item.GetRangeTableSample(); sample != nil {
		item = sample.GetRelation()
	}
	alias := cmp.Or(item.GetRangeVar().GetAlias(), item.GetRangeSubselect().GetAlias(),
		item.GetRangeFunction().GetAlias(), item.GetJoinExpr().GetAlias())
	return cmp.Or(alias.GetAliasname(), item.GetRangeVar().GetRelname())
}
