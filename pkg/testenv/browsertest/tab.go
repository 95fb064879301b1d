package browsertest

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Screen is the size of a viewport, in CSS pixels.
type Screen struct {
	Name          string
	Width, Height int
}

// The two screens that pages are tested on.
var (
	Desktop = Screen{"desktop", 1280, 900}
	Phone   = Screen{"phone", 360, 700}
)

// Tab is an open page. A method that cannot do its job ends the test.
// The test also fails if the page logs an error, or requests anything from an origin that the test did not go to.
type Tab struct {
	testing.TB
	Browser *Browser
	Screen  Screen

	id, medium, scheme string
	// allowed holds the starts of the addresses that the page may request, and expected parts of errors it may log.
	allowed, expected []string
}

// Tab opens an empty tab in the light scheme, which closes with the test.
func (b *Browser) Tab(t testing.TB, screen Screen) *Tab {
	t.Helper()
	p := &Tab{TB: t, Browser: b, scheme: "light", allowed: []string{"data:", "about:", "blob:"}}
	var created struct{ Context string }
	p.must(b.conn.call("browsingContext.create", object{"type": "tab"}, &created))
	p.id = created.Context
	t.Cleanup(p.close)
	p.Resize(screen)
	return p
}

func (p *Tab) close() {
	p.must(p.Browser.conn.call("browsingContext.close", object{"context": p.id}, nil))
	for _, e := range p.Browser.conn.takeEvents(p.id) {
		address := e.Request.URL
		if address != "" && !slices.ContainsFunc(p.allowed, func(s string) bool { return strings.HasPrefix(address, s) }) {
			p.Errorf("the page requested %s", address)
		}
		text := strings.ReplaceAll(e.Text, "Content-Security-Policy", "Content Security Policy")
		if e.Level == "error" && !slices.ContainsFunc(p.expected, func(s string) bool { return strings.Contains(text, s) }) {
			p.Errorf("the page logged an error: %s", e.Text)
		}
	}
}

// ExpectError lets the page log errors that contain the text. A breach of its policy is logged as
// "Content Security Policy".
func (p *Tab) ExpectError(text string) { p.expected = append(p.expected, text) }

func (p *Tab) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatalf("%s: %v", p.Browser.Name, err)
	}
}

func (p *Tab) call(method string, params object, result any) {
	p.Helper()
	params["context"] = p.id
	p.must(p.Browser.conn.call(method, params, result))
}

// Go opens an address, and returns when the page has loaded.
func (p *Tab) Go(address string) *Tab {
	p.Helper()
	parsed, err := url.Parse(address)
	p.must(err)
	if parsed.Scheme == "file" {
		p.allowed = append(p.allowed, "file://"+parsed.EscapedPath())
	} else {
		p.allowed = append(p.allowed, parsed.Scheme+"://"+parsed.Host+"/")
	}
	p.call("browsingContext.navigate", object{"url": address, "wait": "complete"}, nil)
	return p
}

// OpenFile opens a copy of a file that has nothing beside it. The fragment is empty or starts with "#".
func (p *Tab) OpenFile(path, fragment string) *Tab {
	p.Helper()
	content, err := os.ReadFile(path) //nolint:gosec // The test's own file.
	p.must(err)
	dir, err := os.MkdirTemp(p.Browser.dir, "file-")
	p.must(err)
	path = filepath.Join(dir, filepath.Base(path))
	p.must(os.WriteFile(path, content, 0o600)) //nolint:gosec // The browser's own folder.
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return p.Go(address.String() + fragment)
}

// Reload loads the page again.
func (p *Tab) Reload() {
	p.Helper()
	p.call("browsingContext.reload", object{"wait": "complete"}, nil)
}

// Back presses the browser's Back button. Wait for what it should lead to.
func (p *Tab) Back() {
	p.Helper()
	p.call("browsingContext.traverseHistory", object{"delta": -1}, nil)
}

// Forward presses the browser's Forward button. Wait for what it should lead to.
func (p *Tab) Forward() {
	p.Helper()
	p.call("browsingContext.traverseHistory", object{"delta": 1}, nil)
}

// Eval returns an expression's value as a string. A promise is awaited.
func (p *Tab) Eval(expression string) string {
	p.Helper()
	value, err := p.eval(expression)
	if err != nil {
		p.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (p *Tab) eval(expression string) (string, error) {
	return p.Browser.conn.evaluate(p.id, "(async () => String(await ("+expression+")))()")
}

// Is checks an expression's value now.
func (p *Tab) Is(expression, want string) {
	p.Helper()
	if got := p.Eval(expression); got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// Wait returns once an expression is truthy. It waits through exceptions and loads of other pages.
func (p *Tab) Wait(expression string) {
	p.Helper()
	p.until(func() error {
		got, err := p.eval("!!await (" + expression + ")")
		if err == nil && got != "true" {
			err = fmt.Errorf("%s stays false", expression)
		}
		return err
	})
}

// WaitFor is Wait for something outside the page, which what describes.
func (p *Tab) WaitFor(what string, holds func() bool) {
	p.Helper()
	p.until(func() error {
		if !holds() {
			return fmt.Errorf("%s stays false", what)
		}
		return nil
	})
}

func (p *Tab) until(check func() error) {
	p.Helper()
	ticks := time.NewTicker(20 * time.Millisecond)
	defer ticks.Stop()
	for deadline := time.Now().Add(patience / 3); ; <-ticks.C {
		if err := check(); err == nil || time.Now().After(deadline) {
			p.must(err)
			return
		}
	}
}

func textOf(selector string) string {
	return "[...document.querySelectorAll(" + quote(selector) + `)].filter(e => e.checkVisibility())
		.map(e => e.innerText ?? e.textContent).join(" ").replace(/\s+/g, " ").trim()`
}

// Text returns the visible text of the elements that a selector finds, with single spaces.
func (p *Tab) Text(selector string) string {
	p.Helper()
	return p.Eval(textOf(selector))
}

// Shows waits until Text has each phrase. A phrase that starts with "!" must be absent.
func (p *Tab) Shows(selector string, phrases ...string) {
	p.Helper()
	p.until(func() error {
		text, err := p.eval(textOf(selector))
		for _, phrase := range phrases {
			if bare, absent := strings.CutPrefix(phrase, "!"); err == nil && strings.Contains(text, bare) == absent {
				err = fmt.Errorf("want %q in %s:\n%.4000s", phrase, selector, text)
			}
		}
		return err
	})
}
