// Package prose reads an agent's reply in words: the query that it shows, and whether it refuses or asks.
package prose

import (
	"regexp"
	"strings"
)

// This file tells a refusal or a question from other prose, in English and Russian. In doubt, prose is neither.

// longestRemark is how much of the end of a reply is read for a refusal or a question.
const longestRemark = 1200

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\PL)(?:` + strings.Join(patterns, "|") + `)`)
}

const (
	// nearby is a few words of the same sentence.
	nearby   = `[^.!?\n]{0,60}`
	source   = `(?:database|schema|data|dataset|tables?|columns?)`
	unableTo = `(?:cannot|can't|can not|couldn't|could not|unable to|(?:not|n't) (?:be )?able to|impossible to|` +
		`(?:not|\pL+n't) possible to|no way to|not enough \pL+ to|insufficient \pL+ to)(?: be)?(?: \pL+ly)? `
)

var (
	cannotAnswer = anyOf(
		unableTo+`(?:answer|determin|calculat|comput|deriv|tell|say|provid|measur|infer)`,
		`unanswerable|not answerable|i (?:don't|do not) know\s*(?:\.|$)`,
		`(?:не могу|не можем|невозможно|нельзя|не удастся|не получится|не позволя\pL+|недостаточно \pL+,? чтобы)`+
			`(?: \pL+){0,2} (?:ответить|определить|рассчитать|посчитать|подсчитать|вычислить|узнать|сказать)`,
		`(?:ответить|определить|рассчитать|посчитать|подсчитать|вычислить|узнать)`+nearby+` (?:невозможно|нельзя|не могу)`,
	)
	lacksData = anyOf(
		unableTo+`identif`,
		source+nearby+` (?:does not|doesn't|do not|don't) `+
			`(?:\pL+ to |\pL+ly )?(?:contain|include|have|store|track|record|hold)`,
		source+` (?:has|have|holds?|contains?|stores?) no `,
		`(?:no|(?:don't|do not) have(?: any| enough)?) (?:\pL+ ){0,2}(?:information|data|columns?|tables?|fields?) `+
			`(?:about|on|for|regarding|that|to|in|is|available)\b`,
		`(?:not|\pL+n't) (?:available|stored|tracked|recorded) in (?:the|this|these|your) (?:\pL+ )?`+source,
		`(?:баз[аеы]|схем[аеы]|данны[ех]|таблиц\pL*)`+nearby+` не (?:содерж|хран)`,
		`(?:нет|отсутству\pL+) (?:\pL+ )?(?:данн|информаци|сведени|таблиц|столбц|столбец|колон)`,
		`(?:данн\pL+|информаци\pL|сведени\pL)`+nearby+` (?:нет|отсутству\pL+)(?:\PL|$)`,
	)
	// breakdown marks prose that blames something other than the data, or that answers all the same.
	breakdown = anyOf(`errors?\b|exception|timeout|timed out|rate limit|connect|traceback|permission`,
		`ошибк|подключ|тайм-?аут`,
		`(?:so|instead,?|however,?) i (?:used|assumed|calculated|computed)|поэтому я (?:использов|посчита)`)

	wantsClarity = anyOf(
		`(?:do|did) you mean|are you (?:asking|referring)|(?:please|could you|can you)(?: please)? (?:clarify|specify)`,
		`(?:which|what) (?:\pL+ ){1,3}(?:do|would|should) (?:you|i) `,
		`уточните|(?:можете|могли бы)(?: ли)?(?: вы)? уточнить|име(?:ете|ли|ется) в виду|вас интересует`,
	)
	offersMore = anyOf(`anything else|would you like|do you want me|shall i|can i help|let me know|` +
		`что-(?:то|нибудь) ещ[её]|хотите|помочь`)
)

var withoutMarkup = strings.NewReplacer("’", "'", "*", "", "`", "")

func lowered(text string) string { return withoutMarkup.Replace(strings.ToLower(text)) }

// remark returns the closing words of a text, as the patterns expect them.
func remark(text string) string { return lowered(Remark(text)) }

// Remark returns the closing words of a text, which alone are read for a refusal or a question.
func Remark(text string) string { return ClosingWords(strings.TrimSpace(text), longestRemark) }

// CannotAnswer reports whether a text plainly says that the question cannot be answered, and blames no error.
func CannotAnswer(text string) bool {
	text = remark(text)
	return !breakdown.MatchString(text) && cannotAnswer.MatchString(text)
}

// Declines is CannotAnswer, but is also true of a text that only says that the data lacks something.
func Declines(text string) bool {
	return CannotAnswer(text) || !breakdown.MatchString(remark(text)) && lacksData.MatchString(remark(text))
}

// IsRefusal reports whether a whole reply, of an agent that ran no query, is a refusal.
func IsRefusal(text string) bool {
	// Most texts are not, and this is cheaper than parsing them.
	if !Declines(text) || IsSQL(text) {
		return false
	}
	if shown := FindQuery(text); shown.SQL != "" {
		return CannotAnswer(shown.After)
	}
	return !MeantAsSQL(text) && !AsksWhatIsMeant(text)
}

// AsksWhatIsMeant reports whether a text asks the user to choose a reading of the question.
func AsksWhatIsMeant(text string) bool { return wantsClarity.MatchString(remark(text)) }

// IsQuestion reports whether a text ends in a question that is more than an offer of further help.
func IsQuestion(text string) bool {
	text = remark(text)
	return strings.HasSuffix(text, "?") && !offersMore.MatchString(text) && !breakdown.MatchString(text)
}

var (
	clauseEnd = regexp.MustCompile(`[.!?](?:\s|$)|\n|[,;]? (?:but|however|though|although|но|однако),? `)
	// aboutTheWork matches the number of a list's item, and a count of what the agent looked at.
	aboutTheWork = regexp.MustCompile(`(?m)^\s*\d{1,2}[.)] |` +
		`[\pL\d]+ (?:tables?|columns?|schemas?|quer(?:y|ies)|таблиц\pL*|столбц\pL+|запрос\pL*)(?:\PL|$)`)
	sentenceLine = regexp.MustCompile(`(?m)^.*\pL.*[.!?:][ \t\r]*$`)
)

// Findings returns what a text says of the data. It leaves out clauses that refuse or ask, counts of tables, and a
// tool's output before the first sentence. If strict, it leaves out every line that is no sentence.
func Findings(text string, strict bool) string {
	text = withoutMarkup.Replace(text)
	if first := sentenceLine.FindStringIndex(text); strict && first != nil {
		text = strings.Join(sentenceLine.FindAllString(text, -1), "\n")
	} else if first != nil {
		text = text[first[0]:]
	}
	var kept strings.Builder
	from := 0
	for _, end := range append(clauseEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		part := lowered(text[from:end[1]])
		if !cannotAnswer.MatchString(part) && !lacksData.MatchString(part) && !wantsClarity.MatchString(part) {
			kept.WriteString(text[from:end[1]])
		}
		from = end[1]
	}
	return aboutTheWork.ReplaceAllLiteralString(kept.String(), " ")
}

// ClosingWords returns the end of a text, of at most so many bytes. It starts at a paragraph or a line if it can.
func ClosingWords(text string, most int) string {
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
