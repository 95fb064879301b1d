package grade

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// row_number and DISTINCT ON pick among tied rows by chance, as a LIMIT does. Here the reference gets a last sort key
// that prefers the answer's rows. A last key only breaks ties, so whatever it gives, the reference could have given.

// likeness counts the values of the row $1 that one row of the JSON table $2 has too.
const likeness = `(SELECT count(DISTINCT masbench_value)
	FROM jsonb_each_text(to_jsonb($1)) masbench_cells (masbench_name, masbench_value)
	JOIN jsonb_array_elements($2::jsonb) WITH ORDINALITY masbench_rows (masbench_row, masbench_number)
	ON masbench_row ? masbench_value GROUP BY masbench_number ORDER BY 1 DESC LIMIT 1)`

// picker is a sort whose first rows row_number or DISTINCT ON may keep.
type picker struct {
	syntax.Select
	order *[]*pg.Node
	// call is nil for DISTINCT ON.
	call *pg.FuncCall
}

// pickersIn leaves out those with no sort key of their own, which may rest on the order of a subquery. It gives
// each row_number a window of its own, so that a change to it changes no other function.
func pickersIn(whole *pg.SelectStmt) (picks []picker) {
	for _, s := range syntax.Selects(whole) {
		if keys := s.DistinctOn(); keys != nil && len(s.Stmt.SortClause) > len(keys) {
			picks = append(picks, picker{s, &s.Stmt.SortClause, nil})
		}
		for _, target := range s.Stmt.TargetList {
			call := target.GetResTarget().GetVal().GetFuncCall()
			window := s.Window(call)
			if syntax.LastName(call.GetFuncname()) == "row_number" && len(window.GetOrderClause()) > 0 {
				call.Over = proto.CloneOf(window)
				call.Over.Name = ""
				picks = append(picks, picker{s, &call.Over.OrderClause, call})
			}
		}
	}
	return picks
}

// withPickers returns a query with each of its pickers changed, the innermost first, or "" if it has none.
func withPickers(sql string, change func(picker)) string {
	if lower := strings.ToLower(sql); !strings.Contains(lower, "row_number") && !strings.Contains(lower, "distinct") {
		return ""
	}
	whole, err := syntax.ParseSelect(sql)
	if err != nil {
		return ""
	}
	picks := pickersIn(whole)
	if picks == nil {
		return ""
	}
	for _, p := range slices.Backward(picks) {
		change(p)
	}
	return syntax.Deparse(whole)
}

// matchesAnotherPick reports whether the answer is what the reference gives if it picks other tied rows, or all.
func (c chance) matchesAnotherPick() (bool, error) {
	c.run = withoutRanks(c.run)
	all, err := c.runVariant(withPickers(c.want.key.sql, picker.keepTies))
	if err != nil {
		return false, err
	}
	if all != nil && len(all.Rows) == len(c.want.Rows) && holdsRows(all.Table, c.want.Table) {
		return false, nil // No tie bears on the result.
	}
	// Where the added rows repeat others, the picker is there to drop duplicates.
	if all != nil && c.showsTie(all) && len(countRows(all.Table)) == len(all.Rows) &&
		all.parsed.ordered == c.want.parsed.ordered && c.matches(&all.expectation) {
		return true, nil
	}
	steered, err := c.runVariant(withPickers(c.want.key.sql, func(p picker) { p.prefer(c.got.Table) }))
	return steered != nil && c.matches(&steered.expectation), err
}

// prefer breaks ties in favour of the rows that are most like those of t.
func (p picker) prefer(t *pb.Table) {
	row := syntax.Build("ROW()")
	for _, node := range p.Stmt.TargetList {
		values := []*pg.Node{node.GetResTarget().GetVal()}
		if fields := values[0].GetColumnRef().GetFields(); len(fields) == 1 && syntax.IsStar(values[0]) {
			values = starsOf(p.Stmt.FromClause)
		}
		// A window cannot be sorted by another, and count(*) would count the rows of likeness.
		if !slices.ContainsFunc(syntax.All[*pg.FuncCall](node), func(call *pg.FuncCall) bool {
			return call.Over != nil || aggregateName.MatchString(syntax.LastName(call.Funcname))
		}) {
			row.GetRowExpr().Args = append(row.GetRowExpr().Args, values...)
		}
	}
	texts := make([][]string, len(t.Rows))
	for i, r := range t.Rows {
		texts[i] = r.Texts()
	}
	rows, _ := json.Marshal(texts) //nolint:errchkjson // Strings always encode.
	*p.order = append(*p.order, pg.MakeSortByNode(syntax.Build(likeness, row, syntax.Text(string(rows))),
		pg.SortByDir_SORTBY_DESC, pg.SortByNulls_SORTBY_NULLS_LAST, -1))
}

// starsOf returns t.* for each table, CTE and named subquery in FROM.
func starsOf(from []*pg.Node) (stars []*pg.Node) {
	for _, item := range from {
		if join := item.GetJoinExpr(); join != nil && join.Alias == nil {
			stars = append(stars, starsOf([]*pg.Node{join.Larg, join.Rarg})...)
		} else if name := syntax.SourceName(item); name != "" {
			stars = append(stars, pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(name), pg.MakeAStarNode()}, -1))
		}
	}
	return stars
}

// keepTies makes a picker keep all the rows that tie: row_number becomes rank, and DISTINCT ON a test for rank 1.
func (p picker) keepTies() {
	if p.call != nil {
		p.call.Funcname = []*pg.Node{pg.MakeStrNode("rank")}
		return
	}
	expand := func(key *pg.Node) *pg.Node { return cmp.Or(p.Target(key), key) }
	rank := syntax.Build("rank() OVER ()")
	window := rank.GetFuncCall().Over
	for _, key := range p.DistinctOn() {
		window.PartitionClause = append(window.PartitionClause, expand(key))
	}
	for _, node := range p.Stmt.SortClause {
		by := proto.CloneOf(node)
		by.GetSortBy().Node = expand(by.GetSortBy().GetNode())
		window.OrderClause = append(window.OrderClause, by)
	}
	ranked := proto.CloneOf(p.Stmt)
	ranked.DistinctClause, ranked.LimitCount, ranked.LimitOffset = nil, nil, nil
	ranked.TargetList = append(ranked.TargetList, pg.MakeResTargetNodeWithNameAndVal(rankColumn, rank, -1))
	kept := syntax.SelectAll(syntax.Subquery(ranked, "ranked"), syntax.Build("$1 = 1", syntax.Column(rankColumn)))
	kept.LimitOption, kept.LimitCount, kept.LimitOffset = p.Stmt.LimitOption, p.Stmt.LimitCount, p.Stmt.LimitOffset
	syntax.Replace(p.Stmt, kept)
}

// rankColumn is added to a SELECT that had DISTINCT ON, and may show in the result of the whole query.
const rankColumn = "masbench_rank"

// withoutRanks wraps run so that its tables lack any rankColumn.
func withoutRanks(run sqltool.QueryFunc) sqltool.QueryFunc {
	return func(sql string, limits *pb.Limits) (sqltool.Result, error) {
		ran, err := run(sql, limits)
		for i, column := range slices.Backward(ran.Table.GetColumns()) {
			if column.Name != rankColumn {
				continue
			}
			ran.Table.Columns = slices.Delete(ran.Table.Columns, i, i+1)
			for _, row := range ran.Table.Rows {
				row.Cells = slices.Delete(row.Cells, i, i+1)
			}
		}
		return ran, err
	}
}

// showsTie reports whether a result with all tied rows has the reference's rows and more. One that has added them up
// is no answer that the reference could give.
func (c *chance) showsTie(all *reference) bool {
	return len(all.Rows) > len(c.want.Rows) && holdsRows(all.Table, c.want.Table)
}

// holdsRows reports whether t has each row of part, as often or more.
func holdsRows(t, part *pb.Table) bool {
	counts := countRows(t)
	for row, count := range countRows(part) {
		if counts[row] < count {
			return false
		}
	}
	return true
}

func countRows(t *pb.Table) map[string]int {
	counts := map[string]int{}
	for _, row := range t.Rows {
		counts[strings.Join(row.Texts(), "\x00")]++
	}
	return counts
}
