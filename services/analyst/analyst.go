// Package analyst is the team's Analyst: it reads the query, its rows and their statistics, and writes the report.
package analyst

import (
	"context"

	"github.com/masbench/masbench/pkg/team"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Analyst.
var Role = &worker.Role{Name: team.Analyst, Prompts: []*worker.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &worker.Prompt{Name: team.Analyst, Text: `Answer the question from the rows.
Reply in JSON: {` + worker.ReportFields + `}`}

func act(ctx context.Context, t *worker.Turn) (string, error) {
	shown := worker.Sections("Goal", team.Instruction(t)) + t.Task() + t.Result()
	if err := t.AskReport(ctx, worker.Question{Prompt: prompt, Dialogue: []string{shown}}); err != nil {
		return team.Retry(t, err, pb.TargetReport)
	}
	return team.PassOn(t)
}
