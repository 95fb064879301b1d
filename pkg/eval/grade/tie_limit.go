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

// mostRows stands for any larger LIMIT or OFFSET, so that sums of them fit the 32 bits of a constant.
const mostRows = 1 << 29

// limitedSelect is a SELECT with a LIMIT or an OFFSET.
type limitedSelect struct {
	syntax.Select
	// whole is the reference that holds it.
	whole *pg.SelectStmt
	// limit is -1 when the query does not say how many rows it keeps.
	offset, limit int
}

// limitedSelectsOf returns the SELECTs of a reference that have a LIMIT or a constant OFFSET, the outermost first.
func limitedSelectsOf(sql string) (found []limitedSelect, err error) {
	lower := strings.ToLower(sql)
	if !strings.Contains(lower, "limit") && !strings.Contains(lower, "fetch") && !strings.Contains(lower, "offset") {
		return nil, nil
	}
	whole, err := syntax.ParseSelect(sql)
	if err != nil {
		return nil, err
	}
	for _, s := range syntax.Selects(whole) {
		// Under EXISTS it makes no difference which row is kept.
		if w, ok := asLimitedSelect(whole, s); ok && !s.InExists {
			found = append(found, w)
		}
	}
	return found, nil
}

func asLimitedSelect(whole *pg.SelectStmt, s syntax.Select) (limitedSelect, bool) {
	stmt := s.Stmt
	offset, known := constantOf(stmt.LimitOffset)
	limit, limited := constantOf(stmt.LimitCount)
	withTies := stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES
	if !limited || withTies {
		limit = -1
	}
	w := limitedSelect{s, whole, int(min(offset, mostRows)), int(min(limit, mostRows))}
	computed := w.isOuter() && stmt.LimitCount != nil && stmt.LimitCount.GetAConst() == nil && !withTies
	return w, (known || stmt.LimitOffset == nil) && limit != 0 && (limit > 0 || offset > 0 || computed)
}

func (w limitedSelect) isOuter() bool { return w.Stmt == w.whole }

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
	// hidesOrder is set when the rows may come in an order that it has no keys for. They are then not left to chance.
	hidesOrder bool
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
	names, kept := outputNames(w.Stmt), max(w.limit, 1)
	if w.isOuter() {
		if names, kept = columnNames(c.want.Table), len(c.want.Rows); kept == 0 || w.offset == 0 && kept < w.limit {
			return nil, nil
		}
	}
	before := min(w.offset, margin)
	found := &cut{limitedSelect: w, keyed: w.Standalone(), start: w.offset - before}
	setLimit(found.keyed, found.start, before+kept+margin)
	found.keys = new(keySelector).selectKeys(found.keyed, names)
	t, err := c.query(syntax.Deparse(found.keyed))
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
	if len(found.keys) == 0 {
		found.hidesOrder, err = c.mayBeSorted(found.keyed)
	}
	return found, err
}

// sortedView has a row if one of the relations named in $1 is, or reads, a view that sorts.
const sortedView = `(WITH RECURSIVE read (oid) AS (
		SELECT pg_catalog.to_regclass(name)::oid FROM pg_catalog.unnest($1::text[]) name
		UNION SELECT refobjid FROM read JOIN pg_catalog.pg_rewrite rule ON ev_class = read.oid
		JOIN pg_catalog.pg_depend ON objid = rule.oid AND classid = rule.tableoid
		WHERE refclassid = 'pg_catalog.pg_class'::regclass)
	SELECT FROM read WHERE pg_catalog.pg_get_viewdef(oid) LIKE '%ORDER BY%')`

// mayBeSorted reports whether the rows of a SELECT with no sort keys may still come in a set order: from a window
// function, or a sorted CTE or view.
func (c *chance) mayBeSorted(stmt *pg.SelectStmt) (bool, error) {
	names := syntax.Build("ARRAY[]")
	for _, part := range syntax.All[proto.Message](stmt) {
		switch part := part.(type) {
		case *pg.WindowDef:
			if len(part.OrderClause) > 0 {
				return true, nil
			}
		case *pg.SelectStmt:
			if len(part.SortClause) > 0 {
				return true, nil
			}
		case *pg.RangeVar:
			names.GetAArrayExpr().Elements = append(names.GetAArrayExpr().Elements, syntax.Text(syntax.TableName(part)))
		}
	}
	views, err := c.query(syntax.Deparse(syntax.Build(sortedView, names).GetSubLink().GetSubselect().GetSelectStmt()))
	return views == nil || len(views.Rows) > 0, err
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
		if w.isOuter() && len(cuts) == 0 && len(w.Stmt.SortClause) > 0 {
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
			tried = tried && !found.hidesOrder && (found.isOuter() || found.hasFewChoices())
		}
	}
	return matter > 1 || !tried, nil
}
