package main

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/pkg/testenv/natstest"
)

// newCasesShell returns a shell in a copy of testdata/cases, on servers that are already up.
func newCasesShell(t *testing.T, env ...string) *shell {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/cases")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return &shell{t: t, env: append(env, "NATS_URL="+natstest.Start(t), "RESULTS_URL="+testenv.Postgres(t))}
}

// eachCase runs each command line as a test of its own, and wants its exit status and the texts.
func (s *shell) eachCase(t *testing.T, status int, cases map[string][]string) {
	for line, texts := range cases {
		t.Run(line, func(t *testing.T) {
			(&shell{t: t, env: s.env}).start(strings.Fields(line)...).exits(status).prints(texts...)
		})
	}
}

const gradePlayers = "grade --suite players.json --setup players.sql --answers "

func TestAnswersAsOtherToolsSaveThem(t *testing.T) {
	s := newCasesShell(t)
	s.write("twice.csv", "id,question,sql\n137,How many?,select 1\n137,How many more?,select 2\n")
	s.write("twice-answers.csv", "task,sql\n137,select 0 + 1\n137,select 0 + 2\n")
	s.write("first.csv", "task,sql\n701,select 5\n")
	s.write("reasoner.csv", "prompt,query,deepseek-reasoner\nTop score?,select max(score) from player,select 999\n")
	s.eachCase(t, 0, map[string][]string{
		gradePlayers + "reasoner.csv": {"0 of 2", `read from "deepseek-reasoner", not from "query"`},
		gradePlayers + "players.json": {"2 of 2", "the suite's own references"},

		gradePlayers + "answers-beside-gold.json": {"0 of 2", `read from "predicted_query", not from "SQL"`},
		gradePlayers + "answers-partial.csv":      {"1 of 2 tasks right, and 1 with no answer."},
		gradePlayers + "answers-bird.json":        {"2 of 2"},
		gradePlayers + "answers-spider.txt":       {"2 of 2"},
		gradePlayers + "answers-defog.csv":        {"2 of 2", `read from "generated_query"`},

		gradePlayers + "answers-partial.csv --answers first.csv": {"2 of 2 answers right."},
		"grade --suite twice.csv --setup players.sql --answers twice-answers.csv " +
			"--json": {`{"task":"137_2","correct":true`, "2 of 2"},
	})
}

func TestEveryFaultIsListedInOnePass(t *testing.T) {
	s := newCasesShell(t)
	s.write("mixed.csv", "question,sql,chart\n,select 1\nb,select nope\nc,select 1,map\nd,select 1, 2, 3\ne,select 1\n")
	s.write("answers.csv", "task,sql\n1,select 1\n2,select 2 - 1\n3,select 1\n")
	s.write("two.csv", "question,sql,db\na,select 1,a\nb,select 1,b\n")
	s.write("dbs/a.sql", "create table t (n integr);")
	s.write("dbs/b.sql", "create table t (n txet);")
	s.write("lost.csv", "task,sql\n7,select 1\n,select 1\n9,select 1\n")
	s.eachCase(t, exitBadInput, map[string][]string{
		"check --suite broken-references.csv --setup players.sql": {
			`row 2: task 1: the reference fails: column "nope"`, "\nmasbench: broken-references.csv, row 4: task 3",
			"\nmasbench: broken-references.csv, row 5: task 4",
		},
		"check --suite mixed.csv --setup players.sql": {
			"row 2: the task has no question", `row 3: task 2: the reference fails: column "nope"`, `row 4: chart ` +
				`is "map"`, "row 5: 4 cells",
		},
		"grade --suite broken-references.csv --setup players.sql --answers answers.csv --json": {
			`{"task":"1","correct":null`, `{"task":"2","correct":true`, `{"task":"3","correct":null`, `"nope"`, `"nada"`,
			"1 of 2 tasks right, and 1 with no answer; 2 answers not graded",
		},
		"check --suite two.csv --setup dbs": {`a.sql, line 1: type "integr"`, `b.sql, line 1: type "txet"`},
		gradePlayers + "lost.csv": {`row 2: suite players has no task "7"`, "row 3: the answer names no task",
			`no task "9"`},
	})
	s.write("masbench.yaml", "repaet: 2\nsede: 1\n")
	s.eachCase(t, exitBadInput, map[string][]string{"check": {`line 1: unknown key "repaet"`,
		`line 2: unknown key "sede"`}})
}

func TestAStrayQuoteKeepsTheReferenceFromAgents(t *testing.T) {
	suite := newCasesShell(t).run("init", "-", "--from",
		"stray-quote.csv").prints("row 2: cell 1 has text after its closing quote")
	suite.prints("question: How many, in all. Give one number.\n", "hints: Count, do not sum\n",
		"- select count(*) from player\n", "- select count(id) from player\n")
}

func TestDumpsLoadAsUnderPsql(t *testing.T) {
	s := newCasesShell(t)
	s.write("two.csv", "task,sql\n1,select 2\n")
	s.write("t.csv", "question,sql\nHow many?,select count(*) + 2 from t\n")
	s.eachCase(t, 0, map[string][]string{
		"grade --suite database-setting.csv --setup database-setting.sql --answers two.csv": {"1 of 1"},
		"check --suite t.csv --setup old-dump.sql": {"warning: " +
			"old-dump.sql, line 1: passed over"},
	})
}

func TestAFlagGivenTwiceLosesNoValue(t *testing.T) {
	model := startModel(t, shopAgent)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	schema, data, _ := strings.Cut(shopSQL, "\n")
	s.write("schema, v2.sql", schema)
	s.write("data.sql", data)
	s.write("questions.csv", shopQuestions)
	s.run("--suite", "questions.csv", "--setup", "schema, v2.sql", "--setup", "data.sql", "--model", "m", "--variant",
		"single",
		"--rules", s.write("a.txt", "Totals are in kroner."), "--rules", s.write("b.txt",
			"Towns count too."), "--out", "run")
	if body := roleRequests(model)[0].Body; !strings.Contains(body, "kroner") ||
		!strings.Contains(body, "Towns count") {
		t.Errorf("a file of rules is missing from %s", body)
	}
	s.run("regrade", "run", "--out", "again").prints("0 outcomes changed")
	s.write("masbench.yaml", "setup:\n  - schema, v2.sql\n  - data.sql\n")
	s.run("check", "--suite", "questions.csv").prints("2 tasks accepted, with 0 warnings")
}

func TestCheckListsTheTasksTakenToBeOrdered(t *testing.T) {
	s := newShell(t)
	s.write("q.csv",
		"id,question,sql\nA,Numbers sorted by size,SELECT n FROM t ORDER BY n\nB,Numbers,TABLE t ORDER BY n\n")
	s.run("check", "--suite", "q.csv", "--setup", s.write("t.sql", "CREATE TABLE t AS SELECT generate_series(1, 3) n")).
		prints("Taken to be ordered", "(1 task): A.")
}

func TestAFlagOfOneValueIsRefusedTwice(t *testing.T) {
	s := newShell(t)
	s.write("a", "A")
	s.write("b", "B")
	const twice = " is given more than once"
	s.eachCase(t, exitBadInput, map[string][]string{
		"check --prompt single=a --prompt single=b":           {"gives single two prompts"},
		"--seed 1 --seed=2 --max-calls 3 --max-calls 4":       {"--seed" + twice, "--max-calls" + twice},
		"check --suite sales --suite sales-full":              {"--suite" + twice},
		"init - --from sales --from sales-full":               {"--from" + twice},
		"runs --state x --state y":                            {"--state" + twice},
		"ask Why? --backend demo --variant mas --variant sgr": {"--variant" + twice},
	})
}

func TestInitWritesTheKindOfFileThatIsNamed(t *testing.T) {
	s := newCasesShell(t)
	for name, start := range map[string]string{
		"a.xlsx": "PK", "b.CSV": "id,question,sql", "c.tsv": "id\tquestion\t", "d.json": "{\n", "e.jsonl": `{"id":`,
		"f.yml": "# A masbench",
	} {
		_, advice, _ := strings.Cut(s.run("init", name).stderr.String(), "`masbench ")
		if text := s.read(name); !strings.HasPrefix(text, start) {
			t.Errorf("%s starts with %.20q", name, text)
		}
		s.run(strings.Fields(strings.Trim(advice, "`.\n"))...).prints("3 tasks accepted, with 0 warnings")
	}
	private := s.write("private.yaml", "examples: off\ntasks: [{question: q, sql: select 1}]")
	s.run("init", "private.csv", "--from", private).prints("--suite private.csv --no-examples`")
	s.start("init", "g.xls").exits(exitBadInput).prints(".xlsx")
	s.start("init", "a.csv").exits(exitBadInput).prints("a.rules.txt exists already")
	if _, err := os.Stat("a.csv"); err == nil {
		t.Error("a refused init left a.csv")
	}
}

func TestAHugeCellIsGradedLikeAnyOther(t *testing.T) {
	const sql = "SELECT 'Oslo' AS city, repeat('ab', 650000) AS story"
	model := startModel(t, func(request chattest.Request) chattest.Response {
		if asked(request) == "query" {
			return says(`{"sql": "` + sql + `"}`)
		}
		return shopAgent(request)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	s.run("--suite", s.write("q.csv", "question;sql\nWhat is the story?;"+sql), "--setup", s.write("shop.sql", shopSQL),
		"--model", "m", "--variant", "single,mas", "--out", "run")
	trials := s.trials("run")
	if len(trials) != 2 || trials[0]["outcome"] != "success" || trials[1]["outcome"] != "success" {
		t.Errorf("got %v", trials)
	}
}

func TestBytesThatAreNotUTF8InASQLASCIIDatabase(t *testing.T) {
	old := newShop(t)
	old.exec("CREATE DATABASE legacy TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'")
	for _, address := range []*string{&old.admin, &old.reader} {
		parsed, err := url.Parse(*address)
		if err != nil {
			t.Fatal(err)
		}
		parsed.Path = "/legacy"
		*address = parsed.String()
	}
	old.exec(shopSQL + `COMMENT ON TABLE orders IS E'caf\xe9'; COMMENT ON COLUMN orders.city IS E'\xff';
		INSERT INTO orders VALUES (4, E'Malm\xf6', 1), (5, 'Åre', 2)`)
	s := newCasesShell(t, "DATABASE_URL="+old.reader)
	s.write("q.csv", "question;sql\nWhere?;SELECT city FROM orders\nAnd last?;SELECT city FROM orders WHERE id = 5\n")
	s.write("a.csv", "task;sql\n1;SELECT city, id FROM orders\n2;SELECT 'Åre'\n")
	s.run("check", "--suite", "q.csv").prints("2 tasks accepted")
	s.run("grade", "--suite", "q.csv", "--answers", "a.csv").prints("2 of 2")
}
