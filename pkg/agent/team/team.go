// Package team holds what the roles of the team share: their names, and how each follows the plan.
package team

import (
	"slices"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/proto/pb"
)

// The team's roles, in the order that they work in.
const (
	Planner = "planner"
	SQL     = "sql-agent"
	Analyst = "analyst"
	Critic  = "critic"
)

func position(t *agent.Turn, role string) int {
	return slices.IndexFunc(t.Board.GetPlan().GetOrder(), func(a *pb.Assignment) bool { return a.GetRole() == role })
}

// Instruction returns what Planner told the role whose turn it is.
func Instruction(t *agent.Turn) string { return InstructionOf(t, t.Board.GetNext()) }

// InstructionOf returns what Planner told a role, or "" if the plan leaves it out.
func InstructionOf(t *agent.Turn, role string) string {
	if at := position(t, role); at >= 0 {
		return t.Board.GetPlan().GetOrder()[at].GetInstruction()
	}
	return ""
}

// PassOn hands the trial to the next role of the plan, or finishes it after the last. A refusal goes only to Critic.
// If the role has asked the user, and so left no answer, Planner starts again with the reply.
func PassOn(t *agent.Turn) (string, error) {
	if t.Board.GetAnswer() == nil {
		return Planner, nil
	}
	for _, next := range t.Board.GetPlan().GetOrder()[position(t, t.Board.GetNext())+1:] {
		if !t.Declined() || next.GetRole() == Critic {
			return next.GetRole(), nil
		}
	}
	return t.Finish()
}

// Retry ends a failed attempt. A reply that could not be read goes back to its own role, and any other failure to
// Planner.
func Retry(t *agent.Turn, err error, target string) (string, error) {
	if fault := agent.Repairable(err); fault != nil && fault.Unreadable() {
		return t.Retry(err, target, t.Board.GetNext())
	}
	return t.Retry(err, target, Planner)
}
