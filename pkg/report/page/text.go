package page

import (
	"html/template"
	"regexp"
	"strings"
)

// Text that Go puts in a page is set here as dom.js sets the text that the script puts there.

const rightToLeft = `[\p{Hebrew}\p{Arabic}\p{Syriac}\p{Thaana}\p{Nko}]`

// What is set apart is each pattern's first group.
var (
	rightToLeftRun = regexp.MustCompile(`(` + rightToLeft + `(?:[\p{M} ]*` + rightToLeft + `)*\p{M}*)`)
	signedNumber   = regexp.MustCompile(`(?:^|[^\p{L}\p{N}])([-+−]\d+(?:[.,]\d+)*%?)`)
	command        = regexp.MustCompile("`((?:masbench |--)[^`]+)`")
	elision        = regexp.MustCompile(`(@….)`)
)

var backwardLetter, letter = regexp.MustCompile(rightToLeft), regexp.MustCompile(`\pL`)

// Direction returns "rtl" or "ltr", whichever most of a text's letters have.
func Direction(text string) string {
	backwards := len(backwardLetter.FindAllStringIndex(text, -1))
	if backwards > 0 && 2*backwards > len(letter.FindAllStringIndex(text, -1)) {
		return "rtl"
	}
	return "ltr"
}

// Own returns a user's text in its Direction. A number in it keeps its sign on the left.
func Own(text string) template.HTML {
	if Direction(text) == "rtl" {
		return `<bdi dir="rtl">` + setApart(text, signedNumber, `<bdi dir="ltr">`, "</bdi>", escaped) + "</bdi>"
	}
	return Quoting(text)
}

// Quoting returns left-to-right text that quotes values, such as a reason or a query. Each right-to-left value is
// isolated, or it would pull the numbers and signs that follow it to its other side.
func Quoting(text string) template.HTML {
	return setApart(text, rightToLeftRun, `<bdi dir="rtl">`, "</bdi>", unbroken)
}

// prose returns the report's own sentences, with the commands that they have in backticks as code.
func prose(text string) template.HTML {
	var html template.HTML
	commands := command.FindAllStringSubmatch(text, -1)
	for i, words := range command.Split(text, -1) {
		if html += Quoting(words); i < len(commands) {
			html += "<code>" + escaped(commands[i][1]) + "</code>"
		}
	}
	return html
}

// unbroken keeps a line from ending at the ellipsis in a variant's short name.
func unbroken(text string) template.HTML {
	return setApart(text, elision, `<span class="unbroken">`, "</span>", escaped)
}

// setApart puts tags around the first group of each match, and has rest set the text between them.
func setApart(text string, pattern *regexp.Regexp, start, end template.HTML,
	rest func(string) template.HTML,
) template.HTML {
	var html strings.Builder
	at := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		html.WriteString(string(rest(text[at:match[2]]) + start + escaped(text[match[2]:match[3]]) + end))
		at = match[3]
	}
	return template.HTML(html.String()) + rest(text[at:]) //nolint:gosec // Each part is escaped.
}

func escaped(text string) template.HTML {
	return template.HTML(template.HTMLEscapeString(text)) //nolint:gosec // It is escaped here.
}
