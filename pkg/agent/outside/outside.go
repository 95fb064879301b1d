// Package outside says what and where the agents are that run outside masbench. The gateway service runs their trials.
package outside

import (
	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/runtime/bus"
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
		Name: name, Roles: []*agent.Role{&Role}, PerAttempt: agent.CostEstimate{Calls: 3, CallsWithSchema: 3, Queries: 2},
	}
}
