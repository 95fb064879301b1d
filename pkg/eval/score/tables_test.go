package score

import (
	"context"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

func TestOnTablesNoTrialIsLostOverItsReport(t *testing.T) {
	type attempt struct {
		*pb.Candidate
		grade *pb.Grade
	}
	table := func(correct bool, outcome string) attempt {
		return attempt{&pb.Candidate{}, &pb.Grade{Outcome: outcome, Match: &pb.Match{Correct: correct, Exact: correct}}}
	}
	none := func(outcome string) attempt { return attempt{&pb.Candidate{}, &pb.Grade{Outcome: outcome}} }
	rejected := func(target string, a attempt) attempt {
		a.Review = &pb.Review{Target: target}
		return a
	}
	withdrawn := table(true, pb.Success)
	withdrawn.Withdrawn = true
	declined := none(pb.Declined)
	declined.Decline = new("no such data")
	for name, c := range map[string]struct {
		attempts      []attempt
		failure, want string
		first         bool
	}{
		"wrong chart":            {[]attempt{table(true, pb.WrongChart)}, "", pb.Success, true},
		"repaired claim":         {[]attempt{table(true, pb.BadReport), table(true, pb.Success)}, "", pb.Success, true},
		"claim never repaired":   {[]attempt{table(true, pb.BadReport)}, pb.BadReport, pb.Success, true},
		"budget over the report": {[]attempt{table(true, pb.Budget)}, pb.Budget, pb.Success, true},
		"report cut off":         {[]attempt{none(pb.SQLError), table(true, pb.Truncated)}, pb.Truncated, pb.Success, false},
		"unreadable repair":      {[]attempt{table(true, pb.BadReport), none(pb.BadFormat)}, pb.BadFormat, pb.Success, true},
		"spoiled by the repair":  {[]attempt{table(true, pb.BadReport), table(false, pb.WrongTable)}, "", pb.Success, true},
		"report rejected": {
			[]attempt{rejected(pb.TargetReport, table(true, pb.Success))}, pb.Rejected, pb.Success, true,
		},
		"query rejected": {[]attempt{rejected(pb.TargetSQL, table(true, pb.Success))}, pb.Rejected, pb.Rejected, true},
		"wrong query rejected": {
			[]attempt{rejected(pb.TargetSQL, table(false, pb.WrongTable))}, pb.Rejected, pb.Rejected, false,
		},
		"withdrawn":              {[]attempt{withdrawn, table(false, pb.WrongTable)}, "", pb.WrongTable, true},
		"declined after all":     {[]attempt{table(true, pb.BadReport), declined}, "", pb.Declined, true},
		"wrong table and claim":  {[]attempt{table(false, pb.WrongTable)}, pb.BadReport, pb.WrongTable, false},
		"wrong table, no report": {[]attempt{table(false, pb.BadFormat)}, pb.BadFormat, pb.WrongTable, false},
		"wrong table, no budget": {[]attempt{table(false, pb.Budget)}, pb.Budget, pb.Budget, false},
		"no table":               {[]attempt{none(pb.BadFormat)}, pb.BadFormat, pb.BadFormat, false},
		"cancelled":              {[]attempt{table(true, pb.Cancelled)}, pb.Cancelled, pb.Cancelled, true},
		"left out":               {[]attempt{table(true, pb.HarnessError)}, pb.HarnessError, pb.HarnessError, true},
	} {
		board, grades := &pb.Blackboard{Log: &pb.Log{}}, map[*pb.Candidate]*pb.Grade{}
		for _, a := range c.attempts {
			board.Log.Candidates, grades[a.Candidate] = append(board.Log.Candidates, a.Candidate), a.grade
		}
		if c.failure != "" {
			board.Failure = &pb.Failure{Outcome: c.failure}
		}
		grade := func(_ context.Context, _ *pb.Task, _ *pb.Limits, c *pb.Candidate) (*pb.Grade, error) {
			return grades[c], nil
		}
		run, task := &pb.Run{Variants: []*pb.Variant{{}}}, &pb.Task{References: []string{"SELECT 1"}}
		trial, err := Trial(t.Context(), grade, run, task, board)
		if err != nil {
			t.Fatal(err)
		}
		before := proto.CloneOf(trial)
		got, right := OnTables(trial), c.want == pb.Success
		if got.GetOutcome() != c.want || got.GetFirstSuccess() != c.first || got.GetFinalSuccess() != right ||
			got.GetExactSuccess() != right {
			t.Errorf("%s: got %v, want %s with first success %t", name, got, c.want, c.first)
		}
		if OnTables(got) != got || !proto.Equal(trial, before) {
			t.Errorf("%s: scoring again changes the trial, or the original was changed", name)
		}
	}
}
