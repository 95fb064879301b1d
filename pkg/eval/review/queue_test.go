package review_test

import (
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/proto/pb"
)

// trialOf returns a trial that is right, declined, or else gave a wrong table of that one value.
func trialOf(task *pb.Task, variant int, reply string) *pb.Trial {
	candidate := &pb.Candidate{Sql: "select " + reply, Table: &pb.Table{
		Columns: []*pb.Column{{Type: "text"}}, Rows: []*pb.Row{{Cells: []*pb.Cell{{Text: reply}}}},
	}}
	grade := &pb.Grade{Outcome: pb.WrongTable, Match: &pb.Match{}}
	switch {
	case reply == "right":
		grade = &pb.Grade{Outcome: pb.Success}
	case reply == "declined":
		candidate, grade = &pb.Candidate{Decline: new("No such data.")}, &pb.Grade{Outcome: pb.Declined}
	case task.ExpectsRefusal():
		grade = &pb.Grade{Outcome: pb.ShouldDecline}
	}
	return &pb.Trial{
		Seq: int32(variant), Variant: string(rune('a' + variant)), Outcome: grade.Outcome, FinalSuccess: reply == "right",
		Grades: []*pb.Grade{grade}, Board: &pb.Blackboard{Log: &pb.Log{Candidates: []*pb.Candidate{candidate}}},
	}
}

func TestRefusalsAndGuessesInTheQueue(t *testing.T) {
	for _, c := range []struct{ expect, replies, reasons, accepting string }{
		{"", "declined declined", "variants_agree all_fail", pb.Decline},
		{"", "declined declined right", "", pb.Decline},
		{pb.ExpectDecline, "7 7 right", "variants_agree", pb.Replace},
		{pb.ExpectDecline, "7 8", "all_fail", pb.Replace},
		{pb.ExpectDecline, "7 8 right", "", pb.Replace},
		{pb.ExpectClarify, "7 7", "", pb.Accept},
		{pb.ExpectClarify, "7? 7?", "variants_agree all_fail", pb.Accept},
	} {
		task, evidence := &pb.Task{Expect: c.expect}, make([]review.Evidence, 1)
		var trials []*pb.Trial
		for variant, reply := range strings.Fields(c.replies) {
			reply, asked := strings.CutSuffix(reply, "?")
			trial := trialOf(task, variant, reply)
			evidence[0].Add(review.Result{
				Variant: variant, Outcome: trial.Outcome, Answer: review.AnswerOf(trial), Asked: asked,
			})
			trials = append(trials, trial)
		}
		var reasons string
		for _, item := range review.Queue([]*pb.Task{task}, evidence, nil) {
			reasons = strings.Join(item.Reasons, " ")
		}
		decisions, err := review.NewCase(task, trials).Decisions(review.Command{Key: "a", Answer: 1})
		if err != nil || reasons != c.reasons || decisions[0].GetAction() != c.accepting {
			t.Errorf("%+v: got the reasons %q and the decisions %v, %v", c, reasons, decisions, err)
		}
	}
}
