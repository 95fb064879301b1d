package grade

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// A LIMIT or an OFFSET that cuts through a tie leaves the reference's rows to chance. This file finds the tied rows.
// tie_limit_outer.go grades against them where the cut is the last thing that the reference does, and
// tie_limit_inner.go where it is in a CTE or a subquery.

// tieSearchRows is how many rows before an OFFSET and after a LIMIT are fetched to find a tie.
const tieSearchRows = 100

// limitedSelect is a SELECT with a LIMIT or an OFFSET, and the CTEs that it can see.
type limitedSelect struct {
	// tree is the whole reference, which holds stmt.
	tree *pg.ParseResult
	stmt *pg.SelectStmt
	with []*pg.WithClause
	// limit is -1 when the query does not say how many rows it keeps.
	offset, limit int
}

// limitedSelectsOf returns the SELECTs of a reference that have a LIMIT or a constant OFFSET, the outermost first.
func limitedSelectsOf(sql string) ([]limitedSelect, error) {
	lower := strings.ToLower(sql)
	if !strings.Contains(lower, "limit") && !strings.Contains(lower, "fetch") && !strings.Contains(lower, "offset") {
		return nil, nil
	}
	tree, top, err := parseSelect(sql)
	if err != nil {
		return nil, err
	}
	return limitedSelectsIn(tree, top, nil), nil
}

func limitedSelectsIn(tree *pg.ParseResult, part proto.Message, with []*pg.WithClause) (found []limitedSelect) {
	switch node := part.(type) {
	case *pg.SubLink:
		if node.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK {
			return nil // which row is kept makes no difference
		}
	case *pg.SelectStmt:
		if w, ok := asLimitedSelect(tree, node, with); ok {
			found = append(found, w)
		}
		ctes, recursive := node.WithClause.GetCtes(), node.WithClause.GetRecursive()
		for i, cte := range ctes {
			earlier := &pg.WithClause{Ctes: ctes[:i], Recursive: recursive}
			found = append(found, limitedSelectsIn(tree, cte, append(slices.Clip(with), earlier))...)
		}
		with = append(slices.Clip(with), node.WithClause)
	case *pg.WithClause:
		return nil // Its SELECT has already searched it.
	}
	syntax.Children(part, func(child proto.Message) { found = append(found, limitedSelectsIn(tree, child, with)...) })
	return found
}

func asLimitedSelect(tree *pg.ParseResult, stmt *pg.SelectStmt, with []*pg.WithClause) (limitedSelect, bool) {
	offset, known := constantOf(stmt.LimitOffset)
	limit, limited := constantOf(stmt.LimitCount)
	withTies := stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if !limited || withTies {
		limit = -1
	}
	w := limitedSelect{tree, stmt, with, int(offset), int(limit)}
	computed := w.isOuter() && stmt.LimitCount != nil && stmt.LimitCount.GetAConst() == nil && !withTies
	return w, (known || stmt.LimitOffset == nil) && limit != 0 && (limit > 0 || offset > 0 || computed)
}

func (w limitedSelect) isOuter() bool { return w.stmt == w.tree.Stmts[0].Stmt.GetSelectStmt() }

// standalone returns a copy of the SELECT that declares all the CTEs that it can see.
func (w limitedSelect) standalone() *pg.SelectStmt {
	all := &pg.WithClause{}
	for _, clause := range append(slices.Clip(w.with), w.stmt.WithClause) {
		all.Ctes, all.Recursive = append(all.Ctes, clause.GetCtes()...), all.Recursive || clause.GetRecursive()
	}
	stmt := proto.CloneOf(w.stmt)
	if len(all.Ctes) > 0 {
		stmt.WithClause = proto.CloneOf(all)
	}
	return stmt
}

func (w limitedSelect) deparse(stmt *pg.SelectStmt) (string, error) {
	return syntax.Deparse(&pg.ParseResult{Version: w.tree.Version, Stmts: []*pg.RawStmt{{Stmt: selectNode(stmt)}}})
}

func setLimit(stmt *pg.SelectStmt, offset, limit int) {
	stmt.LimitOption = pg.LimitOption_LIMIT_OPTION_COUNT
	stmt.LimitOffset, stmt.LimitCount = pg.MakeAConstIntNode(int64(offset), -1), pg.MakeAConstIntNode(int64(limit), -1)
}

// cut is the rows that a limited SELECT may keep, with their sort keys.
type cut struct {
	limitedSelect
	// keyed is the SELECT with its keys, which gives the columns.
	keyed   *pg.SelectStmt
	keys    []sortKey
	columns []*pb.Column
	// spans are in order, and start is how many rows come before them.
	spans []span
	start int
}

// span is a run of rows of which the SELECT keeps some. If it keeps fewer than all, they are tied.
type span struct {
	rows []*pb.Row
	kept int
	// open is set when more rows may tie with them than were fetched.
	open bool
}

func (s span) isTie() bool { return s.kept < len(s.rows) }

// differs reports whether it can matter which of its rows are kept.
func (s span) differs() bool {
	return s.isTie() && slices.ContainsFunc(s.rows, func(row *pb.Row) bool { return !sameRow(row, s.rows[0]) })
}

// findCut runs a SELECT with its sort keys and a margin of rows at each end. It returns nil if no tie is cut, or if the
// SELECT is a subquery that can't run by itself.
func (c *chance) findCut(w limitedSelect, margin int) (*cut, error) {
	names, kept := outputNames(w.stmt), max(w.limit, 1)
	if w.isOuter() {
		if names, kept = columnNames(c.want.Table), len(c.want.Rows); kept == 0 || w.offset == 0 && kept < w.limit {
			return nil, nil
		}
	}
	before := min(w.offset, margin)
	found := &cut{limitedSelect: w, keyed: w.standalone(), start: w.offset - before}
	setLimit(found.keyed, found.start, before+kept+margin)
	found.keys = new(keySelector).selectKeys(found.keyed, names)
	sql, err := w.deparse(found.keyed)
	if err != nil {
		return nil, err
	}
	t, err := c.query(sql)
	if len(t.GetRows()) <= before {
		return nil, err
	}
	// With no keys, all rows are tied.
	groups := tieGroupsOf(t, found.keys)
	if groups == nil {
		return nil, nil
	}
	found.keys, found.columns = locateKeys(t, found.keys), t.Columns
	end := min(before+kept, len(groups))
	head, _ := slices.BinarySearch(groups, groups[before])
	tail, _ := slices.BinarySearch(groups, groups[end-1]+1)
	middle, _ := slices.BinarySearch(groups, groups[before]+1)
	last, _ := slices.BinarySearch(groups, groups[end-1])
	for _, edges := range [][2]int{{head, middle}, {middle, last}, {max(middle, last), tail}} {
		if from, to := edges[0], edges[1]; from < to {
			s := span{rows: t.Rows[from:to], kept: min(to, end) - max(from, before)}
			s.open = from == 0 && found.start > 0 || to == before+kept+margin
			found.spans = append(found.spans, s)
		}
	}
	found.start += head
	if w.limit < 0 && !w.isOuter() && head == before || !slices.ContainsFunc(found.spans, span.isTie) {
		return nil, nil
	}
	return found, nil
}

// hidesOrder reports whether the rows may come in an order that the SELECT has no keys for, as from a window function
// or a sorted CTE that is joined. They are then not left to chance.
func (t *cut) hidesOrder() bool {
	if len(t.keys) > 0 {
		return false
	}
	for _, stmt := range nodesIn[*pg.SelectStmt](t.keyed) {
		if len(stmt.SortClause) > 0 {
			return true
		}
	}
	for _, window := range nodesIn[*pg.WindowDef](t.keyed) {
		if len(window.OrderClause) > 0 {
			return true
		}
	}
	return false
}

// matchesAnotherCut reports whether the answer is what the reference gives if one LIMIT keeps other tied rows, or all.
func (c *chance) matchesAnotherCut() (bool, error) {
	limited, err := limitedSelectsOf(c.want.key.sql)
	for _, w := range limited {
		try := c.matchesInnerCut
		if w.isOuter() {
			try = c.matchesOuterCut
		}
		if matches, err := try(w); matches || err != nil {
			return matches, err
		}
	}
	return false, err
}

// cutMayFailRightAnswer reports whether a LIMIT or an OFFSET of the reference leaves its result to chance in more ways
// than grading tries.
func (c chance) cutMayFailRightAnswer() (bool, error) {
	limited, err := limitedSelectsOf(c.want.key.sql)
	if err != nil {
		return false, err
	}
	var cuts []*cut
	// The outermost comes last. It needs no query unless it hides its order, or another is cut too.
	for _, w := range slices.Backward(limited) {
		if w.isOuter() && len(cuts) == 0 && len(w.stmt.SortClause) > 0 {
			break
		}
		found, err := c.findCut(w, tieSearchRows)
		if err != nil {
			return false, err
		}
		if found != nil && slices.ContainsFunc(found.spans, span.differs) {
			cuts = append(cuts, found)
		}
	}
	matter, tried := 0, true
	for _, found := range cuts {
		changes := true
		if !found.isOuter() {
			if changes, err = c.changesResult(found); err != nil {
				return false, err
			}
		}
		if changes {
			matter++
			tried = tried && !found.hidesOrder() && (found.isOuter() || found.hasFewChoices())
		}
	}
	return matter > 1 || !tried, nil
}
