// Package outside says what and where the agents are that run outside masbench. The gateway service runs their trials.
package outside

import (
	"cmp"
	"strconv"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/bus"
	"github.com/masbench/masbench/proto/pb"
)

// Gateway is the service that runs outside agents' trials, and the one role of every outside agent.
const Gateway = "gateway"

// ReachSubject takes a pb.Variant that names an agent, and answers with a pb.ProbeReply that says if it cannot be
// reached.
var ReachSubject = bus.HelloSubject(Gateway + ".agent")

// Role describes the gateway's role. The gateway serves a copy that has an Act.
var Role = agent.Role{Name: Gateway, CallsModel: true, ManyCalls: true}

// Design returns an outside agent as a design under test. Its address is the gateway's setting, and no part of a run.
func Design(name string) *agent.Design {
	return &agent.Design{
		Name: name, Roles: []*agent.Role{&Role},
		PerAttempt: agent.CostEstimate{Calls: 3, CallsWithSchema: 3, Queries: 2, CallsToAsk: 3},
	}
}

// usesErrorsOption carries Agent.UsesErrors in a variant, so that it is on record, and holds on a stack.
const usesErrorsOption = "uses_errors"

// Options returns what a variant records of the agent's settings. The agent may be nil.
func (a *Agent) Options() map[string]string {
	if a == nil || a.UsesErrors == nil {
		return nil
	}
	return map[string]string{usesErrorsOption: strconv.FormatBool(*a.UsesErrors)}
}

// UsesErrorsIn returns UsesErrors as a variant has it on record, or else as the agent has it, and whether either says.
func (a *Agent) UsesErrorsIn(variant *pb.Variant) (uses, said bool) {
	uses, err := strconv.ParseBool(cmp.Or(variant.GetOptions()[usesErrorsOption], a.Options()[usesErrorsOption]))
	return uses, err == nil
}
