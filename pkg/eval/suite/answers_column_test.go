package suite

import (
	"strings"
	"testing"
)

const shorthandTasks = "question,query,instructions,remark\n" +
	"Who?,\"select {a, b} from t; select 2\",Give a name,Checked by hand\nWhen?,select c from t,,\n"

// besideGold returns a file with that suite's references under "query", and one more column.
func besideGold(title, value string) string {
	return "question,query," + title + "\nWho?,\"select {a, b} from t; select 2\"," + value +
		"\nWhen?,SELECT c  FROM t;," + value + "\n"
}

func TestReferencesAreNotGradedBesideAnotherColumnOfQueries(t *testing.T) {
	for _, title := range []string{
		"deepseek-reasoner", "prompt_v2_sql", "pred_with_evidence", "message", "corrected_sql", "with_gold_schema",
		"text", "remark", "nested", "",
	} {
		got, err := answersTo(t, shorthandTasks, "a.csv", besideGold(title+",n", "select 9,1"))
		if err != nil || got != "1=select 9 | 2=select 9" {
			t.Errorf("%q: got %s, %v", title, got, err)
		}
	}
}

func TestReferencesAreNotGradedBesideWhatMayBeTheAnswers(t *testing.T) {
	for _, c := range [][2]string{
		{"response", "\"" + strings.Repeat("Let me think. ", 500) + "\n```sql\nselect 9\n```\""},
		{"remark", "<think>Hmm.</think> select 9"},
		{"gpt4", "I cannot answer."},
		{"gpt4", ""},
		{"gpt4", "select c from t"},
		{"output", "ERROR"},
		{"correct_sql", "select 9"},
	} {
		_, err := answersTo(t, shorthandTasks, "a.csv", besideGold(c[0], c[1]))
		wantError(t, err, `which column holds the answers: "query", "`+c[0]+
			`"? The suite's own references are in "query"`)
	}
	for _, value := range []string{"null", `{"error": "no reply"}`, `["select 8", "select 9"]`} {
		_, err := answersTo(t, shorthandTasks, "a.json", `[{"id": 2, "SQL": "select c from t", "gpt4": `+value+`}]`)
		wantError(t, err, `which column holds the answers: "SQL", "gpt4"?`)
	}
}

func TestWhatWasChosenIsSaid(t *testing.T) {
	const copied = "2 of 2 answers are the suite's own references, letter for letter"
	const inOrder = "it names no tasks, so its answers go to the suite's tasks in order"
	for text, want := range map[string]string{
		"task,sql\n1,select 1\n2,select 2 + 2":          "",
		"task,sql\n1,select 2\n2,select c from t":       copied,
		"task,sql\n1,select 2\n2,select c from t\n2,no": "2 of 3" + copied[len("2 of 2"):],
		"task,sql,why\n1,select 1,It is so":             `the answers are read from "sql"`,
		"task,response\n1,select 1":                     `the answers are read from "response"`,
		"idx,pred_sql\n0,select 1\n1,":                  `the answers are read from "pred_sql" | ` + inOrder,
		"select 1\nselect 3":                            inOrder,
		shorthandTasks:                                  `the answers are read from "query" | ` + copied,
		besideGold("model,seconds", "gpt-4,1.5"):        `the answers are read from "query" | ` + copied,
		besideGold("gpt4", "select 9"):                  `the answers are read from "gpt4", not from "query"`,
	} {
		s, path := mustLoad(t, write(t, "s.csv", shorthandTasks), Options{}), write(t, "a.txt", text)
		s.Warnings = nil
		_, err := s.ReadAnswers(path)
		got := strings.ReplaceAll(strings.Join(append(s.Notes, s.Warnings...), " | "), path+": ", "")
		if err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}
