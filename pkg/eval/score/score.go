// Package score turns a finished blackboard into a trial's outcome.
package score

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

// Grader grades one candidate. An error means that it could not, never that the candidate is wrong.
type Grader func(context.Context, *pb.Task, *pb.Limits, *pb.Candidate) (*pb.Grade, error)

var exclusions = map[string]string{
	pb.Dropped:  "the task was dropped in a review",
	pb.Reworded: "the task has been reworded since, and needs a new run",

	pb.ConversationChanged: "the conversation that it follows has changed since, so it needs a new run",
}

// Unscored returns a blackboard's trial, with no outcome yet.
func Unscored(run *pb.Run, board *pb.Blackboard) *pb.Trial {
	variant := run.VariantOf(board)
	return &pb.Trial{
		Seq: board.GetKey().GetSeq(), Task: board.GetTask(), Paraphrase: board.GetParaphrase(), Repeat: board.GetRepeat(),
		Variant: variant.GetBaseName(), Model: variant.GetModelName(), Board: board,
	}
}

// Trial grades every candidate of a blackboard whose log is whole. The first decides first success. The last
// decides the outcome, unless the trial ended without a finished answer. A question that was only asked is not graded,
// nor is a task that a review has excluded.
func Trial(ctx context.Context, grade Grader, run *pb.Run, task *pb.Task, board *pb.Blackboard) (*pb.Trial, error) {
	trial := Unscored(run, board)
	excluded := &pb.Grade{Outcome: pb.Excluded, Reason: exclusions[task.Excluded()]}
	if task.Excluded() != "" {
		grade = func(context.Context, *pb.Task, *pb.Limits, *pb.Candidate) (*pb.Grade, error) { return excluded, nil }
	}
	last := &pb.Grade{Outcome: pb.Success}
	if task.Graded() {
		last = &pb.Grade{Outcome: pb.HarnessError, Reason: "the trial ended with neither an answer nor a failure"}
		// An inferred order is graded only as far as the trial's own wording asks for it.
		if task.GetOrderInferred() && board.GetParaphrase() > 0 {
			task = proto.CloneOf(task)
			task.Question = task.Wording(board.GetParaphrase())
		}
		for _, candidate := range board.GetLog().GetCandidates() {
			var err error
			if last, err = grade(ctx, task, run.VariantOf(board).GetLimits(), candidate); err != nil {
				return nil, err
			}
			trial.Grades = append(trial.Grades, last)
		}
	}
	trial.Outcome, trial.Reason = last.GetOutcome(), last.GetReason()
	if failure := board.GetFailure(); failure != nil {
		trial.Outcome, trial.Reason = failure.GetOutcome(), failure.GetReason()
	}
	// A trial that did not finish stays so, in case the decision is undone.
	if task.Excluded() != "" && !trial.LeftOut() && trial.Outcome != pb.Cancelled {
		trial.Outcome, trial.Reason = excluded.Outcome, excluded.Reason
	}
	trial.FirstSuccess = len(trial.GetGrades()) > 0 && trial.GetGrades()[0].GetOutcome() == pb.Success
	trial.FinalSuccess = trial.GetOutcome() == pb.Success
	trial.ExactSuccess = trial.GetFinalSuccess() && (last.GetMatch().GetExact() || task.ExpectsRefusal())
	return trial, nil
}

// Ungradable returns the trial of a blackboard that the harness failed to grade.
func Ungradable(run *pb.Run, board *pb.Blackboard, reason string) *pb.Trial {
	trial := Unscored(run, board)
	trial.Outcome, trial.Reason = pb.HarnessError, "it could not be graded: "+reason
	for range board.GetLog().GetCandidates() {
		trial.Grades = append(trial.Grades, &pb.Grade{Outcome: trial.GetOutcome(), Reason: trial.GetReason()})
	}
	return trial
}
