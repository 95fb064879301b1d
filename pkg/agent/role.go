// Package agent is what a role is written against. A role is a function that changes a blackboard and names who goes
// next. Its Turn calls the model and runs queries within the trial's budget, and waits out what is not its fault.
//
// Package worker serves roles, through RunCache and Execution.
package agent

import (
	"context"

	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/service"
	"github.com/masbench/masbench/proto/pb"
)

// Done is what a role returns in place of the next role when the trial is over.
const Done = blackboard.Collector

// Role is one service that takes turns at blackboards.
type Role struct {
	Name string
	// Prompts are those that users may replace. A role with none calls no model, unless CallsModel says so.
	Prompts    []*Prompt
	CallsModel bool
	// ManyCalls is for a role whose one turn may spend a trial's whole budget.
	ManyCalls bool
	// NoUserDatabase is set for a role that never queries it, so its workers can go without DATABASE_URL.
	NoUserDatabase bool
	// Hello, if set, describes the role's own settings to whoever submits a run, so it gives away no secret.
	Hello func(*service.Env) map[string]string
	// Code, if set, returns a text that changes whenever the role's code does. Without it, no trial that the role took
	// part in is reused.
	Code func() string
	// Act takes one turn, with at most one model call, and names the role that goes next.
	// A *Fault ends the trial with its outcome, and any other error with harness_error.
	// ctx ends when the run is cancelled or the process must stop.
	Act func(ctx context.Context, t *Turn) (next string, err error)
}

// UsesModel reports whether the role calls a model.
func (r *Role) UsesModel() bool { return r.CallsModel || len(r.Prompts) > 0 }

// Prompt is a role's system prompt.
type Prompt struct{ Name, Text string }

// In returns the text that a variant uses: the user's, or else the built-in one.
func (p *Prompt) In(variant *pb.Variant) string {
	if text, ok := variant.GetPrompts()[p.Name]; ok {
		return text
	}
	return p.Text
}

// Design is the code of a variant: its roles and their order.
type Design struct {
	Name string
	// Roles are the roles that it uses. The first one starts each trial.
	Roles []*Role
	// Options are for its own roles to read.
	Options map[string]string
	// PerAttempt is the most that one attempt takes. Limits that the user leaves open are raised to fit it.
	PerAttempt CostEstimate
	// PerAttemptOn, if set, replaces PerAttempt for a design whose work grows with the database.
	PerAttemptOn func(*pb.Brief) CostEstimate
	// CallsTools is for a design that needs the provider's tool calls, which are then tried before a run.
	CallsTools bool
	// Unfit, if set, says why the variant cannot take part in a run, or returns "".
	Unfit func(*pb.Run) string
}

// CostEstimate counts what one attempt takes.
type CostEstimate struct {
	Calls int
	// CallsWithSchema is how many of the calls carry the whole schema.
	CallsWithSchema int
	Queries         int
	// ExtraBytes is what an average call holds besides the brief or the rules, the task, a prompt and one result.
	ExtraBytes int
	// CallsToAsk is how many calls are made again once the user has replied to a question, once in a trial.
	CallsToAsk int
}

// CostOn returns the most that one attempt takes on a database.
func (d *Design) CostOn(brief *pb.Brief) CostEstimate {
	if d.PerAttemptOn != nil {
		return d.PerAttemptOn(brief)
	}
	return d.PerAttempt
}

// Describe returns a variant of the design, under the design's name, with no models, prompts or limits yet.
func (d *Design) Describe() *pb.Variant {
	described := &pb.Variant{Name: d.Name, BaseName: d.Name, Design: d.Name, Options: d.Options, CallsTools: d.CallsTools}
	for _, role := range d.Roles {
		described.Roles = append(described.Roles, role.Name)
		described.CallsModel = described.CallsModel || role.UsesModel()
	}
	return described
}
