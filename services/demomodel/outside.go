package demomodel

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// replyTo answers masbench's own roles from their script, and an outside agent whatever its prompts and tools are
// called.
func replyTo(req *request) (reply, error) {
	if _, scripted := parts[req.ResponseFormat.JSONSchema.Name]; !scripted {
		for _, message := range slices.Backward(req.Messages) {
			if s := scriptFor(string(message.Content)); s != nil {
				return outsideReply(req, s)
			}
		}
	}
	content, err := answer(req)
	return reply{content: content}, err
}

// inSections puts the SQL tool's text where the script looks for it. Agents quote it in mid-sentence, or as JSON.
func inSections(req *request) *request {
	unquote := strings.NewReplacer(`\n`, "\n", "Rows:", "\nRows:", "does not exist", "\nWhat went wrong:")
	plain := *req
	plain.Messages = slices.Clone(req.Messages)
	for i := range plain.Messages {
		plain.Messages[i].Content = text(unquote.Replace(string(plain.Messages[i].Content)))
	}
	return &plain
}

// foreignRows returns the start of a result that the agent has worded itself, in which the script can find no claim. It
// is "" if the dialogue has the SQL tool's own text, has no result yet, or ends on an error.
func foreignRows(req *request) string {
	last := string(req.Messages[len(req.Messages)-1].Content)
	hasReplied := false
	for _, message := range req.Messages {
		hasReplied = hasReplied || message.Role == "assistant"
	}
	if !hasReplied || req.section("Rows") != nil || strings.Contains(last, "What went wrong") {
		return ""
	}
	if _, quoted, introduced := strings.Cut(last, ":\n"); introduced {
		last = quoted
	}
	return textfmt.ClipBytes(strings.Join(strings.Fields(last), " "), 200, "…")
}

// outsideReply follows the single agent's script, with its mistakes: it runs a query, repairs one that failed, and
// answers. It answers in prose where the agent has its own connection.
func outsideReply(req *request, s *salesScript) (reply, error) {
	req = inSections(req)
	fields := reportPart(req, s).(object)
	maps.Copy(fields, queryPart(req, s).(object))
	results := 0
	for _, message := range req.Messages {
		if message.Role == "tool" {
			results++
		}
	}
	wantsRows := results == 0 || results == 1 && req.section("What went wrong") != nil

	if last := req.Messages[len(req.Messages)-1]; last.Role == "tool" && req.section("Rows") != nil &&
		!strings.Contains(string(last.Content), "Rows:") {
		// The answer has gone to a tool, which has replied.
		return reply{content: fields["summary"].(string)}, nil
	}

	var out reply
	shape := req.ResponseFormat.JSONSchema.Schema
	for _, offered := range req.Tools {
		takes := func(name string) bool {
			return gjson.GetBytes(offered.Function.Parameters, "properties."+name).Exists()
		}
		if wantsRows && !takes("summary") && (takes("sql") || takes("query")) || !wantsRows && takes("summary") {
			out.tool, shape = offered.Function.Name, offered.Function.Parameters
			break
		}
	}
	if asked := gjson.GetBytes(shape, "properties").Map(); len(asked) > 0 {
		fields["query"] = fields["sql"]
		maps.DeleteFunc(fields, func(name string, _ any) bool { return !asked[name].Exists() })
	} else if rows := foreignRows(req); rows != "" {
		return reply{content: "The query found " + rows}, nil
	}
	content, err := json.Marshal(fields)
	out.content = string(content)
	return out, err
}
