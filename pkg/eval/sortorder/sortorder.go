// Package sortorder reads whether a question, in English or Russian, asks for its rows in some order, and in which.
package sortorder

import (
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
	// ByAmount is set when it speaks of more and less, so that it does not sort by a name.
	ByAmount bool
	// PlacesNulls is set when it says where missing values go.
	PlacesNulls bool
	// clauses are the normalized parts of the text that ask.
	clauses string
}

// The patterns match normalized text: lower-case words and punctuation marks, with a space on each side.
const (
	word    = `[^ .,]+`
	extreme = `(?:highest|lowest|largest|smallest|biggest|greatest|most|least|fewest|best|worst|newest|oldest|youngest|` +
		`latest|earliest|longest|shortest|cheapest|priciest|fastest|slowest|heaviest|lightest|busiest|tallest|nearest|` +
		`closest|farthest|richest|higher|lower|larger|smaller|bigger|newer|older)`
	end       = `(?:` + extreme + `|high|low|large|small|big|old|new)`
	extremeRu = `(?:сам|наи|больш|меньш|крупн|мелк|нов|стар|ранн|поздн|свеж|дорог|дешев|высок|низк|` +
		`лучш|худш|макс|мин)\pL*`
	clauseEdge = `(?:^|,| and| then| please| also| you)`
	rows       = `(?:them|it|these|those|(?:the |your )?(?:results?|rows|output|list|table|answer))`
)

var (
	// ignored holds the words of an order and asks for none.
	ignored = phrases(
		` (?:any|no|no particular|whatever|arbitrary|random) (?:sort )?order`,
		` (?:not|no need to|never|don t) (?:need to |have to )?(?:be )?(?:sort|order|rank)(?:ed)?[^.,]*`,
		` (?:what|which|any|some|each|every|this|that|a|same) sort`, ` sorts? of`,
		` (?:ratio|difference|range|gap|spread|compare) (?:`+word+` ){0,3}`+extreme,
		` (?:in|de)creasing order (?:counts?|values?|volumes?|totals?|sizes?|numbers?|amounts?)`,
		` (?:first|last) (?:`+word+` ){0,3}(?:alphabetically|chronologically)`,
		` (?:alphabetically|chronologically) (?:first|last|before|after|earl\pL+|later)`,
		` (?:was|were|been) (?:ordered|ranked) by`, ` (?:quantity|quantities|amounts?|units) ordered by`,
		` (?:moved?|changed?|went|switched|upgraded|downgraded) from `+end, ` (?:came|comes?|finished|placed) last`,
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
		` in (?:date|time|month|year|name|id|calendar|rank|numerical|numeric) order`,
		` (?:от)?сортир(?:уй|уйте|овать|ованн?\pL*|овав|уя)`, ` сортировк\pL+ по`, ` упорядоч\pL+`,
		` располож(?:и|ите|ив|ить) (?:`+word+` ){0,3}по`,
	)
	// buyer and measure tell what follows "ordered by", which may also say who bought something.
	buyer = phrases(
		`^(?:`+word+` ){0,3}(?:customer|client|user|buyer|people|person|employee|member|account|store|shop|compan|`+
			`doctor|physician|patient|guest|student|team|department|supplier|vendor)\pL*`,
		`^(?:each|every\pL*|any\pL*|no|nobody|some\pL*|all|both|more|fewer|at least|only|them|us|me|\d+)`,
	)
	measure = phrases(`^(?:the |their |its )?(?:` + word + ` ){0,2}(?:name|id|number|count|total|sum|average|revenue|` +
		`sales|amount|price|cost|value|date|time|day|month|year|age|score|rating|quantity|size|salary|spend|spending|` +
		`rank|title)s?`)
	numbered = phrases(`^(?:` + word + ` ){0,3}(?:id|number) \d+`)
	nextKey  = phrases(
		` then`, ` and (?:by|within)`, ` (?:ties?|tied|tiebreak\pL*|secondar\pL+)`, ` followed by`,
		` (?:затем|потом|далее|и по|при равенстве|при равн\pL+|при одинаков\pL+)`,
	)
	amount      = phrases(` `+end, ` (?:descending|desc|decreasing)`, ` убыван\pL+`, ` `+extremeRu)
	placesNulls = phrases(` (?:nulls?|missing|unknown|empty|пуст\pL+) (?:` + word + ` ){0,3}` +
		`(?:first|last|at the end|в конце|в начале)`)
)

// Read returns the order that a question asks for, with its hints.
func Read(question, hints string) Request {
	written := question + ". " + hints
	text := normalize(written)
	var r Request
	for sentence := range strings.SplitAfterSeq(ignored.blank(text), " .") {
		if len(sentence) <= len(" .") {
			continue
		}
		sentence += " "
		starts := []int{directed.find(sentence), ranked.find(sentence), sorted.find(sentence), orderedBy(sentence, written)}
		r.Directed = r.Directed || starts[0] >= 0 || starts[1] >= 0
		if starts = slices.DeleteFunc(starts, func(at int) bool { return at < 0 }); len(starts) > 0 {
			r.clauses += sentence[slices.Min(starts):]
		} else if r.clauses != "" && nextKey.in(sentence) {
			r.clauses += sentence
		}
	}
	if r.clauses != "" {
		r.Keys = 1 + strings.Count(nextKey.blank(r.clauses), "_") - strings.Count(r.clauses, "_")
		r.ByAmount, r.PlacesNulls = amount.in(r.clauses), placesNulls.in(text)
		r.Directed = r.Directed || r.ByAmount
	}
	return r
}

// orderedBy returns where a sentence says "ordered by" of a sort key, and not of a buyer such as "customer 5" or
// "Alice", or else -1. written is the text with its capitals.
func orderedBy(sentence, written string) int {
	before, what, found := strings.Cut(sentence, " ordered by ")
	first, _, _ := strings.Cut(what, " ")
	if found && (strings.HasSuffix(before, ",") || measure.in(what) && !numbered.in(what) ||
		!buyer.in(what) && strings.Contains(written, " by "+first)) {
		return len(before)
	}
	return -1
}

// Names reports whether the request sorts by a column of this name, as "by the total revenue" does for total_revenue.
func (r Request) Names(column string) bool {
	name := strings.TrimSuffix(normalize(column), " ")
	if name == " " {
		return false
	}
	for _, lead := range []string{" by", " by the", " by their", " and", " and the", " ,", " then", " order of"} {
		if strings.Contains(r.clauses, lead+name+" ") || strings.Contains(r.clauses, lead+name+"s ") {
			return true
		}
	}
	return false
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
