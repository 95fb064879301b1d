package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
)

const (
	threeTasks = "id,question,sql,db\n7,How many?,select 'gold',shop\n8,Which?,select 'gold',shop\n1,\"Who, " +
		"then?\",select 'gold',hr\n"
	// As BIRD's Mini-Dev does, it repeats an id.
	repeatedTasks = "id,question,sql,db\n5,How many?,s,shop\n6,Which?,s,shop\n5,Who?,s,shop\n9,Which?,s,hr\n"
)

// answersTo returns each answer as its task's id and its query.
func answersTo(t *testing.T, tasks, name, text string) (string, error) {
	t.Helper()
	s := mustLoad(t, write(t, "s.csv", tasks), Options{})
	answers, err := s.ReadAnswers(write(t, name, text))
	var pairs []string
	for _, answer := range answers {
		pairs = append(pairs, s.Tasks[answer.Task].Id+"="+answer.SQL)
	}
	return strings.Join(pairs, " | "), err
}

func TestEveryFormOfAnswersReadsAlike(t *testing.T) {
	book, err := sheet.Encode("a.xlsx",
		[][]string{{"Model answers"}, {"Task", "SQL"}, {"7", "select 1; {2}"}, {"8"}, {"1", "select 3"}})
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"a.xlsx": string(book),
		"lines.jsonl": `{"task": 7, "sql": "select 1; {2}"} {"task": "8", "sql": null, "kind": "x"} {"task": 1.0, ` +
			`"sql": "select 3"}`,
		"russian.csv": "No.;SQL-запрос\n7;\"select 1; {2}\"\n8;\n1;select 3\n",
		"gold.csv":    "Task ID,query,generated_query\n7,select 0,select 1; {2}\n8,select 0,\n1,select 0,select 3",
		"named.csv":   "id,gold_sql,sql,error\n7,select 0,select 1; {2},\n8,select 0,,near: select x\n1,select 0,select 3",
		"prose.csv":   "id,answer,sql,query_time\n7,Five,select 1; {2},0.1\n8,None,,0\n1,Ann,select 3,0.2",
		"reply.csv":   "id,reference,prediction\n7,select 0,select 1; {2}\n8,select 0,\n1,select 0,select 3",
		"defog.csv": "question,query,generated_query\nhow  many?,select 0,select 1; {2}\nWhich?,select 0,\n\"Who, " +
			"then?\",select 0,select 3",
		"in-order.csv": "db_id,sql\nshop,select 1; {2}\nshop,\nhr,select 3\n",
		"spider.txt":   "\ufeffselect 1; {2}\tshop\r\n\r\nselect 3\thr\r\n",
		"list.json":    `["select 1; {2}", null, "select 3"]`,
		"ids.json":     `{"7": "select 1; {2}", "8": "", "1": "select 3"}`,
		"zero.json":    `{"0": "select 1; {2}", "1": "", "2": "select 3"}`,
		"bird.json":    `{"0": "select 1; {2}\t----- bird -----\tshop", "1": 0, "2": "select 3\t----- bird -----\thr"}`,
	} {
		if got, err := answersTo(t, threeTasks, name, text); err != nil || got != "7=select 1; {2} | 8= | 1=select 3" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAnswersFindTheirOwnTask(t *testing.T) {
	for _, c := range [][4]string{
		{threeTasks, "a.json", `{"1": "select 2\t----- bird -----\tshop"}`, "8=select 2"},
		{threeTasks, "a.json", `{"task": "1", "sql": "select 2"}`, "1=select 2"},
		{threeTasks, "a.txt", "I cannot.\nselect 1\n\nselect 2\n", "7=I cannot. | 8=select 1 | 1=select 2"},
		{threeTasks, "a.csv", "task,sql\n7,a\n7,b", "7=a | 7=b"},
		{threeTasks, "a.csv", "task,sql,kind\n7,a,refused: select into", "7=a"},
		{threeTasks, "a.csv", "task,sql,kind\n7,a,select too much" + strings.Repeat("\n8,b,", 5),
			"7=a" + strings.Repeat(" | 8=b", 5)},
		{threeTasks, "a.csv", "prompt,sql\nWhich?,a\nHow many?,b", "8=a | 7=b"},
		{threeTasks, "a.csv", "asked,sql\nWhich?,a\nHow many?,b", "8=a | 7=b"},
		{threeTasks, "a.csv", "task,sql\nWhich?,a\nHow many?,b", "8=a | 7=b"},
		{threeTasks, "a.csv", "query,response\nWhich?,select 1\nHow many?,b", "8=select 1 | 7=b"},
		{threeTasks, "a.jsonl", `{"input": "Which?", "output": "select 1"}`, "8=select 1"},
		{threeTasks, "a.json", `{"Which?": "a", "How many?": "b"}`, "8=a | 7=b"},
		{threeTasks, "a.csv", "task,sql,seconds\n8,a,2\n,,Total 2", "8=a"},
		{repeatedTasks, "a.csv", "task,sql\n5,a\n6,b\n5,c", "5=a | 6=b | 5_2=c"},
		{repeatedTasks, "a.csv", "task,sql\n5,a\n5,b\n5_2,c", "5=a | 5=b | 5_2=c"},
		{repeatedTasks, "a.csv", "task,sql\n5,a", "5=a"},
		{repeatedTasks, "a.csv", "task,question,sql\n5,Who?,a\n5,How many?,b", "5_2=a | 5=b"},
		{repeatedTasks, "a.csv", "question,sql\nWhich?,a\nWhich?,b", "6=a | 9=b"},
		{repeatedTasks, "a.csv", "question,db_name,sql\nWhich?,hr,a", "9=a"},
	} {
		if got, err := answersTo(t, c[0], c[1], c[2]); err != nil || got != c[3] {
			t.Errorf("%q: got %s, %v; want %s", c[2], got, err, c[3])
		}
	}
}

func TestAnswersInDoubtAreRefused(t *testing.T) {
	const which = "which column holds the answers: "
	for _, c := range [][4]string{
		{threeTasks, "a.csv", "id,SQL,gpt4\n7,select 0,select 1", which + `"SQL", "gpt4"?`},
		{threeTasks, "a.csv", "id,sql,query\n7,select 0,select 1", which + `"sql", "query"?`},
		{threeTasks, "a.csv", "id,sql,response\n7,select 0,Sure: ```sql select 1```", which + `"sql", "response"?`},
		{threeTasks, "a.csv", "id,sql,model_output\n7,select 0,", which + `"sql", "model_output"?`},
		{threeTasks, "a.csv", "id,pred_sql,generated_sql\n7,select 0,select 1", which + `"pred_sql", "generated_sql"?`},
		{threeTasks, "a.json", `[{"id": 7, "SQL": "select 0", "result": {"sql": "select 1"}}]`, which + `"SQL", "result"?`},
		{threeTasks, "a.json", `[{"id": 7, "SQL": "select 0", "output": {"sql": "select 1"}}]`, which + `"SQL", "output"?`},
		{threeTasks, "a.csv", "id,gold_sql\n7,select 0", `no column holds answers among "gold_sql"`},
		{threeTasks, "a.json", `[{"id": 7, "sql": ["select 1", "select 2"]}]`, `"sql" has two values`},
		{threeTasks, "a.json", `[{"id": 7, "pred_sql": {"sql": "select 1"}}]`, `"pred_sql" has two values`},
		{threeTasks, "a.csv", "idx,pred_sql\n2,a\n1,b\n0,c", `by the column "idx", the rows are not in the order`},
		{threeTasks, "a.csv", ",sql\n1,a\n0,b\n2,c", `by the column "", the rows are not in the order`},
		{threeTasks, "a.csv", "case,sql\n1,a\n7,b\n8,c", `by the column "case"`},
		{threeTasks, "a.csv", "prompt,sql\nWhich?,a\nWhy?,c", `row 3: no task of suite s asks "Why?"`},
		{threeTasks, "a.jsonl", numbered(1000, `{"task": 7, "sql": "a", "k%d": 1}`), "limit of 1000 columns"},
		{threeTasks, "a.csv", "task,sql\n,select 1", "a.csv, row 2: the answer names no task"},
		{threeTasks, "a.csv", "question,sql\nWhy?,select 1", `row 2: no task of suite s asks "Why?"`},
		{
			threeTasks, "a.csv", "id,question,sql\n1,Which?,select 1", "row 2: the id is task 1's, but the question is task 8's",
		},
		{threeTasks, "a.txt", "select 1\nselect 2\n", "2 queries for the suite's 3 tasks"},
		{threeTasks, "a.json", `{"3": "select 1\t----- bird -----\tshop"}`, `key "3": suite s has no task "3"`},
		{"id,question,sql\n1,a,s\n0,b,s", "a.json", `{"0": "select 1", "1": "select 2"}`, "ids or their positions"},
		{repeatedTasks, "a.csv", "task,sql\n5,a\n5,b\n5,c", "3 answers name 2 tasks alike; " +
			"give each the id of its own task (5, 5_2)"},
		{repeatedTasks, "a.csv", "question,sql\nWhich?,a", "2 tasks alike"},
	} {
		_, err := answersTo(t, c[0], c[1], c[2])
		wantError(t, err, c[3])
	}
}

func TestEveryFaultOfASuiteIsListed(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"s.yaml": {
			"tolerance: 5\ntasks:\n- {question: q, sql: s, orderd: y, tgas: x}\n- {sql: s, chart: map}\ntemplates: [{sql: " +
				"s}]\nrule: x",
			[]string{
				`"rule"`, "line 5: a template", "line 1: tolerance", `"orderd"`, `"tgas"`, "line 4: the task has no", `"map"`,
			},
		},
		"s.jsonl": {
			`{"question": "q"}` + "\n" + `{"question": "q", "sql": [[1]]}` + "\n" + `{"question": "", "sql": "s"}`,
			[]string{"line 1: no column", "line 2: \"sql\" must be text", "line 3: the task has no question"},
		},
		"s.csv": {"question,sql\nq,a,b\nq,s\nq,\"s", []string{"row 2: 3 cells", "row 4: cell 2 opens a quote"}},
	} {
		_, err := Load(write(t, name, c.text), Options{})
		faults := usererr.Split(err)
		if len(faults) != len(c.want) {
			t.Fatalf("%s: got %v", name, err)
		}
		for i, want := range c.want {
			wantError(t, faults[i], want)
		}
	}
}

func TestAQuestionInAFileIsNoAnswer(t *testing.T) {
	s := mustLoad(t, write(t, "s.csv", threeTasks), Options{})
	answers, err := s.ReadAnswers(write(t, "a.json", `{"7": {"decline": "no"}, "8": {"ask": "Which?"}, "1": "select 3"}`))
	if err != nil || len(answers) != 3 || answers[1].SQL != "" || answers[1].Decline != nil ||
		!strings.Contains(fmt.Sprint(s.Warnings), `counts as no answer: key "8"`) {
		t.Errorf("got %v, %v and the warnings %q", answers, err, s.Warnings)
	}
}

func TestRefusalsAndReportedFiguresAreRead(t *testing.T) {
	const refusal = "7=select 1 | 8 declines no data | 1=select 3"
	for name, c := range map[string]struct{ text, want string }{
		"column.csv": {"task,sql,decline\n7,select 1,false\n8,,no data\n1,select 3,\n", refusal},
		"cell.csv":   {"task,sql\n7,select 1\n8,\"{\"\"decline\"\": \"\"no data\"\"}\"\n1,select 3\n", refusal},
		"rows.jsonl": {`{"task":7,"sql":"select 1"} {"task":8,"decline":"no data"} {"task":1,"sql":"select 3"}`, refusal},
		"nested.jsonl": {
			`{"task":7,"sql":"select 1"} {"task":8,"sql":{"decline":"no data"}} {"task":1,"sql":"select 3"}`, refusal,
		},
		"keys.json": {`{"7": "select 1", "8": {"decline": "no data"}, "1": "select 3"}`, refusal},
		"list.json": {`["select 1", {"decline": "no data"}, "select 3"]`, refusal},
		"lines.sql": {"select 1\n{\"decline\": \"no data\"}\nselect 3\n", refusal},
		"prose.csv": {
			"task,sql\n7,select 'I cannot say'\n8,With these tables I cannot answer.\n1,Sorry.\n",
			"7=select 'I cannot say' | 8 declines With these tables I cannot answer. | 1=Sorry.",
		},
		"hedge.csv":  {"task,sql,decline\n7,select 1,yes\n8,Sorry.,yes\n", "7=select 1 | 8 declines "},
		"always.csv": {"task,decline\n7,yes\n8,no data\n", "7 declines  | 8 declines no data"},
		"figures.csv": {
			"task,sql,prompt_tokens,completion_tokens,cost_usd,latency_ms\n7,select 1,10,5,$0.5,1500\n8,select 2,n/a,-1,,\n",
			"7=select 1 15 tokens $0.5 1.5s | 8=select 2",
		},
		"empty.csv": {"task,sql,output_tokens\n7,select 1,\n", "7=select 1"},
		"defog.csv": {
			"task,generated_query,tokens_used,latency_seconds\n7,select 1,40,2\n", "7=select 1 at least 40 tokens 2s",
		},
		"usage.jsonl": {
			`{"task":7,"sql":"select 1","usage":{"inputTokens":3,"outputTokens":4,"total_tokens":9}}`, "7=select 1 9 tokens",
		},
	} {
		s := mustLoad(t, write(t, "s.csv", threeTasks), Options{})
		answers, err := s.ReadAnswers(write(t, name, c.text))
		var got []string
		for _, answer := range answers {
			text := s.Tasks[answer.Task].Id + "=" + answer.SQL
			if answer.Decline != nil {
				text = s.Tasks[answer.Task].Id + answer.SQL + " declines " + *answer.Decline
			}
			usage := answer.Reported.Usage()
			if usage.GetTokensUnknown() {
				text += " at least"
			}
			if usage.GetSelfReported() {
				text += fmt.Sprint(" ", usage.Tokens(), " tokens")
			}
			if usage.CostKnown() {
				text += fmt.Sprint(" $", usage.GetCostUsd())
			}
			if took, known := answer.Reported.Time(); known {
				text += " " + took.String()
			}
			got = append(got, text)
		}
		if err != nil || strings.Join(got, " | ") != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
