package researcher

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// labels are a report's fixed headings.
type labels struct {
	Created     string `json:"created"`
	Confidence  string `json:"confidence"`
	Summary     string `json:"summary"`
	Analysis    string `json:"analysis"`
	Findings    string `json:"findings"`
	Conclusions string `json:"conclusions"`
	Assumptions string `json:"assumptions"`
	Quotations  string `json:"quotations"`
	Sources     string `json:"sources"`
}

// or returns a model's labels as text, with ours for those that it left out.
func (l labels) or(ours labels) labels {
	pick := func(theirs, ours string) string {
		return cmp.Or(literal(textfmt.Clip(anyMark().ReplaceAllString(theirs, ""), 40)), ours)
	}
	return labels{
		pick(l.Created, ours.Created), pick(l.Confidence, ours.Confidence), pick(l.Summary, ours.Summary),
		pick(l.Analysis, ours.Analysis), pick(l.Findings, ours.Findings), pick(l.Conclusions, ours.Conclusions),
		pick(l.Assumptions, ours.Assumptions), pick(l.Quotations, ours.Quotations), pick(l.Sources, ours.Sources),
	}
}

// language is every word that code puts in a report.
type language struct {
	// known is false for a language that is neither of the two, whose labels the model translates.
	known bool
	name  string
	// foreign reports whether a text is plainly in another language.
	foreign func(text string) bool
	labels
	levels map[string]string
	flaws  map[flaw]string

	quotes, unverified                               string
	scripted, someUnverified, uncited, otherLanguage string
}

func english() language {
	return language{
		known: true, name: "English",
		foreign: func(text string) bool {
			cyrillic, latin := countWords(text)
			return cyrillic >= 3 && cyrillic > latin
		},
		labels: labels{"Created", "Confidence", "Executive summary", "Analysis", "Key findings", "Conclusions",
			"Assumptions", "Quotations", "Sources"},
		levels: map[string]string{"high": "high", "medium": "medium", "low": "low"},
		flaws: map[flaw]string{
			noSuchSource: "there is no such source", noQuotation: "no quotation was given",
			tooShort: "too short to check", notInSource: "the source's text does not have these words",
		},
		quotes: "“%s”", unverified: "unverified",
		scripted:       "This is a demo. A script wrote it, not a model.",
		someUnverified: "Citations that failed their check: %d of %d. Each is marked unverified.",
		uncited:        "No sentence cites a source, so nothing ties the text to the quotations below it.",
		otherLanguage:  "The model did not write in the language of the question.",
	}
}

func russian() language {
	return language{
		known: true, name: "Russian",
		foreign: func(text string) bool {
			cyrillic, latin := countWords(text)
			return latin >= 3 && latin > 4*cyrillic
		},
		labels: labels{"Создан", "Уверенность", "Краткое содержание", "Анализ", "Главные результаты", "Выводы", "Допущения",
			"Цитаты", "Источники"},
		levels: map[string]string{"high": "высокая", "medium": "средняя", "low": "низкая"},
		flaws: map[flaw]string{
			noSuchSource: "такого источника нет", noQuotation: "цитата не приведена",
			tooShort: "цитата слишком коротка для проверки", notInSource: "в тексте источника этих слов нет",
		},
		quotes: "«%s»", unverified: "не подтверждено",
		scripted:       "Это демонстрация. Текст выдан по сценарию, а не написан моделью.",
		someUnverified: "Ссылок, не прошедших проверку: %d из %d. У каждой стоит пометка «не подтверждено».",
		uncited:        "В предложениях нет ссылок на источники, поэтому текст не связан с цитатами под ним.",
		otherLanguage:  "Модель написала отчёт не на языке вопроса.",
	}
}

// Common words that tell a short question's language when its letters do not.
const (
	englishWords = " the what how why which when who does should can are and with explain compare between about "
	otherWords   = " el los que como por para una um der das und wie ist ein le les des est une comment il che di het " +
		"een hoe jak apa yang "
)

func languageOf(s *step) language { return languageIn(s.Board.GetQuestion()) }

func languageIn(question string) language {
	if unquoted := anyQuoted().ReplaceAllString(question, " "); strings.ContainsFunc(unquoted, unicode.IsLetter) {
		question = unquoted
	}
	var inEnglish, inRussian, inOther int
	for word := range strings.FieldsFuncSeq(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch {
		case strings.Contains(englishWords, " "+word+" "):
			inEnglish++
		case strings.Trim(word, "абвгдеёжзийклмнопрстуфхцчшщъыьэюя") == "":
			inRussian++
		case strings.ContainsFunc(word, isCyrillic) && !strings.ContainsFunc(word, func(r rune) bool {
			return r <= unicode.MaxASCII
		}):
			// One letter of another Cyrillic alphabet outweighs the words that it shares with Russian.
			inOther += len(question)
		case strings.Contains(otherWords, " "+word+" "), strings.ContainsFunc(word, func(r rune) bool {
			return r > unicode.MaxASCII
		}):
			inOther++
		}
	}
	l := english()
	switch {
	case inOther > max(inEnglish, inRussian):
		l.known, l.name, l.foreign = false, "", func(string) bool { return false }
	case inRussian > 0 && inRussian >= inEnglish:
		return russian()
	}
	return l
}

func isCyrillic(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }

// countWords counts words by their script. It leaves out names such as VACUUM and work_mem, which every language
// borrows.
func countWords(text string) (cyrillic, latin int) {
	for word := range strings.FieldsSeq(text) {
		switch word = strings.TrimFunc(word, unicode.IsPunct); {
		case strings.ContainsFunc(word, isCyrillic):
			cyrillic++
		case len(word) > 1 && strings.Trim(word[1:], "abcdefghijklmnopqrstuvwxyz") == "":
			latin++
		}
	}
	return cyrillic, latin
}
