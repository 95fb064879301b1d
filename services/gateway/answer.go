package gateway

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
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
	case a.sql != "" && (atEnd || a.full || r.lastSQL == ""):
		// Before other text, a query alone is more likely the echo of a tool call.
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
		return a, agent.Fail(pb.BadFormat, `the agent ran no query that worked, and its reply is neither SQL nor JSON `+
			`with "sql": %s`, r.hide.excerpt([]byte(closingWords(r.hide.forRecord(text), excerptBytes-len("…")))))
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
	a := answer{
		sql: r.hide.query(text("sql")), members: object, full: text("chart")+text("claim") != "",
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

// readText reads a reply that is not JSON of the contract's.
func (r replyReader) readText(text string) answer {
	if sql := r.bareSQL(text); sql != "" {
		return answer{sql: r.hide.query(sql)}
	}
	if given := r.readObject(gjson.ParseBytes(r.given)); given.sql+given.decline+given.ask != "" {
		return given
	}
	sql, around := fencedSQL(text)
	said := closingWords(r.hide.forRecord(strings.TrimSpace(around)), blackboard.MaxNoteBytes)
	a := answer{sql: r.lastSQL, prose: true, report: agent.ReportReply{Summary: said}}
	if r.statesResult(said) {
		return a
	}
	switch last := closingWords(said, longestRemark); {
	case sql != "":
		a.sql, a.prose = r.hide.query(sql), false
	case asksWhatIsMeant(last) && !strings.Contains(last, r.question):
		return answer{ask: last, prose: true}
	case declines(last, r.lastSQL != "" && table.Blank(r.lastResult)):
		return answer{decline: last, prose: true}
	case r.lastSQL == "" && isQuestion(last) && !strings.Contains(last, r.question):
		return answer{ask: last, prose: true}
	}
	return a
}

// mostCells is how many of a result's first cells are looked for in prose.
const mostCells = 100

// statesResult reports whether prose states a value of the last result that the question does not.
func (r replyReader) statesResult(prose string) bool {
	var cells []*pb.Cell
	for _, row := range r.lastResult.GetRows() {
		if cells = append(cells, row.GetCells()...); len(cells) >= mostCells {
			break
		}
	}
	question := textfmt.ClipBytes(r.question, blackboard.MaxNoteBytes, "")
	return slices.ContainsFunc(cells[:min(len(cells), mostCells)], func(cell *pb.Cell) bool {
		value := cell.GetText()
		return strings.TrimSpace(value) != "" && len(value) <= len(prose) && table.States(prose, value) &&
			!table.States(question, value)
	})
}

// closingWords returns the end of a text, of at most so many bytes. It starts at a paragraph or a line if it can.
func closingWords(text string, most int) string {
	if len(text) <= most {
		return text
	}
	end := strings.ToValidUTF8(text[len(text)-most:], "")
	for _, gap := range []string{"\n\n", "\n"} {
		if _, rest, _ := strings.Cut(end, gap); strings.TrimSpace(rest) != "" {
			return strings.TrimSpace(rest)
		}
	}
	return "…" + end
}
