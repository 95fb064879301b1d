package docs

import (
	"regexp"
	"strings"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

func readText(text string) page {
	var p page
	var paragraph strings.Builder
	for line := range strings.Lines(text) {
		if paragraph.WriteString(line); strings.TrimSpace(line) == "" {
			p.add(paragraph.String(), 0)
			paragraph.Reset()
		}
	}
	p.add(paragraph.String(), 0)
	return p
}

var (
	markdownLink = regexp.MustCompile(`!?\[([^\[\]]*)\]\([^()\s]*( "[^"]*")?\)`)
	frontMatter  = regexp.MustCompile(`\A\s*---[ \t]*\n([\w-]+:(?s:.*?))\n---[ \t]*\n`)
)

// readMarkdown keeps the text as it is written, less the addresses of links, which would break up a quotation.
func readMarkdown(text string) page {
	var p page
	if found := frontMatter.FindStringSubmatch(text); found != nil {
		text = text[len(found[0]):]
		for line := range strings.Lines(found[1]) {
			if title, ok := strings.CutPrefix(line, "title:"); ok {
				p.title = strings.Trim(textfmt.OneLine(title), `"'`)
			}
		}
	}
	var lines []string
	take := func() string {
		paragraph := strings.Join(lines, " ")
		lines = lines[:0]
		return paragraph
	}
	inCode := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !inCode && strings.Contains(line, "](") {
			line = markdownLink.ReplaceAllString(line, "$1")
		}
		switch afterMarks := strings.TrimLeft(line, "#"); {
		case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
			inCode = !inCode
			lines = append(lines, strings.Trim(line, "`~"))
		case line == "":
			p.add(take(), 0)
		case !inCode && afterMarks != line && textfmt.OneLine(afterMarks) != "" &&
			afterMarks != strings.TrimSpace(afterMarks):
			p.add(take(), 0)
			p.addHeading(strings.TrimSuffix(afterMarks, " "+line[:len(line)-len(afterMarks)]))
		case !inCode && len(lines) == 1 && len(line) > 1 && strings.Trim(line, "=-") == "":
			p.addHeading(take())
		default:
			lines = append(lines, line)
		}
	}
	p.add(take(), 0)
	return p
}
