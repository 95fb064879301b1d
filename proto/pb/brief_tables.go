package pb

import (
	"fmt"
	"slices"
	"strings"
)

// maxTablesText bounds what ListTables and DescribeTables return, in bytes, but for one table and a closing line.
const maxTablesText = 12 << 10

// ListTables returns, for an agent, a line for each table with its name and comment. A search keeps the tables whose
// description holds any of its words, with matches in the name first. A list that is too long has no comments, and
// then ends with how many tables it leaves out.
func (b *Brief) ListTables(search string) string {
	tables := b.searchTables(search)
	if len(tables) == 0 {
		return "No table matches. Search for other words, or for none to list every table."
	}
	var commented, names strings.Builder
	for i, table := range tables {
		if names.Len() > maxTablesText {
			return names.String() + fmt.Sprintf("(%d of %d tables left out: search to find them)", len(tables)-i, len(tables))
		}
		names.WriteString(table.GetName() + "\n")
		commented.WriteString(table.GetName())
		if table.GetComment() != "" {
			commented.WriteString(" -- " + table.GetComment())
		}
		commented.WriteString("\n")
	}
	if commented.Len() > maxTablesText {
		return strings.TrimSpace(names.String())
	}
	return strings.TrimSpace(commented.String())
}

func (b *Brief) searchTables(search string) []*BriefTable {
	const mostWords = 20
	words := strings.FieldsFunc(strings.ToLower(search), func(r rune) bool { return strings.ContainsRune(" \t\n,*%|", r) })
	if len(words) == 0 {
		return b.AllTables()
	}
	words = words[:min(len(words), mostWords)]
	matches := func(text string) bool {
		text = strings.ToLower(text)
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(text, w) })
	}
	var byName, others []*BriefTable
	for _, table := range b.AllTables() {
		if matches(table.GetName()) {
			byName = append(byName, table)
		} else if matches(b.SchemaOf(table)) {
			others = append(others, table)
		}
	}
	return append(byName, others...)
}

// DescribeTables returns, for an agent, all that the schema says of the named tables. A name may be in any letter case,
// and with no schema it stands for every table of that name. The text says which names are unknown, and where it stops
// for its length.
func (b *Brief) DescribeTables(names []string) string {
	if len(names) == 0 {
		return "Name at least one table."
	}
	var text strings.Builder
	described := map[*BriefTable]bool{}
	for _, name := range names {
		tables := b.tablesNamed(name)
		if len(tables) == 0 && text.Len() <= maxTablesText {
			fmt.Fprintf(&text, "There is no table %.100q: list the tables to see their names.\n", name)
		}
		for _, table := range tables {
			if text.Len() > maxTablesText {
				return text.String() + fmt.Sprintf("(%s and those after it are left out: ask for them next)", table.GetName())
			}
			if !described[table] {
				described[table] = true
				text.WriteString(b.SchemaOf(table) + "\n")
			}
		}
	}
	return strings.TrimSpace(text.String())
}

// tablesNamed returns the tables that are written so, or else those that have the name in some schema.
func (b *Brief) tablesNamed(name string) []*BriefTable {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), `"`, "")) }
	name = plain(name)
	var exact, alike []*BriefTable
	for _, table := range b.AllTables() {
		switch written := plain(table.GetName()); {
		case written == name:
			exact = append(exact, table)
		case table.GetBareName() == name, strings.HasSuffix(name, "."+written):
			alike = append(alike, table)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return alike
}
