package viewer

import (
	"context"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/report/export"
	"github.com/masbench/masbench/proto/pb"
)

// The most of an answer's table that is shown.
const answerRows, answerBytes = 1000, 1 << 20

// questionView is what question.html shows of a run of `ask` or `research`.
type questionView struct {
	Progress       progress
	Version, Asked string
	Conversation   []*pb.EarlierQuestion
	Scripted       bool
	// The rest is empty until the run's trial is stored.
	Trial    *export.Trial
	Brief    string
	Document *pb.Document
	Answer   *pb.Candidate
	Table    *pb.Table
}

func (s *Server) questionScreen(ctx context.Context, run experiment.Status) (screen, error) {
	source, err := s.client.Source(ctx, run.ID, experiment.Selection{})
	if err != nil {
		return screen{}, err
	}
	task := source.Tasks[0]
	view := questionView{
		Progress: progressOf(run), Version: versionOf(run), Asked: task.GetQuestion(), Scripted: run.Scripted,
		Conversation: task.GetConversation(),
	}
	for trial, err := range source.Trials {
		if err != nil {
			return screen{}, err
		}
		board := trial.GetBoard()
		view.Trial, view.Document = export.TrialOf(trial, task, nil).ForReading(), board.GetDocument()
		if at := int(board.GetBrief()); at >= 0 && at < len(source.Briefs) {
			view.Brief = source.Briefs[at].Text()
		}
		if candidates := board.GetLog().GetCandidates(); len(candidates) > 0 {
			view.Answer = candidates[len(candidates)-1]
			view.Table = table.Head(view.Answer.GetTable(), answerRows, answerBytes)
		}
	}
	return screen{Name: "question", Title: "One question", Data: view}, nil
}
