package report_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/masbench/masbench/pkg/report"
)

// startBrowser starts a headless Chromium that can resolve no name.
func startBrowser(t testing.TB) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium (deploy/setup.sh chromium installs it): %v", err)
	}
	return ctx
}

// tab is a report, open with the network off.
type tab struct {
	testing.TB
	ctx context.Context

	mutex sync.Mutex
	// complaints holds requests for anything but the page, exceptions and breaches of its policy.
	complaints []string
}

func open(browser context.Context, t testing.TB, dir, fragment string) *tab {
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	page := &tab{TB: t, ctx: ctx}
	page.supplyPage(dir)
	must(t, chromedp.Listen(ctx, func(event any) {
		page.mutex.Lock()
		defer page.mutex.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if event.Request.URL != pageAddress {
				page.complaints = append(page.complaints, "request for "+event.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			page.complaints = append(page.complaints, fmt.Sprintf("%+v", event.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			page.complaints = append(page.complaints, event.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		page.mutex.Lock()
		defer page.mutex.Unlock()
		if len(page.complaints) > 0 {
			t.Errorf("the browser complains: %q", page.complaints)
		}
	})
	_, err := chromedp.Call(ctx, network.EmulateNetworkConditionsByRule,
		network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{{Offline: true}}})
	must(t, err)
	page.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(pageAddress+fragment))
	return page
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	must(p, chromedp.Do(p.ctx, steps...))
}

func (p *tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

func (p *tab) press(selector, keys string) {
	p.Helper()
	p.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (p *tab) eval(expression string) string {
	p.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(p, err)
	return value
}

func (p *tab) is(expression, want string) {
	p.Helper()
	if got := p.eval(expression); got != want {
		p.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// shows checks the visible text of the elements that a selector finds, as says does.
func (p *tab) shows(selector string, phrases ...string) {
	p.Helper()
	says(p, p.eval(fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.innerText).join(' ')", selector)),
		phrases...)
}

func (p *tab) awaitTrial() {
	p.Helper()
	p.do(chromedp.Poll[chromedp.Void]("document.querySelector('dialog').open"))
}

func (p *tab) closeTrial() {
	p.Helper()
	p.do(chromedp.KeyEvent(kb.Escape), chromedp.Poll[chromedp.Void]("!location.hash.startsWith('#trial-')"))
}

func TestPage(t *testing.T) {
	browser, dir := startBrowser(t), demo().write(t)
	for name, test := range map[string]func(*tab){
		"filters": filters, "a trial": aTrial, "keyboard": keyboard, "media": media,
	} {
		t.Run(name, func(t *testing.T) { test(open(browser, t, dir, "")) })
	}
	t.Run("markup", func(t *testing.T) { markupStaysText(open(browser, t, hostile().write(t), "#trial-14")) })
	t.Run("no trials", func(t *testing.T) {
		open(browser, t, newFixture("mas").write(t), "").shows("main", "cannot tell anything yet", "0 trials")
	})
	t.Run("left out", func(t *testing.T) {
		leftOut(open(browser, t, outage().each("single", 1, 30, bypass).write(t), ""))
	})
	t.Run("variants", func(t *testing.T) { namedVariants(open(browser, t, named().write(t), "#trial-20")) })
	t.Run("reuse", func(t *testing.T) { reuse(open(browser, t, reusing().write(t), "")) })
	t.Run("withdrawn", func(t *testing.T) {
		p := open(browser, t, withdrawn().write(t), "#trial-0")
		p.awaitTrial()
		p.click("dialog .attempt summary")
		p.shows("dialog .attempt", "success, withdrawn by the agent", "Only its table is graded.",
			"15260", "!Summary", "!Broke down")
	})
	t.Run("long requests", func(t *testing.T) {
		f := wide(t)
		p := open(browser, t, f.write(t), "#trial-57")
		p.awaitTrial()
		shown := p.eval(`[...document.querySelectorAll("dialog .turn h4")].filter(e => e.textContent.startsWith("Request"))
			.map(e => e.nextSibling.textContent).join("|")`)
		if shown != strings.Join(requests(f, f.trials[57]), "|") {
			t.Errorf("the requests are not shown as they were sent: %.300s", shown)
		}
	})
	t.Run("large", func(t *testing.T) {
		dir := t.TempDir()
		_, err := report.Write(dir, large(1010, 5))
		must(t, err)
		aLargeRun(open(browser, t, dir, ""))
	})
}

func filters(p *tab) {
	p.shows("main > :first-child", "scripted and measures no model", "Six tasks cannot rank these variants.",
		"Critic saved T5")
	p.shows("#list-pager", "18 trials", "!Next")
	p.press("#filter-outcome", "Any")
	p.shows("#list tbody", "T5 single wrong_table", "T6 workflow no_template", "!success")
	p.press("#filter-text", "RETURN share")
	p.shows("#list tbody", "T6", "!T5")
	p.click("#filter-clear")
	p.press("#filter-variant", "mas")
	p.shows("#list-pager", "6 trials")
	p.press("#filter-task", "t3")
	p.shows("#list tbody", "T3 mas success Right after a repair", "!T5", "!single")
}

func aTrial(p *tab) {
	p.click("#grid tbody tr:nth-child(5) td:nth-child(3) button")
	p.awaitTrial()
	p.shows("dialog", "T5 · single", "scripted", "wrong_table: a value differs", "WHERE status = 'completed'",
		"!You are single.")
	p.shows("dialog tr.extra mark", "17495", "!Total")
	p.shows("dialog tr.missing mark", "15260", "!Total")
	p.is("document.querySelectorAll('dialog .chart svg rect').length", "1")
	p.click("dialog .turn summary")
	p.shows("dialog .turn", "Count completed orders only. You are single.", `{"from":"single"}`)
	p.closeTrial()

	p.click("#list tbody tr:nth-child(15) td:nth-child(2)")
	p.awaitTrial()
	p.shows("dialog .turn b", "planner sql-agent analyst critic planner sql-agent analyst critic")
	p.click("dialog .attempt summary")
	p.shows("dialog .attempt", "rejected by Critic", "The status filter is missing.", "17495")
}

func leftOut(p *tab) {
	p.shows("#verdict", "partial", "masbench resume run-1 --retry-errors")
	p.shows("#left-out", "mas provider_error the provider failed: 502 Bad Gateway 10", "mas harness_error")
	p.shows(".scatter + .note", "some usage is unknown: single.")
	p.is("[...document.querySelectorAll('.scatter .label')].map(e => e.textContent)", "mas")
	p.press("#filter-outcome", "Left")
	p.shows("#list tbody", "T10 mas provider_error Left out: the provider failed", "!success")
	p.click("#list tbody a")
	p.awaitTrial()
	p.shows("dialog", "counts against no variant")
}

func namedVariants(p *tab) {
	p.awaitTrial()
	p.click("dialog .turn summary")
	p.shows("dialog", "T1 · fiscal", "A year starts in April. You are planner.", "!Count completed orders")
	p.closeTrial()
	p.shows("header", "before the launch")
	p.shows("#variants", report.DescribeVariants(named().Run)...)
	p.shows("dl", "--max-attempts (mixed) 3")
}

func reuse(p *tab) {
	p.shows("#verdict", "Reused from run run-b", "20 trials of workflow")
	p.shows("#latency", "workflow reused single reused mas 4 s")
	p.is("document.querySelectorAll('#latency .bar').length", "2")
	p.press("#filter-outcome", "Reused")
	p.shows("#list-pager", "30 trials")
	p.shows("#list tbody td:last-child", "reused", "! s")
	p.click("#list tbody a")
	p.awaitTrial()
	p.shows("dialog", "This trial is reused from run run-b, which ran it on 5 March 2026, 08:00 UTC.")
}

func keyboard(p *tab) {
	p.press("#filter-clear", kb.Tab)
	p.is("document.activeElement.hash", "#trial-0")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.awaitTrial()
	p.shows("#trial-title", "T1 · workflow")
	p.closeTrial()
	p.is("document.activeElement.hash", "#trial-0")
	p.do(chromedp.KeyEvent(kb.Enter))
	p.awaitTrial()
}

func media(p *tab) {
	const ink = "getComputedStyle(document.body).color"
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	emulate := func(params emulation.SetEmulatedMediaParams) string {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, params)
		must(p, err)
		return p.eval(ink)
	}
	light := emulate(
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "light"}}})
	if emulate(emulation.SetEmulatedMediaParams{Features: dark}) == light {
		p.Error("the dark page has the light page's ink")
	}
	p.do(chromedp.EmulateViewport(360, 700))
	p.is("document.documentElement.scrollWidth <= innerWidth", "true")
	if emulate(emulation.SetEmulatedMediaParams{Media: "print", Features: dark}) != light {
		p.Error("the dark page prints in light ink")
	}
	p.shows("body", "Six tasks", "T6 workflow no_template", "!Clear")
}

func markupStaysText(p *tab) {
	p.awaitTrial()
	const start = `</script></template><img src=x`
	for _, selector := range []string{
		"header", "#label", "#variants", "dialog .caveat", "#verdict", "#grid", "#list", "dl", "#trial-title", "dialog td",
		"dialog th", "dialog pre",
	} {
		p.shows(selector, start)
	}
	says(p, p.eval("document.querySelector('dialog .chart svg').textContent"), start)
	p.is("document.images.length + ' ' + window.ran", "0 undefined")
	p.do(chromedp.EmulateViewport(360, 700))
	p.is("document.documentElement.scrollWidth <= innerWidth", "true")

	// Were markup ever to get in, the policy would still stop it.
	p.eval("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
	p.is("window.ran", "undefined")
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.complaints = slices.DeleteFunc(p.complaints, func(c string) bool {
		return strings.Contains(c, "Content Security Policy")
	})
}

func aLargeRun(p *tab) {
	p.shows("#elsewhere",
		"Of 10,100 trials, this page lists 10,000 and holds the transcripts of 500, failures first. results.json")
	p.is(`[...document.querySelectorAll("[id^=transcript-]")].filter(e => JSON.parse(e.text).outcome !== `+
		`"success").length`, "500")
	p.click("#grid-pager button:last-child")
	p.shows("#grid-pager", "51 to 100 of 1,010 tasks")
	p.click("#grid tbody button")
	p.shows("#list tbody", "repeat 4", "!mas")
	p.click("#filter-clear")
	p.press("#filter-outcome", "success")
	p.click("#list tbody a")
	p.awaitTrial()
	p.shows("dialog", "transcript is not in the page", "results.json")
}

func BenchmarkOpenPage(b *testing.B) {
	browser, dir := startBrowser(b), b.TempDir()
	_, err := report.Write(dir, large(5000, 1))
	must(b, err)
	for b.Loop() {
		open(browser, b, dir, "").shows("#list-pager", "1 to 50 of 10,000 trials")
	}
}
