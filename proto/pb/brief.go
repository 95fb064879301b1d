package pb

import (
	"iter"
	"strings"
)

// Text returns the brief as it opens a system message. A Message with AfterBrief set follows it.
func (b *Brief) Text() string {
	text := "PostgreSQL schema:\n" + b.GetSchema() + "\n"
	if b.GetRules() != "" {
		text += "Rules:\n" + b.GetRules() + "\n"
	}
	return text + "\n"
}

// BriefTable is one table or view of a brief.
type BriefTable struct {
	// Name is as a query must write it. Columns has their names, likewise, with ", " between them.
	Name, Columns string
	// Line is all that the schema says of the table.
	Line string
}

// Tables returns the brief's tables. Its schema and its outline each have a line for every table, in the same order.
func (b *Brief) Tables() iter.Seq[BriefTable] {
	return func(yield func(BriefTable) bool) {
		schema := b.GetSchema()
		for outline := range strings.Lines(b.GetOutline()) {
			var table BriefTable
			table.Name, table.Columns, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(outline), ")"), "(")
			table.Line, schema, _ = strings.Cut(schema, "\n")
			if !yield(table) {
				return
			}
		}
	}
}

// Bare returns the table's name in lower case, with no schema and no quotes.
func (t BriefTable) Bare() string {
	return strings.ToLower(strings.Trim(t.Name[strings.LastIndexByte(t.Name, '.')+1:], `"`))
}
