package demomodel

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
)

//go:embed pages
var pages embed.FS

// Pages returns the pages that the research demo searches.
func Pages() fs.FS {
	inside, _ := fs.Sub(pages, "pages") // The name is valid.
	return inside
}

// researchScript is the research script in one language.
// In its report, %[n]s stands for the mark of the nth quotation's source.
type researchScript struct {
	question, term, assumption                string
	questions, steps, changedSteps            []string
	goal, newGoal, change                     string
	queries                                   [2]string
	title, summary, content, findings, ending string
}

var quotations = []string{
	"Old versions stay in the table until VACUUM removes them",
	"autovacuum starts on a table once about a fifth of its rows are dead",
	"cannot be removed while any open transaction might still see it",
}

// inventedQuotation is planted in the first report, for the check to catch.
const inventedQuotation = "autovacuum cleans every table once an hour"

var englishResearch = researchScript{
	question: "Why does my PostgreSQL table keep growing, and how do I stop it?", term: "growing",
	questions: []string{
		"Does the number of rows grow too?", "Is the table often updated?", "Can it be locked for maintenance?",
	},
	assumption: "The row count is steady, the table is often updated, and it cannot be locked.",
	goal:       "Find the settings that stop the growth",
	steps:      []string{"find the cause", "find the settings", "write the report"},
	newGoal:    "Find what can defeat those settings", change: "A page says that tuning is not always enough",
	changedSteps: []string{"find what holds cleanup back", "write the report"},
	queries:      [2]string{"why a table grows: VACUUM, autovacuum", "open transaction blocks cleanup"},
	title:        "Why a PostgreSQL table keeps growing",
	summary: "The table fills with old row versions %[1]s. Clean it sooner %[2]s, " +
		"and end the transactions that prevent cleaning %[3]s.",
	content: "Each update leaves the old version of a row behind, and only VACUUM clears it away %[1]s. " +
		"Plain VACUUM lets new rows reuse that space, while VACUUM FULL shrinks the file at the price of a lock %[1]s.\n\n" +
		"Autovacuum waits by default until about a fifth of a table is dead %[2]s, which is late for a large one. " +
		"No setting helps while an old transaction is open, because the versions that it might read have to stay %[3]s.",
	findings: "Growth with a steady row count points to dead rows %[1]s.\n" +
		"`autovacuum_vacuum_scale_factor` can be lowered for one table %[2]s.\nOne idle transaction can stop cleanup %[3]s.",
	ending: "Look for old transactions first, then lower the table's scale factor. " +
		"Keep VACUUM FULL for a time when a lock is acceptable.",
}

var russianResearch = researchScript{
	question: "Почему моя таблица в PostgreSQL всё время растёт и как это остановить?", term: "растёт",
	questions: []string{
		"Растёт ли и число строк?", "Часто ли таблица обновляется?", "Можно ли заблокировать её на время обслуживания?",
	},
	assumption:   "Число строк не меняется, таблица часто обновляется, блокировать её нельзя.",
	goal:         "Найти настройки, которые остановят рост",
	steps:        []string{"найти причину", "найти настройки", "написать отчёт"},
	newGoal:      "Выяснить, когда настройки не помогают",
	change:       "На одной из страниц сказано, что настройки помогают не всегда",
	changedSteps: []string{"найти, что мешает очистке", "написать отчёт"},
	queries: [2]string{
		"почему растёт таблица: VACUUM, autovacuum", "открытая транзакция (transaction) мешает очистке",
	},
	title: "Почему растёт таблица в PostgreSQL",
	summary: "В таблице копятся старые версии строк %[1]s. Очищайте её раньше %[2]s и завершайте транзакции, " +
		"которые мешают очистке %[3]s.",
	content: "После каждого обновления остаётся старая версия строки, и убирает её только VACUUM %[1]s. " +
		"Обычный VACUUM освобождает место для новых строк, а VACUUM FULL уменьшает файл ценой блокировки %[1]s.\n\n" +
		"По умолчанию автоочистка ждёт, пока мёртвой не станет примерно пятая часть таблицы %[2]s, " +
		"а для большой таблицы это поздно. " +
		"Пока открыта старая транзакция, настройки не помогут: версии, которые она может прочитать, удалять нельзя %[3]s.",
	findings: "Рост при постоянном числе строк указывает на мёртвые строки %[1]s.\n" +
		"`autovacuum_vacuum_scale_factor` можно снизить для одной таблицы %[2]s.\n" +
		"Одна забытая транзакция может остановить очистку %[3]s.",
	ending: "Сначала найдите старые транзакции, затем снизьте порог для таблицы. VACUUM FULL оставьте на время, " +
		"когда блокировка допустима.",
}

// ResearchQuestion returns the one question that the script can research, in the language of what the user typed.
func ResearchQuestion(typed string) string {
	if strings.ContainsFunc(typed, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		return russianResearch.question
	}
	return englishResearch.question
}

func researchPart(req *request) (any, error) {
	dialogue, s := req.dialogue(), &englishResearch
	if strings.Contains(dialogue, russianResearch.question) {
		s = &russianResearch
	} else if !strings.Contains(dialogue, s.question) {
		return nil, errors.New("the demo model has no script for this question")
	}
	searches := strings.Count(dialogue, "Searched for ")
	switch {
	case req.offers("clarification"):
		return step(s.question, 0, "clarification",
			object{"unclear_terms": []string{s.term}, "questions": s.questions, "assumptions": []string{s.assumption}}), nil
	case req.offers("generate_plan") && searches == 0:
		return step(s.goal, 0, "generate_plan",
			object{"research_goal": s.goal, "planned_steps": s.steps, "search_strategies": s.queries[:1]}), nil
	case req.offers("adapt_plan") && searches == 1 && !strings.Contains(dialogue, s.newGoal):
		return step(s.change, 1, "adapt_plan", object{
			"original_goal": s.goal, "new_goal": s.newGoal, "plan_changes": []string{s.change}, "next_steps": s.changedSteps,
		}), nil
	case req.offers("web_search") && searches < len(s.queries):
		return step([]string{s.goal, s.newGoal}[searches], searches, "web_search",
			object{"query": s.queries[searches], "max_results": 2, "plan_adapted": searches > 0}), nil
	}
	return s.report(req, searches), nil
}

// report cites the sources by the numbers that the real search gave them.
func (s *researchScript) report(req *request, searches int) any {
	var marks []any
	var quoted []object
	for i, quotation := range quotations {
		before, _, found := strings.Cut(req.dialogue(), quotation)
		var source int
		if _, err := fmt.Sscanf(before[strings.LastIndex(before, "\n[")+1:], "[%d]", &source); !found || err != nil {
			return step(s.title, searches, "report_completion", object{"completed_steps": s.steps[:1], "status": "failed"})
		}
		if i == 1 && req.section("Your report") == nil {
			quotation = inventedQuotation
		}
		marks, quoted = append(marks, fmt.Sprintf("[%d]", source)), append(quoted,
			object{"source": source, "quotation": quotation})
	}
	return step(s.steps[2], searches, "create_report", object{
		"title": s.title, "quotations": quoted, "summary": fmt.Sprintf(s.summary, marks...),
		"content":      fmt.Sprintf(s.content, marks...),
		"key_findings": strings.Split(fmt.Sprintf(s.findings, marks...), "\n"), "conclusions": s.ending,
		"confidence": "medium",
	})
}
