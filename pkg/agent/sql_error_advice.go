package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

// An adviser words what to do about one of PostgreSQL's messages, from the parts of it that the pattern captures.
type adviser struct {
	pattern *regexp.Regexp
	advise  func(q failedQuery, parts []string) string
}

var advisers = sync.OnceValue(func() []adviser {
	return []adviser{
		{regexp.MustCompile(`^column (?:(\S+)\.)?"?([^"]+?)"? does not exist`), failedQuery.missingColumn},
		{regexp.MustCompile(`^missing FROM-clause entry for table "([^"]+)"(?: \(line \d+, at: ` +
			`[\pL\d_."]+\."?([\pL\d_]+))?`), failedQuery.missingAlias},
		{regexp.MustCompile(`^relation "([^"]+)" does not exist`), failedQuery.missingTable},
		{regexp.MustCompile(`^function (\S+)\(.*?\) does not exist`), failedQuery.missingFunction},
	}
})

type failedQuery struct {
	brief *pb.Brief
	// called has the query's names for each of its tables.
	called map[string][]string
}

// advice returns what it takes to act on a query's error message, to be added to it, or "".
func advice(message, sql string, brief *pb.Brief) string {
	for _, a := range advisers() {
		if found := a.pattern.FindStringSubmatch(message); found != nil {
			return strings.TrimRight("\n"+a.advise(failedQuery{brief, syntax.TableAliases(sql)}, found[1:]), "\n ")
		}
	}
	return ""
}

// More columns than this, or more tables that have a column, are no help in a message.
const (
	maxColumnBytes = 400
	maxOwners      = 5
)

func (q failedQuery) missingColumn(parts []string) string {
	alias, column := parts[0], parts[1]
	table, ok := q.tableCalled(alias)
	if columns := strings.Join(table.GetColumns(), ", "); ok && len(columns) <= maxColumnBytes {
		return table.Name + " has only " + columns + ". " + q.whereIs(column, alias)
	}
	return q.whereIs(column, alias)
}

func (q failedQuery) missingAlias(parts []string) string {
	return "Nothing in FROM is called " + parts[0] + ". " + q.whereIs(parts[1], parts[0])
}

func (q failedQuery) missingTable(parts []string) string {
	var names []string
	for _, table := range q.brief.AllTables() {
		names = append(names, table.Name)
	}
	return "Use only the schema's tables" + cmp.Or(sheet.Suggest(parts[0], names), ".")
}

// insteadOf has PostgreSQL's way for the functions that models most often bring from other databases.
// A small model would copy a placeholder that looks like a name.
var insteadOf = [][2]string{
	{"year quarter month week day hour", "extract(year FROM <date>) or date_trunc('month', <date>), " +
		"never year() or month()"},
	{"date_format strftime", "to_char(<date>, 'YYYY-MM-DD')"},
	{"datediff date_diff timestampdiff julianday", "<later date> - <earlier date> for a number of days"},
	{"dateadd date_add date_sub", "<date> + interval '1 day'"},
	{"curdate getdate", "current_date"},
	{"ifnull isnull nvl", "coalesce"},
	{"if iif", "CASE WHEN"},
	{"group_concat listagg", "string_agg(<text>, ', ')"},
	{"round", "round((<value>)::numeric, 2)"},
}

func (failedQuery) missingFunction(parts []string) string {
	for _, way := range insteadOf {
		if slices.Contains(strings.Fields(way[0]), parts[0]) {
			return "In PostgreSQL, write " + way[1] + "."
		}
	}
	return "Use PostgreSQL's own functions and argument types, not another database's."
}

// whereIs says how to reach a column: by the name that the query has for its table, or else by a join.
func (q failedQuery) whereIs(column, failedAlias string) string {
	var inQuery, elsewhere []string
	for _, table := range q.brief.AllTables() {
		for _, name := range table.Columns {
			if !strings.EqualFold(strings.Trim(name, `"`), column) {
				continue
			}
			if called := q.called[table.BareName]; len(called) > 0 && called[0] != failedAlias {
				inQuery = append(inQuery, called[0]+"."+name)
			} else {
				elsewhere = append(elsewhere, table.Name+"."+name)
			}
		}
	}
	switch {
	case column == "" || len(inQuery)+len(elsewhere) > maxOwners:
		return ""
	case len(inQuery) > 0:
		return "Did you mean " + strings.Join(inQuery, " or ") + "?"
	case len(elsewhere) > 0:
		return "There is " + strings.Join(elsewhere, ", ") + ": to use it, its table must be in FROM or a JOIN."
	}
	return "No table has a column " + column + ": compute it from the schema's columns."
}

// tableCalled returns the table that the query knows by a name, if just one fits.
func (q failedQuery) tableCalled(name string) (called *pb.BriefTable, ok bool) {
	fits := 0
	for _, table := range q.brief.AllTables() {
		if slices.Contains(q.called[table.BareName], name) {
			called, fits = table, fits+1
		}
	}
	return called, fits == 1
}
