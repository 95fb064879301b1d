package suite

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/sortorder"
)

// orderedCategory is how Defog marks a task whose row order is graded.
const orderedCategory = "order_by"

// InferOrder sets Ordered and OrderInferred if the question or a paraphrase asks for an order and a reference has one,
// and otherwise clears them. It leaves alone a task that says whether it is ordered. Call it again after changing a
// task's wording or references.
func (t *Task) InferOrder() {
	if t.givenOrder() != nil {
		return
	}
	asks := func(question string) bool { return sortorder.Read(t.WithClarification(question), t.Hints).Keys > 0 }
	// The cheapest test comes first.
	t.Ordered = slices.ContainsFunc(t.References, maySort) &&
		(asks(t.Question) || slices.ContainsFunc(t.Paraphrases, asks)) && slices.ContainsFunc(t.References, sorts)
	t.OrderInferred = t.Ordered
}

func maySort(sql string) bool {
	sql = strings.ToLower(sql)
	return strings.Contains(sql, "order") && strings.Count(sql, "by") > strings.Count(sql, "group by")
}

// sorts reports whether a query ends in ORDER BY.
func sorts(sql string) bool {
	tree, err := syntax.ParseJSON(sql)
	return err == nil && gjson.Get(tree, "stmts.0.stmt.SelectStmt.sortClause").Exists()
}

// givenOrder returns what a file must say under "ordered" to load as this task, or nil if nothing.
func (t *Task) givenOrder() *bool {
	if t.orderGiven || t.Ordered && !t.OrderInferred {
		return &t.Ordered
	}
	return nil
}
