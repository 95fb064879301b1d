package grade

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// A LIMIT that cuts through a tie makes the reference's result arbitrary. Check warns of it, and an answer that keeps
// another of the tied rows is still graded as wrong.

// tieSearchRows is how many rows before an OFFSET and after a LIMIT are searched for a tie.
const tieSearchRows = 20

// limitedSelect is a SELECT with a constant LIMIT or OFFSET, and the CTEs that it can see.
type limitedSelect struct {
	stmt *pg.SelectStmt
	with []*pg.WithClause
	// limit is -1 when there is only an OFFSET.
	offset, limit int
}

// limitCutsTie reports whether a LIMIT or OFFSET anywhere in a reference keeps one row and drops a different one that
// is tied with it. A subquery that can't run by itself is skipped.
func limitCutsTie(run sqltool.QueryFunc, sql string, result *pb.Table, ceiling *pb.Limits) (bool, error) {
	lower := strings.ToLower(sql)
	if !strings.Contains(lower, "limit") && !strings.Contains(lower, "fetch") && !strings.Contains(lower, "offset") {
		return false, nil
	}
	tree, top, err := parseSelect(sql)
	if err != nil {
		return false, err
	}
	for _, w := range limitedSelectsIn(top.ProtoReflect(), nil) {
		names := outputNames(w.stmt)
		if w.stmt == top {
			if names = columnNames(result); w.offset == 0 && len(result.Rows) < w.limit {
				continue
			}
		}
		cuts, err := w.cutsTie(run, tree.Version, names, ceiling)
		if cuts || err != nil && sqltool.AsQueryError(err) == nil {
			return cuts, err
		}
	}
	return false, nil
}

func limitedSelectsIn(message protoreflect.Message, with []*pg.WithClause) (found []limitedSelect) {
	switch node := message.Interface().(type) {
	case *pg.SubLink:
		if node.SubLinkType == pg.SubLinkType_EXISTS_SUBLINK {
			return nil // which row is kept makes no difference
		}
	case *pg.SelectStmt:
		if w, ok := asLimitedSelect(node, with); ok {
			found = append(found, w)
		}
		ctes, recursive := node.WithClause.GetCtes(), node.WithClause.GetRecursive()
		for i, cte := range ctes {
			earlier := &pg.WithClause{Ctes: ctes[:i], Recursive: recursive}
			found = append(found, limitedSelectsIn(cte.ProtoReflect(), append(slices.Clip(with), earlier))...)
		}
		with = append(slices.Clip(with), node.WithClause)
	case *pg.WithClause:
		return nil // Its SELECT has already searched it.
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				found = append(found, limitedSelectsIn(value.List().Get(i).Message(), with)...)
			}
		default:
			found = append(found, limitedSelectsIn(value.Message(), with)...)
		}
		return true
	})
	return found
}

func asLimitedSelect(stmt *pg.SelectStmt, with []*pg.WithClause) (limitedSelect, bool) {
	offset, _ := constantOf(stmt.LimitOffset)
	limit, limited := constantOf(stmt.LimitCount)
	if !limited || stmt.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		limit = -1
	}
	return limitedSelect{stmt, with, int(offset), int(limit)}, limit > 0 || offset > 0 && limit < 0
}

// cutsTie runs the SELECT with its sort keys and some more rows at each end, and looks for a tie across either end.
func (w limitedSelect) cutsTie(run sqltool.QueryFunc, version int32, names []string, ceiling *pb.Limits) (bool, error) {
	before := min(w.offset, tieSearchRows)
	stmt := w.standalone()
	stmt.LimitOption = pg.LimitOption_LIMIT_OPTION_COUNT
	stmt.LimitOffset = pg.MakeAConstIntNode(int64(w.offset-before), -1)
	stmt.LimitCount = pg.MakeAConstIntNode(int64(before+max(w.limit, 1)+tieSearchRows), -1)
	keys := new(keySelector).selectKeys(stmt, names)
	sql, err := syntax.Deparse(&pg.ParseResult{
		Version: version,
		Stmts:   []*pg.RawStmt{{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}}},
	})
	if err != nil {
		return false, err
	}
	ran, err := run(sql, &pb.Limits{
		SqlTimeoutNanos: ceiling.GetSqlTimeoutNanos(),
		MaxRows:         ceiling.GetMaxRows() + 2*tieSearchRows,
		MaxResultBytes:  referenceLimits(ceiling).MaxResultBytes,
	})
	if err != nil {
		return false, err
	}
	// With no keys, all rows are tied.
	tieGroups := tieGroupsOf(ran.Table, keys)
	return tiedAcross(ran.Table, tieGroups, before) || w.limit > 0 && tiedAcross(ran.Table, tieGroups, before+w.limit), nil
}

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

// tiedAcross reports whether the rows just before and at the edge are in one tie, whose rows are not all alike.
func tiedAcross(t *pb.Table, tieGroups []uint64, edge int) bool {
	if edge == 0 || edge >= len(tieGroups) || tieGroups[edge-1] != tieGroups[edge] {
		return false
	}
	for row, group := range tieGroups {
		if group == tieGroups[edge] && !sameRow(t.Rows[row], t.Rows[edge]) {
			return true
		}
	}
	return false
}
