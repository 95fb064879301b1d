package researcher

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// A page can steer what a model writes, so the model's Markdown keeps its lists, tables, emphasis and code, and
// nothing else: no HTML, image or link. The only brackets left outside code are citations that have been judged.

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const (
	codeSpan = "`[^`]+`"
	address  = "(?i:[a-z][a-z0-9+]*://|www\\.)[^\\s`<>\\[\\]()|]*[^\\s`<>\\[\\]()|.,;:!?\"']"
	sourceIs = `(?i:sources?|ref\.?|источники?)`
	numbers  = `(\d+(?:\s*(?:[,;–-]|and|и)\s*(?:` + sourceIs + `\s*)?\d+)*)`
	// citationMark is [1], and the other ways in which models cite: [1, 2], [1-3], [^1], [1: "words"], 【1】, (source 1).
	citationMark = `\\?[\[【]\^?\s*(?:` + sourceIs + `[:\s]*)?` + numbers +
		`(\s*[:,;†][^\[\]【】]*|\s*["“«][^\[\]【】]*)?\s*\\?[\]】]` +
		`|\(` + sourceIs + `[:\s]*` + numbers + `\)`
	quoted = `["“«]([^"“”«»]+)["”»]`
)

var (
	inlinePart   = pattern(codeSpan + "|" + address + "|" + citationMark)
	anyAddress   = pattern(address)
	anyMark      = pattern(citationMark)
	anyQuoted    = pattern(`["“«](.+)["”»]`)
	quotedBefore = pattern(quoted + `[^"“”«».!?]*\.?\s*$`)
	numberRange  = pattern(`(\d+)(?:\s*[–-]\s*(\d+))?`)
	entity       = pattern(`&(#|\w+;)`)
	heading      = pattern(`^\s*#{1,6}\s+`)
	sourceList   = pattern(`^[\s#*_]*(?i:sources|references|bibliography|citations|works cited|источники|ссылки|список ` +
		`(?:источников|литературы))[\s:*_]*$`)
	sourceEntry = pattern(`^[\s*-]*\[\^?\d+\]:?[^\[]*://\S+\s*$`)
)

// escape keeps text from opening HTML, a link, an entity or code.
func escape(text string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	if strings.Contains(text, "&") {
		text = entity().ReplaceAllString(text, "&amp;$1")
	}
	for _, pair := range [...][2]string{{"<", "&lt;"}, {"[", `\[`}, {"]", `\]`}, {"`", "\\`"}, {"~~", `\~\~`}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// literal writes text on one line, with no markup at all.
func literal(text string) string {
	text = strings.NewReplacer("*", `\*`, " _", ` \_`).Replace(escape(" " + textfmt.Line(text)))[1:]
	return anyAddress().ReplaceAllStringFunc(text, func(found string) string {
		// Some viewers make a link of any address.
		return strings.Replace(strings.Replace(found, "://", `\://`, 1), ".", `\.`, 1)
	})
}

// prose writes a model's Markdown, with each citation as cite puts it.
func prose(text string, cite func(quotation) string) string {
	var out []string
	lines, inSourceList := strings.Split(textfmt.Clean(text), "\n"), false
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		if isFence(line) {
			// A fence that is never closed, or that holds Markdown, would hide citations.
			length := slices.IndexFunc(lines[i+1:], isFence)
			if language := strings.Trim(line, "` \t"); length >= 0 && language != "markdown" && language != "md" {
				out, i = append(append(append(out, "", "```"), lines[i+1:i+1+length]...), "```"), i+1+length
			} else if length >= 0 {
				lines[i+1+length] = ""
			}
			continue
		}
		isHeading := heading().MatchString(line)
		// Code writes the list of sources.
		inSourceList = sourceList().MatchString(line) || inSourceList && !isHeading
		switch {
		case inSourceList, sourceEntry().MatchString(line):
		case isHeading:
			out = append(out, "### "+inline(heading().ReplaceAllString(line, ""), cite))
		default:
			out = append(out, inline(line, cite))
		}
	}
	return strings.TrimSpace(strings.Join(out, "\n"))
}

func isFence(line string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(line), "```")
	return ok && !strings.Contains(strings.TrimLeft(rest, "`"), "`")
}

// inline is prose for one line.
func inline(line string, cite func(quotation) string) string {
	var out strings.Builder
	written, lastMark := 0, 0
	for _, at := range inlinePart().FindAllStringSubmatchIndex(line, -1) {
		out.WriteString(escape(line[written:at[0]]))
		part := line[at[0]:at[1]]
		written = at[1]
		switch group := func(n int) string { return line[max(at[2*n], 0):max(at[2*n+1], 0)] }; {
		case group(1)+group(3) != "":
			own := ownQuotation(line[lastMark:at[0]], group(2))
			for _, source := range sourcesIn(group(1) + group(3)) {
				out.WriteString(cite(quotation{source, own}))
			}
			// Followed by one of these, the mark would be a link or define one.
			if lastMark = at[1]; strings.HasPrefix(line[written:], "(") || strings.HasPrefix(line[written:], ":") {
				out.WriteByte('\\')
			}
		case part[0] != '`':
			out.WriteString("`" + part + "`")
		case strings.Contains(part, "|") && strings.ContainsAny(part, "<["):
			// A table would split the span at the bar, and leave the rest as markup.
			out.WriteString(escape(strings.Trim(part, "`")))
		default:
			out.WriteString(part)
		}
	}
	return out.String() + escape(line[written:])
}

// ownQuotation returns the words that a mark holds, or else those that its sentence quotes.
// A quoted term is too short to count.
func ownQuotation(before, inside string) string {
	if found := anyQuoted().FindStringSubmatch(inside); found != nil {
		return found[1]
	} else if words, ok := strings.CutPrefix(strings.TrimSpace(inside), ":"); ok {
		return words
	}
	if found := quotedBefore().FindStringSubmatch(before); found != nil &&
		len(strings.Fields(found[1])) > shortestQuotation {
		return found[1]
	}
	return ""
}

func sourcesIn(list string) (sources []int) {
	const widestRange = 20
	for _, found := range numberRange().FindAllStringSubmatch(list, -1) {
		first, _ := strconv.Atoi(found[1]) // One that overflows is no source's number either.
		sources = append(sources, first)
		if last, err := strconv.Atoi(found[2]); err == nil && (last < first || last-first > widestRange) {
			sources = append(sources, last)
		} else if err == nil {
			for step := range last - first {
				sources = append(sources, first+step+1)
			}
		}
	}
	return sources
}
