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
	for _, table := range brief.AllTables() {
		// A match inside a longer word only shows a table too many.
		if strings.Contains(sql, table.BareName) {
			lines = append(lines, brief.SchemaOf(table))
		} else {
			names = append(names, table.Name)
		}
	}
	return strings.Join(lines, "\n"), strings.Join(names, ", ")
}
