// Package services lists the designs and services that masbench comes with.
package services

import (
	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/services/collector"
	"github.com/masbench/masbench/services/demomodel"
	"github.com/masbench/masbench/services/gateway"
	"github.com/masbench/masbench/services/roles/analyst"
	"github.com/masbench/masbench/services/roles/critic"
	"github.com/masbench/masbench/services/roles/planner"
	"github.com/masbench/masbench/services/roles/researcher"
	"github.com/masbench/masbench/services/roles/sgr"
	"github.com/masbench/masbench/services/roles/single"
	"github.com/masbench/masbench/services/roles/sqlagent"
	"github.com/masbench/masbench/services/roles/tools"
	"github.com/masbench/masbench/services/roles/vote"
	"github.com/masbench/masbench/services/roles/workflow"
	"github.com/masbench/masbench/services/scheduler"
)

// Builtin returns them, for experiment.Config. Append to its Designs to compare designs of your own.
func Builtin() experiment.Services {
	return experiment.Services{
		Designs: []*agent.Design{
			workflow.Design,
			single.Design,
			teamOf("mas", planner.Role, sqlagent.Role, analyst.Role, critic.Role),
			teamOf("mas-no-critic", planner.Role, sqlagent.Role, analyst.Role),
			sgr.Design,
			vote.Design,
			tools.Design,
		},
		OtherRoles: []*agent.Role{researcher.Role},
		Scheduler:  scheduler.Serve,
		Collector:  collector.Serve,
		Gateway:    gateway.Serve,
		Demo:       experiment.Demo{Model: demomodel.Model, Questions: demomodel.Questions, Serve: demomodel.Serve},
	}
}

// teamOf returns a team whose roles each make one call in a cycle. All but Analyst read the whole schema.
func teamOf(name string, roles ...*agent.Role) *agent.Design {
	return &agent.Design{
		Name: name, Roles: roles,
		PerAttempt: agent.CostEstimate{Calls: len(roles), CallsWithSchema: len(roles) - 1, Queries: 1, CallsToAsk: 2},
	}
}
