// Package structured describes the JSON that a model must reply with, and reads it out of the reply.
package structured

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/invopop/jsonschema"
	"github.com/tidwall/gjson"
)

// Schema is the shape of a reply. Its fields reach the provider in their order, which is the order that the model
// writes them in.
type Schema struct {
	name string
	load func() schemaForms
}

type schemaForms struct {
	// portable is json without its bounds.
	json, portable string
	// format is the request's response_format, and note tells the shape to a model whose server enforces none.
	format, note string
	// bounded is format with minItems, maxItems and maxLength left in.
	bounded string
}

// SchemaOf returns the schema of a struct, which is worked out on first use; keep it in a package variable.
// Every field is required, and no others are allowed. A tag such as `jsonschema:"enum=bar,enum=line"` lists a field's
// values. The name may hold letters, digits, '_' and '-'.
func SchemaOf[T any](name string) *Schema {
	return newSchema(name, func() []byte {
		reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
		schema := reflector.ReflectFromType(reflect.TypeFor[T]())
		schema.Version = ""
		makePortable(schema)
		text, err := json.Marshal(schema)
		if err != nil {
			panic(fmt.Sprintf("schema %s: %v", name, err))
		}
		return text
	})
}

// NewSchema returns a schema that was built elsewhere, such as one with a union. It must be valid JSON.
func NewSchema(name string, schema json.RawMessage) *Schema {
	return newSchema(name, func() []byte { return schema })
}

func newSchema(name string, build func() []byte) *Schema {
	return &Schema{name: name, load: sync.OnceValue(func() schemaForms {
		var compact bytes.Buffer
		if err := json.Compact(&compact, build()); err != nil {
			panic(fmt.Sprintf("schema %s: %v", name, err))
		}
		const format = `{"type":"json_schema","json_schema":{"name":%q,"strict":true,"schema":%s}}`
		text := regexp.MustCompile(`,"(minItems|maxItems|maxLength)":\d+`).ReplaceAllString(compact.String(), "")
		return schemaForms{
			json: compact.String(), portable: text,
			format:  fmt.Sprintf(format, name, text),
			bounded: fmt.Sprintf(format, name, &compact),
			note:    "\n\nReply with one JSON object of this shape, and nothing else:\n" + outline(gjson.Parse(text)),
		}
	})}
}

// Name returns the schema's name, or "" for nil.
func (s *Schema) Name() string {
	if s == nil {
		return ""
	}
	return s.name
}

// JSON returns the schema itself, bounds and all.
func (s *Schema) JSON() json.RawMessage { return json.RawMessage(s.load().json) }

// Portable returns the schema without minItems, maxItems and maxLength, which most providers refuse.
func (s *Schema) Portable() string { return s.load().portable }

// Field is one member of an object, with its schema as JSON.
type Field struct{ Name, Schema string }

// Fields returns the members of an object's schema, in their order.
func (s *Schema) Fields() (fields []Field) {
	for name, schema := range gjson.GetBytes(s.JSON(), "properties").ForEach {
		fields = append(fields, Field{name.Str, schema.Raw})
	}
	return fields
}

// Object returns the schema of an object with just these fields. It is joined as text, since a Go map would sort them.
func Object(fields ...Field) json.RawMessage {
	names, members := make([]string, len(fields)), make([]string, len(fields))
	for i, field := range fields {
		names[i] = string(gjson.AppendJSONString(nil, field.Name))
		members[i] = names[i] + ":" + field.Schema
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`,
		strings.Join(members, ","), strings.Join(names, ","))
}

// makePortable keeps only what every provider takes, and the bounds that some are sent. Callers check bounds in Go.
func makePortable(schema *jsonschema.Schema) {
	if schema == nil || schema.Type == "" && len(schema.AnyOf)+len(schema.OneOf) == 0 {
		return
	}
	*schema = jsonschema.Schema{
		Type: schema.Type, Description: schema.Description, Enum: schema.Enum,
		Properties: schema.Properties, Items: schema.Items, AnyOf: append(schema.AnyOf, schema.OneOf...),
		MinItems: schema.MinItems, MaxItems: schema.MaxItems, MaxLength: schema.MaxLength,
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = jsonschema.FalseSchema
		for name, property := range schema.Properties.FromOldest() {
			schema.Required = append(schema.Required, name)
			makePortable(property)
		}
	}
	makePortable(schema.Items)
	for _, branch := range schema.AnyOf {
		makePortable(branch)
	}
}

// outline writes a schema as an outline of the reply, in a fraction of the schema's tokens.
func outline(schema gjson.Result) string {
	var parts []string
	switch {
	case schema.Get("anyOf").Exists():
		for _, branch := range schema.Get("anyOf").Array() {
			parts = append(parts, outline(branch))
		}
	case schema.Get("enum").Exists():
		for _, value := range schema.Get("enum").Array() {
			parts = append(parts, value.Raw)
		}
	case schema.Get("const").Exists():
		return schema.Get("const").Raw
	case schema.Get("properties").Exists():
		for name, property := range schema.Get("properties").ForEach {
			parts = append(parts, name.Raw+": "+outline(property))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case schema.Get("items").Exists():
		return "[" + outline(schema.Get("items")) + ", ...]"
	default:
		for _, kind := range schema.Get("type").Array() {
			parts = append(parts, kind.Str)
		}
	}
	return strings.Join(parts, " | ")
}

// ResponseFormat returns the schema as a request's response_format. Without bounds it has no minItems, maxItems or
// maxLength, which most providers refuse.
func (s *Schema) ResponseFormat(bounds bool) string {
	if bounds {
		return s.load().bounded
	}
	return s.load().format
}

// Instruction returns a paragraph that describes the reply to a model whose server enforces no schema.
func (s *Schema) Instruction() string { return s.load().note }
