package gateway

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/pkg/eval/prose"
	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/proto/pb"
)

// readText reads a reply that is not JSON of the contract's, by the rules in docs/agents.md.
func (r replyReader) readText(text string) answer {
	if fenced := strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"); fenced &&
		(strings.HasSuffix(text, text[:3]) || strings.Count(text, text[:3]) == 1) {
		text = syntax.Unfence(text)
	}
	if prose.IsSQL(text) {
		return answer{sql: r.hide.query(text)}
	}
	if given := r.readObject(gjson.ParseBytes(r.given)); given.sql+given.decline+given.ask != "" {
		return given
	}
	shown := prose.FindQuery(text)
	if shown.SQL == "" && prose.MeantAsSQL(text) && !r.states(r.said(text), r.lastResult, nil) {
		shown = prose.Shown{SQL: text}
	}
	said := r.said(shown.Before + shown.After)
	switch {
	case shown.SQL == "":
		return r.readProse(said)
	case !shown.Fenced && r.echoes(shown.SQL):
		return r.readProse(r.said(text))
	case r.statesAnswer(prose.Findings(said, false), shown.SQL):
		return answerInProse(r.lastSQL, said)
	case prose.CannotAnswer(shown.After), r.echoes(shown.SQL) && prose.CannotAnswer(said):
		return answer{decline: prose.Remark(said), prose: true}
	}
	return answer{sql: r.hide.query(shown.SQL), report: agent.ReportReply{Summary: said}}
}

// readProse reads a reply that offers no query.
func (r replyReader) readProse(said string) answer {
	last := prose.Remark(said)
	repeatsQuestion, foundNothing := strings.Contains(last, r.question), r.lastSQL != "" && table.Blank(r.lastResult)
	cannotAnswer := prose.CannotAnswer(last)
	switch findings := prose.Findings(said, cannotAnswer); {
	case r.statesAnswer(findings, ""), !cannotAnswer && r.states(findings, r.lastResult, nil):
	case prose.AsksWhatIsMeant(last) && !repeatsQuestion:
		return answer{ask: last, prose: true}
	case cannotAnswer, !foundNothing && prose.Declines(last):
		return answer{decline: last, prose: true}
	case r.lastSQL == "" && prose.IsQuestion(last) && !repeatsQuestion:
		return answer{ask: last, prose: true}
	case r.lastSQL == "" && r.states(said, r.catalog.result, nil):
		return answerInProse(r.catalog.sql, said)
	}
	return answerInProse(r.lastSQL, said)
}

func answerInProse(sql, said string) answer {
	return answer{sql: sql, prose: true, report: agent.ReportReply{Summary: said}}
}

// said returns as much of a text as a summary holds.
func (r replyReader) said(text string) string {
	return prose.ClosingWords(r.hide.forRecord(strings.TrimSpace(text)), blackboard.MaxNoteBytes)
}

// echoes reports whether sql is the last query that worked, perhaps with its output after it.
func (r replyReader) echoes(sql string) bool {
	return r.lastSQL != "" &&
		(sqltool.SameQuery(sql, r.lastSQL) || strings.HasPrefix(sql, r.lastSQL+"\n") && !prose.IsSQL(sql))
}

// statesAnswer reports whether a text states a number of the last result, or a value of its only row, that sql does
// not hold. A label from a longer list may be only what the agent came across.
func (r replyReader) statesAnswer(text, sql string) bool {
	sql = textfmt.ClipBytes(sql, blackboard.MaxNoteBytes, "")
	return r.states(text, r.lastResult, func(value string) bool {
		_, notNumber := strconv.ParseFloat(value, 64)
		return notNumber != nil && len(r.lastResult.GetRows()) > 1 || table.States(sql, value)
	})
}

// mostCells is how many of a result's first cells are looked for in prose.
const mostCells = 100

// states reports whether a text states a value of a result that the question does not. except may be nil.
func (r replyReader) states(text string, result *pb.Table, except func(value string) bool) bool {
	var cells []*pb.Cell
	for _, row := range result.GetRows() {
		if cells = append(cells, row.GetCells()...); len(cells) >= mostCells {
			break
		}
	}
	question := textfmt.ClipBytes(r.question, blackboard.MaxNoteBytes, "")
	return slices.ContainsFunc(cells[:min(len(cells), mostCells)], func(cell *pb.Cell) bool {
		value := cell.GetText()
		return strings.TrimSpace(value) != "" && len(value) <= len(text) && table.States(text, value) &&
			!table.States(question, value) && (except == nil || !except(value))
	})
}
