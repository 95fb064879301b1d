// Package analyst is the team's Analyst: it reads the query, its rows and their statistics, and writes the report.
package analyst

import (
	"context"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Analyst.
var Role = &agent.Role{Name: team.Analyst, Prompts: []*agent.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &agent.Prompt{Name: team.Analyst, Text: agent.ReportAdvice}

func act(ctx context.Context, t *agent.Turn) (string, error) {
	shown := agent.Sections("Goal", team.Instruction(t)) + t.Task() + t.Result()
	if err := t.AskReport(ctx, agent.Question{Prompt: prompt, Dialogue: []string{shown}}); err != nil {
		return team.Retry(t, err, pb.TargetReport)
	}
	return team.PassOn(t)
}
