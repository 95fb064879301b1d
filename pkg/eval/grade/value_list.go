package grade

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// listForm says how a cell lists its members: as text with a separator, or else as an array or a JSON array.
type listForm struct{ separator string }

// aggregatedList returns the form of an aggregate's list, or nil if the query orders it, also by sorting its input.
func (s *scope) aggregatedList(call *pg.FuncCall) *listForm {
	switch {
	case len(call.AggOrder) > 0 || len(call.Over.GetOrderClause()) > 0 || call.Over.GetName() != "" ||
		call.Over.GetRefname() != "" || s.readsSorted():
		return nil
	case len(call.Args) == 2:
		return joinedList(call.Args[0], call.Args[1])
	}
	return &listForm{}
}

// joinedList returns the form of members that are joined as text, or nil if they could not be told apart again.
func joinedList(members, separator *pg.Node) *listForm {
	for separator.GetTypeCast() != nil {
		separator = separator.GetTypeCast().Arg
	}
	text := separator.GetAConst().GetSval().GetSval()
	if text == "" {
		return nil
	}
	for _, constant := range syntax.All[*pg.A_Const](members) {
		if strings.Contains(constant.GetSval().GetSval(), text) {
			return nil
		}
	}
	return &listForm{text}
}

type listKey struct {
	column    *column
	form      listForm
	arrayType string
}

// members keys a column of lists so that the order of their members makes no difference. An array that is written as
// text takes its type from the other column.
func (c *comparison) members(lists, other *column, form listForm) *keyedColumn {
	key := listKey{lists, form, "_text"}
	if lists.kind == asLabel && other.isArray() {
		key.arrayType = other.typeName
	}
	if c.lists == nil {
		c.lists = map[listKey]*keyedColumn{}
	}
	if c.lists[key] != nil {
		return c.lists[key]
	}
	sorted := &pb.Table{Columns: []*pb.Column{{Type: "text"}}}
	for row := range lists.rows {
		cell := lists.cell(row)
		if !cell.GetNull() {
			cell = &pb.Cell{Text: form.sortMembers(lists.text(row), lists.typeName, key.arrayType)}
		}
		sorted.Rows = append(sorted.Rows, &pb.Row{Cells: []*pb.Cell{cell}})
	}
	kind := asLabel
	if form.separator == "" {
		kind = asNested
	}
	c.lists[key] = newResult(sorted).columns[0].keyed(kind)
	return c.lists[key]
}

// sortMembers returns a list with its members in order, an array as JSON. Any other text stays as it is.
func (f listForm) sortMembers(text, typeName, arrayType string) string {
	if f.separator != "" {
		members := strings.Split(text, f.separator)
		slices.SortFunc(members, func(a, b string) int {
			return cmp.Or(strings.Compare(table.NormalizeLabel(a), table.NormalizeLabel(b)), strings.Compare(a, b))
		})
		return strings.Join(members, f.separator)
	}
	value, ok := parseNested(text, typeName)
	if !ok && strings.HasPrefix(text, "{") {
		value, ok = parseNested(text, arrayType)
	}
	elements, isList := value.([]any)
	if !ok || !isList {
		return text
	}
	members := make([]string, len(elements))
	for i, element := range elements {
		var plain strings.Builder
		writeCanonical(&plain, element)
		members[i] = plain.String()
	}
	slices.Sort(members)
	sorted, _ := json.Marshal(members)
	return string(sorted)
}
