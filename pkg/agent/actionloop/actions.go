package actionloop

import (
	"context"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/model/structured"
	"github.com/masbench/masbench/proto/pb"
)

const (
	toolClarification = "clarification"
	toolDecline       = "decline"
	toolPlan          = "generate_plan"
	toolAdapt         = "adapt_plan"
)

// The shared tools, as lines of a prompt.
const (
	ClarifyTool = `
- clarification, only if the question is ambiguous: "unclear_terms", "questions": three to five for the user, ` +
		`"assumptions": what you will assume if they get no reply`
	NoAnswerTools = `
- clarification, to ask the user: "questions": a list of one
- decline: "reason": why the data cannot tell`
	PlanTools = `
- generate_plan, when the question is clear: "research_goal", "planned_steps": three or four, ` +
		`"search_strategies": one or two
- adapt_plan, only if new data contradicts the plan: "original_goal", "new_goal", "plan_changes", "next_steps"`
)

// items tidies a list from a model and keeps at most so many entries. Most servers enforce no bounds.
func items(list []string, most int) (kept []string) {
	for _, item := range list {
		if item = textfmt.Clip(textfmt.Line(item), 400); item != "" && len(kept) < most && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

type clarification struct {
	UnclearTerms []string `json:"unclear_terms" jsonschema:"minItems=1,maxItems=5"`
	Questions    []string `json:"questions" jsonschema:"minItems=3,maxItems=5"`
	Assumptions  []string `json:"assumptions" jsonschema:"minItems=1,maxItems=5"`
}

// Clarify is the action that puts questions to the user, once at most. With nobody to reply, the agent goes on under
// its assumptions. check may refuse the questions with a BadReply.
func Clarify[S any](allowed func(*Step[S]) bool, check func(s *Step[S], questions string) error) Action[S] {
	once := func(s *Step[S]) bool { return len(s.Board.GetClarifications()) == 0 && allowed(s) }
	return NewAction(toolClarification, once, func(_ context.Context, s *Step[S], a clarification) error {
		c := &pb.Clarification{Questions: items(a.Questions, 5), Assumptions: items(a.Assumptions, 5)}
		if len(c.GetQuestions()) == 0 {
			return BadReply(`a clarification needs "questions"`)
		}
		if check != nil {
			if err := check(s, strings.Join(c.GetQuestions(), " ")); err != nil {
				return err
			}
		}
		s.Board.Clarifications = append(s.Board.Clarifications, c)
		s.Note("clarification", "unclear: "+strings.Join(items(a.UnclearTerms, 5), ", "))
		if !s.Run.GetInteractive() {
			c.Reply = new("")
			for _, assumption := range c.GetAssumptions() {
				s.Note("assuming", assumption)
			}
		}
		return nil
	})
}

type question struct {
	Questions []string `json:"questions" jsonschema:"minItems=1,maxItems=1"`
}

// AskUser is the action that asks the user as every design for SQL does. It takes the place of Clarify.
func AskUser[S any](allowed func(*Step[S]) bool) Action[S] {
	once := func(s *Step[S]) bool { return s.CanAskUser() && allowed(s) }
	return NewAction(toolClarification, once, func(_ context.Context, s *Step[S], a question) error {
		asked := agent.NoAnswer{Ask: structured.Text(strings.Join(items(a.Questions, 5), " "))}
		if !asked.Given() {
			return BadReply(`a clarification needs "questions"`)
		}
		return s.AskOrDecline(asked)
	})
}

type refusal struct {
	Reason structured.Text `json:"reason" jsonschema:"maxLength=300"`
}

// Decline is the action that ends the trial with a refusal. It is always allowed.
func Decline[S any]() Action[S] {
	return NewAction(toolDecline, func(*Step[S]) bool { return true },
		func(_ context.Context, s *Step[S], a refusal) error {
			s.Decline(string(a.Reason))
			s.Done()
			return nil
		})
}

// Assumptions returns what the agent assumes because its questions got no reply.
func Assumptions(board *pb.Blackboard) []string {
	if asked := board.GetClarifications(); len(asked) > 0 && asked[0].GetReply() == "" {
		return asked[0].GetAssumptions()
	}
	return nil
}

type plan struct {
	Goal       string   `json:"research_goal"`
	Steps      []string `json:"planned_steps" jsonschema:"minItems=3,maxItems=4"`
	Strategies []string `json:"search_strategies" jsonschema:"minItems=1,maxItems=3"`
}

// Plan is the action that makes the plan, where there is none.
func Plan[S any](allowed func(*Step[S]) bool) Action[S] {
	first := func(s *Step[S]) bool { return s.Board.GetPlan() == nil && allowed(s) }
	return NewAction(toolPlan, first, func(_ context.Context, s *Step[S], a plan) error {
		s.setPlan("plan", a.Goal, items(a.Steps, 4), "Strategies", items(a.Strategies, 3))
		return nil
	})
}

type adaptation struct {
	OriginalGoal string   `json:"original_goal"`
	NewGoal      string   `json:"new_goal"`
	Changes      []string `json:"plan_changes" jsonschema:"minItems=1,maxItems=3"`
	NextSteps    []string `json:"next_steps" jsonschema:"minItems=1,maxItems=4"`
}

// Adapt is the action that changes the plan, where there is one. It cannot follow itself.
func Adapt[S any](allowed func(*Step[S]) bool) Action[S] {
	planned := func(s *Step[S]) bool { return s.Board.GetPlan() != nil && s.Last != toolAdapt && allowed(s) }
	return NewAction(toolAdapt, planned, func(_ context.Context, s *Step[S], a adaptation) error {
		s.setPlan("new plan", a.NewGoal, items(a.NextSteps, 4), "Changes", items(a.Changes, 3))
		return nil
	})
}

func (s *Step[S]) setPlan(kind, goal string, steps []string, title string, details []string) {
	s.Board.Plan = &pb.Plan{Subquestions: steps}
	text := textfmt.Line(goal) + " (" + strings.Join(steps, "; ") + ")"
	s.Note(kind, text)
	s.Record("Made a %s: %s %s", kind, text, strings.TrimSpace(agent.Sections(title, strings.Join(details, "; "))))
}
