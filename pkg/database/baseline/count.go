package baseline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/masbench/masbench/pkg/database/sqltool"
)

// rowCount is a count of a table's rows that stops at a bound.
type rowCount struct {
	table       string
	bound, rows int32
	// failure is set if the table could not be read.
	failure *sqltool.QueryError
}

// countRows fills in the counts, with one query if every table can be read. It fails only if the database does.
func countRows(query sqltool.QueryFunc, counts []*rowCount, timeout time.Duration) error {
	selections := make([]string, len(counts))
	for i, c := range counts {
		selections[i] = fmt.Sprintf("(SELECT pg_catalog.count(*) FROM (SELECT FROM %s LIMIT %d) head)", c.table, c.bound)
	}
	result, err := query("SELECT "+strings.Join(selections, ", "), sqltool.CatalogLimits(timeout))
	switch failure, middle := sqltool.AsQueryError(err), len(counts)/2; {
	case failure != nil && len(counts) == 1:
		counts[0].failure = failure
		return nil
	case failure != nil:
		return cmp.Or(countRows(query, counts[:middle], timeout), countRows(query, counts[middle:], timeout))
	case err != nil:
		return err
	}
	for i, text := range result.Table.GetRows()[0].Texts() {
		rows, _ := strconv.ParseInt(text, 10, 32) // The bound keeps it in range.
		counts[i].rows = int32(rows)
	}
	return nil
}
