package grade

import (
	"iter"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// mostChoices bounds how often a reference is run with other rows kept by one of its CTEs or subqueries.
const mostChoices = 20

// matchesInnerCut runs the reference with each choice of the tied rows, until one gives the answer.
func (c *chance) matchesInnerCut(w limitedSelect) (bool, error) {
	found, err := c.findCut(w, tieSearchRows)
	if found == nil || found.hidesOrder || w.limit < 0 || !slices.ContainsFunc(found.spans, span.differs) {
		return false, err
	}
	for variant, err := range c.variants(found, mostChoices) {
		if err != nil || (!variant.keepsAll || c.showsTie(variant.reference)) && c.matches(&variant.expectation) {
			return err == nil, err
		}
	}
	return false, nil
}

// changesResult reports whether the reference gives another result with one of a few other choices of a cut's rows.
func (c *chance) changesResult(t *cut) (bool, error) {
	if t.limit < 0 {
		return true, nil
	}
	const tries = 3
	for variant, err := range c.variants(t, tries) {
		if err != nil {
			return false, err
		}
		if !variant.keepsAll && !compare(&c.want.expectation, variant.result, c.tolerance).matches() {
			return true, nil
		}
	}
	return false, nil
}

// cutVariant is a reference's result with another choice of tied rows.
type cutVariant struct {
	*reference
	keepsAll bool
}

// variants yields the reference's result for up to most choices of a cut's rows, and then for all of the tied rows.
func (c *chance) variants(t *cut, most int) iter.Seq2[cutVariant, error] {
	choices := t.choices(most)
	some := len(choices)
	if len(t.keys) > 0 && !slices.ContainsFunc(t.spans, func(s span) bool { return s.open }) {
		choices = append(choices, []rowRange{{0, t.size()}})
	}
	return func(yield func(cutVariant, error) bool) {
		for i, choice := range choices {
			variant, err := c.runVariant(t.keeping(choice))
			if (variant != nil || err != nil) && !yield(cutVariant{variant, i == some}, err) {
				return
			}
		}
	}
}

// rowRange is count rows of a cut, from a position.
type rowRange struct{ from, count int }

func (t *cut) size() (rows int) {
	for _, s := range t.spans {
		rows += len(s.rows)
	}
	return rows
}

// hasFewChoices reports whether grading tries every choice of the cut's rows.
func (t *cut) hasFewChoices() bool {
	return t.limit > 0 && len(t.choices(mostChoices+1)) <= mostChoices
}

// choices returns up to most ways to keep the cut's rows, those with the last rows first.
func (t *cut) choices(most int) (found [][]rowRange) {
	// choose goes on from a row of a span, which starts at start and has left more rows to keep.
	var choose func(kept []rowRange, index, start, row, left int)
	choose = func(kept []rowRange, index, start, row, left int) {
		size := len(t.spans[index].rows)
		switch {
		case len(found) == most:
		case left == 0 && index == len(t.spans)-1:
			found = append(found, kept)
		case left == 0:
			choose(kept, index+1, start+size, 0, t.spans[index+1].kept)
		default:
			for next := size - left; next >= row; next-- {
				count := 1
				if next == size-left {
					count = left // nothing more can be skipped
				}
				choose(withRange(kept, rowRange{start + next, count}), index, start, next+count, left-count)
			}
		}
	}
	choose(nil, 0, 0, 0, t.spans[0].kept)
	return found
}

// withRange returns a copy of ranges with one more, which is joined to the last if they touch.
func withRange(ranges []rowRange, next rowRange) []rowRange {
	ranges = slices.Clone(ranges)
	if last := len(ranges) - 1; last >= 0 && ranges[last].from+ranges[last].count == next.from {
		ranges[last].count += next.count
		return ranges
	}
	return append(ranges, next)
}

// keeping returns the whole reference with the limited SELECT made to keep the given rows. They are taken from one
// materialized run of it, so that none can come twice however the server orders a tie.
func (t *cut) keeping(choice []rowRange) string {
	const name = "masbench_tied"
	var union *pg.SelectStmt
	for _, r := range choice {
		part := syntax.SelectAll(pg.MakeSimpleRangeVarNode(name, -1), nil)
		if setLimit(part, r.from, r.count); union != nil {
			part = &pg.SelectStmt{Op: pg.SetOperation_SETOP_UNION, All: true, Larg: union, Rarg: part}
		}
		union = part
	}
	widened := proto.CloneOf(t.Stmt)
	setLimit(widened, t.start, t.size())
	union.WithClause = &pg.WithClause{Ctes: []*pg.Node{{Node: &pg.Node_CommonTableExpr{
		CommonTableExpr: &pg.CommonTableExpr{
			Ctename: name, Ctematerialized: pg.CTEMaterialize_CTEMaterializeAlways, Ctequery: syntax.SelectNode(widened),
		},
	}}}}
	tree := proto.CloneOf(t.whole)
	for _, node := range syntax.All[*pg.Node](tree) {
		// x = (subquery) would fail on several rows.
		e := node.GetAExpr()
		if link := e.GetRexpr().GetSubLink(); e.GetKind() == pg.A_Expr_Kind_AEXPR_OP && syntax.LastName(e.Name) == "=" &&
			link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK && proto.Equal(link.Subselect.GetSelectStmt(), t.Stmt) {
			link.SubLinkType, link.Testexpr, node.Node = pg.SubLinkType_ANY_SUBLINK, e.Lexpr, e.Rexpr.Node
		}
	}
	for _, stmt := range syntax.All[*pg.SelectStmt](tree) {
		// Equal nodes have the same place in the text, so there is only one.
		if proto.Equal(stmt, t.Stmt) {
			syntax.Replace(stmt, union)
			break
		}
	}
	return syntax.Deparse(tree)
}
