package suite

import (
	"slices"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

const expectAnswer = "answer"

var expectWords = []string{expectAnswer, pb.ExpectDecline, pb.ExpectClarify}

// readExpect sets the kind of reply that a task expects, and its clarification.
func readExpect(row sheet.Row, task *pb.Task) (err error) {
	if row.Text("expect") != "" {
		if task.Expect, err = oneOf(row, "expect", expectWords); err != nil {
			return err
		} else if task.Expect == expectAnswer {
			task.Expect = ""
		}
	}
	switch task.Clarification = row.Text("clarification"); {
	case task.Expect == pb.ExpectClarify && task.Clarification == "":
		return row.Errorf("expect is clarify, so the task needs a clarification: what the user replies when asked")
	case task.Expect != pb.ExpectClarify && task.Clarification != "":
		return row.Errorf("the task has a clarification, so expect must be clarify")
	}
	return nil
}

// parseTasks reads a table of tasks. A column called expect, clarification or follows is left unread if it plainly
// holds something else, as it may in a file that was not written for masbench.
func parseTasks(path string, data []byte) (*sheet.Table, error) {
	with := func(change func(*sheet.Column)) []sheet.Column {
		columns := taskColumns()
		for i := range columns {
			if slices.Contains([]string{"expect", "clarification", "follows"}, columns[i].Name) {
				change(&columns[i])
			}
		}
		return columns
	}
	table, err := sheet.Parse(path, data, with(func(c *sheet.Column) { c.Many = true }))
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row sheet.Row) bool { return row.Fault != nil })
	expect, follows := filledCells(rows, "expect"), filledCells(rows, "follows")
	clarifications := filledCells(rows, "clarification")
	if len(expect)+len(follows)+len(clarifications) == 0 {
		return table, nil
	}
	otherExpect := isOtherExpect(rows, expect)
	unread := map[string]bool{
		"expect": otherExpect, "follows": isOtherFollows(rows, follows),
		"clarification": len(clarifications) > 0 && (otherExpect || len(expect) == 0),
	}
	return sheet.Parse(path, data, with(func(c *sheet.Column) { c.Unread = unread[c.Name] }))
}

func filledCells(rows []sheet.Row, column string) (cells []string) {
	for _, row := range rows {
		if text := row.Text(column); text != "" {
			cells = append(cells, text)
		}
	}
	return cells
}

// isOtherExpect reports whether every question has a reference, and no cell is near to a kind of reply. One lone word
// is more likely a mistake.
func isOtherExpect(rows []sheet.Row, cells []string) bool {
	needsIt := func(row sheet.Row) bool { return row.Text("question") != "" && row.Text("sql") == "" }
	nearKind := func(cell string) bool { return sheet.Suggest(cell, expectWords) != "" }
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	return (len(cells) > 1 || len(cells) == 1 && strings.ContainsFunc(cells[0], notLetter)) &&
		!slices.ContainsFunc(rows, needsIt) && !slices.ContainsFunc(cells, nearKind)
}

// isOtherFollows reports whether no cell is a task's id, and they are not just mistyped: every row has one, or some are
// prose or yes and no.
func isOtherFollows(rows []sheet.Row, cells []string) bool {
	ids := map[string]bool{}
	for i, row := range rows {
		ids[looseID(idOrNumber(row.Text("id"), i+1))] = true
	}
	notID := func(cell string) bool {
		_, isBool := sheet.ParseBool(cell)
		return strings.ContainsFunc(cell, unicode.IsSpace) || isBool && !strings.ContainsFunc(cell, unicode.IsDigit)
	}
	return !slices.ContainsFunc(cells, func(cell string) bool { return ids[looseID(cell)] }) &&
		(len(cells) == len(rows) && len(rows) > 1 || slices.ContainsFunc(cells, notID))
}
