package report_test

import (
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"

	"github.com/masbench/masbench/pkg/report"
)

// pageAddress is where a tab opens its report. No file is there: a sandboxed browser, such as Ubuntu's snap,
// cannot see a test's folders, so the tab is given the file's bytes when it asks for them.
const pageAddress = "file:///reports/" + report.PageFile

func (p *tab) supplyPage(dir string) {
	body, err := os.ReadFile(filepath.Join(dir, report.PageFile))
	must(p, err)
	must(p, chromedp.Listen(p.ctx, func(event any) {
		if paused, ok := event.(*fetch.EventRequestPaused); ok {
			go func() { // a failure shows as a page that does not load
				_, _ = chromedp.Call(p.ctx, fetch.FulfillRequest, fetch.FulfillRequestParams{
					RequestID: paused.RequestID, ResponseCode: 200, Body: body,
					ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
				})
			}()
		}
	}))
	patterns := []*fetch.RequestPattern{{URLPattern: pageAddress}}
	_, err = chromedp.Call(p.ctx, fetch.Enable, fetch.EnableParams{Patterns: patterns})
	must(p, err)
}
