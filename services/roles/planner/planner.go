// Package planner is the team's Planner: it writes subquestions, and an order of roles with an instruction for each.
package planner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Planner.
var Role = &agent.Role{Name: team.Planner, Prompts: []*agent.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &agent.Prompt{Name: team.Planner,
	Text: `Plan a team's work, without SQL. sql_agent must compute the whole answer in one query; ` +
		`the others only report and check it.
Reply in JSON: {"order", "sql_agent_goal", "analyst_goal", "critic_goal": a line each, "subquestions": one or two}`}

type reply struct {
	// Order is text, or else a list from a server that enforces no schema.
	Order        json.RawMessage `json:"order"`
	SQL          string          `json:"sql_agent_goal"`
	Analyst      string          `json:"analyst_goal"`
	Critic       string          `json:"critic_goal"`
	Subquestions []string        `json:"subquestions"`
}

func act(ctx context.Context, t *agent.Turn) (string, error) {
	members := t.Variant.GetRoles()[1:]
	allowed := [][]string{members}
	if t.Board.GetAnswer().GetTable() != nil {
		// Only a problem with the report leaves the table standing.
		allowed = append(allowed, members[1:])
	}
	shown := agent.Sections("Order", strings.Join(spellings(allowed), ", or only if the last query is right ")) + t.Task()

	var r reply
	err := t.Ask(ctx, agent.Question{
		Prompt: prompt, Context: agent.Sections("Tables", t.Brief.OutlineText()),
		Dialogue: []string{shown}, Schema: schemaFor(allowed),
	}, &r)
	if err != nil {
		return team.Retry(t, err, pb.TargetPlan)
	}
	// The whole team works unless Planner plainly chooses the shorter order.
	chosen := max(0, slices.IndexFunc(allowed, func(order []string) bool {
		return slices.Equal(order, rolesIn(string(r.Order)))
	}))

	instructions := map[string]string{team.SQL: r.SQL, team.Analyst: r.Analyst, team.Critic: r.Critic}
	t.Board.Plan = &pb.Plan{Subquestions: r.Subquestions}
	for _, role := range allowed[chosen] {
		t.Board.Plan.Order = append(t.Board.Plan.Order, &pb.Assignment{Role: role, Instruction: instructions[role]})
	}
	t.Note("plan", spell(allowed[chosen])+"\n"+strings.Join(r.Subquestions, "\n"))
	return allowed[chosen][0], nil
}
