package report_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
)

type tab = browsertest.Tab

func open(browser *browsertest.Browser, t testing.TB, dir, fragment string) *tab {
	return openOn(browser, t, browsertest.Desktop, dir, fragment)
}

func openOn(browser *browsertest.Browser, t testing.TB, screen browsertest.Screen, dir, fragment string) *tab {
	return browser.Tab(t, screen).OpenFile(filepath.Join(dir, report.PageFile), fragment)
}

func awaitTrial(p *tab) {
	p.Helper()
	p.Wait("document.querySelector('dialog').open")
}

func closeTrial(p *tab) {
	p.Helper()
	p.Press(browsertest.Escape)
	p.Wait("!location.hash.includes('trial-')")
}

func TestPage(t *testing.T) {
	sizes := writeRealSizes(t)
	browsertest.Each(t, func(t *testing.T, browser *browsertest.Browser) {
		testPage(t, browser)
		sizes.test(t, browser)
	})
}

func testPage(t *testing.T, browser *browsertest.Browser) {
	dir := demo().write(t)
	for name, test := range map[string]func(*tab){
		"filters": filters, "a trial": aTrial, "keyboard": keyboard, "media": media,
	} {
		t.Run(name, func(t *testing.T) { test(open(browser, t, dir, "")) })
	}
	t.Run("markup", func(t *testing.T) { markupStaysText(open(browser, t, hostile().write(t), "#trial-14")) })
	t.Run("no trials", func(t *testing.T) {
		open(browser, t, newFixture("mas").write(t), "").Shows("main", "cannot tell anything yet", "0 trials")
	})
	t.Run("left out", func(t *testing.T) {
		leftOut(open(browser, t, outage().each("single", 1, 30, bypass).write(t), ""))
	})
	t.Run("variants", func(t *testing.T) { namedVariants(open(browser, t, named().write(t), "#trial-20")) })
	t.Run("reuse", func(t *testing.T) { reuse(open(browser, t, reusing().write(t), "")) })
	t.Run("replies", func(t *testing.T) { repliesAndCharts(open(browser, t, talking().write(t), "")) })
	t.Run("withdrawn", func(t *testing.T) {
		p := open(browser, t, withdrawn().write(t), "#trial-0")
		awaitTrial(p)
		p.Click("dialog .attempt summary")
		p.Shows("dialog .attempt", "success, withdrawn by the agent", "Only its table is graded.",
			"15260", "!Summary", "!Broke down")
	})
	t.Run("long requests", func(t *testing.T) {
		f := wide(t)
		p := open(browser, t, f.write(t), "#trial-57")
		awaitTrial(p)
		shown := p.Eval(`[...document.querySelectorAll("dialog .turn h4")].filter(e => e.textContent.startsWith("Request"))
			.map(e => e.nextSibling.textContent).join("|")`)
		if shown != strings.Join(requests(f, f.trials[57]), "|") {
			t.Errorf("the requests are not shown as they were sent: %.300s", shown)
		}
	})
}

func filters(p *tab) {
	p.Shows("main > :first-child", "scripted and measures no model", "Six tasks cannot rank these variants.",
		"Critic saved T5")
	p.Shows("#list-pager", "18 trials", "!Next")
	p.Choose("#filter-outcome", "Any failure")
	p.Shows("#list tbody", "T5 single wrong_table", "T6 workflow no_template", "!success")
	p.Type("#filter-text", "RETURN share")
	p.Shows("#list tbody", "T6", "!T5")
	p.Click("#filter-clear")
	p.Choose("#filter-variant", "mas")
	p.Shows("#list-pager", "6 trials")
	p.Type("#filter-task", "t3")
	p.Shows("#list tbody", "T3 mas success Right after a repair", "!T5", "!single")
}

func aTrial(p *tab) {
	p.Click("#grid tbody tr:nth-child(5) td:nth-child(3) a")
	awaitTrial(p)
	p.Shows("dialog", "T5 · single", "scripted", "wrong_table: a value differs", "WHERE status = 'completed'",
		"!You are single.")
	p.Shows("dialog tr.extra mark", "17495", "!Total")
	p.Shows("dialog tr.missing mark", "15260", "!Total")
	p.Is("document.querySelectorAll('dialog .chart svg rect').length", "1")
	p.Click("dialog .turn summary")
	p.Shows("dialog .turn", "Count completed orders only. You are single.", `{"from":"single"}`)
	closeTrial(p)

	p.Click("#list tbody tr:nth-child(15) td:nth-child(2)")
	awaitTrial(p)
	p.Shows("dialog .turn b", "planner sql-agent analyst critic planner sql-agent analyst critic")
	p.Click("dialog .attempt summary")
	p.Shows("dialog .attempt", "rejected by Critic", "The status filter is missing.", "17495")
}

func leftOut(p *tab) {
	p.Shows("#verdict", "partial", "masbench resume run-1 --retry-errors")
	p.Shows("#left-out", "mas provider_error the provider failed: 502 Bad Gateway 10", "mas harness_error")
	p.Shows("#quality .note", "some usage is unknown: single.")
	p.Is("[...document.querySelectorAll('.scatter .label')].map(e => e.textContent)", "mas")
	p.Choose("#filter-outcome", "Left out")
	p.Shows("#list tbody", "T10 mas provider_error Left out: the provider failed", "!success")
	p.Click("#list tbody a")
	awaitTrial(p)
	p.Shows("dialog", "counts against no variant")
}

func namedVariants(p *tab) {
	awaitTrial(p)
	p.Click("dialog .turn summary")
	p.Shows("dialog", "T1 · fiscal", "A year starts in April. You are planner.", "!Count completed orders")
	closeTrial(p)
	p.Shows("header", "before the launch")
	p.Shows("#variants", report.DescribeVariants(named().Run)...)
	p.Shows("dl", "--max-attempts (mixed) 3")
}

func reuse(p *tab) {
	p.Shows("#verdict", "Reused from run run-b", "20 trials of workflow")
	p.Shows("#latency", "workflow reused single reused mas 4 s")
	p.Is("document.querySelectorAll('#latency .bar').length", "2")
	p.Choose("#filter-outcome", "Reused")
	p.Shows("#list-pager", "30 trials")
	p.Shows("#list tbody td:last-child", "reused", "! s")
	p.Click("#list tbody a")
	awaitTrial(p)
	p.Shows("dialog", "This trial is reused from run run-b, which ran it on 5 March 2026, 08:00 UTC.")
}

func keyboard(p *tab) {
	p.Type("#filter-clear", browsertest.TabKey)
	p.Is("document.activeElement.hash", "#trial-0")
	p.Press(browsertest.Enter)
	awaitTrial(p)
	p.Shows("#trial-title", "T1 · workflow")
	closeTrial(p)
	p.Is("document.activeElement.hash", "#trial-0")
	p.Press(browsertest.Enter)
	awaitTrial(p)
}

func media(p *tab) {
	const ink = "getComputedStyle(document.body).color"
	light := p.Eval(ink)
	if p.Dark(true); p.Eval(ink) == light {
		p.Error("the dark page has the light page's ink")
	}
	p.Resize(browsertest.Phone)
	p.Is("document.documentElement.scrollWidth <= innerWidth", "true")
	p.PrintMedia(true)
	p.Is(ink, light)
	p.Shows("body", "Six tasks", "T6 workflow no_template", "!Clear")
}

func markupStaysText(p *tab) {
	awaitTrial(p)
	const start = `</script></template><img src=x`
	for _, selector := range []string{
		"header", "#label", "#variants", "dialog .caveat", "#verdict", "#grid", "#list", "dl", "#trial-title", "dialog td",
		"dialog th", "dialog pre",
	} {
		p.Shows(selector, start)
	}
	says(p, p.Eval("document.querySelector('dialog .chart svg').textContent"), start)
	p.Is("document.images.length + ' ' + window.ran", "0 undefined")
	p.Resize(browsertest.Phone)
	p.Is("document.documentElement.scrollWidth <= innerWidth", "true")

	// Were markup ever to get in, the policy would still stop it.
	p.Eval("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
	p.Is("window.ran", "undefined")
	p.ExpectError("Content Security Policy")
}

func BenchmarkOpenPage(b *testing.B) {
	dir := b.TempDir()
	_, err := report.Write(dir, large(10_000, 5))
	must(b, err)
	for _, name := range []string{browsertest.Chromium, browsertest.Firefox} {
		b.Run(name, func(b *testing.B) {
			browser := browsertest.Start(b, name)
			var total float64
			for b.Loop() {
				p := open(browser, b, dir, "")
				p.Shows("#list-pager", "1 to 50 of 100,000 trials")
				// The page's own clock leaves out making the tab and copying the file.
				loaded, err := strconv.ParseFloat(p.Eval("performance.getEntriesByType('navigation')[0].loadEventEnd"), 64)
				must(b, err)
				total += loaded
			}
			b.ReportMetric(total/float64(b.N), "ms-to-open")
		})
	}
}
