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

var prompt = &worker.Prompt{Name: team.Planner, Text: `You plan for an SQL team. Write no SQL.
Reply in JSON: {"subquestions": one to three, "order": an allowed one, then each role's one-line instruction}`}

type reply struct {
	Subquestions []string `json:"subquestions"`
	Order        string   `json:"order"`
	SQL          string   `json:"sql_agent"`
	Analyst      string   `json:"analyst"`
	Critic       string   `json:"critic"`
}

func act(ctx context.Context, t *worker.Turn) (string, error) {
	members, problem := t.Variant.GetRoles()[1:], t.LastProblem()
	allowed := [][]string{members}
	if t.Board.GetAnswer().GetTable() != nil {
		// Only a problem with the report leaves the table standing.
		allowed = append(allowed, members[1:])
	}
	shown := t.Task() + worker.Sections(
		"Last query", problem.GetSql(),
		"What went wrong", problem.GetReason(),
		"Allowed orders", strings.Join(spellings(allowed), " or "),
	)

	var r reply
	err := t.Ask(ctx, worker.Question{
		Prompt: prompt, Context: worker.Sections("Rules", t.Brief.GetRules(), "Tables", tables(t.Brief, problem)),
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

// tables returns the tables' names. Their columns are the SQL agent's business, until its query has gone wrong.
func tables(brief *pb.Brief, problem *pb.Problem) string {
	if problem.GetTarget() == pb.TargetSQL {
		return brief.GetOutline()
	}
	var names []string
	for line := range strings.SplitSeq(brief.GetOutline(), "\n") {
		name, _, _ := strings.Cut(line, "(")
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
