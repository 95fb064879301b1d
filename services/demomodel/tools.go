package demomodel

import (
	"encoding/json"
	"maps"
	"strings"
)

// fromToolsDesign reports whether the request offers the tools of masbench's own design.
func (r *request) fromToolsDesign() bool {
	var names []string
	for _, offered := range r.Tools {
		names = append(names, offered.Function.Name)
	}
	return strings.Join(names, " ") == "list_tables describe_tables run_query answer ask_user decline"
}

// toolsReply lists and describes the tables, tries the same queries as the other agents, and answers.
func toolsReply(req *request) (reply, error) {
	s := scriptFor(req.dialogue())
	if s == nil {
		return reply{}, errNoScript
	}
	query := object{"sql": s.sql}
	if s.firstSQL != "" && req.section("It failed") == nil {
		query["sql"] = s.firstSQL
	}
	tool, arguments := "run_query", query
	switch {
	case len(req.Messages) <= 2:
		tool, arguments = "list_tables", object{"search": ""}
	case len(req.Messages) <= 4:
		tool, arguments = "describe_tables", object{"tables": strings.Fields(string(req.Messages[3].Content))}
	case req.section("Rows") != nil:
		tool = "answer"
		maps.Copy(arguments, reportPart(req, s).(object))
	}
	content, err := json.Marshal(arguments)
	return reply{content: string(content), tool: tool}, err
}
