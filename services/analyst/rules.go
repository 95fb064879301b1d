package analyst

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/masbench/masbench/proto/pb"
)

// The starts of words by which a rule may speak of the report, in English and Russian.
var reportWords = []string{
	"bar", "line", "chart", "graph", "plot", "show", "summar", "report", "claim", "answer", "say", "writ", "cit", "languag", "format",
	"график", "диаграм", "лини", "столб", "показ", "отчет", "отчёт", "резюме", "ответ", "пиш", "язык", "формат",
}

type sifted struct {
	brief *pb.Brief
	rules string
}

// A run's trials share their brief, so the last one's rules are kept.
var last atomic.Pointer[sifted]

func rulesOf(brief *pb.Brief) string {
	kept := last.Load()
	if kept == nil || kept.brief != brief {
		kept = &sifted{brief, rulesFor(brief.GetRules(), brief.GetOutline())}
		last.Store(kept)
	}
	return kept.rules
}

// rulesFor leaves out the rules that are plainly about the query, which is not the Analyst's to change: whole
// sentences that name a table and no part of a report. outline has a line for each table, as in orders(id, total).
func rulesFor(rules, outline string) string {
	tables := map[string]bool{}
	for line := range strings.SplitSeq(strings.ToLower(outline), "\n") {
		name, _, _ := strings.Cut(line, "(")
		tables[strings.TrimSuffix(name, "s")] = true
	}
	aboutQuery := func(rule string) bool {
		words := strings.FieldsFunc(strings.ToLower(rule), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
		return slices.ContainsFunc(words, func(word string) bool { return tables[strings.TrimSuffix(word, "s")] }) &&
			!slices.ContainsFunc(words, func(word string) bool {
				return slices.ContainsFunc(reportWords, func(start string) bool { return strings.HasPrefix(word, start) })
			})
	}
	lines := strings.Split(rules, "\n")
	// A line that is no whole sentence may be a heading, or go on in the next.
	if slices.ContainsFunc(lines, func(line string) bool { return !strings.HasSuffix(line, ".") }) {
		return rules
	}
	return strings.Join(slices.DeleteFunc(lines, aboutQuery), "\n")
}
