package score

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// TableOnly reports whether a trial gave a query with no chart or claim. Every trial of its run is then scored by
// OnTables.
func TableOnly(trial *pb.Trial) bool {
	return slices.ContainsFunc(trial.GetBoard().GetLog().GetCandidates(), (*pb.Candidate).GetTableOnly)
}

// OnTables returns a graded trial as it is scored when charts, summaries and claims do not count. It needs no database
// and does not change its argument, which it returns if nothing differs.
func OnTables(trial *pb.Trial) *pb.Trial {
	candidates := trial.GetBoard().GetLog().GetCandidates()
	if len(candidates) == 0 || len(trial.GetGrades()) != len(candidates) {
		return trial
	}
	grades := make([]*pb.Grade, len(candidates))
	for i, grade := range trial.GetGrades() {
		grades[i] = tableGrade(grade)
	}
	verdict := &pb.Grade{Outcome: trial.GetOutcome(), Reason: trial.GetReason()}
	if !trial.LeftOut() && !slices.Contains([]string{pb.Success, pb.Cancelled, pb.Excluded}, verdict.GetOutcome()) {
		verdict = tableVerdict(candidates, grades, verdict)
	}
	if verdict.GetOutcome() == trial.GetOutcome() && slices.Equal(grades, trial.GetGrades()) {
		return trial
	}
	scored := proto.CloneOf(trial)
	scored.Grades, scored.FirstSuccess = grades, grades[0].GetOutcome() == pb.Success
	if verdict.GetOutcome() != trial.GetOutcome() {
		scored.Outcome, scored.Reason = verdict.GetOutcome(), verdict.GetReason()
		scored.FinalSuccess = verdict.GetOutcome() == pb.Success
		scored.ExactSuccess = scored.GetFinalSuccess() && verdict.GetMatch().GetExact()
	}
	return scored
}

// tableGrade returns the grade of a candidate's table. A wrong table keeps a limit or a failed request as its outcome,
// since without that it might have been repaired.
func tableGrade(grade *pb.Grade) *pb.Grade {
	switch match, outcome := grade.GetMatch(), grade.GetOutcome(); {
	case match == nil || outcome == pb.Success || outcome == pb.WrongTable || outcome == pb.ShouldDecline:
	case match.GetCorrect():
		return &pb.Grade{Outcome: pb.Success, Match: match}
	case overReport(outcome):
		return &pb.Grade{Outcome: pb.WrongTable, Reason: match.GetReason(), Match: match}
	}
	return grade
}

// overReport reports whether an outcome, of an attempt that has a table and whose query nobody rejected, is a fault of
// what was written about the table.
func overReport(outcome string) bool {
	return outcome == pb.BadReport || outcome == pb.BadFormat || outcome == pb.Rejected
}

// tableVerdict returns the verdict on a trial that ended in failure. A right table that was sent back only over its
// report stands, unless the variant went on to reject a query or to decline.
func tableVerdict(candidates []*pb.Candidate, grades []*pb.Grade, failure *pb.Grade) *pb.Grade {
	last := grades[len(grades)-1]
	for i, candidate := range slices.Backward(candidates) {
		if candidate.GetWithdrawn() || candidate.GetReview().GetTarget() == pb.TargetSQL || candidate.Decline != nil {
			break
		}
		if grades[i].GetOutcome() == pb.Success {
			return grades[i]
		}
		if last.GetMatch() != nil && overReport(failure.GetOutcome()) {
			failure = last
		}
	}
	return failure
}
