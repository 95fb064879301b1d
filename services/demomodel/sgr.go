package demomodel

import (
	"bytes"
	"strings"
)

// offers reports whether the union of a schema-guided step holds a tool.
func (r *request) offers(tool string) bool {
	return bytes.Contains(r.ResponseFormat.JSONSchema.Schema, []byte(`"`+tool+`"`))
}

// step returns a schema-guided step that calls a tool with its fields.
func step(situation string, searches int, tool string, fields object) object {
	last := strings.Contains(tool, "report")
	fields["tool"], fields["reasoning"] = tool, "Scripted."
	return object{
		"current_situation": situation, "plan_status": "scripted", "new_data_conflicts_plan": tool == "adapt_plan",
		"searches_done": searches,
		"enough_data":   last, "remaining_steps": []string{tool}, "task_completed": last, "function": fields,
	}
}

// sqlStepPart plans, looks once, and then makes the same queries and the same report as the other agents.
func sqlStepPart(req *request, s *salesScript) any {
	dialogue := req.dialogue()
	looks := strings.Count(dialogue, "Looked with ")
	switch {
	case req.offers("report"):
		return step("The rows are in.", looks, "report", reportPart(req, s).(object))
	case req.offers("generate_plan"):
		return step("There is no plan yet.", looks, "generate_plan", object{
			"research_goal": s.subquestion, "planned_steps": []string{"look", "query", "report"},
			"search_strategies": []string{"one query"},
		})
	case req.offers("look_at_data") && looks == 0:
		return step("The dates are unknown.", looks, "look_at_data",
			object{"sql": "SELECT min(date) AS first, max(date) AS last FROM orders"})
	case req.offers("adapt_plan") && req.section("What went wrong") != nil &&
		!strings.Contains(dialogue, "Made a new plan"):
		return step("The query failed.", looks, "adapt_plan", object{
			"original_goal": s.subquestion, "new_goal": s.subquestion, "plan_changes": []string{"use the schema's columns"},
			"next_steps": []string{"query", "report"},
		})
	}
	return step("The data is known.", looks, "run_query", queryPart(req, s).(object))
}
