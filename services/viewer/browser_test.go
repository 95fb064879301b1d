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
				"runs and a comparison": listAndCompare, "a question": followAQuestion,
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
}

func followAQuestion(r *results, p *browsertest.Tab) {
	run := r.start("", 1, 1, asQuestion, func(s *store.Setup) { s.Tasks[0].Question += " " + markup })
	p.Go(r.URL(run.id))
	p.Shows("main", "running", "How many orders has shop 1", markup, "once it has ended")
	run.record(run.admit(1))
	p.Shows("main", "Oslo has 7 orders", "Riga 5", "!once it has ended")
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
