package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// write saves pairs of a name and a text in a new folder, and returns the first one's path.
func write(t testing.TB, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pairs[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, pairs[0])
}

func mustLoad(t testing.TB, name string, options Options) *Suite {
	t.Helper()
	s, err := Load(name, options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if !usererr.Is(err) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got the error %v, want one line for the user with %q", err, text)
	}
}

func wantEqual(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func ids(s *Suite) string {
	var all []string
	for _, task := range s.Tasks {
		all = append(all, task.Id)
	}
	return strings.Join(all, " ")
}

const everyKey = `
Name: shop
Rules:
  - Never round.
  - Revenue: paid only
tolerance: 0,01
database: shop
tables: [orders, "billing.*"]
twins: [shop_copy]
templates:
  - {keywords: ["Revenue | Выручка", month], sql: select 1}
TASKS:
  - &first
    ID: 007
    Question: How many?
    paraphrase: Сколько?
    hints: [One, Two]
    references: [SELECT 1;, SELECT 2]
    Chart: Line
    ordered: yes
    tags: a, b
  -
  - <<: *first
    ID:
    tolerance: 0
`

func TestYAML(t *testing.T) {
	s := mustLoad(t, write(t, "s.yaml", everyKey),
		Options{Rules: []string{write(t, "rules.txt", "\ufeffMore. \r\n\r\nLast.\r\n")}})
	first := &pb.Task{
		Id: "007", Question: "How many?", Paraphrases: []string{"Сколько?"}, Hints: "One\nTwo",
		References: []string{"SELECT 1", "SELECT 2"},
		Chart:      "line", Ordered: true, Tolerance: new(0.01), Tags: []string{"a", "b"},
	}
	second := proto.CloneOf(first)
	second.Id, second.Tolerance = "2", new(0.0)
	wantEqual(t, []*pb.Task{first, second}, []*pb.Task{s.Tasks[0].Task, s.Tasks[1].Task})
	wantEqual(t, "- Never round.\n- Revenue: paid only\nMore.\nLast.", s.Rules)
	wantEqual(t, []string{"orders", "billing.*"}, s.Tables)
	wantEqual(t, []string{"revenue|выручка", "month"}, s.Templates[0].Keywords)
	wantEqual(t, map[string][]string{"shop": {"shop_copy"}}, s.Twins)
	if s.Name != "shop" || s.BuiltIn || len(s.Setup) > 0 || s.Tasks[1].DB != "shop" {
		t.Errorf("got %+v", s)
	}
}

func TestPublicFormats(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       *pb.Task
	}{
		{
			"defog.csv", "db_name,query_category,query,question,instructions\nshop,order_by,\"SELECT {a, " +
				"b} FROM t GROUP BY {};SELECT 1;\",Which?,Use ILIKE\n",
			&pb.Task{Id: "1", Question: "Which?", Hints: "Use ILIKE", Ordered: true, Tags: []string{"order_by"},
				References: []string{
					"SELECT a FROM t GROUP BY a", "SELECT b FROM t GROUP BY b", "SELECT a, b FROM t GROUP BY a, b", "SELECT 1",
				}},
		},
		{
			"bird.json", `[{"question_id": 0, "db_id": "shop", "question": "Which?", "evidence": "a is b", "SQL": "SELECT 1", ` +
				`"difficulty": "simple"}]`,
			&pb.Task{Id: "0", Question: "Which?", Hints: "a is b", Tags: []string{"simple"}, References: []string{"SELECT 1"}},
		},
		{
			"spider.json", `[{"db_id": "shop", "query": "SELECT 1", "query_toks": ["SELECT", "1"], "question": "Which?", ` +
				`"sql": {"select": [false, [[3]]]}}]`,
			&pb.Task{Id: "1", Question: "Which?", References: []string{"SELECT 1"}},
		},
		{
			"layout.json", `{"database": "shop", "tolerance": 0.5, "tasks": [{"question": "Which?", "sql": "SELECT 1"}]}`,
			&pb.Task{Id: "1", Question: "Which?", References: []string{"SELECT 1"}, Tolerance: new(0.5)},
		},
	} {
		s := mustLoad(t, write(t, c.name, c.text), Options{})
		wantEqual(t, c.want, s.Tasks[0].Task)
		if len(s.Tasks) != 1 || s.Tasks[0].DB != "shop" || len(s.Warnings) > 0 {
			t.Errorf("%s: got %+v", c.name, s)
		}
	}
}

func TestIDs(t *testing.T) {
	s := mustLoad(t, write(t, "s.csv",
		"My questions\n\nid,question,sql,orderd\n,q,s\n,,\n\nx,q,s\nx,q,s\n,q,s\nx_2,q,s\n1,q,s\n"), Options{})
	wantEqual(t, "1_2 x x_3 4 x_2 1", ids(s))
	for _, want := range []string{`not read: "orderd"`, `row 8: repeated id "x"; this task is now "x_3"`} {
		if all := strings.Join(s.Warnings, "\n"); !strings.Contains(all, want) {
			t.Errorf("no %q in %q", want, all)
		}
	}
}

func TestRefusals(t *testing.T) {
	const task = "tasks:\n  - question: q\n    sql: s\n"
	for _, c := range [][3]string{
		{"s.yaml", task + "    orderd: true", `s.yaml, line 4: unknown key "orderd"; did you mean "ordered"?`},
		{"s.yaml", task + "rule: x", `line 4: unknown key "rule"; did you mean "rules"?`},
		{"s.yaml", task + "    query: other", "line 4: sql is given twice"},
		{"s.yaml", task + "    chart: map", `chart is "map"`},
		{"s.yaml", task + "    hints: in store #5", "line 4: # starts a comment"},
		{"s.yaml", task + "tolerance: 5", "line 4: tolerance is"},
		{"s.yaml", task + "templates: [{sql: s}]", "line 4: a template needs keywords"},
		{"s.yaml", task + "setup: absent.sql", "absent.sql"},
		{"s.yaml", task + "setup: SELECT 1;\ntwins: [other]", `no script for the twin "other"`},
		{"s.yaml", task + "database: a\ntwins: {b: [c]}", `line 5: no task uses the database "b"`},
		{"s.yaml", task + "database: postgres://u:p@h/d", "database takes a name"},
		{"s.yaml", "rules: x", "no tasks"},
		{"s.yaml", "", "no tasks"},
		{"s.csv", "question,sql\nq,s\n,s", "s.csv, row 3: the task has no question"},
		{"s.csv", "question,sql\nq,-- to do", "row 2: the task has no reference"},
		{"s.csv", "question,sql,ordered\nq,s,maybe", `row 2: ordered is "maybe"`},
		{"s.csv", "question,sql,tolerance\nq,s,NaN", "row 2: tolerance is"},
		{"s.csv", "question,sql\nq,SELECT {a", "row 2: a { in the reference is never closed"},
	} {
		_, err := Load(write(t, c[0], c[1]), Options{})
		wantError(t, err, c[2])
	}
	_, err := Load("sails-full", Options{})
	wantError(t, err, `did you mean "sales-full"?`)
}

func TestSelect(t *testing.T) {
	path := write(t, "s.csv",
		"id,question,sql,tags\n1,q,s,Easy\n2,q,s\n10,q,s\nT1,q,s,easy\nT2,q,s\nt2,q,s\n3-4,q,s\nmonthly,q,s\n")
	for choices, want := range map[string]string{
		"t1,MONTHLY,t1": "T1 monthly", "t2": "t2", "2-60": "2 10", "T1-T2": "T1 T2 t2", "3-4": "3-4",
		"tag:EASY,2.0": "1 2 T1",
	} {
		s := mustLoad(t, path, Options{})
		if err := s.Select(strings.Split(choices, ",")); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, want, ids(s))
	}
	for choice, want := range map[string]string{
		"montly": `no task "montly"; did you mean "monthly"?`, "20-30": `no task "20-30"`,
		"tag:hard": "its tags are: Easy, easy", "": `no task ""`,
	} {
		wantError(t, mustLoad(t, path, Options{}).Select([]string{choice}), want)
	}
}

func TestNumberColumnGivesIDs(t *testing.T) {
	s := mustLoad(t, write(t, "q.csv", "No.;Вопрос;SQL-запрос\n5;q;SELECT 1\n"), Options{})
	wantEqual(t, "5", s.Tasks[0].Id)
}
