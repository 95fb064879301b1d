package analysis

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/proto/pb"
)

// outsideRole is the one role of a variant that is the user's own agent.
const outsideRole = "gateway"

var designs = map[string]string{
	"workflow":      "prepared queries, picked by keywords, with no model",
	"single":        "one agent that writes the SQL and reports the result",
	"mas":           "a team of four agents that plan, write the SQL, report and review",
	"mas-no-critic": "a team of three agents that plan, write the SQL and report, with no review",
	"sgr":           "one agent that plans, looks at the data, then writes the SQL and reports",
	"vote":          "one agent that writes several queries and keeps the commonest result",
	"tools":         "one agent that uses tools to find the tables, look at the data and answer",
}

// Describe returns a line for each of a run's variants, in their order: its name, its design in words, its models,
// its own prompts and rules, and the limits in which the variants differ. The text is not escaped for any medium.
func Describe(run *pb.Run) []string {
	var lines []string
	for _, variant := range run.GetVariants() {
		lines = append(lines, variant.GetName()+": "+Description(run, variant))
	}
	return lines
}

// Description returns a variant's line of Describe, without its name.
func Description(run *pb.Run, variant *pb.Variant) string {
	parts := []string{describeDesign(variant)}
	if models := byRole(run, variant, func(m *pb.Model) string { return describeModel(run, m) }); models != "" {
		parts = append(parts, "model "+models)
	}
	for _, name := range slices.Sorted(maps.Keys(variant.GetPrompts())) {
		parts = append(parts, name+" prompt from "+cmp.Or(variant.GetPromptFiles()[name], "the user's file"))
	}
	if files := variant.GetRulesFiles(); len(files) > 0 {
		parts = append(parts, "extra rules from "+figure.List(files))
	}
	for _, limit := range limitsOf(variant) {
		if limit.phrase != "" && limitDiffers(run, limit.flag) {
			parts = append(parts, limit.phrase)
		}
	}
	var same []string
	for _, other := range run.GetVariants() {
		if other != variant && other.GetFingerprint() != "" && other.GetFingerprint() == variant.GetFingerprint() &&
			other.GetFirstBrief() == variant.GetFirstBrief() {
			same = append(same, other.GetName())
		}
	}
	if same != nil {
		parts = append(parts, "the same as "+figure.List(same)+" in all but name")
	}
	return strings.Join(parts, "; ") + "."
}

func describeDesign(variant *pb.Variant) string {
	switch outside := slices.Contains(variant.GetRoles(), outsideRole); {
	case variant.FromFile():
		return "queries that were made elsewhere, from " + variant.GetAnswersFile()
	case outside && len(variant.GetModels()) == 0:
		return "the user's own agent, with a model of its own or none"
	case outside:
		return "the user's own agent"
	}
	return cmp.Or(designs[variant.GetDesign()], "the design "+variant.GetDesign())
}

// describeModel names a model, with those of its provider, thinking and temperature in which the run's models differ.
func describeModel(run *pb.Run, model *pb.Model) string {
	var details []string
	for _, s := range modelSettings {
		differs := func(other *pb.Model) bool { return s.value(other) != s.value(model) }
		if s.described && s.value(model) != "" && slices.ContainsFunc(run.GetModels(), differs) {
			details = append(details, strings.TrimPrefix(s.name, "model ")+" "+s.value(model))
		}
	}
	if details == nil {
		return model.GetName()
	}
	return model.GetName() + " (" + strings.Join(details, ", ") + ")"
}

// byRole writes something about a variant's models: once if its roles agree, and otherwise as
// "small for planner and critic, large for sql-agent". It returns "" for a variant that calls no model.
func byRole(run *pb.Run, variant *pb.Variant, value func(*pb.Model) string) string {
	var roles groups[string, string]
	for _, role := range variant.GetRoles() {
		if model := run.ModelFor(variant, role); model != nil {
			roles.add(value(model), role)
		}
	}
	if len(roles) == 1 {
		return roles[0].key
	}
	var parts []string
	for _, group := range roles {
		if group.key != "" {
			parts = append(parts, group.key+" for "+figure.List(group.members))
		}
	}
	return strings.Join(parts, ", ")
}

// groups gathers members under keys, both in the order in which they were first added.
type groups[K comparable, M any] []group[K, M]

type group[K comparable, M any] struct {
	key     K
	members []M
}

func (g *groups[K, M]) add(key K, member M) {
	at := slices.IndexFunc(*g, func(old group[K, M]) bool { return old.key == key })
	if at < 0 {
		at, *g = len(*g), append(*g, group[K, M]{key: key})
	}
	(*g)[at].members = append((*g)[at].members, member)
}
