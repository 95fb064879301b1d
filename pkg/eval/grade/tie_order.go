package grade

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/sortorder"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// In an ordered task, rows that tie in the reference's ORDER BY may come in any order. This file numbers the groups of
// tied rows, and comparison.matchesWith then pairs rows only within a group.

// findTies sets the order that an answer must have.
func (r *reference) findTies(run sqltool.QueryFunc, limits *pb.Limits) error {
	keyed := r.Table
	if len(r.Rows) > 1 && r.parsed.keyQuery != "" {
		ran, err := run(r.parsed.keyQuery, referenceLimits(limits))
		if err != nil && sqltool.AsQueryError(err) == nil {
			return err
		}
		keyed = ran.Table
	}
	r.orderBy(keyed, r.parsed.keys, r.key.request)
	return nil
}

// orderBy sets the tie groups from keyed, which has the same rows with their sort keys. If the keys can't be found no
// rows tie, so an answer must have the reference's exact order.
func (e *expectation) orderBy(keyed *pb.Table, keys []sortKey, request sortorder.Request) {
	e.tieGroups = noTies(len(e.Rows))
	if len(keys) == 0 || len(e.Rows) <= 1 || len(keyed.GetRows()) != len(e.Rows) {
		return
	}
	if keys = locateKeys(keyed, keys); keys == nil {
		return
	}
	if request.Keys > 0 {
		keys, e.asked = askedKeys(keyed, keys, request)
	}
	e.tieGroups = tieGroupsOf(keyed, keys)
}

// noTies puts each row in a group of its own.
func noTies(rows int) []uint64 {
	tieGroups := make([]uint64, rows)
	for i := range tieGroups {
		tieGroups[i] = uint64(i)
	}
	return tieGroups
}

// sortKey says where a result holds one key of ORDER BY: in the first column of that name, or else at the position.
type sortKey struct {
	name     string
	position int
	// label is the name that the query knows it by, where name is made up.
	label      string
	descending bool
}

// addedKey starts the name of each column that a keySelector adds.
const addedKey = "masbench_key_"

// keySelector rewrites a reference to select its sort keys too. The rewritten query only finds ties: no answer is
// compared with it.
type keySelector struct {
	added int
	ctes  []*pg.Node
}

// selectKeys adds to stmt the sort keys that its columns, which have the given names, lack.
// It returns no keys when nothing sorts stmt.
func (k *keySelector) selectKeys(stmt *pg.SelectStmt, names []string) (keys []sortKey) {
	k.ctes = slices.Concat(k.ctes, stmt.WithClause.GetCtes())
	if len(stmt.SortClause) == 0 {
		return k.selectInnerKeys(stmt)
	}
	for _, node := range stmt.SortClause {
		key := node.GetSortBy().GetNode()
		fields := key.GetColumnRef().GetFields()
		switch position := key.GetAConst().GetIval(); {
		case position != nil:
			keys = append(keys, sortKey{position: int(position.Ival) - 1})
		case len(fields) == 1 &&
			(stmt.Larg != nil || len(stmt.ValuesLists) > 0 || slices.Contains(names, syntax.LastName(fields))):
			keys = append(keys, sortKey{name: syntax.LastName(fields)})
		default:
			// This keeps the rows of SELECT DISTINCT too, whose sort keys are always among its columns.
			keys = append(keys, k.add(stmt, key))
		}
		keys[len(keys)-1].descending = node.GetSortBy().GetSortbyDir() == pg.SortByDir_SORTBY_DESC
	}
	return keys
}

func (k *keySelector) add(stmt *pg.SelectStmt, expression *pg.Node) sortKey {
	k.added++
	name := fmt.Sprint(addedKey, k.added)
	stmt.TargetList = append(stmt.TargetList, pg.MakeResTargetNodeWithNameAndVal(name, expression, -1))
	return sortKey{name: name, label: syntax.ImpliedName(expression)}
}

// selectInnerKeys handles a SELECT that only passes on the rows of a sorted subquery or CTE, in their order.
func (k *keySelector) selectInnerKeys(stmt *pg.SelectStmt) []sortKey {
	if len(stmt.FromClause) != 1 || len(stmt.GroupClause) > 0 || len(stmt.DistinctClause) > 0 {
		return nil
	}
	inner := k.source(stmt.FromClause[0])
	if inner == nil {
		return nil
	}
	names := outputNames(inner)
	keys := k.selectKeys(inner, names)
	for i, key := range keys {
		if key.name == "" {
			if key.position < 0 || key.position >= len(names) || slices.Contains(names[:key.position+1], "") {
				return nil
			}
			key.name = names[key.position]
		}
		keys[i] = k.add(stmt, syntax.Column(key.name))
	}
	return keys
}

// source returns the query behind a FROM item, unless its columns are renamed on the way.
func (k *keySelector) source(item *pg.Node) *pg.SelectStmt {
	if subquery := item.GetRangeSubselect(); subquery != nil && len(subquery.Alias.GetColnames()) == 0 {
		return subquery.Subquery.GetSelectStmt()
	}
	named := item.GetRangeVar()
	for i, node := range slices.Backward(k.ctes) {
		if cte := node.GetCommonTableExpr(); cte.Ctename == named.GetRelname() && named.GetSchemaname() == "" {
			if len(cte.Aliascolnames) > 0 || len(named.Alias.GetColnames()) > 0 {
				return nil
			}
			k.ctes = k.ctes[:i] // a CTE sees only the earlier ones
			return cte.Ctequery.GetSelectStmt()
		}
	}
	return nil
}

// outputNames returns the names of a query's columns as far as its parse tree tells. A * has no name.
func outputNames(stmt *pg.SelectStmt) (names []string) {
	for _, o := range new(scope).outputsOf(stmt) {
		names = append(names, o.name)
	}
	return names
}

func columnNames(t *pb.Table) (names []string) {
	for _, column := range t.Columns {
		names = append(names, column.Name)
	}
	return names
}

// locateKeys returns the keys with their positions in t, or nil when t lacks one.
func locateKeys(t *pb.Table, keys []sortKey) []sortKey {
	located := make([]sortKey, len(keys))
	for i, key := range keys {
		if key.name != "" {
			key.position = slices.Index(columnNames(t), key.name)
		}
		if key.position < 0 || key.position >= len(t.Columns) {
			return nil
		}
		key.label = cmp.Or(key.label, t.Columns[key.position].Name)
		located[i] = key
	}
	return located
}

// tieGroupsOf numbers the runs of rows that are tied on all keys. It returns nil when t lacks a key.
func tieGroupsOf(t *pb.Table, keys []sortKey) []uint64 {
	if keys = locateKeys(t, keys); keys == nil {
		return nil
	}
	columns := make([]column, len(keys))
	for i, key := range keys {
		columns[i].init(t, key.position)
	}
	tieGroups := make([]uint64, len(t.Rows))
	for row := 1; row < len(tieGroups); row++ {
		tieGroups[row] = tieGroups[row-1]
		for i := range columns {
			if !columns[i].tiedWithPrevious(row) {
				tieGroups[row]++
				break
			}
		}
	}
	return tieGroups
}

// tiedWithPrevious compares sort keys. It allows for the noise of arithmetic, but not for a task's tolerance.
func (c *column) tiedWithPrevious(row int) bool {
	if c.kind == asLabel {
		return c.cell(row).GetNull() == c.cell(row-1).GetNull() && c.text(row) == c.text(row-1)
	}
	v := c.keyed(c.kind)
	if v.keys[row] == v.keys[row-1] || !table.IsNumeric(c.typeName) {
		return v.keys[row] == v.keys[row-1]
	}
	a, b := v.numbers[row-1], v.numbers[row]
	return a.finite && b.finite && (!a.whole || !b.whole) && math.Abs(a.value-b.value) <= floatNoise*math.Abs(a.value)
}
