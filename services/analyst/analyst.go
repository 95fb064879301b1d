// Package analyst is the team's Analyst: it reads the rows and their statistics, and writes the report.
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
	if problem := t.LastProblem(); problem.GetTarget() == pb.TargetReport {
		shown += worker.Sections("Your last report failed", problem.GetReason())
	}
	rules := worker.Sections("Rules", team.RulesOf(t.Brief).ForAnalyst)
	if err := t.AskReport(ctx, worker.Question{Prompt: prompt, Context: rules, Dialogue: []string{shown}}); err != nil {
		return t.Retry(err, pb.TargetReport, team.Planner)
	}
	return team.PassOn(t)
}
