package config

import "github.com/masbench/masbench/proto/pb"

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
