package structured

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/redact"
)

// scanObject reads the object that text starts with, and returns it as valid JSON with the length that it took.
// It repairs raw control characters and stray backslashes in strings, and commas before a closing bracket.
func scanObject(text string) (object string, length int, err error) {
	var out []byte
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\' && i+1 < len(text):
			switch next := text[i+1]; {
			case strings.IndexByte(`"\/bfnrtu`, next) >= 0:
				out = append(out, c, next)
				i++
			case next != '\'' && next != '\n': // as in a regular expression's \d
				out = append(out, `\\`...)
			}
		case inString && c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case inString || c == '"':
			inString = inString != (c == '"')
			out = append(out, c)
		case c == '{' || c == '[':
			depth++
			out = append(out, c)
		case c == '}' || c == ']':
			out = append(bytes.TrimSuffix(bytes.TrimRight(out, " \t\r\n"), []byte(",")), c)
			if depth--; depth == 0 {
				return string(out), i + 1, syntaxError(out)
			}
		default:
			out = append(out, c)
		}
	}
	return "", len(text),
		errors.New(`the JSON object is not closed; end each string and bracket, and write a quote inside a string as \"`)
}

func syntaxError(object []byte) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(object, new(json.RawMessage)))
	if !ok {
		return nil
	}
	near := object[max(syntax.Offset-40, 0):syntax.Offset]
	return fmt.Errorf("the JSON is not valid near `%s`: %w", redact.Line(string(near), nil), syntax)
}

// appendCoerced writes value again, with each part in the type that target wants where the meaning is plain.
func appendCoerced(out []byte, value gjson.Result, target reflect.Type) []byte {
	for target != nil && target.Kind() == reflect.Pointer {
		target = target.Elem()
	}
	if target == nil || value.Type == gjson.Null ||
		reflect.PointerTo(target).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return append(out, value.Raw...)
	}
	switch kind := target.Kind(); {
	case kind == reflect.Struct && value.IsObject():
		out = append(out, '{')
		for key, member := range value.ForEach {
			out = append(appendCoerced(append(out, key.Raw+":"...), member, fieldsOf(target).typeOf(key.Str)), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case kind == reflect.Slice:
		out = append(out, '[')
		for _, element := range value.Array() { // a lone value is a list of one
			out = append(appendCoerced(out, element, target.Elem()), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case kind == reflect.String && value.Type != gjson.String && value.Type != gjson.JSON:
		return gjson.AppendJSONString(out, value.Raw) // a number keeps the digits that the model wrote
	case kind != reflect.String && value.Type == gjson.String:
		if plain := strings.ToLower(value.Str); gjson.Valid(plain) && gjson.Parse(plain).Type != gjson.JSON {
			return append(out, plain...)
		}
	}
	return append(out, value.Raw...)
}

type field struct {
	name   string
	goType reflect.Type
}

type fieldList []field

// fieldCache maps a type to its fieldList.
var fieldCache sync.Map

// fieldsOf returns a struct's fields under their JSON names.
func fieldsOf(target reflect.Type) fieldList {
	if cached, ok := fieldCache.Load(target); ok {
		fields, _ := cached.(fieldList)
		return fields
	}
	if target.Kind() != reflect.Struct {
		return nil
	}
	var fields fieldList
	for _, f := range reflect.VisibleFields(target) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" && !f.Anonymous {
			name = f.Name
		}
		if f.IsExported() && name != "" && name != "-" {
			fields = append(fields, field{name, f.Type})
		}
	}
	fieldCache.Store(target, fields)
	return fields
}

// typeOf returns the type of the field that encoding/json would fill for a key, or nil.
func (fields fieldList) typeOf(key string) reflect.Type {
	for _, f := range fields {
		if strings.EqualFold(f.name, key) {
			return f.goType
		}
	}
	return nil
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
