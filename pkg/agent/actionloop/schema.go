package actionloop

import (
	"context"
	"fmt"
	"strings"

	"github.com/masbench/masbench/pkg/model/structured"
)

// assessment opens every step. The model fills its fields in this order, before it chooses an action.
type assessment struct {
	CurrentSituation     string   `json:"current_situation"`
	PlanStatus           string   `json:"plan_status"`
	NewDataConflictsPlan bool     `json:"new_data_conflicts_plan"`
	SearchesDone         int      `json:"searches_done"`
	EnoughData           bool     `json:"enough_data"`
	RemainingSteps       []string `json:"remaining_steps" jsonschema:"minItems=1,maxItems=3"`
	TaskCompleted        bool     `json:"task_completed"`
}

var assessmentShape = structured.SchemaOf[assessment]("fields")

// StepFields tells a model what a step holds, and opens the list of tools.
const StepFields = `Take one step at a time. Reply in JSON: {"current_situation": one short sentence, ` +
	`"plan_status": a few words, "new_data_conflicts_plan": true or false, "searches_done": a number, ` +
	`"enough_data": true or false, "remaining_steps": one to three, a few words each, "task_completed": true or false, ` +
	`"function": {"tool": one of those allowed now, "reasoning": one short sentence, then that tool's fields}}
Tools:`

// Action is one branch of the union.
type Action[S any] struct {
	tool    string
	fields  *structured.Schema
	allowed func(*Step[S]) bool
	do      func(ctx context.Context, s *Step[S], function string) error
}

// NewAction returns an action whose fields are those of the struct A. The agent's prompt must describe
// them: some servers never show the model the schema.
func NewAction[S, A any](
	tool string, allowed func(*Step[S]) bool, do func(context.Context, *Step[S], A) error,
) Action[S] {
	return Action[S]{tool, structured.SchemaOf[A]("fields"), allowed,
		func(ctx context.Context, s *Step[S], function string) error {
			var fields A
			if err := structured.Decode(function, &fields); err != nil {
				return BadReply("in %s, %v", tool, err)
			}
			return do(ctx, s, fields)
		}}
}

func stepSchema[S any](name string, actions []Action[S]) *structured.Schema {
	branches := make([]string, len(actions))
	for i, action := range actions {
		opening := []structured.Field{
			{Name: "tool", Schema: fmt.Sprintf(`{"type":"string","enum":[%q]}`, action.tool)},
			{Name: "reasoning", Schema: `{"type":"string"}`},
		}
		branches[i] = string(structured.Object(append(opening, action.fields.Fields()...)...))
	}
	function := structured.Field{Name: "function", Schema: `{"anyOf":[` + strings.Join(branches, ",") + `]}`}
	return structured.NewSchema(name, structured.Object(append(assessmentShape.Fields(), function)...))
}
