package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/testenv"
)

const shopSQL = `CREATE TABLE orders (id int PRIMARY KEY, city text, total numeric);
INSERT INTO orders VALUES (1, 'Oslo', 10), (2, 'Oslo', 20), (3, 'Rome', 5);
`

// shop is a user's own database.
type shop struct {
	t                       testing.TB
	admin, reader, password string
}

func newShop(t testing.TB) *shop {
	s := &shop{t: t, admin: testenv.Postgres(t), password: "pw" + rand.Text()}
	role := "reader_" + strings.ToLower(rand.Text())
	s.exec(shopSQL + fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'; GRANT pg_read_all_data TO %[1]s", role, s.password))
	address, err := url.Parse(s.admin)
	if err != nil {
		t.Fatal(err)
	}
	address.User = url.UserPassword(role, s.password)
	s.reader = address.String()
	return s
}

func (s *shop) exec(sql string) {
	ctx := context.WithoutCancel(s.t.Context())
	conn, err := pgx.Connect(ctx, s.admin)
	if err == nil {
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, sql)
	}
	if err != nil {
		s.t.Error(err)
	}
}

// shopAgent answers every question with the total of each city, and cites a city.
func shopAgent(request chattest.Request) chattest.Response {
	switch asked(request) {
	case "plan":
		return says(`{"subquestions": [], "order": "sql_agent,analyst,critic"}`)
	case "query":
		return says(`{"sql": "SELECT city, sum(total) FROM orders GROUP BY 1 ORDER BY 1"}`)
	case "review":
		return says(`{"reason": "Fine.", "verdict": "accept"}`)
	}
	return says(`{"chart": "bar", "summary": "Oslo leads \u001b[31m.", "claim": "Oslo"}`)
}

const shopQuestions = "Question;SQL;Hint\nWhat did each city buy?;SELECT city, " +
	"sum(total) AS bought FROM orders GROUP BY city;Cities are towns.\n" +
	"What did each city buy, again?;SELECT city, max(total) FROM orders GROUP BY city;\n"

func TestFromAURLAndASpreadsheetToAReportAndAMendedGrade(t *testing.T) {
	shop, model := newShop(t), startModel(t, shopAgent)
	s := newShell(t, "LLM_ENDPOINT="+model.URL, "DATABASE_URL="+shop.reader)
	s.write("questions.csv", shopQuestions)
	s.write("rules.txt", "Totals are in kroner.\n")

	s.run("check", "--suite", "questions.csv", "--repeat", "3").prints("2 tasks accepted", "12 trials",
		"at most 204 calls", "workflow is left out")
	s.run("--suite", "questions.csv", "--rules", "rules.txt", "--model", "m",
		"--out", "before").prints("workflow is left out")
	for _, trial := range s.trials("before") {
		expect(t, trial, "outcome", map[string]string{"1": "success", "2": "wrong_table"}[trial["task"]])
	}
	for _, request := range roleRequests(model) {
		if !strings.Contains(request.Body, "kroner") ||
			strings.Contains(request.Body, "again?") == strings.Contains(request.Body, "towns") {
			t.Errorf("a request for %s lacks the rules or its own task's hints: %s", asked(request), request.Body)
		}
	}

	calls := len(model.Requests())
	s.write("questions.csv", strings.Replace(shopQuestions, "max(", "sum(", 1))
	shop.exec("INSERT INTO orders VALUES (4, 'Rome', 1)")
	s.run("regrade", "before", "--out", "after").prints("2 outcomes changed")
	s.run("report", "before")
	s.start("report", "before", "--fail-on-regression", "before").exits(exitBadInput).prints("own baseline")
	s.start("report", "before", "--fail-on-regression", "latest").exits(exitMissed)
	(&shell{t: t, env: []string{"DATABASE_URL=" + newShop(t).reader}}).start("regrade", "before").exits(exitBadInput).
		prints("--database")
	if before, after := total(t, s.trials("before"), "", "final_success"), total(t, s.trials("after"), "",
		"final_success"); before != 2 || after != 4 {
		t.Errorf("%v right before the reference was mended and %v after, want 2 and 4", before, after)
	}
	s.run("compare", "before", "after", "--fail-on-regression").prints("uite")
	s.start("compare", "after", "before", "--fail-on-regression", "--format", "md").exits(exitMissed)
	s.start("report", "before", "--format", "csv", "--fail-under", "mas=60%").exits(exitMissed).prints("first_success")
	s.run("report", "after", "--format", "json", "--fail-under", "1", "--fail-on-regression", "before")
	s.write("questions.csv", strings.Replace(shopQuestions, "again", "at most", 1))
	s.start("regrade", "before").exits(exitBadInput).prints("another question")
	if len(model.Requests()) != calls {
		t.Error("working on stored trials called the model")
	}
}

func TestDataThatChangesDuringARunDoesNotFailARightAnswer(t *testing.T) {
	shop := newShop(t)
	model := startModel(t, func(request chattest.Request) chattest.Response {
		shop.exec("INSERT INTO orders SELECT max(id) + 1, 'Oslo', 7 FROM orders")
		return shopAgent(request)
	})
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL, "DATABASE_URL="+shop.reader)
	s.run("--suite", s.write("q.csv", shopQuestions), "--task", "1", "--model", "m", "--repeat", "2",
		"--concurrency", "1", "--out", "out")
	if right := total(t, s.trials("out"), "", "final_success"); right != 4 {
		t.Errorf("%v of 4 are right", right)
	}
}

func TestASuperuserIsRefusedWithTheSQLForAReader(t *testing.T) {
	s := newShell(t)
	s.start("check", "--suite", s.write("q.csv", shopQuestions), "--database", newShop(t).admin).exits(exitBadInput).
		prints("superuser", "CREATE ROLE")
}

func TestLimitsThatWereNotTypedFitAWideSchemaAndALongResult(t *testing.T) {
	model := startModel(t, shopAgent)
	s := newStackShell(t, "LLM_ENDPOINT="+model.URL)
	setup := shopSQL + "INSERT INTO orders SELECT n, 'Town ' || n, n FROM generate_series(10, 5000) n;\n"
	for n := range 120 {
		setup += fmt.Sprintf("CREATE TABLE warehouse_table_%d (%sid int);\n", n, wideColumns)
	}
	args := []string{
		"--suite", s.write("q.csv", shopQuestions), "--setup", s.write("shop.sql", setup), "--task", "1", "--model", "m",
	}
	s.run(append(args, "--out", "fitted")...).prints("--max-tokens is raised", "--max-rows is raised")
	if right := total(t, s.trials("fitted"), "", "final_success"); right != 2 {
		t.Errorf("%v of 2 are right", right)
	}
	s.run(append(args, "--out", "typed", "--max-tokens", "16000")...)
	expect(t, s.trials("typed")[0], "outcome", "budget")
	s.run(append(args, "--out", "narrow", "--tables", "orders")...)
	tokens := func(out string) int64 { return gjson.Get(s.read(out+"/results.json"), "run.limits.max_tokens").Int() }
	if tokens("narrow")*2 > tokens("fitted") {
		t.Errorf("one table gets %d tokens, and all of them %d", tokens("narrow"), tokens("fitted"))
	}
}

var wideColumns = func() (columns string) {
	for n := range 16 {
		columns += fmt.Sprintf("measured_quantity_%d int, ", n)
	}
	return columns
}()

func TestGradePrintsAVerdictForEachAnswerInOrder(t *testing.T) {
	s := newShell(t)
	const byCategory = "sum(quantity * price) FROM items JOIN orders ON id = order_id WHERE status = " +
		"'completed' GROUP BY 1"
	s.write("answers.csv", "task,sql\n"+
		`T4,"SELECT region, count(DISTINCT c.id) FROM customers c JOIN orders ON c.id = customer_id GROUP BY 1"`+"\n"+
		`t2,"SELECT category, `+byCategory+`"`+"\n"+
		`T2,"SELECT CASE category WHEN 'Books' THEN 'Electronics' WHEN 'Electronics' THEN 'Books' ELSE category END, `+
		byCategory+`"`+"\n"+
		"T5,DROP TABLE orders\nT5,\n")
	lines := strings.Split(s.run("grade", "--answers", "answers.csv", "--json").prints("1 of 5").stdout.String(), "\n")
	for i, want := range []string{
		`"T4","correct":false`, `"t2","correct":true`, `"T2","correct":false`, `"T5","correct":false`, `"T5","correct":false`,
	} {
		if !strings.HasPrefix(lines[i], `{"task":`+want+`,"reason":`) {
			t.Errorf("line %d is %s, want %s", i+1, lines[i], want)
		}
	}
	s.run("grade", "--answers", "answers.csv").prints("right", "wrong", "twin")
	s.start("grade", "--answers", s.write("bad.csv", "task,sql\nT1,SELECT 1\nT77,SELECT 1\n")).exits(exitBadInput).
		prints("bad.csv", "3", "T77")
}

func TestAskGivesATableAQueryAChartAndASummary(t *testing.T) {
	model := &switchable{}
	model.use(func(_ int, request chattest.Request) chattest.Response { return shopAgent(request) })
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, model.answer).URL, "LLM_MODEL=m",
		"DATABASE_URL="+newShop(t).reader)
	answer := s.run("ask", "Who", "buys most?", "--variant", "mas").prints("Oslo leads", "Rome", "█",
		"SELECT city", "4 calls")
	if strings.Contains(answer.stdout.String()+answer.stderr.String(), "\x1b") {
		answer.fail("the model's escape reached the terminal")
	}
	s.run("resume").prints("Oslo leads")
	s.run("ask", "Who?", "--json", "--setup", s.write("shop.sql", shopSQL)).prints(`"rows":[["Oslo","30"],["Rome","5"]]`)
	s.run("ask", "What is the revenue by month?", "--backend", "demo").prints("4740", "scripted")

	model.use(at(1, 9, says(`{"sql": "SELECT nothing"}`)))
	s.start("ask", "Who?").exits(exitFailed).prints("no answer (sql_error)", "nothing")
	s.start("ask", " ").exits(exitBadInput)
}

func TestInitWritesASuiteThatPassesCheckAndOverwritesNothing(t *testing.T) {
	s := newShell(t)
	s.run("init")
	s.run("check", "--suite", "suite.yaml").prints("accepted, with 0 warnings")
	s.start("init").exits(exitBadInput).prints("exists")
	s.run("init", "shop.yaml", "--from", s.write("q.csv", shopQuestions), "--setup", s.write("shop.sql", shopSQL))
	s.run("check", "--suite", "shop.yaml").prints("2 tasks accepted")
}
