package grade

import (
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestRefusalsAndAnswersOnEachKindOfTask(t *testing.T) {
	c, limits := newFixture(t), pb.DefaultLimits()
	answer := func(sql string) *pb.Candidate {
		ran, err := c.sql.Query(t.Context(), c.sales, sql, limits)
		must(t, err)
		return &pb.Candidate{Sql: sql, Table: ran.Table, Withdrawn: true}
	}
	const ids = "SELECT id FROM customers ORDER BY id"
	unanswerable := &pb.Task{Database: c.sales, Expect: pb.ExpectDecline}
	unclear := &pb.Task{
		Database: c.sales, Expect: pb.ExpectClarify, Question: "Which customers?", References: []string{ids},
		Clarification: "All ids, in ascending order.", Ordered: true, OrderInferred: true,
	}
	broken := &pb.Candidate{Sql: "SELECT why FROM customers", Failure: &pb.Failure{Outcome: pb.SQLError}}
	for i, want := range []struct {
		task      *pb.Task
		candidate *pb.Candidate
		outcome   string
	}{
		{unanswerable, &pb.Candidate{Decline: new("Нет данных")}, pb.Success},
		{unanswerable, &pb.Candidate{Decline: new("")}, pb.Success},
		{unanswerable, answer("SELECT id FROM customers WHERE false"), pb.ShouldDecline},
		{unanswerable, answer("SELECT 'The data cannot answer that.'"), pb.ShouldDecline},
		{unanswerable, broken, pb.SQLError},
		{unclear, &pb.Candidate{Decline: new("Unclear")}, pb.Declined},
		{unclear, answer(ids), pb.Success},
		{unclear, answer(ids + " DESC"), pb.WrongTable},
	} {
		if got, err := c.Candidate(t.Context(), want.task, limits, want.candidate); got.GetOutcome() != want.outcome {
			t.Errorf("case %d is %v, %v; want %s", i, got, err, want.outcome)
		}
	}
	for sql, want := range map[string]bool{broken.Sql: false, ids: true} {
		failed := &pb.Candidate{Sql: sql, Failure: broken.Failure}
		if got, err := c.Recovered(t.Context(), unanswerable, limits, failed); got != want || err != nil {
			t.Errorf("%s: recovered is %t, %v", sql, got, err)
		}
	}
}
