package syntax

import (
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
