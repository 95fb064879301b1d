package critic

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestTheCriticSeesTheQuerysTablesInFullAndTheOthersByName(t *testing.T) {
	schema := "orders(id int)\nview crm.\"Top Buyers\"(id int)\nreturns(order_id int -> orders.id) -- orders sent back\n" +
		"hr.staff(id int)"
	outline := "orders(id)\ncrm.\"Top Buyers\"(id)\nreturns(order_id)\nhr.staff(id)"
	used, others := tablesFor(&pb.Brief{Schema: schema, Outline: outline},
		`SELECT count(*) FROM ORDERS JOIN crm."Top Buyers" USING (id)`)
	if used != "orders(id int)\nview crm.\"Top Buyers\"(id int)" || others != "returns, hr.staff" {
		t.Errorf("in full: %q; by name: %q", used, others)
	}
}
