package viewer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
)

func TestPagesInBrowsers(t *testing.T) {
	browsertest.Each(t, func(t *testing.T, browser *browsertest.Browser) {
		for _, screen := range []browsertest.Screen{browsertest.Desktop, browsertest.Phone} {
			for name, test := range map[string]func(*results, *browsertest.Tab){
				"runs and a comparison": listAndCompare, "a question": followAQuestion, "a live report": followARun,
			} {
				t.Run(name+" on a "+screen.Name, func(t *testing.T) { test(newResults(t), browser.Tab(t, screen)) })
			}
		}
		t.Run("another port's page", func(t *testing.T) {
			anotherPortGetsNothing(newResults(t), browser.Tab(t, browsertest.Desktop))
		})
	})
}

func listAndCompare(r *results, p *browsertest.Tab) {
	p.Go(r.URL(""))
	p.Shows("main", "No runs are stored yet")
	before := r.start("baseline", 12, 3).finish()
	r.start("", 1, 1, asQuestion).finish()
	p.Shows("#run-"+before.id, "baseline", "shops", "finished", "72 trials", "single 24/36", "mas 30/36")
	tick := "#run-" + before.id + " input"
	p.Click(tick)
	p.Shows("#picked", "Tick one more")

	// The same question has another id here, so a link must take each run's own.
	after := r.start("shorter prompt", 12, 3, func(s *store.Setup) { s.Tasks[1].Id = "T2 & more" })
	after.fails = func(p store.Planned) bool { return before.fails(p) && p.Task > 3 || p.Task == 1 }
	after.record(after.admit(30))
	p.Shows("#run-"+after.id, "running", "30 of 72 trials")
	p.Is(browsertest.Element(tick)+".checked && document.activeElement === "+browsertest.Element(tick), "true")
	lookOver(p, "view-runs")
	after.finish()
	p.Shows("#run-"+after.id, "finished", "single 25/36")

	p.Click("#run-" + after.id + " input")
	p.Click("#compare")
	p.Shows(".sides", "Before baseline "+before.id+" After shorter prompt")
	p.Shows("#moves", "single: worse on 1, better on 3", "T2 & more", "2/3 0/3 worse")
	lookOver(p, "view-comparison")
	p.Click("#swap")
	p.Shows("#moves", "single: worse on 3, better on 1")
	p.Click("#swap")
	p.Shows("#moves", "single: worse on 1, better on 3")
	comparison := p.Eval("location.href")
	for side, want := range []string{"T2 repeat 1 single success", "T2 & more repeat 1 single wrong_table"} {
		p.Go(comparison).Click(fmt.Sprintf("#moves tbody td:nth-of-type(%d) a", side+1))
		p.Shows("#list-pager", "3 trials")
		p.Shows("#list", want, "!mas")
	}
}

func followARun(r *results, p *browsertest.Tab) {
	run := r.start("live", 60, 5)
	p.Go(r.URL(run.id))
	p.Shows("#standing", "running", "0 of 600 trials")
	p.Shows("#list-pager", "0 trials")
	run.record(run.admit(20))
	p.Shows("#standing", "20 of 600 trials")
	p.Shows("#grid-pager", "10 tasks")
	lookOver(p, "view-live")

	p.Click("#replies .wrong_answer a")
	p.Shows("#list tbody", "T3 repeat 1 single wrong_table", "!success", "!mas")
	p.Click("#filter-clear")
	p.Choose("#filter-tag", "odd")
	p.Type("#filter-text", "fault")
	p.Shows("#list-pager", "3 trials: matching “fault”, tag odd")
	p.Click("#list a")
	p.Shows("#trial", "T3 · single", "fault #4.")
	p.Click("#trial .turn summary")
	p.Shows("#trial", "orders(id int, city text)", "Be exact.", "Reply 4 <b>in text</b>")
	const place = `document.querySelector("#filters").getBoundingClientRect().top`
	p.Eval(`window.was = ` + place)

	// The grid above the list grows, and the caveat about a partial run goes.
	run.finish()
	p.Wait(`!document.title.includes("partial") && document.querySelector("#list tbody").rows.length === 50`)
	p.Is(`Math.trunc((`+place+` - was) / 2) + 0`, "0")
	p.Shows("#trial", "Reply 4 <b>in text</b>")
	lookOver(p, "view-trial")
	p.Click("#trial-close")
	p.Shows("#list-pager", "1 to 50 of 80 trials: matching “fault”, tag odd")
	p.Is(`document.querySelector("#filter-text").value`, "fault")
	p.Shows("#grid-pager", "of 60 tasks")

	// What was patched together is what a reload shows.
	patched := p.Text("main")
	left := p.Eval("(scrollTo(0, 1e6), scrollBy(0, -100), scrollY)")
	p.Reload()
	p.Shows("#list-pager", "of 80 trials")
	p.Wait("Math.abs(scrollY - " + left + ") < 5")
	if loaded := p.Text("main"); loaded != patched {
		p.Errorf("the live page has\n%s\nand a reload\n%s", patched, loaded)
	}
	p.Eval(`void (window.print = () => window.printed = document.querySelector("#list tbody").rows.length)`)
	p.Press(browsertest.Control + "p")
	p.Wait("window.printed === 80")
	p.Eval(`dispatchEvent(new Event("afterprint"))`)
	p.Eval(`location.hash = "trial-599"`)
	p.Shows("#trial", "T60 · mas · repeat 5")
	p.Eval(`location.hash = "trial-600"`)
	p.Shows("#trial", "There is no such trial")

	p.ExpectError("404")
	must(r.t, r.db.Delete(r.t.Context(), []string{run.id}))
	p.Shows("#trouble", "there is no run")
}

func followAQuestion(r *results, p *browsertest.Tab) {
	run := r.start("", 1, 1, asQuestion, func(s *store.Setup) { s.Tasks[0].Question += " " + markup })
	p.Go(r.URL(run.id))
	p.Shows("main", "running", "How many orders has shop 1", markup, "once it has ended")
	run.record(run.admit(1))
	p.Shows("main", "Oslo has 7 orders", "Riga 5", "!once it has ended")
	p.Shows(".chart", "7 (58%)", "5 (42%)")
	p.Click("#calls summary")
	p.Shows("#calls", "orders(id int, city text)", "Be exact.", "Reply 0 <b>in text</b>")
	lookOver(p, "view-question")
}

// anotherPortGetsNothing gives a page the token, to test the checks that stand behind it.
func anotherPortGetsNothing(r *results, p *browsertest.Tab) {
	told := make(chan string, 100)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		told <- request.Referer() + request.Header.Get("Cookie")
		fmt.Fprint(w, `<!DOCTYPE html><link rel="icon" href="data:,"><p>Another port`)
	}))
	defer other.Close()
	p.ExpectError("")
	p.Go(other.URL).Go(r.URL(""))
	p.Eval(`location.href = "` + other.URL + `/next"`)
	p.Shows("body", "Another port")
	for range 2 {
		if got := <-told; strings.Contains(got, r.root) {
			p.Errorf("another port was sent %s", got)
		}
	}
	p.Is(`fetch("`+r.URL("")+`progress").then(() => "read", () => "refused")`, "refused")
	p.Is(`import("`+r.URL("")+`assets/common.js").then(() => "ran", () => "refused")`, "refused")
	p.Eval(`location.href = "` + r.URL("") + `"`)
	p.Shows("main", "No runs are stored yet")
}
