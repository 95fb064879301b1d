// Package sqlagent is the team's SQL agent: it writes one final query, which the shared tool runs.
package sqlagent

import (
	"context"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the SQL agent.
var Role = &agent.Role{Name: team.SQL, Prompts: []*agent.Prompt{prompt}, Act: act}

var prompt = &agent.Prompt{Name: team.SQL,
	Text: agent.QueryPrompt + "\nThe goal is your team's plan. Follow it where it agrees with the question and the rules."}

func act(ctx context.Context, t *agent.Turn) (string, error) {
	// The question follows the plan, since a small model answers what it read last.
	shown := agent.Sections(
		"Subquestions", strings.Join(t.Board.GetPlan().GetSubquestions(), "\n"),
		"Goal", team.Instruction(t),
	) + t.AttemptsLeft() + t.Task()
	if err := t.AskQuery(ctx, prompt, shown); err != nil {
		return team.Retry(t, err, pb.TargetSQL)
	}
	return team.PassOn(t)
}
