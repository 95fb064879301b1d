package gateway

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/database/syntax"
)

// This file finds JSON or SQL among whatever else a program has printed.

// mostTries bounds the places at which a reply is parsed in vain, so that the time grows only with its length.
const mostTries = 50

// objectStart matches the brace of an object that opens a line, or follows a label such as "Answer:".
var objectStart = regexp.MustCompile(`(?m)^[ \t]*(?:[\pL ]{1,30}: *)?\{\s*"`)

// lastObject returns the last JSON object that has a member of a reply, or else one that ends the text.
func lastObject(text string) (object gjson.Result, atEnd bool) {
	starts, from := objectStart.FindAllStringIndex(text, -1), 0
	for i, misses := 0, 0; i < len(starts); i++ {
		if misses == mostTries {
			i = max(i, len(starts)-mostTries)
		}
		start := starts[i][0] + strings.IndexByte(text[starts[i][0]:], '{')
		var raw json.RawMessage
		if start < from {
			continue
		} else if json.NewDecoder(strings.NewReader(text[start:])).Decode(&raw) != nil {
			misses++
			continue
		}
		from = start + len(raw)
		found, last := gjson.ParseBytes(raw), strings.TrimLeft(text[from:], "` \t\r\n") == ""
		has := func(name string) bool { return found.Get(name).Exists() }
		if slices.ContainsFunc([]string{"sql", "decline", "ask"}, has) ||
			last && (!object.Exists() || textIn(found, "") != "") {
			object, atEnd = found, last
		}
	}
	return object, atEnd
}

const statementWords = `select|with|values|table|insert|update|delete|merge|truncate|create|alter|drop|grant|revoke|` +
	`copy|call|explain`

var (
	// statementStart matches a line that may begin a statement.
	statementStart = regexp.MustCompile(`(?im)^[ \t(]*(?:` + statementWords + `)\b`)
	// writtenAsSQL matches the start of a text that is meant as SQL, whether or not it parses. A sentence would begin
	// with one capital letter.
	writtenAsSQL = regexp.MustCompile(`^(?:\s|\(|--.*\n|/\*(?s:.*?)\*/)*(?:(?:select|with|` +
		strings.ToUpper(statementWords) + `)\s|[A-Z]{2,}\s.*\bFROM\s)`)
	signOfSQL   = regexp.MustCompile(`^[A-Z]{2,} |(?i:\bfrom\b)|[(=]`)
	fencedBlock = regexp.MustCompile("(?s)```.*?```")
)

// isSQL reports whether a text is whole statements, and not words that happen to parse, such as "Select one".
func isSQL(text string) bool {
	_, err := syntax.ParseJSON(text)
	return err == nil && (writtenAsSQL.MatchString(text) || signOfSQL.MatchString(text))
}

// bareSQL returns the query of a reply that is one, after any lines of progress, or "".
func (r replyReader) bareSQL(text string) string {
	if fenced := strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"); fenced &&
		(strings.HasSuffix(text, text[:3]) || strings.Count(text, text[:3]) == 1) {
		text = syntax.Unfence(text)
	}
	// Text that does not parse is a faulty query, unless it is the echo of one that worked, with its answer.
	faulty := r.lastSQL == "" ||
		!strings.Contains(text, r.lastSQL) && !r.statesResult(closingWords(text, longestRemark))
	if isSQL(text) || faulty && writtenAsSQL.MatchString(text) {
		return text
	}
	starts := statementStart.FindAllStringIndex(text, -1)
	for _, start := range starts[max(0, len(starts)-mostTries):] {
		rest := text[start[0]:]
		if isSQL(rest) || r.lastSQL == "" && writtenAsSQL.MatchString(rest) && !strings.Contains(text, "```") {
			return rest
		}
	}
	return ""
}

// fencedSQL returns the last query that prose holds in a code fence, or "", and the prose without it.
func fencedSQL(text string) (sql, around string) {
	blocks := fencedBlock.FindAllStringIndex(text, -1)
	for _, block := range slices.Backward(blocks[max(0, len(blocks)-mostTries):]) {
		if sql := syntax.Unfence(text[block[0]:block[1]]); writtenAsSQL.MatchString(sql) || isSQL(sql) {
			return sql, text[:block[0]] + text[block[1]:]
		}
	}
	return "", text
}
