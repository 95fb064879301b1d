package experiment

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/suite"
	"github.com/masbench/masbench/pkg/experiment/plan"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/pkg/runtime/worker"
	"github.com/masbench/masbench/proto/pb"
)

// addWithModels adds a variant to the run, with a model for each role that calls one. A variant that leaves a role's
// model to the spec is added once for each of the spec's models.
func (c *Client) addWithModels(p *Plan, base *pb.Variant, design *agent.Design, v Variant) error {
	roles, err := modelRoles(design, v)
	if err != nil {
		return err
	}
	shared := []Model{{}}
	if slices.ContainsFunc(slices.Collect(maps.Values(roles)), func(role Role) bool { return role.Model == "" }) {
		if len(p.spec.Models) > 0 {
			shared = p.spec.Models
		}
	}
	for _, fallback := range shared {
		variant := proto.CloneOf(base)
		variant.Models = map[string]int32{}
		var names []string
		for _, name := range variant.GetRoles() {
			role, callsModel := roles[name]
			// An outside agent may have a model of its own.
			if !callsModel || isOutside(base) && p.Run.GetBackend() == BackendLive && role.Model+fallback.Name == "" {
				continue
			}
			model, err := c.modelFor(p, v, role, fallback)
			if err != nil {
				return err
			}
			variant.Models[name], names = addModel(p.Run, model), appendNew(names, model.GetName())
		}
		if variant.ModelName = strings.Join(names, "+"); len(shared) > 1 {
			variant.Name, variant.ModelName = variant.GetName()+"@"+fallback.Name, fallback.Name
		}
		p.Run.Variants = append(p.Run.Variants, variant)
	}
	return nil
}

// modelRoles returns the settings of each role that calls a model: its own, and its variant's where it has none.
func modelRoles(design *agent.Design, v Variant) (map[string]Role, error) {
	setsModel := func(role Role) bool { return role != Role{Prompt: role.Prompt} }
	roles := map[string]Role{}
	for _, role := range design.Roles {
		if own := v.Roles[role.Name]; role.UsesModel() {
			roles[role.Name] = Role{
				Model: cmp.Or(own.Model, v.Model), Provider: cmp.Or(own.Provider, v.Provider),
				Thinking: cmp.Or(own.Thinking, v.Thinking), Temperature: cmp.Or(own.Temperature, v.Temperature),
			}
		}
	}
	if len(roles) == 0 && (setsModel(v.Role) || len(v.Roles) > 0) {
		return nil, faultOf(v, "%s calls no model", design.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(v.Roles)) {
		// A role's second prompt has a name of its own.
		if _, ok := roles[name]; !ok && (setsModel(v.Roles[name]) || promptsOf(design.Roles)[name] == nil) {
			known := slices.Sorted(maps.Keys(roles))
			return nil, faultOf(v, "%s has no role %s (it has %s)%s",
				design.Name, sheet.Quote(name), strings.Join(known, ", "), sheet.Suggest(name, known))
		}
	}
	return roles, nil
}

// modelFor returns the model that a role calls. One that the spec does not list takes the provider of those it does.
func (c *Client) modelFor(p *Plan, v Variant, role Role, chosen Model) (*pb.Model, error) {
	listed := p.spec.Models
	switch at := slices.IndexFunc(listed, func(m Model) bool { return m.Name == role.Model }); {
	case p.Run.GetBackend() == BackendDemo:
		chosen.Name, chosen.Provider, role = c.config.Services.Demo.Model, worker.DemoProvider, Role{}
		if len(listed) > 0 {
			chosen.Prices, chosen.Thinking = listed[0].Prices, listed[0].Thinking
		}
	case role.Model == "" && chosen.Name == "":
		const advice = "give --model NAME or set LLM_MODEL, or try --backend demo"
		if slices.ContainsFunc(p.spec.Variants, Variant.NamesModel) {
			return nil, faultOf(v, "not every role has a model: "+advice)
		}
		return nil, usererr.New("no model is named: " + advice)
	case role.Model == "":
	case at >= 0:
		chosen = listed[at]
	case len(listed) == 0:
		chosen = Model{Name: role.Model}
	case role.Provider == "" && slices.ContainsFunc(listed, func(m Model) bool {
		return m.Provider != listed[0].Provider
	}):
		return nil, faultOf(v, "the run has several providers: say which one serves %s", role.Model)
	default:
		chosen = Model{Name: role.Model, Provider: listed[0].Provider, Thinking: listed[0].Thinking}
	}
	return &pb.Model{
		Name: chosen.Name, Provider: cmp.Or(role.Provider, chosen.Provider), Temperature: role.Temperature,
		Prices: cmp.Or(chosen.Prices, c.settings.Prices[chosen.Name]),
		Wire:   &pb.Wire{Thinking: cmp.Or(role.Thinking, chosen.Thinking)},
	}, nil
}

// addModel returns a model's index in the run, which holds equal models once.
func addModel(run *pb.Run, model *pb.Model) int32 {
	at := slices.IndexFunc(run.GetModels(), func(known *pb.Model) bool { return proto.Equal(known, model) })
	if at < 0 {
		at, run.Models = len(run.GetModels()), append(run.Models, model)
	}
	return int32(at)
}

// CheckModels finds a missing key, a bad endpoint or a suite that the demo does not know, before any server is started.
// On a stack, keys and endpoints are the workers' to know. Submit calls it too.
func (c *Client) CheckModels(p *Plan) error {
	run := p.Run
	if run.Scripted = run.GetBackend() == BackendDemo && len(run.GetModels()) > 0; run.GetScripted() {
		if !c.demoKnows(p) {
			return usererr.New("the demo backend has a script only for the questions of the built-in sales suite: " +
				"add --backend live, or --model NAME")
		}
		return nil
	}
	for _, model := range run.GetModels() {
		if _, err := endpoints.Resolve(model.GetProvider(), c.endpoints()); err != nil && !c.OnStack() {
			return err
		}
	}
	return nil
}

// demoKnows reports whether the demo has a script for all of a plan's questions.
func (c *Client) demoKnows(p *Plan) bool {
	known := c.config.Services.Demo.Questions()
	unknown := func(task suite.Task) bool { return !slices.Contains(known, task.GetQuestion()) }
	s := p.suite
	return p.docs != nil || s.BuiltIn && s.Name == "sales" && !slices.ContainsFunc(s.Tasks, unknown)
}

func checkCostCap(run *pb.Run) error {
	if model := plan.Unpriced(run); model != nil && run.GetCap().GetUsd() > 0 {
		return usererr.New("--max-run-cost cannot be kept, since nothing says what %s costs: "+
			"give --input-price and --output-price if --model names it, or else its prices in masbench.yaml", model.GetName())
	}
	return nil
}
