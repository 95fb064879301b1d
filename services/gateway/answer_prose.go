package gateway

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
	nearby = `[^.!?\n]{0,60}`
	source = `(?:database|schema|data|dataset|tables?|columns?)`
)

var (
	cannotAnswer = anyOf(
		`(?:cannot|can't|can not|couldn't|could not|unable to|(?:not|n't) (?:be )?able to|impossible to|`+
			`(?:not|\pL+n't) possible to|no way to|not enough \pL+ to|insufficient \pL+ to)`+
			`(?: be)?(?: \pL+ly)? (?:answer|determin|calculat|comput|deriv|tell|say|provid|identif|measur|infer)`,
		`unanswerable|not answerable|i (?:don't|do not) know\s*(?:\.|$)`,
		`(?:не могу|не можем|невозможно|нельзя|не удастся|не получится|не позволя\pL+|недостаточно \pL+,? чтобы)`+
			`(?: \pL+){0,2} (?:ответить|определить|рассчитать|посчитать|подсчитать|вычислить|узнать|сказать)`,
		`(?:ответить|определить|рассчитать|посчитать|подсчитать|вычислить|узнать)`+nearby+` (?:невозможно|нельзя|не могу)`,
	)
	lacksData = anyOf(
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

func lowered(prose string) string {
	return strings.NewReplacer("’", "'", "*", "", "`", "").Replace(strings.ToLower(prose))
}

// declines reports whether prose plainly says that the data cannot answer. After a query that found nothing,
// "there is no data for March" is that query's answer, and only "cannot be answered" is a refusal.
func declines(prose string, foundNothing bool) bool {
	prose = lowered(prose)
	return !breakdown.MatchString(prose) &&
		(cannotAnswer.MatchString(prose) || !foundNothing && lacksData.MatchString(prose))
}

// asksWhatIsMeant reports whether prose asks the user to choose a reading of the question.
func asksWhatIsMeant(prose string) bool { return wantsClarity.MatchString(lowered(prose)) }

// isQuestion reports whether prose ends in a question that is more than an offer of further help.
func isQuestion(prose string) bool {
	prose = lowered(prose)
	return strings.HasSuffix(prose, "?") && !offersMore.MatchString(prose) && !breakdown.MatchString(prose)
}
