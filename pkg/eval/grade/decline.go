package grade

import (
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

const shouldDecline = "the data cannot answer the question, and the agent answered it"

// Refusal grades an agent's saying that the data cannot answer a task. Its words do not matter.
func Refusal(task *pb.Task, why string) *pb.Grade {
	if task.ExpectsRefusal() {
		return &pb.Grade{Outcome: pb.Success}
	}
	reason := "the agent declined a question that the data can answer"
	if why = textfmt.Clip(textfmt.Line(why), 200); why != "" {
		reason += ": " + why
	}
	return &pb.Grade{Outcome: pb.Declined, Reason: reason}
}
