package sgr

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/llm"
)

// assessment opens every step. The order of its fields is the method.
type assessment struct {
	CurrentSituation     string   `json:"current_situation"`
	PlanStatus           string   `json:"plan_status"`
	NewDataConflictsPlan bool     `json:"new_data_conflicts_plan"`
	SearchesDone         int      `json:"searches_done"`
	EnoughData           bool     `json:"enough_data"`
	RemainingSteps       []string `json:"remaining_steps" jsonschema:"minItems=1,maxItems=3"`
	TaskCompleted        bool     `json:"task_completed"`
}

var assessmentShape = llm.SchemaOf[assessment]("fields")

// StepFields tells a model what a step holds, and opens the list of tools.
const StepFields = `Take one step at a time. Reply in JSON: {"current_situation": one short sentence, "plan_status": a few words, ` +
	`"new_data_conflicts_plan": true or false, "searches_done": a number, "enough_data": true or false, ` +
	`"remaining_steps": one to three, a few words each, "task_completed": true or false, ` +
	`"function": {"tool": one of those allowed now, "reasoning": one short sentence, then that tool's fields}}
Tools:`

// Action is one branch of the union.
type Action[S any] struct {
	tool    string
	fields  *llm.Schema
	allowed func(*Step[S]) bool
	do      func(ctx context.Context, s *Step[S], function string) error
}

// NewAction returns an action whose fields are those of the struct A. The agent's prompt must describe
// them: some servers never show the model the schema.
func NewAction[S, A any](tool string, allowed func(*Step[S]) bool, do func(context.Context, *Step[S], A) error) Action[S] {
	return Action[S]{tool, llm.SchemaOf[A]("fields"), allowed, func(ctx context.Context, s *Step[S], function string) error {
		var fields A
		if err := llm.Decode(function, &fields); err != nil {
			return Slip("in %s, %v", tool, err)
		}
		return do(ctx, s, fields)
	}}
}

// stepSchema joins schemas as text, since a Go map would sort their fields.
func stepSchema[S any](name string, actions []Action[S]) *llm.Schema {
	branches := make([]string, len(actions))
	for i, action := range actions {
		properties, required := members(action.fields)
		branches[i] = object(fmt.Sprintf(`"tool":{"type":"string","enum":[%q]},"reasoning":{"type":"string"},%s`, action.tool, properties),
			`"tool","reasoning",`+required)
	}
	properties, required := members(assessmentShape)
	return llm.NewSchema(name, json.RawMessage(object(properties+`,"function":{"anyOf":[`+strings.Join(branches, ",")+`]}`, required+`,"function"`)))
}

// members returns a schema's properties and its required names, without their brackets.
func members(schema *llm.Schema) (properties, required string) {
	properties, required = gjson.GetBytes(schema.JSON(), "properties").Raw, gjson.GetBytes(schema.JSON(), "required").Raw
	return properties[1 : len(properties)-1], required[1 : len(required)-1]
}

func object(properties, required string) string {
	return `{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`
}
