// Package sortorder reads whether a question, in English or Russian, asks for its rows in some order, and in which.
package sortorder

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Request is the order that a text asks for. The zero value asks for none.
type Request struct {
	// Keys is how many things the text sorts by: 2 for "sorted by region, then by name".
	Keys int
	// Directed is set when it says which end comes first.
	Directed bool
	// PlacesNulls is set when it says where missing values go.
	PlacesNulls bool
	// Words are those of the clauses that ask, in lower case and separated by spaces.
	Words string
}

// The patterns match normalized text: lower-case words and punctuation marks, with a space on each side.
const (
	word    = `[^ .,]+`
	extreme = `(?:highest|lowest|largest|smallest|biggest|greatest|most|least|fewest|best|worst|newest|oldest|youngest|` +
		`latest|earliest|longest|shortest|cheapest|priciest|fastest|slowest|heaviest|lightest|busiest|tallest|nearest|` +
		`closest|farthest|richest|higher|lower|larger|smaller|bigger|newer|older)`
	end        = `(?:` + extreme + `|high|low|large|small|big|old|new)`
	extremeRu  = `(?:сам|наи|больш|меньш|крупн|мелк|нов|стар|ранн|поздн|свеж|дорог|дешев|высок|низк|лучш|худш|макс|мин)\pL*`
	clauseEdge = `(?:^|,| and| then| please| also| you)`
	rows       = `(?:them|it|these|those|(?:the |your )?(?:results?|rows|output|list|table|answer))`
)

func phrases(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?:` + strings.Join(patterns, "|") + `) `)
}

var (
	// ignored holds the words of an order and asks for none.
	ignored = phrases(
		` (?:any|no|no particular|whatever|arbitrary|random) (?:sort )?order`,
		` (?:not|no need to|never|don t) (?:need to |have to )?(?:be )?(?:sort|order|rank)(?:ed)?[^.,]*`,
		` (?:what|which|any|some|each|every|this|that|a|same) sort`, ` sorts? of`,
		` (?:ratio|difference|range|gap|spread|compare) (?:`+word+` ){0,3}`+extreme, ` (?:in|de)creasing order `+
			`(?:counts?|values?|volumes?|totals?|sizes?|numbers?|amounts?)`,
		` (?:first|last) (?:`+word+` ){0,3}(?:alphabetically|chronologically)`,
		` (?:alphabetically|chronologically) (?:first|last|before|after)`,
		` не (?:нужно |надо )?(?:от)?сортир[^.,]*`, ` без сортировки`, ` в любом порядке`,
		` (?:перв|последн)\pL+ (?:`+word+` )?по алфавиту`,
	)
	// directed asks for an order and says which end comes first.
	directed = phrases(
		` (?:ascending|descending)(?:ly)?`, ` (?:asc|desc) (?:order|[.,])`,
		` (?:increasing|decreasing|alphabetic|alphabetical|chronological|lexicographic|lexicographical|reverse) `+
			`(?:`+word+` )?order`,
		` (?:alphabetically|chronologically|lexicographically|alphabeti[sz]ed?)`, ` (?:a to z|z to a|a z|z a)`,
		` `+end+` (?:`+word+` ){0,3}(?:down |up )?to (?:the )?`+end,
		` `+extreme+` (?:`+word+` ){0,3}(?:first|last|on top|at the top|at the bottom) (?:[.,]|and|then|with|please)`,
		` (?:starting|beginning|start|begin) (?:with|from) the `+extreme,
		` по (?:убыванию|возрастанию|алфавиту|хронологии)`,
		` в (?:обратном )?(?:алфавитном|хронологическом|убывающем|возрастающем|обратном) порядке`,
		` в порядке (?:убывания|возрастания|уменьшения|увеличения)`, ` от (?:а до я|я до а)`,
		` от `+extremeRu+` (?:`+word+` ){0,3}(?:к|до) `+extremeRu,
		` (?:сначала|сперва|вначале|начиная с) `+extremeRu,
		` `+extremeRu+` (?:`+word+` ){0,3}(?:первыми|сверху|вверху|сначала|в начале [.,])`,
	)
	// ranked asks for the best first, whichever end that is.
	ranked = phrases(
		clauseEdge+` rank (?:`+word+` ){0,8}(?:by|according to|based on)`, ` ranked (?:by|according to|based on)`,
		` (?:от|про)?ранжир\pL+`,
	)
	// sorted asks for an order and names no direction.
	sorted = phrases(
		` sort(?:ed|ing)? (?:`+word+` ){0,6}(?:by|on|according to|based on)`, `, sorted`,
		clauseEdge+` (?:order|arrange) (?:`+rows+` |(?:the|all) (?:`+word+` ){1,3})?(?:first )?(?:by|according to)`,
		` (?:order|ordering|arrange) `+rows+` (?:by|according to)`, ` (?:arranged|ordering) by`,
		` (?:results?|rows|output) (?:`+word+` ){0,2}ordered by`, ` in (?:the )?order (?:of|by)`,
		` in (?:date|time|name|id|calendar|rank|numerical|numeric) order`,
		` (?:от)?сортир(?:уй|уйте|овать|ованн?\pL*|овав|уя)`, ` сортировк\pL+ по`, ` упорядоч\pL+`,
		` располож(?:и|ите|ив|ить) (?:`+word+` ){0,3}по`,
	)
	// orderedBy may also say who bought something. Its groups are a comma before it, and what follows.
	orderedBy = regexp.MustCompile(`(,)? ordered (?:first )?by ([^.,]*)`)
	buyer     = regexp.MustCompile(`^(?:(?:` + word + ` ){0,3}?(?:customer|client|user|buyer|people|person|employee|` +
		`member|account|store|shop|compan|doctor|physician|patient|guest|student|team|department|supplier|vendor)|` +
		`each |every |any|no |nobody |some|every|all |both |more |fewer |at least |only |them |us |me |\d)`)
	measure = regexp.MustCompile(`^(?:the |their |its )?(?:` + word + ` ){0,2}?(?:name|id|number|count|total|sum|` +
		`average|revenue|sales|amount|price|cost|value|date|time|day|month|year|age|score|rating|quantity|size|` +
		`salary|spend|spending|rank|title)s? (?:[^\d]|$)`)
	nextKey = phrases(
		` then`, ` and (?:by|within)`, ` (?:ties?|tied|tiebreak\pL*|secondar\pL+)`, ` followed by`,
		` (?:затем|потом|далее|и по|при равенстве|при равн\pL+|при одинаков\pL+)`,
	)
	placesNulls = phrases(` (?:nulls?|missing|unknown|empty|пуст\pL+) (?:` + word + ` ){0,3}` +
		`(?:first|last|at the end|в конце|в начале)`)
)

// cues are parts of words, of which every phrase above holds one. Most questions hold none, and need no more reading.
var cues = []string{
	"sort", "order by", "ordered", "ordering", "order of", "order the", "order it", "order all", "order your",
	"order r", "order output", "order first", "order acc", "al order", "ic order", "e order", "ing order", "id order",
	"ar order", "k order", "rank", "arrange", "asc", "desc", "alphabet", "chronolog", "lexicogr", " to ", " z ", "first",
	"last", "top ", "bottom", "start", "begin", "creasing",
	"сортир", "поряд", "ранжир", "располож", "убыван", "возрастан", "алфавит", "хронолог", " от ", "начал", "сперва",
	"начиная", "первыми", "верху",
}

// Read returns the order that a question asks for, with its hints.
func Read(question, hints string) Request {
	written := question + ". " + hints
	text := normalize(written)
	if !slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) }) {
		return Request{}
	}
	text = ignored.ReplaceAllString(text, " _ ")
	var request Request
	for sentence := range strings.SplitAfterSeq(text, " .") {
		sentence += " "
		start := len(sentence)
		for _, pattern := range []*regexp.Regexp{directed, ranked, sorted} {
			if at := pattern.FindStringIndex(sentence); at != nil {
				start, request.Directed = min(start, at[0]), request.Directed || pattern != sorted
			}
		}
		for _, at := range orderedBy.FindAllStringSubmatchIndex(sentence, -1) {
			if sortsBy(sentence[at[4]:at[5]], at[2] >= 0, written) {
				start = min(start, at[0])
			}
		}
		if start < len(sentence) || request.Keys > 0 && nextKey.MatchString(sentence) {
			clause := sentence[start%len(sentence):]
			request.Keys = max(request.Keys, 1) + len(nextKey.FindAllString(clause, -1))
			request.Words += clause
		}
	}
	request.PlacesNulls = request.Keys > 0 && placesNulls.MatchString(text)
	return request
}

// sortsBy reports whether what follows "ordered by" is a sort key, and not a buyer such as "customer 5" or "Alice".
func sortsBy(what string, afterComma bool, written string) bool {
	if afterComma || measure.MatchString(what) {
		return true
	}
	first, _, _ := strings.Cut(what, " ")
	return first != "" && !buyer.MatchString(what) && strings.Contains(written, " by "+first)
}

// normalize returns a text's words in lower case and its punctuation, with one space around each. Brackets and dashes
// become commas, and the end of a line a full stop.
func normalize(text string) string {
	var plain strings.Builder
	for _, r := range strings.ToLower(strings.ReplaceAll(text, " - ", ",")) {
		switch {
		case r == 'ё':
			plain.WriteRune('е')
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			plain.WriteRune(r)
		case strings.ContainsRune(".?!\n", r):
			plain.WriteString(" . ")
		case strings.ContainsRune(",;:()—–", r):
			plain.WriteString(" , ")
		default:
			plain.WriteByte(' ')
		}
	}
	return " " + strings.Join(strings.Fields(plain.String()), " ") + " "
}
