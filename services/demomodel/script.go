package demomodel

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// parts holds the script for each reply schema that masbench's roles ask for, by its name.
var parts = map[string]func(*request) (any, error){
	"plan":             onSales(planPart),
	"query":            onSales(queryPart),
	"report":           onSales(reportPart),
	"report_or_repair": onSales(reportOrRepairPart),
	"review":           onSales(reviewPart),
	"sql_step":         onSales(sqlStepPart),
	"research_step":    researchPart,
}

func answer(req *request) (string, error) {
	part, ok := parts[req.ResponseFormat.JSONSchema.Name]
	if !ok {
		// A probe, or someone trying the server.
		return `{"ok":true}`, nil
	}
	reply, err := part(req)
	if err != nil {
		return "", err
	}
	content, err := json.Marshal(reply)
	return string(content), err
}

var errNoScript = errors.New("the demo model has no script for this question")

func onSales(part func(*request, *salesScript) any) func(*request) (any, error) {
	return func(req *request) (any, error) {
		s := scriptFor(req.dialogue())
		if s == nil {
			return nil, errNoScript
		}
		return part(req, s), nil
	}
}

func planPart(req *request, s *salesScript) any {
	return object{
		"subquestions":   []string{s.subquestion},
		"order":          gjson.GetBytes(req.ResponseFormat.JSONSchema.Schema, "properties.order.enum.0").String(),
		"sql_agent_goal": "Return a label and a value.",
		"analyst_goal":   "Cite a row and its value.",
		"critic_goal":    "Check the filters.",
	}
}

func queryPart(req *request, s *salesScript) any {
	if s.firstSQL != "" && req.section("What went wrong") == nil {
		return object{"sql": s.firstSQL}
	}
	return object{"sql": s.sql}
}

// reportPart cites the first row that it is shown, so that its claim comes from the real result.
func reportPart(req *request, s *salesScript) any {
	label, value := "", ""
	if lines := req.section("Rows"); len(lines) > 1 {
		label, value, _ = strings.Cut(lines[1], "|")
	}
	label, value = strings.TrimSpace(label), strings.TrimSpace(value)
	return object{"chart": s.chart, "summary": label + ": " + s.measure + " is " + value + ".", "claim": value}
}

func reportOrRepairPart(req *request, s *salesScript) any {
	reply := reportPart(req, s).(object)
	reply["query_is"], reply["corrected_sql"] = "right", ""
	return reply
}

func reviewPart(req *request, _ *salesScript) any {
	if query := req.section("Query"); len(query) == 0 || !strings.Contains(query[0], completed) {
		return object{"reason": "The query counts cancelled orders: it has no filter on status.", "verdict": "reject_sql"}
	}
	return object{
		"reason": "The query counts completed orders only, and the summary agrees with the rows.", "verdict": "accept",
	}
}
