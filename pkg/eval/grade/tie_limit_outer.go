package grade

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// lookUpRows is the most rows that are fetched from a long tie to find an answer's among them.
const lookUpRows = 10_000

// matchesOuterCut reports whether the answer has the rows that the reference must keep and, of each tie that it cuts,
// as many rows as it keeps or all.
func (c *chance) matchesOuterCut(w limitedSelect) (bool, error) {
	more := len(c.got.Rows) - len(c.want.Rows)
	if more < 0 {
		return false, nil
	}
	found, err := c.findCut(w, more+tieSearchRows)
	if found == nil || err != nil || found.hidesOrder {
		return false, err
	}
	if c.matchesRowsOf(found) {
		return true, nil
	}
	if more > 0 || !slices.ContainsFunc(found.spans, func(s span) bool { return s.open }) {
		return false, nil
	}
	// The first try lets the server stop as soon as it has the answer's rows, unless they have duplicates.
	for _, limit := range []int{len(c.got.Rows), len(c.got.Rows) + lookUpRows} {
		filled, err := c.lookUp(found, limit)
		if matches := err == nil && c.matchesRowsOf(found); matches || !filled {
			return matches, err
		}
	}
	return false, nil
}

// matchesRowsOf picks the rows of a cut that are likeliest to be the answer's, and compares the answer with them.
func (c *chance) matchesRowsOf(t *cut) bool {
	var all []*pb.Row
	for _, s := range t.spans {
		all = append(all, s.rows...)
	}
	pool := c.expect(t, all)
	if pool == nil {
		return false
	}
	compared := compare(pool, c.got, c.tolerance)
	for _, counts := range t.rowCounts(len(c.got.Rows)) {
		for m := range compared.embeddings() {
			if rows := compared.pick(m, t.spans, counts); len(rows) == len(c.got.Rows) && c.matches(c.expect(t, rows)) {
				return true
			}
		}
	}
	return false
}

// rowCounts returns the ways to take so many rows from the spans. Rows that nothing sorts can't all be taken.
func (t *cut) rowCounts(total int) [][]int {
	ways := [][]int{nil}
	for _, s := range t.spans {
		var longer [][]int
		for _, way := range ways {
			longer = append(longer, append(slices.Clip(way), s.kept))
			if s.isTie() && !s.open && len(t.keys) > 0 {
				longer = append(longer, append(slices.Clip(way), len(s.rows)))
			}
		}
		ways = longer
	}
	return slices.DeleteFunc(ways, func(way []int) bool {
		left := total
		for _, count := range way {
			left -= count
		}
		return left != 0
	})
}

// pick returns up to counts[i] rows of each span that pair with the answer's. Spans that are needed whole go first.
func (c *comparison) pick(m mapping, spans []span, counts []int) []*pb.Row {
	const taken = 1 // added to a class, it keeps a row from pairing
	picked := make([][]*pb.Row, len(spans))
	for _, whole := range []bool{true, false} {
		start := 0
		for i, s := range spans {
			if start += len(s.rows); whole != (counts[i] == len(s.rows)) {
				continue
			}
			from, only := start-len(s.rows), mapping{m.links, slices.Clone(m.want), m.got}
			for row := range only.want {
				if row < from || row >= start {
					only.want[row] -= taken
				}
			}
			c.resetBudget()
			p := c.newPairing(only)
			p.pairMost()
			for row, partner := range p.partnerOfWant[from:start] {
				if partner != unpaired && len(picked[i]) < counts[i] {
					picked[i] = append(picked[i], s.rows[row])
					m.got[partner] += taken
				}
			}
		}
	}
	return slices.Concat(picked...)
}

// expect returns what the reference's result would be with these rows of a cut, or nil if they have other columns.
func (c *chance) expect(t *cut, rows []*pb.Row) *expectation {
	shown := t.shownColumns()
	if len(shown) != len(c.want.Columns) {
		return nil
	}
	result := &pb.Table{Columns: c.want.Columns}
	for _, row := range rows {
		cells := make([]*pb.Cell, len(shown))
		for i, column := range shown {
			cells[i] = row.Cells[column]
		}
		result.Rows = append(result.Rows, &pb.Row{Cells: cells})
	}
	want := &expectation{result: newResult(result), origins: c.want.origins}
	if c.want.parsed.ordered {
		want.orderBy(&pb.Table{Columns: t.columns, Rows: rows}, t.keys, c.want.key.request)
	}
	return want
}

// shownColumns returns the positions of the columns that the SELECT has without its added keys.
func (t *cut) shownColumns() (shown []int) {
	for i, column := range t.columns {
		if !strings.HasPrefix(column.Name, addedKey) {
			shown = append(shown, i)
		}
	}
	return shown
}

// lookUp replaces the rows of each tie that was too long to fetch with up to limit of its rows that have the answer's
// values. It reports whether there may be more.
func (c *chance) lookUp(t *cut, limit int) (filled bool, err error) {
	filters := c.answerFilters(t)
	for i, s := range t.spans {
		if !s.open || len(filters) == 0 || len(s.rows) == 0 {
			continue
		}
		conditions := slices.Clone(filters)
		for _, key := range t.keys {
			conditions = append(conditions, isAmong(key.position, s.rows[0].Cells[key.position:key.position+1]))
		}
		found, err := c.query(t.filtered(conditions, limit))
		if found == nil {
			return false, err
		}
		t.spans[i].rows, filled = found.Rows, filled || len(found.Rows) == limit
	}
	return filled, nil
}

// answerFilters returns conditions that the answer's rows meet. They leave out the columns whose values an answer may
// round, unless there are no others.
func (c *chance) answerFilters(t *cut) []*pg.Node {
	var exact, rounded []*pg.Node
	shown := t.shownColumns()
	for _, from := range c.want.required() {
		want := &c.want.columns[from]
		var named, others []*pb.Cell
		for to := range c.got.columns {
			got := &c.got.columns[to]
			for row := 0; row < len(got.rows) && typeFamily(got.typeName) == typeFamily(want.typeName); row++ {
				if others = append(others, got.cell(row)); got.name == want.name {
					named = append(named, got.cell(row))
				}
			}
		}
		if named == nil {
			named = others
		}
		switch {
		case named == nil || from >= len(shown) || want.kind == asNested || want.quoted || c.want.origin(from).list != nil:
		case table.IsNumeric(typeFamily(want.typeName)):
			rounded = append(rounded, isAmong(shown[from], named))
		default:
			exact = append(exact, isAmong(shown[from], named))
		}
	}
	if exact == nil {
		return rounded
	}
	return exact
}

// typeFamily gives one name to the types whose values are written alike.
func typeFamily(name string) string {
	switch {
	case isTextType(name):
		return "text"
	case name == "int2" || name == "int4" || name == "int8":
		return "integer"
	}
	return name
}

// columnAliases returns names for the first columns of a subquery.
func columnAliases(count int) (names []string) {
	for position := range count {
		names = append(names, fmt.Sprint("c", position))
	}
	return names
}

// isAmong returns the condition that a column has the value of one of the cells.
func isAmong(position int, cells []*pb.Cell) *pg.Node {
	column := syntax.Column(columnAliases(position + 1)[position])
	var values, either []*pg.Node
	for _, cell := range cells {
		if !cell.GetNull() {
			values = append(values, syntax.Text(cell.GetText()))
		}
	}
	if len(values) < len(cells) {
		either = append(either, syntax.Build("$1 IS NULL", column))
	}
	if len(values) > 0 {
		among := syntax.Build("$1 IN (NULL)", column)
		among.GetAExpr().Rexpr = pg.MakeListNode(values)
		either = append(either, among)
	}
	return pg.MakeBoolExprNode(pg.BoolExprType_OR_EXPR, either, -1)
}

// filtered returns a query for those of the SELECT's rows, before it is cut, that meet all the conditions.
func (t *cut) filtered(conditions []*pg.Node, limit int) string {
	inner := proto.CloneOf(t.keyed)
	inner.LimitOption, inner.LimitCount, inner.LimitOffset = pg.LimitOption_LIMIT_OPTION_DEFAULT, nil, nil
	if len(inner.DistinctClause) == 0 {
		inner.SortClause = nil
	}
	stmt := syntax.SelectAll(syntax.Subquery(inner, "tied", columnAliases(len(t.columns))...),
		pg.MakeBoolExprNode(pg.BoolExprType_AND_EXPR, conditions, -1))
	setLimit(stmt, 0, limit)
	return syntax.Deparse(stmt)
}
