package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

// The normalized titles of a table of answers.
var (
	idNames       = []string{"task", "taskid", "questionid", "instanceid", "qid", "id", "no", "номер"}
	questionNames = []string{"question", "questiontext", "вопрос"}
	databaseNames = []string{"database", "db", "dbname", "dbid"}
	// queryNames may title either the answers or, in other tools' files, the references.
	queryNames = []string{"sql", "sqlquery", "query", "запрос", "sqlзапрос"}
	// predictedNames are the usual titles of answers. One of them alone makes a row the header.
	predictedNames = []string{"predictedsql", "predsql", "generatedsql", "generatedquery", "predictedquery"}
)

// answerColumns reads every column. The names serve to find the header; chooseColumn finds the answers.
func answerColumns() []sheet.Column {
	return []sheet.Column{
		{Name: "other", Also: questionTitles, Match: func(name string) bool { return !suggestsQueries(name) }},
		{Name: "task", Also: idNames[1:]},
		{Name: "question", Also: questionNames[1:]},
		{Name: "database", Also: databaseNames[1:]},
		{Name: "sql", Also: slices.Concat(queryNames[1:], predictedNames, declineNames), Required: true,
			Match: suggestsQueries},
		{Name: "nested", Nested: true, Match: func(string) bool { return false }},
	}
}

func suggestsQueries(name string) bool {
	return strings.Contains(name, "sql") || strings.Contains(name, "query") || slices.Contains(queryNames, name) ||
		suggestsReplies(name) || slices.Contains(declineNames, name)
}

func namesTask(title string) bool {
	return slices.Contains(idNames, sheet.NormalizeName(title)) ||
		slices.Contains(questionNames, sheet.NormalizeName(title))
}

// readTable reads a table whose rows name their tasks, or else one that has a row for each task.
func (r *answerReader) readTable(data []byte) error {
	table, err := sheet.Parse(r.path, data, answerColumns())
	if err != nil {
		return err
	}
	r.Warnings = append(r.Warnings, table.Warnings...)
	rows := slices.DeleteFunc(table.Rows, func(row sheet.Row) bool { return r.faults.Add(row.Fault) })
	if len(rows) == 0 {
		return nil
	}
	columns, questions := r.profileColumns(table.Titles, rows), &column{}
	details := slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !describesAnswer(c) })
	columns = slices.DeleteFunc(columns, describesAnswer)
	named := slices.ContainsFunc(table.Titles, namesTask)
	for _, c := range columns {
		// Where nothing else names the tasks, even one question counts for more than the order of the rows.
		if (c.holdsQuestions() || !named && c.withQuery == 0) && c.questions > questions.questions {
			questions = c
		}
	}
	columns = slices.DeleteFunc(columns, func(c *column) bool { return c == questions || c.holdsQuestions() })
	answers, err := r.chooseColumn(columns, len(rows))
	if err != nil && declinesAll(details, len(rows)) || r.faults.Add(err) {
		answers = &column{} // The rows may have faults of their own.
	} else if len(columns) > 1 || len(table.Titles) > 2 || !slices.Contains(queryNames, answers.name) {
		r.noteColumn(answers, columns, len(rows))
	}
	if named = named || questions.filled > 0; !named {
		r.faults.Add(r.checkOrder(columns, table.Titles))
	}
	for i, row := range rows {
		e := entry{id: row.Text("task"), question: cmp.Or(row.Text("question"), questions.at(i).text),
			database: row.Text("database"), sql: answers.at(i).text, place: row.Place}
		for _, c := range details {
			e.describe(c, c.at(i).text)
		}
		switch {
		case answers.at(i).several && refusalIn(e.sql) == nil:
			r.faults.Add(row.Errorf("%s has two values or nested ones; keep one query, as text", answers))
		case !named || e.id != "" || e.question != "":
			r.entries = append(r.entries, e)
		case e.sql != "" || e.decline != nil: // Without them the row is a side note, such as a total.
			r.faults.Add(row.Errorf("the answer names no task"))
		}
	}
	return nil
}

// checkOrder refuses a table that names no tasks if its first column shows that the rows are not in the suite's order.
func (r *answerReader) checkOrder(columns []*column, titles []string) error {
	first := slices.IndexFunc(columns, func(c *column) bool { return c.name == "" && c.filled == len(r.Tasks) })
	if first < 0 {
		first = slices.IndexFunc(columns, func(c *column) bool { return c.title == titles[0] })
	}
	if first < 0 || columns[first].filled != len(r.Tasks) {
		return nil
	}
	for _, find := range []func(string) (int, bool){r.position, r.lookUp} {
		var tasks []int
		for _, field := range columns[first].fields {
			if task, ok := find(field.text); ok {
				tasks = append(tasks, task)
			}
		}
		inOrder := slices.IsSorted(tasks)
		if slices.Sort(tasks); !inOrder && len(slices.Compact(tasks)) == len(r.Tasks) {
			return usererr.New(`%s: by the column %s, the rows are not in the order of the suite's tasks; `+
				`sort them, or give each its task's id under "task"`, r.path, columns[first])
		}
	}
	return nil
}
