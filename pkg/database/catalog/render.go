package catalog

import (
	"cmp"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const maxCommentCharacters, listedCommentCharacters = 400, 160

func render(relations []*relation) Schema {
	var text strings.Builder
	tables := make([]*pb.BriefTable, len(relations))
	for i, r := range relations {
		start, line := text.Len(), r.line()
		text.WriteString(line + "\n")
		tables[i] = &pb.BriefTable{
			Name: r.written, BareName: strings.ToLower(r.name), Columns: writtenNames(r.columns),
			SchemaStart: int32(start), SchemaEnd: int32(start + len(line)),
			Comment: textfmt.ClipRunes(oneLine(r.comment), listedCommentCharacters, "..."),
		}
	}
	return Schema{Text: strings.TrimSpace(text.String()), Tables: tables}
}

func writtenNames(columns []*column) []string {
	written := make([]string, len(columns))
	for i, c := range columns {
		written[i] = c.written
	}
	return written
}

func nameList(columns []*column) string { return strings.Join(writtenNames(columns), ", ") }

func (r *relation) line() string {
	parts := make([]string, len(r.columns))
	for i, c := range r.columns {
		parts[i] = c.text()
	}
	line := r.written + "(" + strings.Join(append(parts, r.keys...), ", ") + ")"
	if r.kind == "v" || r.kind == "m" {
		line = "view " + line
	}
	if r.comment != "" {
		line += " -- " + oneLine(r.comment)
	}
	return line
}

func (c *column) text() string {
	text := c.written + " " + shortType(c.typeName)
	if c.primary {
		text += " PK"
	}
	for _, target := range c.references {
		text += " -> " + target
	}
	if len(c.values) > 0 {
		literals := make([]string, len(c.values))
		for i, value := range c.values {
			literals[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
		}
		if c.partial {
			literals = append(literals, "...")
		}
		text += " [" + strings.Join(literals, ",") + "]"
	}
	if c.comment != "" {
		text += " /* " + strings.ReplaceAll(oneLine(c.comment), "*/", "* /") + " */"
	}
	return text
}

var shortTypes = map[string]string{
	"integer": "int", "boolean": "bool", "double precision": "float8", "character varying": "varchar", "character": "char",
	"timestamp without time zone": "timestamp", "timestamp with time zone": "timestamptz",
	"time without time zone": "time", "time with time zone": "timetz",
}

func shortType(name string) string {
	element := strings.TrimSuffix(name, "[]")
	return cmp.Or(shortTypes[element], element) + name[len(element):]
}

func oneLine(comment string) string {
	return textfmt.ClipRunes(textfmt.OneLine(comment), maxCommentCharacters, "...")
}
