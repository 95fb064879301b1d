package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Resize sets the viewport.
func (p *Tab) Resize(screen Screen) {
	p.Helper()
	p.Screen = screen
	p.call("browsingContext.setViewport",
		object{"viewport": object{"width": screen.Width, "height": screen.Height}}, nil)
}

// Dark sets the reader's colour scheme to dark or to light.
func (p *Tab) Dark(dark bool) {
	p.Helper()
	if p.scheme = "light"; dark {
		p.scheme = "dark"
	}
	p.must(p.Browser.emulate(p.id, p.medium, p.scheme))
	p.Wait(fmt.Sprintf(`matchMedia("print, (prefers-color-scheme: %s)").matches`, p.scheme))
}

// PrintMedia lays the page out as for a printer, or for the screen again, with the events that a print sends.
func (p *Tab) PrintMedia(on bool) {
	p.Helper()
	event := "afterprint"
	if p.medium = ""; on {
		p.medium, event = "print", "beforeprint"
	}
	p.Eval(fmt.Sprintf("dispatchEvent(new Event(%q))", event))
	p.must(p.Browser.emulate(p.id, p.medium, p.scheme))
	p.Wait(fmt.Sprintf(`matchMedia("print").matches === %t`, on))
}

// PDF prints the page on A4 paper.
func (p *Tab) PDF() []byte {
	p.Helper()
	var out struct{ Data []byte }
	p.call("browsingContext.print", object{"background": true, "page": object{"width": 21, "height": 29.7}}, &out)
	return out.Data
}

// PNG returns a picture of the element that a selector finds, or of the viewport if the selector is empty.
func (p *Tab) PNG(selector string) []byte {
	p.Helper()
	params := object{}
	if selector != "" {
		var x, y, width, height float64
		_, err := fmt.Sscan(p.Eval(`(b => [b.x + scrollX, b.y + scrollY, b.width, b.height].join(" "))(`+
			Element(selector)+".getBoundingClientRect())"), &x, &y, &width, &height)
		p.must(err)
		params = object{
			"origin": "document", "clip": object{"type": "box", "x": x, "y": y, "width": width, "height": height},
		}
	}
	var out struct{ Data []byte }
	p.call("browsingContext.captureScreenshot", params, &out)
	return out.Data
}

// Screenshot saves PNG(selector) in the folder that MASBENCH_SCREENSHOTS names, for a person to look at.
// Without that variable it does nothing.
func (p *Tab) Screenshot(name, selector string) {
	p.Helper()
	if KeepsPictures() {
		p.save(name, ".png", p.PNG(selector))
	}
}

// SavePDF prints the page, and keeps the file where Screenshot would.
func (p *Tab) SavePDF(name string) {
	p.Helper()
	if pdf := p.PDF(); KeepsPictures() {
		p.save(name, ".pdf", pdf)
	}
}

const folderVariable = "MASBENCH_SCREENSHOTS"

// KeepsPictures reports whether Screenshot saves anything.
func KeepsPictures() bool { return os.Getenv(folderVariable) != "" }

//nolint:gosec // The tester names the folder.
func (p *Tab) save(name, extension string, content []byte) {
	p.Helper()
	dir, file := os.Getenv(folderVariable), strings.Join([]string{name, p.Browser.Name, p.Screen.Name, p.scheme}, "-")
	p.must(os.MkdirAll(dir, 0o750))
	p.must(os.WriteFile(filepath.Join(dir, file+extension), content, 0o600))
}
