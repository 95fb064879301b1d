package critic

import "testing"

func TestTheCriticSeesTheQuerysTablesInFullAndTheOthersByName(t *testing.T) {
	schema := "orders(id int)\nview crm.\"Top Buyers\"(id int)\nreturns(order_id int -> orders.id) -- orders sent back\nhr.staff(id int)"
	used, others := tablesFor(schema, `SELECT count(*) FROM ORDERS JOIN crm."Top Buyers" USING (id)`)
	if used != "orders(id int)\nview crm.\"Top Buyers\"(id int)" || others != "returns, hr.staff" {
		t.Errorf("in full: %q; by name: %q", used, others)
	}
}
