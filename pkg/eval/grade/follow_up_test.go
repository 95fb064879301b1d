package grade

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestAFollowUpMayQuoteTheAnswerThatItWasShown(t *testing.T) {
	c := newFixture(t)
	const script = "CREATE TABLE t (name, month, spent, visits) AS VALUES "
	twin := c.load("twin", script+"('O''Hara', date '2025-03-01', 5, 4), ('Cy', '2025-05-01', 70, 6)")
	task := &pb.Task{
		Id: "T", Question: "And their visits, unless it is Bo?",
		Database:   c.load("own", script+"('O''Hara', date '2025-03-01', 950, 100), ('Bo', '2025-04-01', 20, 3)"),
		Twins:      []*pb.Database{twin},
		References: []string{"SELECT visits FROM t ORDER BY spent DESC LIMIT 1"},
	}
	conversation := []*pb.EarlierQuestion{{
		Question: "Who spent what?",
		Answer:   "name | month | spent | share\nO'Hara | 2025-03 | 950 | 100\nBo | 2025-04 | 20 | 2",
	}}
	for condition, right := range map[string]bool{
		"name = 'O''Hara'": true, "month = '2025-03-01'": true, "spent = 950": true,
		// Wrong on the task's own database.
		"month = '2025-04-01'": false,
		// Right by luck, with a value that was not shown, one that the question has, and a round one.
		"spent > 75": false, "name <> 'Bo'": false, "visits = 100": false,
	} {
		sql := "SELECT visits FROM t WHERE " + condition
		task.Conversation = conversation
		if got := c.match(task, sql); got.Correct != right {
			t.Errorf("%s: got %v", condition, got)
		}
		task.Conversation = nil
		if c.match(task, sql).Correct {
			t.Errorf("%s passed the twin with no conversation", condition)
		}
	}
}
