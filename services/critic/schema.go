package critic

import "strings"

// tablesFor returns a schema's lines for the tables that a query names, and the bare names of the others,
// so that the Critic can still see that one was overlooked. A schema has one table a line.
func tablesFor(schema, sql string) (used, others string) {
	sql = strings.ToLower(sql)
	var lines, names []string
	for line := range strings.SplitSeq(schema, "\n") {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, "view "), "(")
		// A match inside a longer word only shows a table too many.
		if bare := strings.Trim(name[strings.LastIndexByte(name, '.')+1:], `"`); strings.Contains(sql, strings.ToLower(bare)) {
			lines = append(lines, line)
		} else {
			names = append(names, name)
		}
	}
	return strings.Join(lines, "\n"), strings.Join(names, ", ")
}
