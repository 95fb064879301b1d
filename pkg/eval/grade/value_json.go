package grade

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/masbench/masbench/pkg/eval/table"
)

// nestedDigits is how many digits of a fraction count inside JSON or an array. It hides a float's noise.
const nestedDigits = 12

// canonicalNested returns a text that equal JSON values or arrays share. An array equals a JSON array of its elements.
func canonicalNested(text, typeName string) (string, bool) {
	value, ok := parseNested(text, typeName)
	var plain strings.Builder
	writeCanonical(&plain, value)
	return plain.String(), ok
}

func parseNested(text, typeName string) (any, bool) {
	if element, isArray := strings.CutPrefix(typeName, "_"); isArray {
		return parseArray(text, element)
	}
	return parseJSON(text)
}

func parseJSON(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ok = decoder.Decode(&value) == nil && strings.TrimSpace(text[decoder.InputOffset():]) == ""
	return value, ok
}

func unquoteJSON(text string) string {
	var plain string
	if json.Unmarshal([]byte(text), &plain) != nil {
		return text
	}
	return plain
}

func parseArray(text, elementType string) (any, bool) {
	var array pgtype.Array[pgtype.Text]
	if pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(text), &array) != nil {
		return nil, false
	}
	values := make([]any, len(array.Elements))
	for i, element := range array.Elements {
		if element.Valid {
			values[i] = elementValue(element.String, elementType)
		}
	}
	for depth := len(array.Dims) - 1; depth > 0; depth-- {
		var rows []any
		for row := range slices.Chunk(values, max(1, int(array.Dims[depth].Length))) {
			rows = append(rows, row)
		}
		values = rows
	}
	return values, true
}

func elementValue(text, typeName string) any {
	switch typeName {
	case "bool":
		return text == "t"
	case "json", "jsonb":
		value, _ := parseJSON(text)
		return value
	case "bpchar":
		return strings.TrimRight(text, " ")
	case "timestamp", "timestamptz":
		return strings.TrimSuffix(strings.TrimSuffix(text, "+00"), " 00:00:00")
	}
	if n, ok := table.ParseNumber(text, typeName); ok && table.IsNumeric(typeName) {
		return json.Number(n.Text)
	}
	return text
}

func writeCanonical(plain *strings.Builder, value any) {
	switch value := value.(type) {
	case map[string]any:
		plain.WriteByte('{')
		for _, name := range slices.Sorted(maps.Keys(value)) {
			plain.WriteString(strconv.Quote(name))
			writeCanonical(plain, value[name])
			plain.WriteByte(',')
		}
		plain.WriteByte('}')
	case []any:
		plain.WriteByte('[')
		for _, element := range value {
			writeCanonical(plain, element)
			plain.WriteByte(',')
		}
		plain.WriteByte(']')
	case json.Number:
		plain.WriteString(canonicalNumber(string(value)))
	case string:
		plain.WriteString(strconv.Quote(value))
	case bool:
		plain.WriteString(strconv.FormatBool(value))
	default:
		plain.WriteString("null")
	}
}

func canonicalNumber(text string) string {
	n, ok := table.ParseNumber(text, "")
	if ok && n.Finite() && !n.Whole() {
		n, ok = table.ParseNumber(strconv.FormatFloat(n.Float, 'g', nestedDigits, 64), "")
	}
	if !ok {
		return text
	}
	return n.Text
}
