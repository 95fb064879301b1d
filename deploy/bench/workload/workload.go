// Package workload defines the benchmark's trial: its data, its questions and their right answers.
// Every task asks for one store's revenue by region.
package workload

import (
	"fmt"
	"strings"
)

const (
	// CallsPerTrial counts the plan, the query, the report and the review.
	CallsPerTrial = 4
	// StoreMark comes just before the store's number in a question.
	StoreMark = "by region in store "

	// rulesBytes brings a prompt to about 4 KB.
	rulesBytes = 2550

	ordersPerStore, completedPerStore = 12, 9
)

// In alphabetical order, as the peers expect their reference rows.
var regions = [...]string{"East", "North", "South"}

const ordersTable = "CREATE TABLE orders (id integer PRIMARY KEY, store integer NOT NULL, region text NOT NULL, " +
	"status text NOT NULL, amount integer NOT NULL);\n"

// Question is the task of a store. Stores are numbered from 1.
func Question(store int) string { return fmt.Sprintf("What is the revenue %s%d?", StoreMark, store) }

// Query is a right answer to a store's question, with its revenue under the given caption.
func Query(store int, caption string) string {
	return fmt.Sprintf("SELECT region, sum(amount) AS %s FROM orders WHERE store = %d AND status = 'completed' "+
		"GROUP BY region", caption, store)
}

// Revenue returns a row of a store's right answer, worked out without the database.
func Revenue(store, row int) (region string, revenue int) {
	for n := row; n < completedPerStore; n += len(regions) {
		revenue += 1000*store + 7*n
	}
	return regions[row], revenue
}

// Setup returns a script with the orders of some stores, and as many empty tables as make up the given number.
func Setup(stores, tables int) string {
	var script strings.Builder
	script.WriteString(ordersTable)
	fmt.Fprintf(&script, `INSERT INTO orders
SELECT store * %[1]d + n, store, (ARRAY['%[2]s'])[n %% %[3]d + 1],
	CASE WHEN n < %[4]d THEN 'completed' ELSE 'cancelled' END, 1000 * store + 7 * n
FROM generate_series(1, %[5]d) AS store, generate_series(0, %[1]d - 1) AS n;
CREATE INDEX ON orders (store);
ANALYZE orders;
`, ordersPerStore, strings.Join(regions[:], "', '"), len(regions), completedPerStore, stores)
	for n := 1; n < tables; n++ {
		fmt.Fprintf(&script,
			"CREATE TABLE ledger_%d (id integer PRIMARY KEY, order_id integer, booked date, note text, amount numeric);\n", n)
	}
	return script.String()
}

// rules is the bulk of every prompt.
func rules() string {
	text := "Revenue counts completed orders only."
	for n := 1; len(text) < rulesBytes; n++ {
		text += fmt.Sprintf("\nIn sales period %d, report an order under the region that took it, "+
			"and do not round its amount.", n)
	}
	return text
}
