package worker

import (
	"strings"
	"testing"
)

func TestAdviceSaysWhereAMissingColumnIs(t *testing.T) {
	const outline = "customers(id, \"Region\")\norders(id, customer_id, total)"
	for message, want := range map[string]string{
		`column "region" does not exist (line 1)`:         "is in customers:",
		`column o.region does not exist`:                  "is in customers:",
		`column "amount" does not exist`:                  "No table has a column amount",
		`relation "order" does not exist`:                 "orders",
		`function month(date) does not exist`:             "PostgreSQL's own",
		`function round(real, integer) does not exist`:    "PostgreSQL's own",
		`syntax error at or near "column does not exist"`: "",
	} {
		if got := advice(message, outline); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: %q", message, got)
		}
	}
}
