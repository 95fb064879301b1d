package score

import (
	"context"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestAnInferredOrderIsGradedByTheTrialsWording(t *testing.T) {
	task := &pb.Task{
		Question: "Regions, highest first", Paraphrases: []string{"Regions"}, References: []string{"SELECT 1 ORDER BY 1"},
		Ordered: true, OrderInferred: true,
	}
	echo := func(_ context.Context, task *pb.Task, _ *pb.Limits, _ *pb.Candidate) (*pb.Grade, error) {
		return &pb.Grade{Reason: task.Question}, nil
	}
	for _, paraphrase := range []int32{1, 0} {
		board := &pb.Blackboard{Paraphrase: paraphrase, Log: &pb.Log{Candidates: []*pb.Candidate{{}}}}
		trial, err := Trial(t.Context(), echo, &pb.Run{Variants: []*pb.Variant{{}}}, task, board)
		if want := []string{"Regions, highest first", "Regions"}[paraphrase]; err != nil || trial.Reason != want {
			t.Errorf("graded against %q, want %q: %v", trial.GetReason(), want, err)
		}
	}
}
