// Package page writes a run's report as HTML: as report.html, one file that loads nothing, or for a server that
// hands out trials when they are asked for. The figures are plain HTML and SVG. The script draws the task grid, the
// trial list and an opened trial from JSON, so a large run opens as fast as a small one.
package page

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/report/analysis"
	"github.com/masbench/masbench/pkg/report/chart"
	"github.com/masbench/masbench/pkg/report/summary"
	"github.com/masbench/masbench/proto/pb"
)

//go:embed *.html *.css *.js
var assets embed.FS

// joined returns some of the assets as one text. A browser drops carriage returns before it checks a hash, and a
// checkout on Windows may have added them.
func joined(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, err := assets.ReadFile(name)
		if err != nil {
			panic(err)
		}
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r", "")
}

// Style returns report.html's style sheet, which `masbench view` gives its own pages too.
func Style() string { return joined("base.css", "figures.css", "lists.css", "trial.css", "print.css") }

var layout = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page.html").Funcs(functions()).ParseFS(assets, "*.html")
})

// Card returns a table as report.html shows it, or nothing if it has no rows.
func Card(table summary.Table) (template.HTML, error) {
	page, err := layout()
	if err != nil {
		return "", err
	}
	var html strings.Builder
	err = page.ExecuteTemplate(&html, "card", plainTable(table))
	return template.HTML(html.String()), err //nolint:gosec // A template has escaped it.
}

// Chart returns an answer's chart as report.html shows it, or nothing if it has none to draw.
func Chart(answer *pb.Candidate) template.HTML {
	return template.HTML(chart.SVG(answer.GetReport().GetChart(), answer.GetTable())) //nolint:gosec // SVG escapes text.
}

// Frame is what a server adds to the page. None of it may hold a user's text unescaped.
type Frame struct {
	// Head goes at the end of <head>, and Top at the start of <body>.
	Head, Top template.HTML
	// Script runs in the scope of the page's own, before the page is drawn. It sets `source` to a Source (source.js).
	// After it has replaced parts of the document and the element #data, it calls `redraw()`.
	Script string
	// Sources is added to the policy's sources of scripts and styles, and is those of requests and forms: "'self'".
	Sources string
	// Review is the address at which the tasks in doubt are decided.
	Review template.URL
}

func (f Frame) script() string {
	return joined("dom.js", "source.js", "address.js", "pager.js", "grid.js", "list.js", "diff.js", "trial.js",
		"scatter.js") + strings.ReplaceAll(f.Script, "\r", "") + "\n" + joined("start.js")
}

// Policy returns the Content-Security-Policy that the page carries. A server's own must allow as much.
func (f Frame) Policy() string {
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; ",
		strings.TrimSpace(hash(f.script())+" "+f.Sources), strings.TrimSpace(hash(Style())+" "+f.Sources))
	if f.Sources == "" {
		return policy + "form-action 'none'"
	}
	return policy + fmt.Sprintf("connect-src %[1]s; form-action %[1]s", f.Sources)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes the page with no trials in it. The frame's script fetches Listings and what TrialJSON returns.
func (f Frame) Write(w io.Writer, a *analysis.Analysis) error { return f.write(w, viewOf(a), nil) }

// write adds the embedded values to the page as JSON, each in an element with its key as the id.
func (f Frame) write(w io.Writer, v view, embedded []embeddedJSON) error {
	page, err := layout()
	if err != nil {
		return err
	}
	v.Frame, v.Style = f, template.CSS(Style()) //nolint:gosec // The embedded style sheet.
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 64<<10)
	if err := page.Execute(out, v); err != nil {
		return err
	}
	for _, e := range append(embedded, embeddedJSON{"data", dataOf(v.Analysis)}) {
		// json.Marshal escapes "<", so no text can end these elements.
		text, err := json.Marshal(e.value)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "<script type=\"application/json\" id=%q>%s</script>\n", e.id, text)
	}
	fmt.Fprintf(out, "<script type=\"module\">%s</script>\n</body>\n</html>\n", f.script())
	return out.Flush()
}

type embeddedJSON struct {
	id    string
	value any
}
