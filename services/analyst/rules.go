package analyst

import (
	"cmp"
	"slices"
	"strings"
)

// Words by which a rule speaks of the report, in English and Russian.
var reportWords = []string{
	"chart", "graph", "plot", "summar", "report", "claim", "answer", "language", "currenc", "format",
	"график", "диаграмм", "отчет", "отчёт", "резюме", "ответ", "язык", "валют", "формат",
}

// reportRules returns the rules that speak of the report. The others shaped the query, which is not the
// Analyst's to change. It returns them all where none can be told apart, or where a line is not a whole
// sentence, since a rule may then go on in the next.
func reportRules(rules string) string {
	var kept []string
	for rule := range strings.SplitSeq(rules, "\n") {
		if !strings.HasSuffix(rule, ".") {
			return rules
		}
		lower := strings.ToLower(rule)
		if slices.ContainsFunc(reportWords, func(word string) bool { return strings.Contains(lower, word) }) {
			kept = append(kept, rule)
		}
	}
	return cmp.Or(strings.Join(kept, "\n"), rules)
}
