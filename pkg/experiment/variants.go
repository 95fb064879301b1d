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

// Variants returns the variants that have these names, each once: designs as they are built in, the variants of
// masbench.yaml, and outside agents. "all" stands for every one. The agents that Config gives are added.
func (c *Client) Variants(ctx context.Context, names ...string) (chosen []Variant, err error) {
	agents, err := c.agents()
	if err != nil {
		return nil, err
	}
	known, defined := c.config.Services.DesignNames(), map[string]Variant{}
	for _, v := range c.settings.Variants {
		if v.Name == all || slices.Contains(known, v.Name) || slices.Contains(agents.Names(), v.Name) {
			return nil, faultOf(v, "a design or an agent has that name; choose another")
		}
		known, defined[v.Name] = append(known, v.Name), v
	}
	names = slices.Concat(names, agents.Typed)
	if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
		more, err := c.agentNames(ctx)
		if err != nil {
			return nil, err
		}
		known = appendNew(known, more...)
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
		v, ok := defined[name]
		if !ok {
			v = Variant{Name: name, Design: name}
		}
		chosen = append(chosen, v)
	}
	return chosen, nil
}

// designOf returns a variant's design: a built-in one, or an outside agent.
func (c *Client) designOf(ctx context.Context, v Variant) (*agent.Design, error) {
	known := c.config.Services.DesignNames()
	if at := slices.Index(known, v.Design); at >= 0 {
		return c.config.Services.Designs[at], nil
	}
	if c.answersPath(v) != "" {
		return &agent.Design{Name: v.Design}, nil
	}
	agents, err := c.agentNames(ctx)
	if known = append(known, agents...); err == nil && !slices.Contains(known, v.Design) {
		err = faultOf(v, "there is no design %s (there are %s)%s",
			sheet.Quote(v.Design), strings.Join(known, ", "), sheet.Suggest(v.Design, known))
	}
	settings, _ := c.agents() // agentNames has its error.
	design := outside.Design(v.Design)
	design.Options = settings.Agents[v.Design].Options()
	return design, err
}

// noteUnused tells of variants and agents that the settings define, if the run uses none of them.
func (c *Client) noteUnused(spec Spec, run *pb.Run) {
	var defined []string
	for _, v := range c.settings.Variants {
		defined = append(defined, v.Name)
	}
	if len(defined) > 0 && !slices.ContainsFunc(spec.Variants, func(v Variant) bool { return v.Name != v.Design }) {
		c.notify(Note, "no variant of masbench.yaml takes part; choose with --variant %s", strings.Join(defined, ","))
	}
	if agents, _ := c.agents(); len(agents.Names()) > 0 && !slices.ContainsFunc(spec.Variants, c.isUsersOwn) {
		c.notify(Note, "no outside agent takes part; add %s to --variant", strings.Join(agents.Names(), " or "))
	}
	if run.GetBackend() == BackendDemo && slices.ContainsFunc(spec.Variants, Variant.NamesModel) {
		run.Notes = append(run.Notes, "The script stands in for the variants' models. Add --backend live to call them.")
	}
}

// addVariants gives a plan's run its variants, with their prompts and models. It reports every variant's faults.
func (c *Client) addVariants(ctx context.Context, p *Plan) error {
	if err := p.spec.validate(); err != nil {
		return err
	}
	c.withoutModel(ctx, p)
	run := p.Run
	var faults []error
	var names []string
	var roles []*agent.Role
	unfit := usererr.New("--variant names no variant")
	for _, v := range p.spec.Variants {
		if v.Name = cmp.Or(v.Name, v.Design); slices.Contains(names, v.Name) {
			return usererr.New("two variants have the name %s", v.Name)
		}
		names = append(names, v.Name)
		design, err := c.designOf(ctx, v)
		if err != nil {
			faults = appendNewFault(faults, err)
			continue
		}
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
	if len(faults) > 0 {
		return usererr.Join(faults...)
	} else if len(run.GetVariants()) == 0 {
		return unfit
	}
	return checkPromptNames(p.spec.Prompts, roles)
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
	if file := p.files[v.Design]; file != nil {
		file.describe(variant)
	}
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
