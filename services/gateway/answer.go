package gateway

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/prose"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/proto/pb"
)

// answer is what an agent's reply says. One that is readable has exactly one of sql, decline and ask.
type answer struct {
	sql, decline, ask string
	report            agent.ReportReply
	// full says that it has a chart or a claim.
	full bool
	// knowsContract says that it has a place for them, even if it is empty.
	knowsContract bool
	// prose says that it is text with no query in it, from which the rest was inferred.
	prose bool
	// members are those of the reply's JSON object, if it has one.
	members gjson.Result
}

// A replyReader reads a reply in the light of what the agent did before it.
type replyReader struct {
	hide     secrets
	question string
	// lastSQL and lastResult are of the agent's last query that worked.
	lastSQL    string
	lastResult *pb.Table
	// catalog is its last query of the catalog, or of no table.
	catalog catalogQuery
	// given is what the agent passed to the MCP tool that takes its answer.
	given []byte
}

// colorCode matches what a program writes to colour a terminal.
var colorCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// read returns the answer in a reply, or a Fault. It leaves a report's faults to the check that every variant meets.
func (r replyReader) read(body []byte) (answer, error) {
	text := strings.TrimPrefix(textfmt.Valid(string(body)), "\ufeff")
	text = strings.TrimSpace(colorCode.ReplaceAllLiteralString(text, ""))
	object, atEnd := lastObject(text)
	a := r.readObject(object)
	switch {
	case a.decline != "", a.ask != "":
		return a, nil
	case a.sql != "" && (atEnd || a.full):
		return a, nil
	case a.sql != "" && r.lastSQL == "" && r.given == nil:
		// Before other text, a query alone may be the echo of a tool call.
		if after := text[strings.LastIndex(text, object.Raw)+len(object.Raw):]; prose.IsRefusal(after) {
			return r.readText(after), nil
		}
		return a, nil
	case a.knowsContract && atEnd && r.given == nil:
		return a, agent.Fail(pb.BadFormat, `the agent's reply has no query under "sql": %s`, r.hide.excerpt(body))
	case atEnd:
		text = textIn(object, text)
	case strings.HasPrefix(text, `"`) && json.Valid([]byte(text)):
		text = strings.TrimSpace(gjson.Parse(text).Str)
	}
	if a = r.readText(text); atEnd {
		a.members = object
	}
	if a.sql+a.decline+a.ask == "" {
		end := prose.ClosingWords(r.hide.forRecord(text), excerptBytes-len("…"))
		return a, agent.Fail(pb.BadFormat, `the agent ran no query of the data that worked, and its reply is neither SQL `+
			`nor JSON with "sql": %s`, r.hide.excerpt([]byte(end)))
	}
	return a, nil
}

// readObject prefers a query to a question, and that to a refusal, so that a reply cannot hedge.
func (r replyReader) readObject(object gjson.Result) answer {
	text := func(name string) string {
		value := object.Get(name)
		if value.Type == gjson.Number && name == "claim" {
			return value.Raw
		}
		return strings.TrimSpace(value.Str)
	}
	sql := text("sql")
	// These may also hold the question.
	for _, name := range []string{"query", "sql_query", "SQL"} {
		if other := syntax.Unfence(text(name)); sql == "" && other != "" && prose.MeantAsSQL(other) {
			sql = other
		}
	}
	a := answer{
		sql: r.hide.query(sql), members: object, full: text("chart")+text("claim") != "",
		knowsContract: object.Get("chart").Exists() || object.Get("claim").Exists(),
		report: agent.ReportReply{
			Chart: r.hide.forRecord(text("chart")), Summary: r.hide.forRecord(text("summary")),
			Claim: r.hide.forScoring(text("claim")),
		},
	}
	// Hiding a word of the URL must not cost a summary its claim.
	states := func(summary string) bool { return table.States(summary, a.report.Claim) }
	if a.full && !states(a.report.Summary) && states(r.hide.forScoring(text("summary"))) {
		a.report.Summary += " (" + a.report.Claim + ")"
	}
	switch decline := object.Get("decline"); {
	case a.sql != "":
	case text("ask") != "":
		a.ask = r.hide.forRecord(text("ask"))
	case text("decline") != "", decline.Type == gjson.True, decline.Type == gjson.String && len(object.Map()) == 1:
		a.decline = r.hide.forRecord(cmp.Or(text("decline"), text("summary"), "The agent gave no reason."))
	}
	return a
}

// textIn returns the text of an object such as {"output": "Revenue is 15260."}, or else whole.
func textIn(object gjson.Result, whole string) string {
	for _, name := range []string{"answer", "output", "response", "result", "text", "content", "message", "summary"} {
		if text := strings.TrimSpace(object.Get(name).Str); text != "" {
			return text
		}
	}
	return whole
}
