package worker

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/sheet"
)

var missing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(column|function|relation) "?(?:\w+\.)?(\w+)\S*(?: [^"]*)? does not exist`)
})

// More owners than this are no help.
const mostOwners = 5

// advice adds to PostgreSQL's message what it takes to act on it: where a missing column is, or which table was meant.
// outline has a line for each table, as in orders(id, total).
func advice(message, outline string) string {
	found := missing().FindStringSubmatch(message)
	if found == nil {
		return ""
	} else if found[1] == "function" {
		return "\nUse PostgreSQL's own functions and argument types, not another database's."
	}
	var tables, owners []string
	for line := range strings.SplitSeq(outline, "\n") {
		name, columns, _ := strings.Cut(strings.TrimSuffix(line, ")"), "(")
		tables = append(tables, name)
		if slices.ContainsFunc(strings.Split(columns, ", "), func(column string) bool { return strings.EqualFold(strings.Trim(column, `"`), found[2]) }) {
			owners = append(owners, name)
		}
	}
	switch {
	case found[1] == "relation":
		return "\nUse only the schema's tables" + cmp.Or(sheet.Suggest(found[2], tables), ".")
	case len(owners) == 0:
		return "\nNo table has a column " + found[2] + ": compute it from the schema's columns."
	case len(owners) > mostOwners:
		return ""
	}
	return "\nThe column " + found[2] + " is in " + strings.Join(owners, ", ") + ": JOIN that table and take it from there."
}
