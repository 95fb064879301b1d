package browsertest_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/testenv/browsertest"
)

const page = `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="img-src data:">
<link rel="icon" href="data:,"><style>@media print { a { display: none } }</style>
<input><select><option>One<option>Two</select><p style="margin-top: 2000px"><a href="#there">A link</a>`

// recorder keeps the errors that would fail a test.
type recorder struct {
	testing.TB
	errors strings.Builder
}

func (r *recorder) Errorf(format string, values ...any) { fmt.Fprintf(&r.errors, format, values...) }

func TestBrowsers(t *testing.T) {
	serve := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	server, other := httptest.NewServer(serve), httptest.NewServer(serve)
	defer server.Close()
	defer other.Close()
	browsertest.Each(t, func(t *testing.T, browser *browsertest.Browser) {
		seen := &recorder{}
		t.Run("drives", func(t *testing.T) {
			seen.TB = t
			p := browser.Tab(seen, browsertest.Phone).Go(server.URL)
			p.Type("input", "ab"+browsertest.Backspace+"C")
			p.Choose("select", "Two")
			p.Wait(`innerWidth === 360 && document.querySelector("input").value === "aC"`)
			p.Click("a")
			p.Wait(`location.hash === "#there"`)
			p.Back()
			p.Wait(`location.hash === ""`)
			p.Reload()
			p.Dark(true)
			p.PrintMedia(true)
			p.Shows("body", "!A link")
			p.PrintMedia(false)
			p.Shows("body", "A link")
			if !bytes.HasPrefix(p.PNG("a"), []byte("\x89PNG")) {
				t.Error("the picture is no PNG")
			}
			p.Eval(`fetch("` + other.URL + `/x", {mode: "no-cors"})`)
			p.Eval(`new Promise(done => { onerror = () => { done() }; setTimeout(() => { throw new Error("thrown") }) })`)
			p.Eval(`new Promise(done => { document.onsecuritypolicyviolation = done; new Image().src = "/image" })`)
		})
		for _, want := range []string{"requested " + other.URL + "/x", "thrown", "Content Security Policy"} {
			if !strings.Contains(seen.errors.String(), want) {
				t.Errorf("want %q in %q", want, &seen.errors)
			}
		}
	})
}
