package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// ranking is the leading key of an ORDER BY.
type ranking struct {
	*pg.SortBy
	key *pg.Node
	// effect says what the order does with its first row: "keeps", "ranks first" or "lists first". It is empty if the
	// first row is not special.
	effect   string
	inWindow bool
}

var rankingFunctions = []string{"row_number", "rank", "dense_rank", "first_value", "ntile"}

// rankings returns the orders that may bear on the answer: the block's own, and those of its windows.
func (b *block) rankings() (found []ranking) {
	distinctOn := len(b.DistinctOn())
	picks := b.Stmt.GetLimitCount() != nil || distinctOn > 0
	if keys := b.Stmt.GetSortClause(); len(keys) > distinctOn && (picks || b.task.GetOrdered()) {
		by := keys[distinctOn].GetSortBy()
		r := ranking{SortBy: by, key: b.expand(by.GetNode())}
		if picks {
			r.effect = "keeps"
		} else if by.GetSortbyNulls() == pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			r.effect = "lists first"
		}
		found = append(found, r)
	}
	for _, s := range b.sites {
		if keys := b.Window(s.GetFuncCall()).GetOrderClause(); len(keys) > 0 {
			by := keys[0].GetSortBy()
			r := ranking{SortBy: by, key: by.GetNode(), inWindow: true}
			if slices.Contains(rankingFunctions, functionName(s.Node)) {
				r.effect = "ranks first"
			}
			found = append(found, r)
		}
	}
	return found
}

var aboutNulls = regexp.MustCompile(`(?i)\b(nulls?|missing|unknown|empty|without|never|none|no)\b`)

func nullSortedFirst(b *block) string {
	for _, r := range b.rankings() {
		nullsFirst := r.GetSortbyNulls() == pg.SortByNulls_SORTBY_NULLS_FIRST ||
			r.GetSortbyDir() == pg.SortByDir_SORTBY_DESC && r.GetSortbyNulls() != pg.SortByNulls_SORTBY_NULLS_LAST
		asked := r.GetSortbyNulls() == pg.SortByNulls_SORTBY_NULLS_FIRST && aboutNulls.MatchString(b.task.AllAsked())
		if r.effect == "" || asked || !nullsFirst || functionName(r.key) == "count" ||
			!b.changesAnswer(set(&r.SortbyNulls, pg.SortByNulls_SORTBY_NULLS_LAST)) {
			continue
		}
		// A correlated subquery cannot run alone, so its row goes unnamed.
		withNull := b.query(limited(syntax.SelectAll(syntax.Subquery(b.selecting(false, r.key), "t"),
			syntax.Build("$1 IS NULL", syntax.Column(valueName(0)))), 1))
		if withNull != nil && len(withNull.GetRows()) == 0 {
			continue
		}
		return fmt.Sprintf("%s %s, whose %s is NULL, because NULL sorts first there; add NULLS LAST",
			r.effect, nameRow(withNull), strings.Trim(code(r.key), "`"))
	}
	return ""
}

// nameRow names a table's first row by its first text, or else by its first value.
func nameRow(t *pb.Table) string {
	name := ""
	for i, cell := range firstRow(t) {
		switch {
		case cell.GetNull():
		case isText(t.GetColumns()[i].GetType()):
			return quote(cell)
		case name == "":
			name = "the row with " + quote(cell)
		}
	}
	return cmp.Or(name, "a row")
}

func isText(typeName string) bool {
	return typeName == "text" || typeName == "varchar" || typeName == "bpchar"
}

// numberPattern reads the same in Go and in PostgreSQL.
const numberPattern = `^ *(-?[0-9]+(?:[.][0-9]+)?) *$`

var numberText = regexp.MustCompile(numberPattern)

// asNumber reads text as a number, or as NULL.
func asNumber(text *pg.Node) *pg.Node {
	return syntax.Build("substring($1::text, '"+numberPattern+"')::numeric", text)
}

func numbersAsText(b *block) string {
	const advice = "; cast it to numeric"
	for _, r := range b.rankings() {
		example := b.misordered(r.key, false)
		if example == "" {
			continue
		}
		number := asNumber(r.key)
		edits := []edit{set(&r.Node, number), set(&r.SortbyNulls, pg.SortByNulls_SORTBY_NULLS_LAST)}
		if len(b.Stmt.GetDistinctClause()) > 0 && !r.inWindow {
			edits = append(edits, set(&b.Stmt.TargetList, slices.Concat(b.Stmt.GetTargetList(), targets(number))))
		}
		if b.changesAnswer(edits...) {
			return fmt.Sprintf("sorts %s as text, where %s%s", code(r.key), example, advice)
		}
	}
	for _, s := range b.sites {
		if name, call := functionName(s.Node), s.GetFuncCall(); (name == "min" || name == "max") && len(call.GetArgs()) == 1 {
			example := b.misordered(call.GetArgs()[0], call.GetOver() == nil)
			if example == "" {
				continue
			}
			numeric := &pg.FuncCall{Funcname: call.GetFuncname(), Args: []*pg.Node{asNumber(call.GetArgs()[0])},
				AggFilter: call.GetAggFilter(), Over: call.GetOver()}
			if b.changesAnswer(b.replaceAll(s.Node, syntax.Build("$1::text", callNode(numeric)))...) {
				return fmt.Sprintf("takes %s of text, where %s%s", code(s.Node), example, advice)
			}
		}
		e := s.GetAExpr()
		if !slices.Contains([]string{"<", "<=", ">", ">=", "BETWEEN", "NOT BETWEEN"}, operator(s.Node)) {
			continue
		}
		value, bounds := e.GetLexpr(), operands(e)
		if textOf(value) != "" {
			value, bounds = bounds[0], []*pg.Node{value}
		}
		edits := []edit{replace(value, asNumber(value))}
		var constants []string
		for _, bound := range bounds {
			edits, constants = append(edits, replace(bound, asNumber(bound))), append(constants, textOf(bound))
		}
		if !numberText.MatchString(constants[0]) && (!isColumn(value) || !isColumn(bounds[0])) {
			continue
		}
		if example := b.misordered(value, s.perRow, constants...); example != "" && b.changesAnswer(edits...) {
			return fmt.Sprintf("compares %s as text, where %s%s", code(s.Node), example, advice)
		}
	}
	return ""
}

func callNode(call *pg.FuncCall) *pg.Node { return &pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}} }

// codeName matches the columns whose digits are no quantity.
var codeName = regexp.MustCompile(`(?i)(zip|postal|code|sku|phone|isbn)$`)

// misordered returns an example if an expression is text that nearly always holds a number, and that sorts in another
// order than the numbers do.
func (b *block) misordered(value *pg.Node, perRow bool, constants ...string) string {
	if codeName.MatchString(columnName(value)) {
		return ""
	}
	texts := slices.DeleteFunc(b.sampleText(value, perRow),
		func(text string) bool { return strings.TrimSpace(text) == "" })
	notNumber, all := func(text string) bool { return !numberText.MatchString(text) }, len(texts)
	if texts = slices.DeleteFunc(texts, notNumber); len(texts) == 0 || 4*len(texts) < 3*all {
		return ""
	}
	texts = append(texts, slices.DeleteFunc(constants, notNumber)...)
	slices.Sort(texts)
	number := func(text string) float64 {
		n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return n
	}
	for i := len(texts) - 1; i > 0; i-- {
		if number(texts[i]) < number(texts[i-1]) {
			return fmt.Sprintf("%q comes after %q", texts[i], texts[i-1])
		}
	}
	return ""
}

// sampleText returns some values of an expression, or none if it is not text.
func (b *block) sampleText(value *pg.Node, perRow bool) (texts []string) {
	var sample *pb.Table
	switch s, typeName := b.resolve(value); {
	case s != nil && isText(typeName):
		column := syntax.Column(columnName(value))
		// A few values, which all tasks share, show that most columns hold words.
		few := b.queryOnce(b.from(s, syntax.Build("$1 <> ''", column), 4, syntax.Build("left($1, 40)", column)))
		if slices.ContainsFunc(few.GetRows(), func(row *pb.Row) bool { return numberText.MatchString(row.Texts()[0]) }) {
			sample = b.query(b.from(s, nil, sampleRows, column))
		}
	case s == nil && mayBeText(value):
		if columns := b.query(b.values(perRow, 0, value)).GetColumns(); columns != nil && isText(columns[0].GetType()) {
			sample = b.query(b.values(perRow, sampleRows, value))
		}
	}
	for _, row := range sample.GetRows() {
		texts = append(texts, row.GetCells()[0].GetText())
	}
	return texts
}

// mayBeText is false for the usual expressions that give a number or a date.
func mayBeText(value *pg.Node) bool {
	if cast := value.GetTypeCast(); cast != nil {
		return isText(syntax.LastName(cast.GetTypeName().GetNames()))
	}
	return value.GetAConst() == nil && !slices.Contains([]string{"+", "-", "*", "/"}, operator(value)) &&
		!slices.Contains([]string{"count", "sum", "avg", "round", "extract", "date_part", "date_trunc", "length", "abs"},
			functionName(value))
}
