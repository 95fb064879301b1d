package team

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/masbench/masbench/proto/pb"
)

// The starts of words, in English and Russian, by which a rule speaks of the chart, or may speak of any part of the report.
var (
	chartWords  = []string{"chart", "диаграм"}
	reportWords = append([]string{
		"bar", "line", "graph", "plot", "show", "summar", "report", "claim", "answer", "say", "writ", "cit", "languag", "format",
		"график", "лини", "столб", "показ", "отчет", "отчёт", "резюме", "ответ", "пиш", "язык", "формат",
	}, chartWords...)
)

// Rules are a brief's rules for the two roles that need only a part of them. A rule in doubt is kept.
type Rules struct {
	// ForPlanner leaves out each rule that speaks of the chart and names no table.
	ForPlanner string
	// ForAnalyst leaves out each rule that names a table and no part of a report.
	ForAnalyst string

	brief *pb.Brief
}

// A run's trials share their brief, so the last one's rules are kept.
var last atomic.Pointer[Rules]

// RulesOf sorts a brief's rules by role.
func RulesOf(brief *pb.Brief) *Rules {
	rules := last.Load()
	if rules == nil || rules.brief != brief {
		rules = sift(brief)
		last.Store(rules)
	}
	return rules
}

func sift(brief *pb.Brief) *Rules {
	lines := strings.Split(brief.GetRules(), "\n")
	// A line that is no whole sentence may be a heading, or go on in the next.
	if slices.ContainsFunc(lines, func(line string) bool { return !strings.HasSuffix(line, ".") }) {
		return &Rules{brief.GetRules(), brief.GetRules(), brief}
	}
	tables := map[string]bool{}
	for table := range brief.Tables() {
		tables[strings.TrimSuffix(table.Bare(), "s")] = true
	}
	var planner, analyst []string
	for _, line := range lines {
		words := strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
		namesTable := slices.ContainsFunc(words, func(word string) bool { return tables[strings.TrimSuffix(word, "s")] })
		if namesTable || !anyStarts(words, chartWords) {
			planner = append(planner, line)
		}
		if !namesTable || anyStarts(words, reportWords) {
			analyst = append(analyst, line)
		}
	}
	return &Rules{strings.Join(planner, "\n"), strings.Join(analyst, "\n"), brief}
}

func anyStarts(words, starts []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(word, start) })
	})
}
