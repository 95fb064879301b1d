package critic

import (
	"strings"

	"github.com/masbench/masbench/proto/pb"
)

// tablesFor returns the schema's lines for the tables that a query names, and the bare names of the others,
// so that the Critic can still see that one was overlooked.
func tablesFor(brief *pb.Brief, sql string) (used, others string) {
	sql = strings.ToLower(sql)
	var lines, names []string
	for table := range brief.Tables() {
		// A match inside a longer word only shows a table too many.
		if strings.Contains(sql, table.Bare()) {
			lines = append(lines, table.Line)
		} else {
			names = append(names, table.Name)
		}
	}
	return strings.Join(lines, "\n"), strings.Join(names, ", ")
}
