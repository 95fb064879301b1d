package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// countedTwice finds a sum, average or count of rows that a join repeats within a group.
func countedTwice(b *block) string {
	joined := b.joinedRows()
	if joined == nil {
		return ""
	}
	sentence, tried := "", map[string]bool{}
	// All are repaired at once, since a ratio of two may be right as it is.
	var repairs []edit
	for _, s := range b.sites {
		if !isAggregate(s.Node, "sum", "avg", "count") || s.GetFuncCall().GetAggDistinct() || tried[sqlOf(s.Node)] {
			continue
		}
		tried[sqlOf(s.Node)] = true
		aggregate := b.asIn(joined, s.Node)
		measured := joined.measured(aggregate)
		if len(measured) == 0 || len(measured) == len(joined.sources) || joined.isListPrice(aggregate, measured[0]) ||
			joined.asksForRepeats(aggregate, measured) {
			continue
		}
		id, numbering := joined.rowID(measured)
		if joined != b {
			name := fmt.Sprint("masbench_id_", len(tried))
			numbering, id = append(numbering, joined.addTarget(name, id)), syntax.Column(name)
		}
		times := b.repeats(s.Node, id, numbering)
		if times == "" {
			continue
		}
		repairs = slices.Concat(repairs, numbering, b.replaceAll(s.Node, oncePerRow(s.Node, id)))
		fix := "aggregate before the join"
		if functionName(s.Node) == "count" {
			fix = "count its key with DISTINCT"
		}
		sentence = cmp.Or(sentence, fmt.Sprintf("counts a row of %s %s times in %s, because a join repeats it; "+
			"%s, or filter with EXISTS", measured[0].name, times, code(s.Node), fix))
	}
	if sentence == "" || !b.changesAnswer(repairs...) {
		return ""
	}
	return sentence
}

// joinedRows returns the block whose join makes this one's rows: itself, or a CTE or subquery that only passes them on.
func (b *block) joinedRows() *block {
	if len(b.sources) > 1 {
		return b
	}
	for _, inner := range b.blocks {
		if stmt := inner.Stmt; len(b.sources) == 1 && stmt == b.sources[0].query && len(inner.sources) > 1 &&
			len(stmt.GetGroupClause())+len(stmt.GetDistinctClause()) == 0 {
			return inner
		}
	}
	return nil
}

// asIn returns an aggregate with its columns as the block that it reads has them.
func (b *block) asIn(joined *block, aggregate *pg.Node) *pg.Node {
	if joined == b {
		return aggregate
	}
	aggregate = proto.CloneOf(aggregate)
	for _, column := range columnsIn(aggregate) {
		bare := syntax.Column(columnName(column))
		column.Node = cmp.Or(joined.Target(bare), bare).GetNode()
	}
	return aggregate
}

// addTarget returns the edit that gives the block a further column, after any that earlier edits give it.
func (b *block) addTarget(name string, value *pg.Node) edit {
	return func() func() {
		target := pg.MakeResTargetNodeWithNameAndVal(name, value, -1)
		return set(&b.Stmt.TargetList, append(slices.Clip(b.Stmt.GetTargetList()), target))()
	}
}

var (
	occurrences = regexp.MustCompile(`(?i)\b(how many times|number of times|how often|weighted)\b`)
	perRowOf    = regexp.MustCompile(`(?i)\b(?:per|over all|across all|counting (?:each|every))((?: \pL+){1,2})`)
)

// asksForRepeats reports whether the question wants a count or an average over the rows of the join: it asks how often,
// or says "per sale" of a joined table that does not make the groups.
func (b *block) asksForRepeats(aggregate *pg.Node, measured []*source) bool {
	if functionName(aggregate) == "sum" {
		return false
	}
	for _, match := range perRowOf.FindAllStringSubmatch(b.task.AllAsked(), -1) {
		for word := range strings.FieldsSeq(match[1]) {
			at := slices.IndexFunc(b.sources, func(s *source) bool { return singular(s.name) == singular(word) })
			if at >= 0 && !slices.Contains(measured, b.sources[at]) && (len(b.sources) == 2 || !b.groupsBy(b.sources[at])) {
				return true
			}
		}
	}
	return occurrences.MatchString(b.task.AllAsked())
}

func (b *block) groupsBy(s *source) bool {
	return slices.ContainsFunc(b.groupKeys(), func(key *pg.Node) bool {
		of, _ := b.resolve(key)
		return of == s
	})
}

var priceWords = regexp.MustCompile(`price|cost|fee|rate$|credits|weight`)

// isListPrice reports whether an aggregate is of what a named thing costs, such as a product. That is due once for each
// row that refers to the thing.
func (b *block) isListPrice(aggregate *pg.Node, of *source) bool {
	var columns []string
	for _, column := range b.columnsOf(of) {
		columns = append(columns, column.GetName())
	}
	return functionName(aggregate) == "sum" && ownName(of.name, columns) != nil &&
		slices.ContainsFunc(columnsIn(aggregate), func(c *pg.Node) bool { return priceWords.MatchString(columnName(c)) })
}

// measured returns the sources whose rows an aggregate is about, or none if that is not known.
func (b *block) measured(aggregate *pg.Node) (sources []*source) {
	counted := b.countedByQuestion()
	for _, argument := range aggregate.GetFuncCall().GetArgs() {
		for _, column := range valueColumns(argument) {
			s, _ := b.resolve(column)
			if s == nil {
				return nil
			}
			if !slices.Contains(sources, s) {
				sources = append(sources, s)
			}
		}
	}
	// count(*) names no table, and count(id) is often written for it.
	if counted != nil && (functionName(aggregate) == "count" || sources == nil && functionName(aggregate) == "sum") {
		if sources != nil && sources[0] != counted {
			return nil
		}
		return []*source{counted}
	}
	return sources
}

// valueColumns returns the columns that an expression's value comes from, without those that a CASE only tests.
func valueColumns(expression *pg.Node) (columns []*pg.Node) {
	for _, node := range find(expression, func(n *pg.Node) bool {
		return isColumn(n) || isSubquery(n) || n.GetCaseWhen() != nil || n.GetCaseExpr().GetArg() != nil
	}) {
		switch {
		case node.GetCaseWhen() != nil:
			columns = append(columns, valueColumns(node.GetCaseWhen().GetResult())...)
		case node.GetCaseExpr() != nil:
			c := node.GetCaseExpr()
			results := &pg.CaseExpr{Args: c.GetArgs(), Defresult: c.GetDefresult()}
			columns = append(columns, valueColumns(&pg.Node{Node: &pg.Node_CaseExpr{CaseExpr: results}})...)
		default:
			columns = append(columns, node)
		}
	}
	return columns
}

var countedWords = regexp.MustCompile(`(?i)\b(?:how many|number of|count of|count the)((?: \pL+){1,3})`)

// countedByQuestion returns the one table that the question asks for the number of, or nil.
func (b *block) countedByQuestion() (counted *source) {
	for _, match := range countedWords.FindAllStringSubmatch(b.task.AllAsked(), -1) {
		for _, word := range strings.Fields(strings.ToLower(match[1])) {
			if slices.Contains([]string{"per", "by", "for", "in", "of", "each", "did", "does", "do", "has", "have"}, word) {
				break
			}
			at := slices.IndexFunc(b.sources, func(s *source) bool { return singular(s.name) == singular(word) })
			if at < 0 && len(word) > 4 { // as in tbl_orders
				at = slices.IndexFunc(b.sources, func(s *source) bool {
					return strings.HasSuffix(singular(s.name), singular(word))
				})
			}
			// In a self-join, the word does not say which side is counted.
			twice := at >= 0 &&
				slices.ContainsFunc(b.sources[at+1:], func(s *source) bool { return s.name == b.sources[at].name })
			if twice || at >= 0 && counted != nil && counted != b.sources[at] {
				return nil
			} else if at >= 0 {
				counted = b.sources[at]
			}
		}
	}
	return counted
}

// singular strips a plural's ending, so that two forms of an English noun become equal.
func singular(noun string) string {
	return strings.TrimRight(strings.TrimSuffix(strings.ToLower(noun), "s"), "eiy")
}

// rowID returns an expression that tells the sources' rows apart, and the edits that it needs.
func (b *block) rowID(sources []*source) (id *pg.Node, edits []edit) {
	id = syntax.Build("''")
	for _, s := range sources {
		if s.isTable() && b.queryOnce(b.from(s, nil, 0, syntax.Column("ctid"))) != nil {
			id = syntax.Build("concat($1, $2, $3)", id, syntax.Column(s.alias, "tableoid"), syntax.Column(s.alias, "ctid"))
			continue
		}
		number := pg.MakeResTargetNodeWithNameAndVal("masbench_row", syntax.Build("row_number() OVER ()"), -1)
		numbered := &pg.SelectStmt{
			TargetList: append(targets(syntax.Build("*")), number), FromClause: []*pg.Node{{Node: s.item.GetNode()}},
		}
		id = syntax.Build("concat($1, ',', $2)", id, syntax.Column(s.alias, "masbench_row"))
		edits = append(edits, replace(s.item, syntax.Subquery(numbered, s.alias)))
	}
	return id, edits
}

// takenIn returns the condition under which an aggregate takes a row in.
func takenIn(aggregate *pg.Node) *pg.Node {
	call := aggregate.GetFuncCall()
	if len(call.GetArgs()) == 0 {
		return and(syntax.Build("true"), call.GetAggFilter())
	}
	return and(syntax.Build("$1 IS NOT NULL", call.GetArgs()[0]), call.GetAggFilter())
}

// repeats returns how often an aggregate takes in the row that is repeated most in a group, or "" if none is.
func (b *block) repeats(aggregate, id *pg.Node, numbering []edit) string {
	keys := b.groupKeys()
	defer apply(numbering...)()
	rows := b.selecting(true, syntax.Build("count(*)"), syntax.Build("count(*) OVER ()"))
	rows.WhereClause, rows.GroupClause = and(rows.GetWhereClause(), takenIn(aggregate)), append(slices.Clip(keys), id)
	if keys != nil {
		rows.TargetList[1].GetResTarget().GetVal().GetFuncCall().Over.PartitionClause = keys
	}
	most := b.first(fmt.Sprintf("SELECT max(%s), max(%s) FROM (%s) t", valueName(0), valueName(1), syntax.Deparse(rows)))
	switch {
	case most == nil || most[0].GetNull() || most[0].GetText() == "1":
		return ""
	case keys != nil && most[1].GetText() == "1" && functionName(aggregate) == "count":
		return "" // Each group is one such row, so it is the rows joined to it that are counted.
	}
	return most[0].GetText()
}

// oncePerRow returns a sum, average or count that takes in each id once. A sum adds a large hash of the id to each
// value, so that DISTINCT drops only repeats, and takes the hashes away again.
func oncePerRow(aggregate, id *pg.Node) *pg.Node {
	taken := takenIn(aggregate)
	count := syntax.Build("count(DISTINCT $1) FILTER (WHERE $2)", id, taken)
	if functionName(aggregate) == "count" {
		return count
	}
	sum := syntax.Build("sum(DISTINCT $1 + $2::numeric) FILTER (WHERE $3) - sum(DISTINCT $1) FILTER (WHERE $3)",
		syntax.Build("hashtextextended($1, 0) * 1e20", id), aggregate.GetFuncCall().GetArgs()[0], taken)
	if functionName(aggregate) == "sum" {
		return sum
	}
	return syntax.Build("$1 / nullif($2, 0)", sum, count)
}
