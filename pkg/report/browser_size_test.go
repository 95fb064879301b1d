package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/testenv/browsertest"
)

// fitsTheScreen is true of a page that does not scroll sideways.
const fitsTheScreen = "document.documentElement.scrollWidth <= innerWidth"

// helpers are for the tests' expressions. inView asks whether an element is on the screen, and not under another.
const helpers = `Object.assign(window, {
	$: s => document.querySelector(s), $$: s => [...document.querySelectorAll(s)], box: e => e.getBoundingClientRect(),
	inView: e => e.contains(document.elementFromPoint(box(e).x + box(e).width / 2, box(e).y + box(e).height / 2)),
	overlap: (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
	leftOf(e, text) {
		const walker = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), range = new Range();
		while (walker.nextNode() && !walker.currentNode.data.includes(text));
		const at = walker.currentNode.data.indexOf(text);
		range.setStart(walker.currentNode, at);
		range.setEnd(walker.currentNode, at + text.length);
		return box(range).left;
	},
})`

// realSizes holds the reports of runs that are larger and odder than the demo.
type realSizes struct {
	run                      *fixture
	realistic, dozen, tables string
}

func writeRealSizes(t *testing.T) realSizes {
	run := realistic()
	return realSizes{run, run.write(t), dozen().write(t), awkward().write(t)}
}

// test opens each report once on each screen, since a new tab costs more than most checks.
func (r realSizes) test(t *testing.T, browser *browsertest.Browser) {
	for _, screen := range []browsertest.Screen{browsertest.Desktop, browsertest.Phone} {
		for name, c := range map[string]struct {
			dir    string
			checks []func(*tab)
		}{
			"realistic": {r.realistic, []func(*tab){
				r.firstScreen, pictures("realistic"), namesAreBesideDots, costsDiffer, tagsFilter, r.pairsLeadToTasks,
				reviewLeadsToTrials, winnersHaveTranscripts, longTextFits, printsEverything, staysWhereItWas,
			}},
			"dozen":  {r.dozen, []func(*tab){pictures("dozen"), namesAreBesideDots, dozenFits}},
			"tables": {r.tables, []func(*tab){differencesAreInView, textKeepsItsDirection, wideTrialPrints}},
		} {
			t.Run(screen.Name+"/"+name, func(t *testing.T) {
				p := openOn(browser, t, screen, c.dir, "")
				p.Eval(helpers)
				for _, check := range c.checks {
					check(p)
				}
			})
		}
	}
}

// visit goes to a fragment as a reader does who edits the address.
func visit(p *tab, fragment string) {
	p.Helper()
	p.Eval(fmt.Sprintf(`location.hash === %[1]q || new Promise(done => {
		addEventListener("hashchange", done, {once: true});
		location.hash = %[1]q;
	})`, fragment))
}

// pictures takes screenshots if they are asked for.
func pictures(name string) func(*tab) {
	return func(p *tab) {
		if !browsertest.KeepsPictures() {
			return
		}
		for _, dark := range []bool{true, false} {
			p.Dark(dark)
			for _, part := range []string{"verdict", "success + .columns", "pairs", "quality", "task-grid", "trials ~ .card"} {
				p.Screenshot(name+"-"+strings.Fields(part)[0], "#"+part)
			}
		}
	}
}

func (r realSizes) firstScreen(p *tab) {
	p.Is("inView($('h1')) && inView($('#variants li p'))", "true")
	p.Shows("#variants", "single@small: one agent that writes the SQL", "mas@large: a team of four agents", "% right")
	p.Shows("#verdict", "mas@large beats", "!p =", "!p <", "!95% interval -", "!95% interval +")
	p.Shows("#pairs", "p (Holm)", "<0.001")
	a := r.run.analyze(p)
	says(p, printed(p, a), "p < 0.001", "A rate gives each task the same weight")
	p.Shows("#rates", "some tasks have more trials than others", fmt.Sprintf("So %d/210 of", a.Variants[0].Final.Right))
}

func namesAreBesideDots(p *tab) {
	p.Is(`$$(".scatter .dot").flatMap(dot => {
		const label = $(".label[data-number='" + dot.dataset.number + "']"), l = box(label), d = box(dot);
		const gap = Math.hypot(Math.max(l.left - d.right, d.left - l.right, 0),
			Math.max(l.top - d.bottom, d.top - l.bottom, 0));
		const covered = $$(".scatter :is(.dot, .label, .tick)").some(e => e !== label && overlap(box(e), l));
		return gap > 60 || covered || l.right > box($("#quality")).right ? [label.textContent] : [];
	})`, "")
	p.Is(`["textContent", "color"].map(part => $$(part === "color" ? ".scatter .dot" : ".label")
		.map(e => e[part] ?? getComputedStyle(e).color))
		.every(all => new Set(all).size === $$("#variants li").length)`, "true")
	// Only on a phone may a crowded dot have its number from the key in place of its name.
	if p.Screen == browsertest.Desktop || p.Eval("$$('.label').length") == "6" {
		p.Is(`$$(".label").every(label => label.textContent.includes("@"))`, "true")
	}
}

func dozenFits(p *tab) {
	p.Shows(".key", "12 mas@accounts/fireworks/models/meta-llama-3.1-instruct-turbo-405b-long 100% at $0.014")
	p.Shows("#grid thead", "single@…8b", "mas@…405b-long")
	p.Shows("h1", "mas@…405b-long is better than single@…8b")
	p.Is(fitsTheScreen, "true")
}

func costsDiffer(p *tab) {
	p.Shows("#variants", "$0.00169 a trial", "$0.00173 a trial")
	p.Shows("#quality", "$0.00169", "$0.00173")
}

func tagsFilter(p *tab) {
	p.Click("#tags a[href='#trials&tag=time']")
	p.Shows("#list-pager", "of 396 trials: tag time")
	p.Is("inView($('#filter-tag')) && $('#filter-tag').value", "time")
	p.Click("#tags a[href^='#trials&tag=join&variant=mas%40large']")
	p.Shows("#list-pager", "of 78 trials: tag join, variant mas@large")
	p.Choose("#grid-tag", "rank")
	p.Shows("#grid-pager", "22 tasks: tag rank")
	p.Click("#grid-clear")
	p.Click("#filter-clear")
	p.Type("#filter-text", "marzipan")
	p.Shows("#list-pager", "of 90 trials")
	p.Type("#grid-text", "zlotys")
	p.Shows("#grid-pager", "1 task: matching “zlotys”")
	visit(p, "#text=zlotys")
	p.Shows("#list-pager", "18 trials")
}

func (r realSizes) pairsLeadToTasks(p *tab) {
	pairs := r.run.analyze(p).Pairs
	pair, row := pairs[len(pairs)-1], "#pairs tbody tr:last-child "
	p.Click(row + "a:first-child")
	p.Shows("#grid-pager", fmt.Sprintf("%d tasks: won by %s, lost by %s", pair.Wins, pair.A, pair.B), "!Next")
	p.Is("inView($('#grid tbody a'))", "true")
	p.Click(row + "a:last-child")
	p.Shows("#grid-pager", fmt.Sprintf("%d tasks: won by %s, lost by %s", pair.Losses, pair.B, pair.A))

	visit(p, "#task-grid")
	p.Type("#grid tbody a", strings.Repeat(browsertest.Down, 25))
	p.Is("document.activeElement === $$('#grid tbody a')[150] && inView(document.activeElement)", "true")
	p.Is("inView($('#grid thead th:nth-child(2)'))", "true")
}

func reviewLeadsToTrials(p *tab) {
	p.Click("#doubts a[href$='=T6']")
	p.Shows("#list-pager", "18 trials: task “T6”")
	p.Click("#decisions a")
	p.Shows("#list-pager", "18 trials: task “T7”")
}

func winnersHaveTranscripts(p *tab) {
	visit(p, "#task-grid")
	p.Shows("#elsewhere", "Of 1,260 trials, this page holds the transcripts of 1,000")
	p.Click("#grid a.success")
	p.Shows("#list-pager", "3 trials")
	p.Click("#list tbody a")
	p.Shows("dialog", "success", "Its query", "Timeline")
	closeTrial(p)

	visit(p, "#trials&task=T2&variant=mas@large")
	p.Shows("#list tbody tr:last-child", "paraphrase 4, repeat 3")
	p.Click("#list tbody tr:last-child a")
	p.Shows("dialog .question", paraphrase, "!revenue")
	closeTrial(p)
	visit(p, "#trials&task=T1")
	p.Shows("#list tbody", "no transcript")
	visit(p, "#trials&task=T1&"+p.Eval(`$$("#list tr").find(row => row.innerText.includes("no transcript"))
		.querySelector("a").hash.slice(1)`))
	p.Shows("dialog", "transcript is not in the page", "What is the revenue of shop 1?")
	p.Click("dialog .caveat a")
	p.Shows("dialog", "T1 · ", "Its query")
	closeTrial(p)
}

func longTextFits(p *tab) {
	visit(p, "#task-grid&tasks-order=suite&task="+longID)
	p.Shows("#list-pager", "18 trials")
	p.Is("$$('#grid tr, #list tr').filter(row => box(row).height > 140).length", "0")
	p.Is("inView($('#grid tbody a')) && "+fitsTheScreen, "true")
	p.Is("box($('#list .outcome')).right < box($('#list').parentElement).right", "true")
	p.Is("$$('#grid .clamp').slice(3, 5).map(e => getComputedStyle(e).direction)", "ltr,rtl")
}

func printsEverything(p *tab) {
	visit(p, "#tag=rank&variant=mas@large")
	p.Shows("#list-pager", "1 to 50 of 66 trials")
	p.PrintMedia(true)
	p.Shows("#list-pager", "66 trials: tag rank, variant mas@large", "!1 to")
	p.Is("[$$('#grid tbody tr').length, $$('#list tbody tr').length]", "66,66")
	p.Is("$$('.scroll').every(e => e.scrollHeight <= e.clientHeight + 1)", "true")
	p.PrintMedia(false)
	p.Shows("#grid-pager", "1 to 50 of 66 tasks")
	if p.Screen == browsertest.Desktop {
		p.Eval("addEventListener('beforeprint', () => window.printed = $$(':is(#grid, #list) tbody tr').length)")
		p.SavePDF("realistic")
		p.Is("window.printed", "132")
	}
}

func staysWhereItWas(p *tab) {
	visit(p, "#task-grid")
	p.Type("#grid tbody a", browsertest.TabKey+browsertest.TabKey)
	p.Is("document.activeElement.textContent", "Next")
	p.Press(browsertest.Enter)
	p.Shows("#grid-pager", "51 to 66 of 66 tasks")
	p.Wait("inView($('#grid tbody a')) && document.activeElement === $('#grid-pager button:last-child')")

	p.Choose("#filter-tag", "time")
	p.Click("#trials ~ .card .pager.below button:last-child")
	p.Shows("#list-pager", "51 to 100 of 396 trials")
	p.Wait("inView($('#list tbody a'))")
	p.Click("#list tbody a")
	awaitTrial(p)
	title, place := p.Text("#trial-title"), p.Eval("Math.round(scrollY)")
	p.Reload()
	p.Eval(helpers)
	p.Shows("#trial-title", title)
	closeTrial(p)
	p.Shows("#list-pager", "51 to 100 of 396 trials: tag time")
	p.Shows("#grid-pager", "51 to 66 of 66 tasks")
	p.Wait("Math.abs(scrollY - " + place + ") < 5")
	p.Back()
	p.Shows("#list-pager", "1 to 50 of 396 trials")
	p.Back()
	p.Shows("#list-pager", "1 to 50 of 1,260 trials")
	p.Wait("inView($('#grid tbody a'))")
}

func differencesAreInView(p *tab) {
	for _, c := range []struct {
		trial, marked string
		phrases       []string
	}{
		{farRowTrial, "777 500", []string{"− 250 shop 250 777", "+ 250 shop 250 500", "1 of 300 rows"}},
		{twinTrial, "950 900", []string{"not on its twin next_year", "!15260"}},
		{orderTrial, "", []string{"the right rows in the wrong order", "↕ 1 c 3", "!not expected", "!missing"}},
		{wideTrial, "6 5", nil},
		{wordTrial, "2 1", nil},
	} {
		visit(p, c.trial)
		p.Shows("dialog .diff", c.phrases...)
		if got := p.Text("dialog mark"); got != c.marked {
			p.Errorf("%s marks %q, want %q", c.trial, got, c.marked)
		}
		p.Is("$$('dialog mark').every(e => (e.closest('.scroll').scrollIntoView({block: 'center'}), inView(e)))", "true")
		p.Is("(d => (d.scrollTop = 0, d.scrollWidth <= d.clientWidth))($('dialog'))", "true")
		p.Dark(slices.Contains([]string{twinTrial, wideTrial}, c.trial))
		p.Screenshot(c.trial[1:], "")
	}
}

func textKeepsItsDirection(p *tab) {
	visit(p, hebrewTrial)
	p.Shows("dialog", hebrew)
	p.Is("getComputedStyle($('.question')).direction", "rtl")
	for _, part := range []string{"dialog tr.extra", ".question + p"} {
		p.Is(fmt.Sprintf("(e => leftOf(e, %q) < leftOf(e, '-') && leftOf(e, '-') < leftOf(e, '95'))($(%q))", hebrew, part),
			"true")
	}
	p.Screenshot("hebrew", "")
}

func wideTrialPrints(p *tab) {
	for _, trial := range []string{farRowTrial, wideTrial} {
		visit(p, trial)
		p.PrintMedia(true)
		p.Is("overlap(...$$('.diff table').map(box))", "false")
		p.Shows("dialog", "You are single.")
		p.PrintMedia(false)
	}
	if p.Screen == browsertest.Desktop {
		p.Resize(browsertest.Screen{Name: "paper", Width: 700, Height: 1000})
		p.PrintMedia(true)
		p.Is("$$('.diff table').every(table => box(table).right <= innerWidth)", "true")
		p.Is("$$('.diff td.number bdi').every(number => number.getClientRects().length === 1)", "true")
		p.SavePDF("wide")
	}
}
