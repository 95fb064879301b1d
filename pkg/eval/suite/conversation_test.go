package suite

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

const everyKind = `
- {id: last, question: "And for 2023?", follows: BEST, sql: select 3, chart: Pie chart}
- {id: why, question: "Why?", expect: Decline, database: shop}
- id: best
  question: The best ones?
  follows: why
  expect: clarify
  clarification: By revenue, highest first.
  sql: select a from t order by a desc
- {id: plain, question: "How many?", expect: answer, sql: select 1, chart: number, database: shop}
`

func TestEveryKindOfTaskIsReadAndWrittenBack(t *testing.T) {
	s := mustLoad(t, write(t, "s.yaml", everyKind), Options{})
	wantEqual(t, &pb.Task{
		Id: "last", Question: "And for 2023?", References: []string{"select 3"}, Chart: pb.ChartPie, Follows: "best",
		ConversationId: "why",
		Conversation:   []*pb.EarlierQuestion{{Question: "Why?"}, {Question: "The best ones?\nBy revenue, highest first."}},
	}, s.Tasks[0].Task)
	wantEqual(t, []any{"shop", true, true, ""},
		[]any{s.Tasks[0].DB, s.Tasks[1].ExpectsRefusal(), s.Tasks[2].OrderInferred, s.Tasks[3].Expect})
	for _, name := range []string{"q.csv", "q.xlsx", "q.jsonl", "q.json", "q.yaml"} {
		export, err := s.Export(name)
		if err != nil {
			t.Fatal(err)
		}
		again := mustLoad(t, write(t, name, string(export.Files[0].Data)), Options{})
		for i, task := range s.Tasks {
			wantEqual(t, task.Task, again.Tasks[i].Task)
		}
		wantEqual(t, []any{s.Hash(), 0}, []any{again.Hash(), len(again.Warnings)})
	}
	for _, edit := range [][2]string{{"By revenue", "By count"}, {"follows: BEST", "follows: plain"},
		{"expect: Decline", "sql: select 1"}} {
		edited := mustLoad(t, write(t, "s.yaml", strings.Replace(everyKind, edit[0], edit[1], 1)), Options{})
		if edited.Hash() == s.Hash() {
			t.Errorf("%q leaves the hash as it was", edit)
		}
	}
}

func TestATableOfRefusalsNeedsNoSQL(t *testing.T) {
	for name, text := range map[string]string{
		"q.csv": "question,expect\nWhy?,decline\n", "q.jsonl": `{"question": "Why?", "expect": "decline"}`,
	} {
		s := mustLoad(t, write(t, name, text), Options{})
		export, err := s.Export("q.csv")
		if err != nil || !strings.HasSuffix(strings.TrimSpace(string(export.Files[0].Data)), "1,Why?,decline") {
			t.Errorf("%s is exported as %q, %v", name, export.Files[0].Data, err)
		}
	}
	s := mustLoad(t, write(t, "q.csv", "question,sql,expect\nWhy?,select 'sorry',decline\n"), Options{})
	if len(s.Tasks[0].References) > 0 || !strings.Contains(fmt.Sprint(s.Warnings), "is not used: 1") {
		t.Errorf("got %v and the warnings %q", s.Tasks[0], s.Warnings)
	}
}

func TestFaultsOfKindsAndConversationsNameTheirRow(t *testing.T) {
	for rows, want := range map[string]string{
		"a,Q,select 1,maybe,,,":                                 `row 2: expect is "maybe"; write one of answer, decline`,
		"a,Q,,declin,,,\nb,Q,select 1,,,a,":                     `row 2: expect is "declin"; did you mean "decline"?`,
		"a,Q,select 1,clarify,,,":                               "row 2: expect is clarify, so the task needs a clar",
		"a,Q,,clarify,By count.,,":                              "row 2: the task has no reference query",
		"a,Q,select 1,answer,By count.,,":                       "row 2: the task has a clarification, so expect must",
		"a,Q,select 1,,,,\nb,Q,select 1,,,nope,":                `row 3: follows: suite q has no task "nope"`,
		"a,Q,select 1,,,a,":                                     `row 2: follows "a", which leads back`,
		"a,Q,select 1,,,b,\nb,Q,select 1,,,a,":                  `row 3: follows "a", which leads back`,
		"a,Q,select 1,,,,x\nb,Q,select 1,,,a,y":                 `row 3: follows "a", which is on another database`,
		"a,Q,select 1,,,,\na,R,select 1,,,,\nb,Q,select 1,,,a,": `row 4: follows "a", but several tasks have that id`,
	} {
		_, err := Load(write(t, "q.csv", "id,question,sql,expect,clarification,follows,database\n"+rows+"\n"), Options{})
		if wantError(t, err, want); len(usererr.Split(err)) > 1 {
			t.Errorf("one mistake gave several faults: %v", err)
		}
	}
}

func TestASlipDoesNotLeaveItsColumnUnread(t *testing.T) {
	for _, c := range [][4]string{
		{"expect", "", "ask", "ask"}, {"expect", "", "refuse", "Unanswerable"}, {"expect", "sql", "ask user", "no answer"},
		{"expect", "", "should_decline", ""}, {"expect", "", "n/a", "out of scope"}, {"expect", "-", "skip", "-"},
		{"follows", "", "Q 11", ""}, {"follows", "-", "Q 11", "-"}, {"follows", "", "Who is our best client?", ""},
	} {
		text := fmt.Sprintf("id,question,sql,%s\nQ 1,Who is our best client?,select 1,%s\nQ 2,R,select 2,%s\n"+
			"Q 3,S,select 3,%s\n", c[0], c[1], c[2], c[3])
		_, err := Load(write(t, "q.csv", text), Options{})
		if !usererr.Is(err) || !strings.Contains(err.Error(), "row 3: "+c[0]) {
			t.Errorf("%q gave the error %v", c, err)
		}
	}
}

func TestNoListOfTasksLeavesOutTheFaultyOnes(t *testing.T) {
	_, err := Load(write(t, "q.csv", "id,question,sql,follows\na,Q,,\nb,R,select 1,nope\n"), Options{})
	if !strings.HasSuffix(fmt.Sprint(err), `has no task "nope"`) {
		t.Error(err)
	}
}

func TestColumnsThatHoldSomethingElseStayUnread(t *testing.T) {
	plain := mustLoad(t, write(t, "q.csv", "question,sql\nQ,select 1\nR,select 2\n"), Options{})
	for _, file := range [][2]string{
		{"q.csv", "question,sql,expect\nQ,select 1,42\nR,select 2,\n,,a footnote\n"},
		{"q.csv", "question,sql,expect,clarification\nQ,select 1,pass,See the wiki\nR,select 2,fail,\n"},
		{"q.csv", "question,sql,clarification\nQ,select 1,Asked by finance\nR,select 2,\n"},
		{"q.csv", "question,sql,expect\nQ,select 1,The answer is one row\nR,select 2,\n"},
		{"q.csv", "question,sql,expect\nQ,select 1,Alaska\nR,select 2,New York\n"},
		{"q.csv", "question,sql,follows\nQ,select 1,The rule of the finance team\nR,select 2,\n"},
		{"q.csv", "question,sql,follows\nQ,select 1,yes\nR,select 2,\n"},
		{"q.csv", "question,sql,follows\nQ,select 1,ISO-8601\nR,select 2,GAAP\n"},
		{"q.jsonl", `{"question": "Q", "sql": "select 1", "expect": [1, 2]} {"question": "R", "sql": "select 2"}`},
	} {
		s := mustLoad(t, write(t, file[0], file[1]), Options{})
		if s.Hash() != plain.Hash() || !strings.Contains(fmt.Sprint(s.Warnings), "columns that are not read") {
			t.Errorf("%q is read as %v, with the warnings %q", file[1], s.Tasks, s.Warnings)
		}
	}
}

func TestEmptyColumnsGiveNoWarning(t *testing.T) {
	const rows = "question,sql,expect,clarification,follows\nQ,select 1,,,\nR,select 2,,,1\n"
	s := mustLoad(t, write(t, "q.csv", rows), Options{})
	wantEqual(t, []any{"1", 0}, []any{s.Tasks[1].Follows, len(s.Warnings)})
}

func TestAFollowUpKeepsItsConversationThroughReviewsAndChoices(t *testing.T) {
	path := write(t, "s.yaml", everyKind, "s.yaml.review.yaml",
		"- {task: why, decision: reword, question: How so}\n- {task: best, decision: drop}\n")
	s := mustLoad(t, path, Options{})
	version, hash := s.Tasks[0].Version(), s.Hash()
	if err := s.ApplyReview(); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, []string{version, hash, "How so"},
		[]string{s.Tasks[0].Version(), s.Hash(), s.Tasks[0].Conversation[0].Question})
	s.RemoveDropped()
	if err := s.Select([]string{"last"}); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "why best", ids(&Suite{Tasks: s.Tasks[0].Earlier()}))

	s = mustLoad(t, path, Options{})
	for _, review := range []string{"- {task: why, decision: reword, question: How so}\n", ""} {
		if err := usererr.Join(os.WriteFile(s.ReviewPath(), []byte(review), 0o600), s.ApplyReview()); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, "Why?", s.Tasks[0].Conversation[0].Question)
}

func TestALongConversationIsCutToItsLatestQuestions(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("question,sql,follows\nQ1,select 1,\n")
	for n := 2; n <= 2000; n++ {
		fmt.Fprintf(&rows, "Q%d,select 1,%d\n", n, n-1)
	}
	last := mustLoad(t, write(t, "q.csv", rows.String()), Options{}).Tasks[1999]
	wantEqual(t, []any{"1", mostEarlier, "Q1980", "1980"},
		[]any{last.ConversationId, len(last.Conversation), last.Conversation[0].Question, last.Earlier()[0].Id})
}
