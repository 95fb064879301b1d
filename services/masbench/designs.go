package main

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/services/roles/analyst"
	"github.com/masbench/masbench/services/roles/critic"
	"github.com/masbench/masbench/services/roles/planner"
	"github.com/masbench/masbench/services/roles/researcher"
	"github.com/masbench/masbench/services/roles/sgr"
	"github.com/masbench/masbench/services/roles/single"
	"github.com/masbench/masbench/services/roles/sqlagent"
	"github.com/masbench/masbench/services/roles/vote"
	"github.com/masbench/masbench/services/roles/workflow"
)

// variants registers every built-in design. Each of their roles is a service.
var variants = []*agent.Design{
	workflow.Design,
	single.Design,
	teamOf("mas", planner.Role, sqlagent.Role, analyst.Role, critic.Role),
	teamOf("mas-no-critic", planner.Role, sqlagent.Role, analyst.Role),
	sgr.Design,
	vote.Design,
}

// teamOf returns a team whose roles each make one call in a cycle. All but Planner and Analyst read the whole schema.
func teamOf(name string, roles ...*agent.Role) *agent.Design {
	return &agent.Design{Name: name, Roles: roles, PerAttempt: agent.CostEstimate{
		Calls: len(roles), CallsWithSchema: len(roles) - 2, Queries: 1,
	}}
}

// everyDesign returns the built-in designs and an outside agent.
func everyDesign() []*agent.Design { return append(slices.Clip(variants), outside.Design("")) }

func variantNames(agents ...*agent.Design) (names []string) {
	for _, variant := range slices.Concat(variants, agents) {
		names = append(names, variant.Name)
	}
	return names
}

// chooseVariants returns the built-in variants and outside agents that the user named, each once.
func chooseVariants(names []string, agents ...*agent.Design) (chosen []*agent.Design, err error) {
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		matches := slices.DeleteFunc(slices.Concat(variants, agents), func(v *agent.Design) bool {
			return name != "all" && name != v.Name
		})
		if len(matches) == 0 {
			return nil, usererr.New("--variant: there is no variant %q (there are %s, or all)%s",
				name, strings.Join(variantNames(agents...), ", "), sheet.Suggest(name, variantNames(agents...)))
		}
		for _, variant := range matches {
			if !slices.Contains(chosen, variant) {
				chosen = append(chosen, variant)
			}
		}
	}
	if len(chosen) == 0 {
		return nil, usererr.New("--variant names no variant")
	}
	return chosen, nil
}

// rolesOf returns the variants' roles, each once.
func rolesOf(variants []*agent.Design) (roles []*agent.Role) {
	for _, variant := range variants {
		for _, role := range variant.Roles {
			if !slices.Contains(roles, role) {
				roles = append(roles, role)
			}
		}
	}
	return roles
}

// allRoles returns every role that this binary can serve.
func allRoles() []*agent.Role { return append(rolesOf(variants), researcher.Role) }
