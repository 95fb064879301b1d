package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// aboutNames finds a question that asks about names, and not about what they name.
var aboutNames = regexp.MustCompile(`(?i)\b(distinct|unique|different|same|duplicated?|common|each|per|by|share an?|` +
	`what|which) (\pL+ )?(sur)?(name|title)`)

var aboutDistinct = regexp.MustCompile(`(?i)\b(sum|total|average|mean) of (the |all )?(distinct|unique|different)\b`)

// namesMerged finds DISTINCT or GROUP BY on a name that two rows of a table share.
func namesMerged(b *block) string {
	if aboutNames.MatchString(b.task.AllAsked()) {
		return ""
	}
	stmt := b.Stmt
	if len(stmt.GetGroupClause()) > 0 {
		// To count one table's rows by name is to treat the name as a category.
		if len(b.sources) == 1 && slices.ContainsFunc(b.sites, func(s *site) bool { return isAggregate(s.Node, "count") }) {
			return ""
		}
		keys := b.groupKeys()
		if id, example := b.namesakes(keys, nil); id != nil &&
			b.changesAnswer(set(&stmt.GroupClause, append(slices.Clip(stmt.GetGroupClause()), id))) {
			return fmt.Sprintf("merges %s into one group; add %s to GROUP BY", example, code(id))
		}
	} else if distinct := stmt.GetDistinctClause(); len(distinct) == 1 && distinct[0].GetNode() == nil {
		var keys []*pg.Node
		for _, target := range stmt.GetTargetList() {
			keys = append(keys, target.GetResTarget().GetVal())
		}
		if id, example := b.namesakes(keys, nil); id != nil &&
			b.changesAnswer(set(&stmt.TargetList, slices.Concat(stmt.GetTargetList(), targets(id)))) {
			return fmt.Sprintf("merges %s with DISTINCT; select %s too, or filter with EXISTS", example, code(id))
		}
	}
	for _, s := range b.sites {
		if call := s.GetFuncCall(); isAggregate(s.Node, "count") && call.GetAggDistinct() {
			if id, example := b.namesakes(call.GetArgs(), b.groupKeys()); id != nil &&
				b.changesAnswer(set(&call.Args, []*pg.Node{id})) {
				return fmt.Sprintf("counts %s as one in %s; count %s instead", example, code(s.Node), code(id))
			}
		}
	}
	return ""
}

// namesakes looks among keys for a table's own name, and for rows of that table that agree in all the keys and in the
// group. It returns the table's id and an example, or nil.
func (b *block) namesakes(keys, group []*pg.Node) (id *pg.Node, example string) {
	var columns []*pg.Node
	for _, key := range keys {
		columns = append(columns, columnsIn(key)...)
	}
	for _, s := range b.sources {
		var used []string
		for _, column := range columns {
			if of, _ := b.resolve(column); of == s {
				used = append(used, columnName(column))
			}
		}
		name, key := ownName(s.name, used), ""
		if name != nil && s.isTable() {
			key = ownID(s.name, b.columnsOf(s))
		}
		if key == "" || slices.Contains(used, key) {
			continue
		}
		// A name that most rows share with another is a category. An id that repeats is another table's.
		if counts := firstRow(b.queryOnce(b.from(s, nil, 1, syntax.Build(
			"2 * count(DISTINCT $1) > count(*) AND count(DISTINCT $1) < count(*) AND count(DISTINCT $2) = count(*)",
			joinNames(name), syntax.Column(key))))); counts == nil || counts[0].GetText() != "t" {
			continue
		}
		id = syntax.Column(s.alias, key)
		label := joinNames(name, s.alias)
		rows := b.selecting(true, syntax.Build("count(DISTINCT $1)", id), syntax.Build("min($1)", label))
		rows.GroupClause = slices.DeleteFunc(slices.Concat(keys, group),
			func(n *pg.Node) bool { return n.GetAConst() != nil })
		rows.HavingClause = syntax.Build("count(DISTINCT $1) > 1 AND min($2) <> ''", id, label)
		if row := b.first(limited(rows, 1)); row != nil {
			return id, fmt.Sprintf("%s rows of %s that are called %s", row[0].GetText(), s.name, quote(row[1]))
		}
	}
	return nil, ""
}

func joinNames(columns []string, qualifier ...string) *pg.Node {
	joined := syntax.Build("concat_ws(' ')")
	for _, name := range columns {
		joined.GetFuncCall().Args = append(joined.GetFuncCall().Args, syntax.Column(append(slices.Clip(qualifier), name)...))
	}
	return joined
}

func plain(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "") }

// isOwn reports whether a column is called by the word alone, or by the table's name and the word.
func isOwn(table, column, word string) bool {
	prefix, found := strings.CutSuffix(plain(column), word)
	return found && (strings.HasPrefix(plain(table), prefix) || singular(prefix) == singular(plain(table)))
}

// ownName returns those of a table's columns that together name its rows, or nil.
func ownName(table string, columns []string) []string {
	with := func(words ...string) int {
		return slices.IndexFunc(columns, func(column string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return isOwn(table, column, word) })
		})
	}
	if at := with("name", "fullname", "title"); at >= 0 {
		return columns[at : at+1]
	}
	if first, last := with("firstname", "forename"), with("lastname", "surname"); first >= 0 && last >= 0 {
		return []string{columns[first], columns[last]}
	}
	return nil
}

func ownID(table string, columns []*pb.Column) string {
	for _, column := range columns {
		if isOwn(table, column.GetName(), "id") {
			return column.GetName()
		}
	}
	return ""
}

// namesRow matches a column that tells a table's rows apart, so that DISTINCT only undoes a join.
var namesRow = regexp.MustCompile(`(?i)(name|title|key|email)$`)

// valuesMerged finds a sum or an average that takes equal values of different rows once.
func valuesMerged(b *block) string {
	if aboutDistinct.MatchString(b.task.AllAsked()) {
		return ""
	}
	for _, s := range b.sites {
		call := s.GetFuncCall()
		if !isAggregate(s.Node, "sum", "avg") || len(call.GetArgs()) != 1 {
			continue
		}
		columns := valueColumns(call.GetArgs()[0])
		if call.GetAggDistinct() {
			repair := []edit{set(&call.AggDistinct, false)}
			if measured := b.measured(s.Node); measured != nil && len(b.sources) > 1 {
				id, numbering := b.rowID(measured)
				repair = slices.Concat(numbering, b.replaceAll(s.Node, oncePerRow(s.Node, id)))
			}
			if b.changesAnswer(repair...) {
				return fmt.Sprintf("takes equal values of different rows only once in %s; "+
					"drop DISTINCT, and aggregate before any join that repeats rows", code(s.Node))
			}
		}
		if len(columns) == 0 || !slices.ContainsFunc(b.sources, func(s *source) bool { return s.query != nil }) {
			continue
		}
		from, _ := b.resolve(columns[0])
		if from == nil || from.query == nil || slices.ContainsFunc(b.columnsOf(from), func(c *pb.Column) bool {
			return strings.HasSuffix(plain(c.GetName()), "id")
		}) {
			continue
		}
		if unions := keepRepeats(from.query); unions != nil && b.changesAnswer(unions...) {
			return fmt.Sprintf("loses equal rows to UNION before %s; write UNION ALL", code(s.Node))
		}
		if distinct := from.query.GetDistinctClause(); len(distinct) == 1 && distinct[0].GetNode() == nil &&
			!slices.ContainsFunc(b.columnsOf(from), func(c *pb.Column) bool { return namesRow.MatchString(c.GetName()) }) &&
			b.changesAnswer(set(&from.query.DistinctClause, nil)) {
			return fmt.Sprintf("loses equal rows to DISTINCT before %s; drop DISTINCT, or select each row's key too",
				code(s.Node))
		}
	}
	return ""
}

// keepRepeats returns the edits that turn each UNION of a query into UNION ALL.
func keepRepeats(stmt *pg.SelectStmt) (edits []edit) {
	if stmt.GetOp() != pg.SetOperation_SETOP_UNION {
		return nil
	}
	if !stmt.GetAll() {
		edits = []edit{set(&stmt.All, true)}
	}
	return slices.Concat(edits, keepRepeats(stmt.GetLarg()), keepRepeats(stmt.GetRarg()))
}
