package demomodel

import "strings"

// salesScript has the replies to one question of the sales suite.
type salesScript struct {
	question, subquestion string
	// firstSQL, where it is set, is a planted mistake. sql follows once something has gone wrong.
	firstSQL, sql  string
	chart, measure string
}

const (
	completed = "o.status = 'completed'"
	byRegion  = " FROM customers c JOIN orders o ON o.customer_id = c.id WHERE " + completed +
		" GROUP BY c.region ORDER BY 2 DESC, 1"
)

var salesScripts = []salesScript{
	{
		question: "What is the revenue by month?", subquestion: "What do completed orders add up to in each month?",
		sql: "SELECT to_char(o.date, 'YYYY-MM') AS month, sum(o.total) AS revenue FROM orders o WHERE " + completed +
			" GROUP BY month ORDER BY month",
		chart: "line", measure: "revenue",
	},
	{
		question:    "What is the revenue by item category?",
		subquestion: "What do the items of completed orders add up to in each category?",
		sql: "SELECT i.category, sum(i.price * i.quantity) AS revenue FROM orders o JOIN items i " +
			"ON i.order_id = o.id WHERE " + completed + " GROUP BY i.category ORDER BY 2 DESC, 1",
		chart: "bar", measure: "revenue",
	},
	{
		question:    "What is the average order value by region?",
		subquestion: "What is the mean of completed orders in each region?",
		firstSQL:    "SELECT c.region, avg(o.amount) AS average_order" + byRegion,
		sql:         "SELECT c.region, avg(o.total) AS average_order" + byRegion,
		chart:       "bar", measure: "the average order",
	},
	{
		question:    "How many distinct customers have a completed order, by region?",
		subquestion: "Which customers have a completed order?",
		sql:         "SELECT c.region, count(DISTINCT c.id) AS customers" + byRegion,
		chart:       "bar", measure: "the number of customers",
	},
	{
		question: "What is the total revenue?", subquestion: "What do the orders add up to?",
		firstSQL: "SELECT 'All regions' AS scope, sum(o.total) AS revenue FROM orders o",
		sql:      "SELECT 'All regions' AS scope, sum(o.total) AS revenue FROM orders o WHERE " + completed,
		chart:    "bar", measure: "revenue",
	},
	{
		question: "What is the return share by region?", subquestion: "Which completed orders have any return?",
		sql:   "SELECT c.region, avg((o.id IN (SELECT order_id FROM returns))::int) AS return_share" + byRegion,
		chart: "bar", measure: "the return share",
	},
}

func scriptFor(text string) *salesScript {
	for i := range salesScripts {
		if strings.Contains(text, salesScripts[i].question) {
			return &salesScripts[i]
		}
	}
	return nil
}

// Questions returns the questions that the script can answer.
func Questions() []string {
	questions := make([]string, len(salesScripts))
	for i, s := range salesScripts {
		questions[i] = s.question
	}
	return questions
}
