package grade

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// maxTieKeys is how many of an answer's sort keys may make the tie. Any further ones only break it.
const maxTieKeys = 2

// cutsTie reports whether the reference keeps ties whole, and the answer has all its rows once it does so too. That
// tells a tie from any other part of the reference's rows, and costs up to maxTieKeys queries.
func (c *comparison) cutsTie(run sqltool.QueryFunc, limits *pb.Limits, want, got *query) (bool, error) {
	if !want.keepsTies() {
		return false, nil
	}
	// The order was compared on the answer as it is written.
	unordered := &expectation{result: c.want.result, origins: c.want.origins}
	for _, sql := range withTies(got.sql) {
		ran, err := withoutRanks(run)(sql, limits)
		if sqltool.AsQueryError(err) != nil {
			continue
		} else if err != nil {
			return false, err
		}
		whole := compare(unordered, newResult(ran.Table), c.tolerance)
		if len(ran.Table.Rows) == len(c.want.Rows) && (whole.matches() || whole.conventions(want, got, nil).isNearMiss()) {
			return true, nil
		}
	}
	return false, nil
}

// keepsTies reports whether the query picks rows by their rank or by comparing them with an extreme. A plain LIMIT
// doesn't: with a smaller one, an answer has too few rows whether or not they tie.
func (q *query) keepsTies() bool {
	calls := q.parse().calls
	return calls["rank"] || calls["dense_rank"] || calls["max"] || calls["min"] || q.stmt != nil &&
		(slices.ContainsFunc(syntax.All[*pg.SelectStmt](q.stmt), func(stmt *pg.SelectStmt) bool {
			return stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES || stmt != q.stmt && stmt.LimitCount != nil
		}) || slices.ContainsFunc(syntax.All[*pg.SubLink](q.stmt), func(link *pg.SubLink) bool {
			return link.SubLinkType == pg.SubLinkType_ALL_SUBLINK
		}))
}

// withTies rewrites a query to keep the rows that tie on its first sort key, then on its first two. A sorted LIMIT
// becomes FETCH FIRST WITH TIES, and row_number and DISTINCT ON go by rank.
func withTies(sql string) (queries []string) {
	for keys := 1; keys <= maxTieKeys; keys++ {
		top, err := syntax.ParseSelect(sql)
		if err != nil {
			return nil
		}
		most := 0
		// The first keys of DISTINCT ON only make its groups.
		cut := func(order *[]*pg.Node, groups int) {
			most, *order = max(most, len(*order)-groups), (*order)[:min(groups+keys, len(*order))]
		}
		for _, p := range slices.Backward(pickersIn(top)) {
			if p.call == nil {
				cut(p.order, len(p.DistinctOn()))
			} else {
				cut(p.order, 0)
			}
			p.keepTies()
		}
		scalar := map[*pg.SelectStmt]bool{}
		for _, link := range syntax.All[*pg.SubLink](top) {
			scalar[link.Subselect.GetSelectStmt()] = link.SubLinkType == pg.SubLinkType_EXPR_SUBLINK
		}
		for _, stmt := range syntax.All[*pg.SelectStmt](top) {
			if stmt.LimitCount != nil && len(stmt.SortClause) > 0 && !scalar[stmt] {
				stmt.LimitOption = pg.LimitOption_LIMIT_OPTION_WITH_TIES
				cut(&stmt.SortClause, 0)
			}
		}
		if most < keys {
			break
		}
		if rewritten := syntax.Deparse(top); rewritten != "" {
			queries = append(queries, rewritten)
		}
	}
	return queries
}
