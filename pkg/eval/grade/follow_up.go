package grade

import (
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// quotesEarlierAnswer reports whether a follow-up's query has a value that only the conversation's answers gave it, as
// in WHERE name IN ('Ann', 'Bo') after "Who are our top two?". Such a query cannot hold on a twin, whose earlier
// answers differ and were never shown.
func quotesEarlierAnswer(task *pb.Task, sql string) bool {
	if len(task.GetConversation()) == 0 {
		return false
	}
	asked, shown := task.GetQuestion()+"\n"+task.GetHints()+"\n"+task.GetClarification(), map[string]bool{}
	for _, earlier := range task.GetConversation() {
		asked += "\n" + earlier.GetQuestion()
		_, rows, _ := strings.Cut(earlier.GetAnswer(), "\n")
		for cell := range strings.SplitSeq(strings.ReplaceAll(rows, "\n", " | "), " | ") {
			shown[cell] = true
		}
	}
	asked = strings.ToLower(asked)
	inReferences := constantsOf(strings.Join(task.GetReferences(), "\n;"))
	return slices.ContainsFunc(constantsOf(sql), func(value string) bool {
		// A month that was shown is written as its first day. A round number such as 1 or 100 is in any query.
		return (shown[value] || shown[strings.TrimSuffix(value, "-01")]) && len(strings.TrimRight(value, "0")) > 1 &&
			!strings.Contains(asked, strings.ToLower(value)) && !slices.Contains(inReferences, value)
	})
}

// constantsOf returns a query's numbers and strings, without their quotes.
func constantsOf(sql string) (values []string) {
	for _, token := range syntax.Tokens(sql) {
		if token.Constant {
			text := strings.TrimSuffix(strings.TrimPrefix(sql[token.Start:token.End], "'"), "'")
			values = append(values, strings.ReplaceAll(text, "''", "'"))
		}
	}
	return values
}
