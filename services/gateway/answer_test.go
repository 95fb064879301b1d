package gateway

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

const worked = "SELECT sum(total) FROM orders"

// afterQuery is a reader for an agent whose last query gave one number, or no row for "".
func afterQuery(value string) replyReader {
	result := &pb.Table{Columns: []*pb.Column{{Name: "sum", Type: "numeric"}}}
	if value != "" {
		result.Rows = []*pb.Row{{Cells: []*pb.Cell{{Text: value}}}}
	}
	return replyReader{question: "What was the revenue in 2026?", lastSQL: worked, lastResult: result}
}

// readAs returns the query that a reply is read as, or else its kind.
func readAs(r replyReader, body string) string {
	switch a, err := r.read([]byte(body)); {
	case err != nil:
		return agent.Repairable(err).Outcome
	case a.decline != "":
		return "decline"
	case a.ask != "":
		return "ask"
	default:
		return a.sql
	}
}

func TestEveryFormOfReplyIsRead(t *testing.T) {
	const one, bad, fence = "SELECT 1 FROM t", pb.BadFormat, "```"
	for _, c := range []struct{ body, alone, afterQuery string }{
		{`{"sql": "SELECT 1 FROM t", "chart": "bar", "summary": "1", "claim": 1}`, one, one},
		{"\ufeff{\n  \"sql\": \"SELECT 1 FROM t\"\n}\r\n", one, one},
		{"loading\n{\"step\": 1}\n{\"sql\": \"SELECT 2\"}\n\x1b[32mAnswer: {\"sql\": \"SELECT 1 FROM t\"}\x1b[0m", one, one},
		{fence + "json\n{\"sql\": \"SELECT 1 FROM t\"}\n" + fence, one, one},
		{"{\"sql\": \"SELECT 1 FROM t\"}\nRevenue is 15,260.", one, worked},
		{strings.Repeat("{\"a\":\n", 5000) + "oops\n" + `{"sql": "SELECT 1 FROM t"}`, one, one},
		{`{"sql": "SELECT 1 FROM t", "decline": "no", "ask": "which?"}`, one, one},
		{`{"sql": null, "decline": "No salaries.", "ask": null}`, "decline", "decline"},
		{`{"decline": ""}`, "decline", "decline"},
		{`{"ask": "Gross or net?", "decline": false}`, "ask", "ask"},
		{`{"sql": "", "chart": "bar", "claim": "1"}`, bad, bad},
		{`{"output": "Revenue is 15260."}`, bad, worked},
		{`{"answer": "SELECT 1 FROM t"}`, one, one},
		{`"SELECT 1 FROM t"`, one, one},

		{"SELECT 1 FROM t\n", one, one},
		{"Select 1 from t", "Select 1 from t", "Select 1 from t"},
		{"-- why\nWITH a AS (\nSELECT 1)\nSELECT * FROM a", "-- why\nWITH a AS (\nSELECT 1)\nSELECT * FROM a", "="},
		{"Connecting...\nWITH a AS (\nSELECT 1)\nSELECT * FROM a", "WITH a AS (\nSELECT 1)\nSELECT * FROM a", "="},
		{"WITH a AS (SELECT FROM FROM)\nSELECT * FROM a", "WITH a AS (SELECT FROM FROM)\nSELECT * FROM a", "="},
		{"SELECT FROM FROM", "SELECT FROM FROM", "="},
		{"DROP TABLE orders", "DROP TABLE orders", "="},
		{fence + "sql\nSELECT 1 FROM t\n" + fence, one, one},
		{"Here it is:\n" + fence + "sql\nSELECT 1 FROM t\n" + fence + "\nAnything else?", one, one},
		{"Revenue is 15260. By month:\n" + fence + "sql\nSELECT 1 FROM t\n" + fence, one, worked},
		{worked + "\nThe revenue is 15 260 in all.", worked, worked},
		{one + ";\n\nThis query counts.", one + ";", "="},
		{one + "\nDone in 1.2s", one, one},
		{"Here is the query: " + one, one, one},
		{"SQLQuery: " + one + "\nSQLResult: [(1,)]", one, one},
		{"`" + one + "`", one, one},
		{"Use `" + one + "`, with no `SELECT DISTINCT`.", one, one},
		{`{"query": "SELECT 1 FROM t"}`, one, one},
		{`{"query": "What is it?", "result": "It is 15260."}`, bad, worked},
		{"Thinking...\nSELECT a FROM WHERE\nUNION ALL\n\n" + one, "SELECT a FROM WHERE\nUNION ALL\n\n" + one, "="},
		{"Select a from where\nunion\n" + one, "Select a from where\nunion\n" + one, "="},
		{one + "\nWhere (a", one + "\nWhere (a", "="},
		{"SELEC 1 FROM t", "SELEC 1 FROM t", "="},
		{"SELECT FROM FROM\nThat failed, so:\n" + one, one, one},
		{one + "\nNote that the data does not include refunds.", one, one},
		{one + "\nI cannot answer this.", "decline", "decline"},
		{"{\"sql\": \"SELECT 1 FROM t\"}\nI cannot answer: there are no salaries.", "decline", "decline"},
		{"with the paid orders only, revenue is high.", bad, worked},
		{"YES there are orders FROM Tula.", bad, worked},

		{"Revenue is $15,260.", bad, worked},
		{"With 40 orders, revenue is high.", bad, worked},
		{"Select customers", bad, worked},
		{"End", bad, worked},
		{"", bad, worked},
		{"\xff\x00<html>", bad, worked},

		{"I can’t answer that: the database has no salaries.", "decline", "decline"},
		{"The schema does not contain any information about returns.", "decline", "decline"},
		{"This cannot be determined for 2026. Would you like something else?", "decline", "decline"},
		{"I don't know.", "decline", "decline"},
		{"В базе нет данных о зарплатах.", "decline", "decline"},
		{"По этим таблицам невозможно точно определить прибыль.", "decline", "decline"},
		{"The data does not include refunds, but revenue is 15260.", "decline", worked},
		{"I cannot answer, because of a connection error.", bad, worked},

		{"Do you mean gross or net revenue?", "ask", "ask"},
		{"Уточните, пожалуйста, за какой период.", "ask", "ask"},
		{"Gross or net?", "ask", worked},
		{"Revenue is 15260. Or did you mean net?", "ask", worked},
		{"Done. Anything else?", bad, worked},
		{"You said: What was the revenue in 2026?", bad, worked},
	} {
		if c.afterQuery == "=" {
			c.afterQuery = c.alone
		}
		r := afterQuery("15260")
		if got := readAs(replyReader{question: r.question}, c.body); got != c.alone {
			t.Errorf("%.200q with no query is read as %q, want %q", c.body, got, c.alone)
		}
		if got := readAs(r, c.body); got != c.afterQuery {
			t.Errorf("%.200q after a query is read as %q, want %q", c.body, got, c.afterQuery)
		}
	}
}

func TestFindingNothingIsAnAnswerAndNoRefusal(t *testing.T) {
	for body, want := range map[string]string{
		"There is no data for March 2031.":           worked,
		"I couldn't identify any orders from Kazan.": worked,
		"За март 2031 года нет данных.":              worked,
		"This cannot be answered from these tables.": "decline",
	} {
		if got := readAs(afterQuery(""), body); got != want {
			t.Errorf("%q is read as %q, want %q", body, got, want)
		}
	}
}

func TestTheAnswerToolBeatsProseAndNotAReply(t *testing.T) {
	r := afterQuery("15260")
	r.given = []byte(`{"sql": "SELECT 2"}`)
	for body, want := range map[string]string{
		"Revenue is 15260.": "SELECT 2", "": "SELECT 2", "I cannot say more.": "SELECT 2",
		"with the paid orders only, it is 412.": "SELECT 2", "select customers pay more, I see.": "SELECT 2",
		`{"sql": "SELECT 3"}`: "SELECT 3",
	} {
		if got := readAs(r, body); got != want {
			t.Errorf("%q is read as %q, want %q", body, got, want)
		}
	}
}

func TestAValueThatWasOnlyLookedAtDecidesNothing(t *testing.T) {
	const paid = "SELECT sum(total) FROM orders WHERE status = 'paid'"
	const fenced = "\n```sql\n" + paid + "\n```"
	for _, c := range []struct{ values, body, want string }{
		{"open paid", "Orders are open or paid. This sums the paid ones:" + fenced, paid},
		{"paid", "This sums the paid orders:" + fenced, paid},
		{"3", "I looked at 3 tables. Use:" + fenced, paid},
		{"3", "There are 3 regions. For their revenue, try:" + fenced, worked},
		{"Tula", "Tula leads. For its revenue, try:" + fenced, worked},
		{"1 2", "I cannot answer: the database does not contain salaries. I checked 2 tables.", "decline"},
		{"1 2", "I cannot answer this:\n1. orders has no such column\n2. regions has none either", "decline"},
		{"open paid", "I cannot answer this. Orders are only open or paid.", "decline"},
		{"Tula 40", "Tula\n40\nI cannot answer: there are no salaries.", "decline"},
		{"Tula Omsk", "Query: " + worked + "\nTula\nOmsk\nThe database does not contain salaries.", "decline"},
		{"Tula Omsk", "The cities are:\n- Tula\n- Omsk\nThe data does not include villages.", worked},
		{"412", "I cannot determine refunds, but revenue is 412.", worked},
		{"open paid", "Do you mean open or paid orders?", "ask"},
	} {
		r := afterQuery("")
		for value := range strings.FieldsSeq(c.values) {
			r.lastResult.Rows = append(r.lastResult.Rows, &pb.Row{Cells: []*pb.Cell{{Text: value}}})
		}
		if got := readAs(r, c.body); got != c.want {
			t.Errorf("%q after %s is read as %q, want %q", c.body, c.values, got, c.want)
		}
	}
}

func TestAQueryOfTheCatalogIsTheAnswerOfProseThatStatesIt(t *testing.T) {
	const count = "SELECT count(*) FROM information_schema.tables"
	r := replyReader{question: "How many tables?", catalog: catalogQuery{count, afterQuery("4").lastResult}}
	for body, want := range map[string]string{
		"There are 4 tables.": count, "Hello.": pb.BadFormat, "I cannot answer from these 4 tables.": "decline",
	} {
		if got := readAs(r, body); got != want {
			t.Errorf("%q is read as %q, want %q", body, got, want)
		}
	}
}
