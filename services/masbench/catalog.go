package main

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/sheet"
	"github.com/masbench/masbench/pkg/usererr"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/services/analyst"
	"github.com/masbench/masbench/services/critic"
	"github.com/masbench/masbench/services/gateway"
	"github.com/masbench/masbench/services/planner"
	"github.com/masbench/masbench/services/researcher"
	"github.com/masbench/masbench/services/sgr"
	"github.com/masbench/masbench/services/single"
	"github.com/masbench/masbench/services/sqlagent"
	"github.com/masbench/masbench/services/vote"
	"github.com/masbench/masbench/services/workflow"
)

// variants registers every built-in design. Each of their roles is a service.
var variants = []*worker.Variant{
	workflow.Variant,
	single.Variant,
	teamOf("mas", planner.Role, sqlagent.Role, analyst.Role, critic.Role),
	teamOf("mas-no-critic", planner.Role, sqlagent.Role, analyst.Role),
	sgr.Variant,
	vote.Variant,
}

// teamOf returns a team whose roles each make one call in a cycle. All but Planner and Analyst read the whole schema.
func teamOf(name string, roles ...*worker.Role) *worker.Variant {
	return &worker.Variant{Name: name, Roles: roles, Attempt: worker.Appetite{Calls: len(roles), CallsWithSchema: len(roles) - 2, Queries: 1}}
}

// everyDesign returns the built-in designs and an outside agent.
func everyDesign() []*worker.Variant { return append(slices.Clip(variants), gateway.Variant("")) }

func variantNames(agents ...*worker.Variant) (names []string) {
	for _, variant := range slices.Concat(variants, agents) {
		names = append(names, variant.Name)
	}
	return names
}

// chooseVariants returns the built-in variants and outside agents that the user named, each once.
func chooseVariants(names []string, agents ...*worker.Variant) (chosen []*worker.Variant, err error) {
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		matches := slices.DeleteFunc(slices.Concat(variants, agents), func(v *worker.Variant) bool { return name != "all" && name != v.Name })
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
func rolesOf(variants []*worker.Variant) (roles []*worker.Role) {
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
func allRoles() []*worker.Role { return append(rolesOf(variants), researcher.Role) }
