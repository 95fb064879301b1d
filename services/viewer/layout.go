package viewer

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/masbench/masbench/pkg/input/textfmt"
	"github.com/masbench/masbench/pkg/report/figure"
	"github.com/masbench/masbench/pkg/report/page"
)

//go:embed web/*.html web/*.js web/*.css
var web embed.FS

// screen is a page in the shared layout.
type screen struct {
	// Name chooses web/NAME.html, which is given this screen, and web/NAME.js and web/NAME.css if there are any.
	Name  string
	Title string
	// Run is the id of the run that the screen is about, if any. It adds that run's links to the navigation.
	Run  string
	Data any

	// Root starts every link, as in {{$.Root}}runs/ID. The server sets it.
	Root string
}

// Has reports whether the screen has a file of its own with an extension.
func (s screen) Has(extension string) bool {
	_, err := fs.Stat(web, "web/"+s.Name+extension)
	return err == nil
}

var templates = sync.OnceValue(func() *template.Template {
	all := template.New("").Funcs(template.FuncMap{
		"count": textfmt.Count[int], "percent": figure.Percent, "time": figure.Time, "join": strings.Join,
		"plural": textfmt.Plural[int], "own": page.Own, "direction": page.Direction, "quoting": page.Quoting,
		"seconds": figure.Seconds, "clip": textfmt.Clip, "card": page.Card, "chart": page.Chart,
	})
	return template.Must(all.ParseFS(web, "web/*.html"))
})

func (s *Server) runPath(id string) string { return s.root + "runs/" + url.PathEscape(id) + "/" }

// screen adds a route that replies with a page. An error is shown on a page too.
func (s *Server) screen(pattern string, build func(*http.Request) (screen, error)) {
	s.handle(pattern, func(w http.ResponseWriter, r *http.Request) {
		shown, err := build(r)
		s.reply(w, err, func(w io.Writer) error { return s.render(w, shown) })
	})
}

// reply sends the page that write makes. If err is set or write fails, it sends a page that says why.
func (s *Server) reply(w http.ResponseWriter, err error, write func(io.Writer) error) {
	var html bytes.Buffer
	if err == nil {
		err = write(&html)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if err != nil {
		status, text := describe(err)
		w.WriteHeader(status)
		_ = s.render(w, screen{Name: "error", Title: http.StatusText(status), Data: text})
		return
	}
	_, _ = html.WriteTo(w) // The browser has gone.
}

func (s *Server) render(w io.Writer, shown screen) error {
	shown.Root = s.root
	for _, part := range []string{"top", shown.Name + ".html", "bottom"} {
		if err := templates().ExecuteTemplate(w, part, shown); err != nil {
			return err
		}
	}
	return nil
}

// fragment returns a part of a page, for a script to put in place.
func fragment(name string, data any) (string, error) {
	var html strings.Builder
	err := templates().ExecuteTemplate(&html, name, data)
	return html.String(), err
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	text, err := web.ReadFile("web/" + name)
	if name == "page.css" {
		text, err = []byte(page.Style()), nil
	}
	// Not package mime, whose answer depends on the machine.
	kind := map[string]string{".css": "text/css", ".js": "text/javascript"}[path.Ext(name)]
	if err != nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	_, _ = w.Write(text) // The browser has gone.
}
