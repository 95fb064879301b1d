package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/proto/pb"
)

// Variant is a design with its models, prompts, rules and limits, under a name. What it leaves empty is the run's.
type Variant struct {
	// Name is by default the design's.
	Name string
	// Design is a built-in design or an outside agent.
	Design string
	// Role holds for each of the design's roles. Its Prompt is for a design that has only one.
	Role
	// Roles replaces Role's fields for single roles, by their names.
	Roles map[string]Role
	// Rules names files of business rules, which follow those that every variant is given.
	Rules []string
	// Limits holds the limits that it sets, and zero for the others.
	Limits *pb.Limits
	// Place is the file and line, for messages.
	Place string
}

// Role says which model a role calls, and with which prompt.
type Role struct {
	Model, Provider string
	// Thinking is "on" or "off".
	Thinking string
	// Temperature replaces the design's and the provider's.
	Temperature *float64
	// Prompt names a file that replaces the role's built-in prompt.
	Prompt string
}

// NamesModel reports whether the variant names a model for any role.
func (v Variant) NamesModel() bool {
	for _, role := range v.Roles {
		if role.Model != "" {
			return true
		}
	}
	return v.Model != ""
}

// MaxVariants is the most variants that masbench.yaml may define.
const MaxVariants = 200

var (
	variantName = regexp.MustCompile(`^[a-z][a-z0-9._-]{0,39}$`)
	roleKeys    = []sheet.Column{
		{Name: "model"}, {Name: "provider"}, {Name: "thinking"}, {Name: "temperature"}, {Name: "prompt"},
	}
)

func (s *Settings) readVariants(node sheet.Node) error {
	if !node.Absent() && !node.IsMapping() {
		return node.Errorf(`variants defines variants, each as "NAME: {design: single}"; to choose some, use the key variant`)
	}
	return eachNamed(node, s.readVariant)
}

func (s *Settings) readVariant(entry sheet.Entry) error {
	v := Variant{Name: strings.ToLower(entry.Key), Place: entry.At.Place(), Limits: &pb.Limits{}, Roles: map[string]Role{}}
	switch {
	case !variantName.MatchString(v.Name):
		return entry.At.Errorf("a variant's name is a Latin letter and then letters, digits, -, _ or ., 40 at most")
	case slices.ContainsFunc(s.Variants, func(known Variant) bool { return known.Name == v.Name }):
		return entry.At.Errorf("%s is given twice", v.Name)
	case len(s.Variants) == MaxVariants:
		return entry.At.Errorf("more than the limit of %d variants", MaxVariants)
	}
	keys := append(slices.Clip(roleKeys), sheet.Column{Name: "design"}, sheet.Column{Name: "rules"},
		sheet.Column{Name: "roles"})
	for _, name := range limitNames {
		keys = append(keys, sheet.Column{Name: strings.ReplaceAll(name, "-", "_")})
	}
	fields, err := readFields(entry.Value, keys)
	if err != nil {
		return err
	}
	var faults sheet.Faults
	if v.Design, err = readWord(fields["design"]); !faults.Add(err) && v.Design == "" {
		faults.Add(entry.At.Errorf(`variant %s needs a design, as in "design: single"`, v.Name))
	}
	v.Role, err = readRole(fields)
	faults.Add(err)
	v.Rules, err = fields["rules"].Texts()
	faults.Add(err)
	for _, name := range limitNames {
		key := strings.ReplaceAll(name, "-", "_")
		if text, err := readWord(fields[key]); !faults.Add(err) && text != "" {
			if err := SetLimit(v.Limits, name, text); err != nil {
				faults.Add(fields[key].Errorf("%s %v", key, err))
			}
		}
	}
	faults.Add(eachNamed(fields["roles"], func(role sheet.Entry) error {
		name := flagName(role.Key)
		if _, repeated := v.Roles[name]; repeated {
			return role.At.Errorf("%s is given twice", name)
		}
		if !role.Value.Absent() && !role.Value.IsMapping() {
			return role.At.Errorf(`a role takes keys, as in "sql-agent: {model: large}"`)
		}
		fields, err := readFields(role.Value, roleKeys)
		if err == nil {
			v.Roles[name], err = readRole(fields)
		}
		return err
	}))
	s.Variants = append(s.Variants, v)
	return faults.Err()
}

func readRole(fields map[string]sheet.Node) (role Role, err error) {
	var temperature string
	err = readTexts(fields, []textField{
		{"model", &role.Model, sheet.Node.Text},
		{"provider", &role.Provider, sheet.Node.Text},
		{"thinking", &role.Thinking, readThinking},
		{"temperature", &temperature, readTemperature},
		{"prompt", &role.Prompt, sheet.Node.Text},
	})
	if temperature == "none" {
		return role, fields["temperature"].Errorf("temperature takes a number here; none is for a provider")
	} else if temperature != "" {
		role.Temperature, _ = ParseTemperature(temperature) // readTemperature has checked it.
	}
	return role, err
}
