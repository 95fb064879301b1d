package prose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// mostTries bounds the places at which a text is parsed in vain, so that the time grows only with its length.
const mostTries = 50

const (
	// queryOpening is how a query opens and a sentence does not. SELECT may be misspelt.
	queryOpening = `(?:select\s|SELECT\s|[SELCT]{4,7}\s[^:\n]*\bFROM\s|` +
		`(?i:with\s+(?:recursive\s+)?\S+\s*(?:\([^()]*\)\s*)?as\s*(?:not\s+)?(?:materialized\s*)?\())`
	// writeOpening is how a statement that changes rows opens. It is found, so that it is refused as any variant's is.
	writeOpening    = `(?:DELETE\s+FROM|(?:INSERT|MERGE)\s+INTO|UPDATE\s+\S+\s+SET)\s`
	otherStatements = `WITH|VALUES|TABLE|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP|GRANT|REVOKE|COPY|CALL|` +
		`EXPLAIN`
)

var (
	writtenAsSQL = regexp.MustCompile(`^(?:\s|\(|--.*\n|/\*(?s:.*?)\*/)*(?:` + queryOpening + `|(?:` + otherStatements +
		`)\s)`)
	signOfSQL = regexp.MustCompile(`^[A-Z]{2,} |(?i:\bfrom\b)|[(=]`)

	fencedBlock = regexp.MustCompile("(?s)```.*?```")
	inlineCode  = regexp.MustCompile("`[^`]+`")
	// queryStart matches where a query may start: on its own line, or after a label.
	queryStart = regexp.MustCompile(`(?m)(?:^|:\**[ \t])[ \t]*([( \t]*(?:` + queryOpening + `|` + writeOpening +
		`|Select\s))`)
	// unfinished matches the end of a text that a query would only continue.
	unfinished = regexp.MustCompile(`(?i)(?:\b(?:union|intersect|except)(?:\s+(?:all|distinct))?|\()$`)
	// queryEnd matches a semicolon at the end of a line or before a sentence, or a line that opens a sentence or label.
	queryEnd = regexp.MustCompile(`;[ \t\r]*\n|;[ \t]+\p{Lu}\p{Ll}|` +
		`\n(?:\r?\n)?[*#\[]* ?(?:\p{Lu}\p{Ll}+|I|В)(?:[ .!\]\r\n]|, \p{Ll}|$)|\n[*\[]*\pL[\pL ]*[:\]](?:[\s*]|$)`)
	clause = regexp.MustCompile(`(?i)^\n(?:select|from|where|and|or|not|on|join|left|right|inner|full|cross|group|order|` +
		`having|window|limit|offset|fetch|union|intersect|except|case|when|then|else|end|as)\s`)
)

// IsSQL reports whether a text is whole statements, and not words that happen to parse, such as "Select one".
func IsSQL(text string) bool {
	_, err := syntax.ParseJSON(text)
	return err == nil && (writtenAsSQL.MatchString(text) || signOfSQL.MatchString(text))
}

// MeantAsSQL reports whether a text is SQL, or opens as SQL does and a sentence does not.
func MeantAsSQL(text string) bool { return writtenAsSQL.MatchString(text) || IsSQL(text) }

// Shown is a query that a text shows, which may be faulty, with the text before and after it.
type Shown struct {
	SQL, Before, After string
	Fenced             bool
}

// FindQuery returns the last query in a code fence, or else outside one, or else in backticks. With none, all the text
// is Before.
func FindQuery(text string) Shown {
	if shown := lastQuoted(text, fencedBlock, syntax.Unfence); shown.SQL != "" {
		shown.Fenced = true
		return shown
	}
	if shown := lastBare(text); shown.SQL != "" {
		return shown
	}
	return lastQuoted(text, inlineCode, func(code string) string {
		// Prose quotes parts of SQL too, such as `SELECT DISTINCT`.
		if code = strings.Trim(code, "` \r\n"); code == strings.Trim(text, "` \r\n") || IsSQL(code) {
			return code
		}
		return ""
	})
}

func lastQuoted(text string, quotes *regexp.Regexp, unquote func(string) string) Shown {
	found := quotes.FindAllStringIndex(text, -1)
	for _, at := range slices.Backward(found[max(0, len(found)-mostTries):]) {
		if sql := unquote(text[at[0]:at[1]]); sql != "" && MeantAsSQL(sql) {
			return Shown{SQL: sql, Before: text[:at[0]], After: text[at[1]:]}
		}
	}
	return Shown{Before: text}
}

// lastBare takes each query from its first word to the next sentence, whether or not it parses, so that no part of a
// faulty one passes for the whole.
func lastBare(text string) (last Shown) {
	from, tries := 0, 0
	for _, found := range queryStart.FindAllStringSubmatchIndex(text, -1) {
		start := found[2]
		if start < from || tries == mostTries {
			continue
		}
		end := start + queryLength(text[start:])
		if lead := strings.TrimSpace(text[from:start]); unfinished.MatchString(lead) {
			start = from
		} else if !MeantAsSQL(text[start:end]) {
			tries++
			continue
		}
		last, from = Shown{SQL: strings.TrimSpace(text[start:end]), Before: text[:start], After: text[end:]}, end
	}
	// A line of the query may look like a sentence.
	if rest := text[len(last.Before):]; last.SQL != "" && IsSQL(rest) {
		return Shown{SQL: strings.TrimSpace(rest), Before: last.Before}
	}
	return last
}

// queryLength returns where the query that opens a text ends.
func queryLength(text string) int {
	for at := 0; ; at++ {
		found := queryEnd.FindStringIndex(text[at:])
		if found == nil {
			return len(text)
		}
		if at += found[0]; text[at] == ';' {
			return at + 1
		} else if !clause.MatchString(text[at:]) {
			return at
		}
	}
}
