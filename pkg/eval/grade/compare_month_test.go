package grade

import "testing"

func TestAYearAndAMonthInTwoColumnsAreThatMonth(t *testing.T) {
	const (
		completed = " FROM orders WHERE status = 'completed' "
		whole     = "SELECT to_char(date, 'YYYY-MM'), sum(total)" + completed + "GROUP BY 1 ORDER BY 1"
		split     = "SELECT extract(year FROM date), extract(month FROM date), sum(total)" + completed +
			"GROUP BY 1, 2 ORDER BY 1, 2"
	)
	c := newFixture(t)
	for _, test := range []struct {
		reference, answer string
		correct           bool
	}{
		{whole, split, true},
		{split, whole, true},
		{whole, "SELECT sum(total), to_char(date, 'Month'), count(DISTINCT status), to_char(date, 'YYYY')" + completed +
			"GROUP BY 2, 4 ORDER BY min(date)", true},
		{"VALUES ('2026-01-01'::date, 5), (NULL, 6)", "VALUES (2026::float8, '01', 5), (NULL, NULL, 6)", true},
		{"SELECT 'All', 2026, 2 AS month, round(1.54, 1)", "SELECT 1.54, 'Feb 2026'", true},

		{whole, split + " DESC", false},
		{split, whole + " DESC", false},
		{whole, "SELECT extract(month FROM date), sum(total)" + completed + "GROUP BY 1 ORDER BY 1", false},
		{whole, "SELECT 2025, extract(month FROM date), sum(total)" + completed + "GROUP BY 2 ORDER BY 2", false},
		{whole, "SELECT 2026, extract(month FROM date), sum(total) FROM orders GROUP BY 2 ORDER BY 2", false},
		{"VALUES ('2026-03', 3)", "SELECT 2026, 3", false},
		{"SELECT '2026-03-05'::date", "SELECT 2026, 3", false},
		{"SELECT 2026 AS year, 1 AS count", "SELECT '2026-01-01'::date", false},
	} {
		task := c.task(test.reference)
		task.Ordered = true
		if got := c.match(task, test.answer); got.Correct != test.correct || got.Exact {
			t.Errorf("%s against %s: %v", test.answer, test.reference, got)
		}
	}
}
