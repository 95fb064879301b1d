package pb

import "strings"

// Text returns the brief as it opens a system message. A Message with AfterBrief set follows it.
func (b *Brief) Text() string {
	text := "PostgreSQL schema:\n" + b.GetSchema() + "\n"
	if b.GetRules() != "" {
		text += "Rules:\n" + b.GetRules() + "\n"
	}
	return text + "\n"
}

// AllTables returns the brief's tables and views, whichever version stored it.
func (b *Brief) AllTables() []*BriefTable {
	if len(b.GetTables()) == 0 {
		return b.tablesOfOldBrief()
	}
	return b.GetTables()
}

// tablesOfOldBrief parses a brief that has only a schema and an outline, each with one line for a table.
func (b *Brief) tablesOfOldBrief() (tables []*BriefTable) {
	schema, start := b.GetSchema(), 0
	for outline := range strings.Lines(b.GetOutline()) {
		name, columns, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(outline), ")"), "(")
		var line string
		line, schema, _ = strings.Cut(schema, "\n")
		tables = append(tables, &BriefTable{
			Name: name, BareName: strings.ToLower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], `"`)),
			Columns: strings.Split(columns, ", "), SchemaStart: int32(start), SchemaEnd: int32(start + len(line)),
		})
		start += len(line) + 1
	}
	return tables
}

// SchemaOf returns all that the schema says of one of the brief's tables.
func (b *Brief) SchemaOf(table *BriefTable) string {
	end := min(int(table.GetSchemaEnd()), len(b.GetSchema()))
	return b.GetSchema()[min(int(table.GetSchemaStart()), end):end]
}
