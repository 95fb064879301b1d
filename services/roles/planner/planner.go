// Package planner is the team's Planner: it reads the schema and the rules, and writes the plan of the query and an
// instruction for each role. It may instead ask the user, or decline.
package planner

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/team"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Planner.
var Role = &agent.Role{Name: team.Planner, Prompts: []*agent.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &agent.Prompt{Name: team.Planner,
	Text: `You lead a team: sql_agent computes the whole answer in one query, analyst reports on its rows, and ` +
		`critic checks both. Plan that query in words, without SQL. Do not restate the question: settle which tables ` +
		`hold the data and which only look alike, the rules that apply, the filters with their values, the joins ` +
		`and where they could repeat or lose rows, and what one row of the result is. After a failure, plan the repair.
` + agent.NoAnswerAdvice + `
Reply in JSON: {"approach": a sentence or two on what the question needs and whether the data has it, ` +
		`"order": as offered, "sql_agent_goal": the plan, in under 120 words, or "" to ask or decline, ` +
		`"analyst_goal": a line, "critic_goal": a line on the likeliest mistake, ` +
		`"subquestions": up to three that the query must answer on the way, ` + agent.NoAnswerFields + `}`}

type reply struct {
	// Order is text, or else a list from a server that enforces no schema.
	Order        json.RawMessage `json:"order"`
	SQL          structured.Text `json:"sql_agent_goal"`
	Analyst      structured.Text `json:"analyst_goal"`
	Critic       structured.Text `json:"critic_goal"`
	Subquestions []string        `json:"subquestions"`
	agent.NoAnswer
}

func act(ctx context.Context, t *agent.Turn) (string, error) {
	members := t.Variant.GetRoles()[1:]
	allowed := [][]string{members}
	if t.Board.GetAnswer().GetTable() != nil {
		// Only a problem with the report leaves the table standing.
		allowed = append(allowed, members[1:])
	}
	shown := agent.Sections("Order", strings.Join(spellings(allowed), ", or only if the last query is right ")) +
		t.AttemptsLeft() + t.Task()

	var r reply
	err := t.Ask(ctx,
		agent.Question{Prompt: prompt, WithBrief: true, Dialogue: []string{shown}, Schema: schemaFor(allowed)}, &r)
	if err != nil {
		return team.Retry(t, err, pb.TargetPlan)
	}
	// The whole team works unless Planner plainly chooses the shorter order.
	chosen := max(0, slices.IndexFunc(allowed, func(order []string) bool {
		return slices.Equal(order, rolesIn(string(r.Order)))
	}))

	instructions := map[string]structured.Text{team.SQL: r.SQL, team.Analyst: r.Analyst, team.Critic: r.Critic}
	t.Board.Plan = &pb.Plan{Subquestions: r.Subquestions}
	for _, role := range allowed[chosen] {
		t.Board.Plan.Order = append(t.Board.Plan.Order, &pb.Assignment{Role: role, Instruction: string(instructions[role])})
	}
	if r.SQL == "" && r.Given() {
		if err := t.AskOrDecline(r.NoAnswer); err != nil {
			return team.Retry(t, err, pb.TargetPlan)
		}
		return team.PassOn(t)
	}
	t.Note("plan", strings.Join(append([]string{spell(allowed[chosen]), string(r.SQL)}, r.Subquestions...), "\n"))
	return allowed[chosen][0], nil
}
