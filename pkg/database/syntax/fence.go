package syntax

import (
	"regexp"
	"strings"
)

var (
	fenceMark = regexp.MustCompile("`{3,}|~{3,}")
	// language matches a fence's tag. On the query's own line it must name a dialect, or it could be the first keyword.
	language = regexp.MustCompile(`(?i)^[ \t]*(?:(\w*sql\w*|postgres|pg)\s|([a-z][\w+-]*)[ \t]*\r?\n)`)
	keyword  = regexp.MustCompile(`(?i)^(select|with|values|table)$`)
)

// Unfence returns a query without the space around it, and without its Markdown code fence and any prose outside that.
// Text that is SQL as it stands, or that has several fenced blocks, keeps its fences. A fence that opens the text need
// not be closed.
func Unfence(text string) string {
	text = strings.TrimSpace(text)
	marks := fenceMark.FindAllStringIndex(text, -1)
	if len(marks) == 0 {
		return text
	}
	open, last := marks[0], marks[len(marks)-1]
	if _, err := ParseJSON(text); err == nil {
		return text
	}
	body := text[open[1]:]
	switch {
	case strings.HasSuffix(text[:open[0]], "'"):
		return text // a string in a query that has some other fault
	case len(marks) > 1 && text[open[0]] == text[last[0]]:
		body = text[open[1]:last[0]]
	case open[0] > 0:
		return text
	}
	if tag := language.FindStringSubmatch(body); tag != nil && !keyword.MatchString(tag[2]) {
		body = body[len(tag[0]):]
	}
	// A further mark belongs to another block, unless it is inside a string or a comment.
	for _, t := range Tokens(body) {
		if mark := fenceMark.FindStringIndex(body[t.Start:t.End]); mark != nil && mark[0] == 0 {
			return text
		}
	}
	return strings.TrimSpace(body)
}
