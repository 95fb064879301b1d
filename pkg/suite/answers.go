package suite

import "github.com/masbench/masbench/pkg/sheet"

// Answer is a query that was made elsewhere for a task.
type Answer struct {
	Task string
	// Empty when no query was given, which is a wrong answer and not a fault of the file.
	SQL string
	// The file and row, for messages.
	Place string
}

// ReadAnswers reads a table with a task and an sql in each row.
func ReadAnswers(path string) ([]Answer, error) {
	table, err := sheet.Read(path, []sheet.Column{
		{Name: "task", Required: true, Also: []string{"task_id", "question_id", "instance_id", "qid", "id", "no", "номер"}},
		// Other harnesses keep the reference in "sql" or "query", beside the answer.
		{Name: "sql", Required: true, Prefer: []string{"predicted_sql", "pred_sql", "generated_sql", "generated_query"},
			Also: []string{"sql_query", "query", "prediction", "answer", "запрос", "sql_запрос"}},
	})
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(table.Rows))
	for i, row := range table.Rows {
		answers[i] = Answer{Task: row.Text("task"), SQL: plainSpaces(row.Text("sql")), Place: row.Place}
		if answers[i].Task == "" {
			return nil, row.Errorf("the answer names no task")
		}
	}
	return answers, nil
}
