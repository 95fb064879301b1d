package docs

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/masbench/masbench/pkg/input/textfmt"
)

// htmlReader gathers a page's visible text, a paragraph at a time.
type htmlReader struct {
	page
	text strings.Builder
	// linked and plain count the paragraph's bytes inside and outside links, less white space.
	linked, plain int
	inLink        bool
	// hidden is the element whose content is being passed over.
	hidden atom.Atom
}

// readHTML reads tokens and builds no tree, so that time stays linear however the page is nested.
func readHTML(text string) page {
	var r htmlReader
	for tokens := html.NewTokenizer(strings.NewReader(text)); ; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			r.endParagraph()
			return r.page
		case html.TextToken:
			r.write(string(tokens.Text()))
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			if kind == html.SelfClosingTagToken {
				// XHTML's <script/> has no content.
				tokens.NextIsNotRawText()
			}
			r.tag(atom.Lookup(name), kind, tokens)
		}
	}
}

func (r *htmlReader) write(text string) {
	if r.hidden != 0 {
		return
	}
	r.text.WriteString(text)
	if r.inLink {
		r.linked += len(strings.TrimSpace(text))
	} else {
		r.plain += len(strings.TrimSpace(text))
	}
}

func (r *htmlReader) tag(name atom.Atom, kind html.TokenType, tokens *html.Tokenizer) {
	if r.hidden != 0 {
		if name == r.hidden && kind == html.EndTagToken {
			r.hidden = 0
		}
		return
	}
	switch name {
	case atom.Script, atom.Style, atom.Nav, atom.Noscript, atom.Template, atom.Svg, atom.Iframe:
		if kind == html.StartTagToken {
			r.hidden = name
		}
	case atom.A:
		r.inLink = kind == html.StartTagToken && hasHref(tokens)
	case atom.Br, atom.Td, atom.Th:
		r.text.WriteByte(' ')
	case atom.Title:
		if kind == html.EndTagToken {
			r.title = textfmt.OneLine(r.take())
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if kind == html.EndTagToken {
			r.addHeading(r.take())
		}
		r.endParagraph()
	case atom.P, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Pre, atom.Blockquote, atom.Section, atom.Article,
		atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Hr, atom.Header, atom.Footer, atom.Main, atom.Aside, atom.Caption,
		atom.Figcaption, atom.Summary:
		r.endParagraph()
	}
}

func hasHref(tokens *html.Tokenizer) bool {
	for {
		name, _, more := tokens.TagAttr()
		if found := string(name) == "href"; found || !more {
			return found
		}
	}
}

func (r *htmlReader) take() string {
	text := r.text.String()
	r.text.Reset()
	r.linked, r.plain = 0, 0
	return text
}

// endParagraph leaves out a paragraph that is nothing but links.
func (r *htmlReader) endParagraph() {
	linked, plain := r.linked, r.plain
	if text := r.take(); plain > 0 {
		r.add(text, float64(linked)/float64(linked+plain))
	}
}
