// Package planner is the team's Planner: it writes subquestions, and an order of roles with an instruction for each.
package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/team"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

// Role is the Planner.
var Role = &worker.Role{Name: team.Planner, Prompts: []*worker.Prompt{prompt}, NoUserDatabase: true, Act: act}

var prompt = &worker.Prompt{Name: team.Planner, Text: `Plan a team's work. Write no SQL.
Reply in JSON: {"subquestions": one or two, "order" of roles, then each role's goal in a line}`}

type reply struct {
	Subquestions []string `json:"subquestions"`
	Order        string   `json:"order"`
	SQL          string   `json:"sql_agent_goal"`
	Analyst      string   `json:"analyst_goal"`
	Critic       string   `json:"critic_goal"`
}

func act(ctx context.Context, t *worker.Turn) (string, error) {
	members, problem := t.Variant.GetRoles()[1:], t.LastProblem()
	allowed := [][]string{members}
	shown := t.Task() + worker.Sections("Last query", problem.GetSql(), "What went wrong", problem.GetReason())
	if t.Board.GetAnswer().GetTable() != nil {
		// Only a problem with the report leaves the table standing.
		allowed = append(allowed, members[1:])
		shown += worker.Sections("Order", strings.Join(spellings(allowed), " to change the query, or else "))
	}

	var r reply
	err := t.Ask(ctx, worker.Question{
		Prompt: prompt, Context: worker.Sections("Rules", t.Brief.GetRules(), "Tables", t.Brief.GetOutline()),
		Dialogue: []string{shown}, Schema: schemaFor(allowed),
	}, &r)
	if err != nil {
		return t.Retry(err, pb.TargetPlan, team.Planner)
	}
	chosen := slices.IndexFunc(allowed, func(order []string) bool { return slices.Equal(order, rolesIn(r.Order)) })
	if chosen < 0 {
		return t.Retry(worker.Fail(pb.BadFormat, "the order %q is not one of those allowed", r.Order), pb.TargetPlan, team.Planner)
	}

	instructions := map[string]string{team.SQL: r.SQL, team.Analyst: r.Analyst, team.Critic: r.Critic}
	t.Board.Plan = &pb.Plan{Subquestions: r.Subquestions}
	for _, role := range allowed[chosen] {
		t.Board.Plan.Order = append(t.Board.Plan.Order, &pb.Assignment{Role: role, Instruction: instructions[role]})
	}
	t.Note("plan", spell(allowed[chosen])+"\n"+strings.Join(r.Subquestions, "\n"))
	return allowed[chosen][0], nil
}
