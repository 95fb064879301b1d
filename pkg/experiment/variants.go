package experiment

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/proto/pb"
)

// all chooses every variant.
const all = "all"

// Variants returns the variants that have these names, each once: designs as they are built in, and outside agents.
// "all" stands for every one. The agents of Config.Agents are added.
func (c *Client) Variants(ctx context.Context, names ...string) (chosen []Variant, err error) {
	agents, err := c.agents()
	if err != nil {
		return nil, err
	}
	names = slices.Concat(names, agents.Typed)
	known := c.config.Services.DesignNames()
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
		more, err := c.agentNames(ctx)
		if err != nil {
			return nil, err
		}
		known = append(known, more...)
	} else if idle := agents.Names(); len(idle) > 0 {
		c.notify(Note, "no outside agent takes part; add %s to --variant", strings.Join(idle, " or "))
	}
	var unique []string
	for _, name := range names {
		switch name = strings.ToLower(strings.TrimSpace(name)); {
		case name == all:
			unique = appendNew(unique, known...)
		case slices.Contains(known, name):
			unique = appendNew(unique, name)
		default:
			return nil, usererr.New("--variant: there is no variant %q (there are %s, or all)%s",
				name, strings.Join(known, ", "), sheet.Suggest(name, known))
		}
	}
	for _, name := range unique {
		chosen = append(chosen, Variant{Name: name, Design: name})
	}
	return chosen, nil
}

// design returns the built-in design that has a name, or else the outside agent.
func (c *Client) design(name string) *agent.Design {
	for _, design := range c.config.Services.Designs {
		if design.Name == name {
			return design
		}
	}
	return outside.Design(name)
}

// addVariants gives a plan's run its variants, with their prompts and models. It reports every variant's faults.
func (c *Client) addVariants(p *Plan, designOf func(name string) *agent.Design) error {
	run := p.Run
	var faults []error
	var names []string
	var roles []*agent.Role
	unfit := usererr.New("--variant names no variant")
	for _, v := range p.spec.Variants {
		design := designOf(v.Design)
		if v.Name = cmp.Or(v.Name, v.Design); slices.Contains(names, v.Name) {
			return usererr.New("two variants have the name %s", v.Name)
		}
		names = append(names, v.Name)
		if design.Unfit != nil {
			if why := design.Unfit(run); why != "" {
				run.Notes = append(run.Notes, fmt.Sprintf("The variant %s is left out: %s.", v.Name, why))
				unfit = usererr.New("--variant %s cannot run: %s", v.Name, why)
				continue
			}
		}
		roles = append(roles, design.Roles...)
		if err := c.addVariant(p, v, design); err != nil {
			faults = appendNewFault(faults, err)
		}
	}
	if len(roles) == 0 {
		return unfit
	}
	return usererr.Join(append(faults, checkPromptNames(p.spec.Prompts, roles))...)
}

// appendNewFault leaves out a fault of the spec's that an earlier variant has met.
func appendNewFault(faults []error, fault error) []error {
	if slices.ContainsFunc(faults, func(known error) bool { return known.Error() == fault.Error() }) {
		return faults
	}
	return append(faults, fault)
}

func (c *Client) addVariant(p *Plan, v Variant, design *agent.Design) error {
	variant := design.Describe()
	variant.Name, variant.BaseName, variant.ChosenLimits = v.Name, v.Name, &pb.Limits{}
	proto.Merge(variant.ChosenLimits, p.spec.Limits)
	proto.Merge(variant.ChosenLimits, v.Limits)
	if err := setPrompts(variant, design, v, p.spec.Prompts); err != nil {
		return err
	}
	if err := p.readOwnRules(variant, v); err != nil {
		return err
	}
	return c.addWithModels(p, variant, design, v)
}

// faultOf returns an error in a variant's own settings, with its name and place.
func faultOf(v Variant, format string, args ...any) error {
	name := "variant " + v.Name
	if v.Place != "" {
		name = v.Place + ": " + name
	}
	return usererr.New("%s: "+format, append([]any{name}, args...)...)
}

func (p *Plan) readOwnRules(variant *pb.Variant, v Variant) error {
	for _, path := range v.Rules {
		rules, err := suite.ReadRules(path)
		if err != nil {
			return faultOf(v, "rules: %w", err)
		} else if rules == "" {
			return faultOf(v, "rules: %s is empty", path)
		}
		p.rules[v.Name] = strings.TrimSpace(p.rules[v.Name] + "\n" + rules)
		variant.RulesFiles = append(variant.RulesFiles, filepath.Base(path))
	}
	return nil
}

// addOwnRules adds a copy of the briefs for each set of rules that a variant has of its own.
func (p *Plan) addOwnRules() error {
	shared, first := p.Briefs, map[string]int32{"": 0}
	for _, variant := range p.Run.GetVariants() {
		rules := p.rules[variant.GetBaseName()]
		if _, known := first[rules]; !known {
			own, err := plan.WithRules(shared, rules)
			if err != nil {
				return err
			}
			first[rules], p.Briefs = int32(len(p.Briefs)), slices.Concat(p.Briefs, own)
		}
		variant.FirstBrief = first[rules]
	}
	return nil
}
