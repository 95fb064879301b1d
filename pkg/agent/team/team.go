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

func position(t *agent.Turn) int {
	return slices.IndexFunc(t.Board.GetPlan().GetOrder(), func(a *pb.Assignment) bool {
		return a.GetRole() == t.Board.GetNext()
	})
}

// Instruction returns what Planner told the role whose turn it is.
func Instruction(t *agent.Turn) string {
	return t.Board.GetPlan().GetOrder()[position(t)].GetInstruction()
}

// PassOn hands the trial to the next role of the plan, or finishes it after the last.
func PassOn(t *agent.Turn) (string, error) {
	if rest := t.Board.GetPlan().GetOrder()[position(t)+1:]; len(rest) > 0 {
		return rest[0].GetRole(), nil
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
