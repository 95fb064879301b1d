package agent

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestAdviceSaysWhatToChangeInAFailedQuery(t *testing.T) {
	const (
		sql    = `SELECT 1 FROM orders AS o JOIN items ON true, (SELECT 1 FROM orders x UNION SELECT 1 FROM crm.staff x) t`
		region = `There is crm.customers."Region": to use it, its table must be in FROM or a JOIN.`
	)
	brief := &pb.Brief{Outline: "crm.customers(id, \"Region\")\ncrm.staff(id, имя)\nitems(price)\norders(id, total)"}
	for message, want := range map[string]string{
		`column "region" does not exist (line 1)`: region,
		`column o.region does not exist`:          "orders has only id, total. " + region,
		`column o.price does not exist`:           "orders has only id, total. Did you mean items.price?",
		`column items.age does not exist`: "items has only price. No table has a column age: " +
			"compute it from the schema's columns.",
		`column x.region does not exist`: region,
		`column t.region does not exist`: region,
		`column "имя" does not exist`:    "Did you mean x.имя?",
		`column "amount" does not exist`: "No table has a column amount: compute it from the schema's columns.",
		`function month(date) does not exist`: "In PostgreSQL, write extract(year FROM <date>) or " +
			"date_trunc('month', <date>), never year() or month().",
		`relation "order" does not exist`:              `Use only the schema's tables; did you mean "orders"?`,
		`function ifnull(text, text) does not exist`:   "In PostgreSQL, write coalesce.",
		`function round(real, integer) does not exist`: "In PostgreSQL, write round((<value>)::numeric, 2).",
		`function sum(text) does not exist`: "Use PostgreSQL's own functions and argument types, " +
			"not another database's.",

		`missing FROM-clause entry for table "k" (line 1, at: k.total, count(*))`: "Nothing in FROM is called k. " +
			"Did you mean o.total?",
		`missing FROM-clause entry for table "k" (line 1, at: o.k.region FROM)`: "Nothing in FROM is called k. " + region,
		`missing FROM-clause entry for table "k" (line 1, at: k.* FROM orders)`: "Nothing in FROM is called k.",
		`missing FROM-clause entry for table "x" (line 1, at: x.имя)`: "Nothing in FROM is called x. " +
			"There is crm.staff.имя: to use it, its table must be in FROM or a JOIN.",
	} {
		if got := advice(message, sql, brief); got != "\n"+want {
			t.Errorf("%s: %q", message, got)
		}
	}
	if got := advice(`syntax error at or near "column x does not exist"`, sql, brief); got != "" {
		t.Errorf("a syntax error: %q", got)
	}
}
