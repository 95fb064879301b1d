package suite

import (
	"regexp"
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

// kindWord matches what people write for a kind of reply.
var kindWord = regexp.MustCompile(
	`(?i)declin|refus|clarif|answer|ambig|abstain|reject|(^|[\W_])(ask(s|ed|ing)?|sql|query)($|[\W_])`)

// isSentence reports whether a cell is too long for a label.
func isSentence(cell string) bool { return len(strings.Fields(cell)) > 3 }

// fillsColumn reports whether there are several questions and as many cells, not counting marks such as "-".
func fillsColumn(rows []sheet.Row, cells []string) bool {
	questions := len(filledCells(rows, "question"))
	isMark := func(cell string) bool { return sheet.NormalizeName(cell) == "" }
	return questions > 1 && len(cells) >= questions && !slices.ContainsFunc(cells, isMark)
}

// isOtherExpect reports whether every question has a reference, and the cells are expected values or sentences. A word
// or two that only some rows have is more likely meant as a kind of reply.
func isOtherExpect(rows []sheet.Row, cells []string) bool {
	if slices.ContainsFunc(rows, func(row sheet.Row) bool { return row.Text("question") != "" && row.Text("sql") == "" }) {
		return false
	}
	var values, kinds int
	labels := map[string]bool{}
	for _, cell := range cells {
		switch {
		case sheet.Suggest(cell, expectWords) != "":
			return false
		case isSentence(cell) || strings.ContainsAny(cell, "0123456789[{|,;="):
			values++
		case kindWord.MatchString(cell):
			kinds++
		default:
			labels[strings.ToLower(cell)] = true
		}
	}
	return values > kinds || kinds == 0 && (len(labels) > 2 || fillsColumn(rows, cells))
}

// isOtherFollows reports whether no cell names a task, and they are not just mistyped: every row has one, all are yes
// or no, or one is a sentence with more words than any id.
func isOtherFollows(rows []sheet.Row, cells []string) bool {
	names, idWords := map[string]bool{}, 0
	for i, row := range rows {
		id := idOrNumber(row.Text("id"), i+1)
		names[looseID(id)], names[looseID(row.Text("question"))] = true, true
		idWords = max(idWords, len(strings.Fields(id)))
	}
	isProse := func(cell string) bool { return isSentence(cell) && len(strings.Fields(cell)) > idWords }
	notYesOrNo := func(cell string) bool {
		_, isBool := sheet.ParseBool(cell)
		return !isBool || strings.ContainsFunc(cell, unicode.IsDigit)
	}
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return names[looseID(cell)] }) &&
		(fillsColumn(rows, cells) || !slices.ContainsFunc(cells, notYesOrNo) || slices.ContainsFunc(cells, isProse))
}
