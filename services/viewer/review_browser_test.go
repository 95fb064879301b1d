package viewer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/report"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
)

// press presses each key once the page has done with the one before, as a person who looks first does.
func press(p *browsertest.Tab, keys string) {
	p.Helper()
	const idle = `!("busy" in document.body.dataset)`
	for _, key := range keys {
		p.Wait(idle)
		p.Press(string(key))
	}
	p.Wait(idle)
}

// lookOver checks that text has stayed text and that the page fits its screen, and takes pictures.
func lookOver(p *browsertest.Tab, name string) {
	p.Helper()
	p.Is(`document.images.length`, "0")
	p.Is(`document.documentElement.scrollWidth <= innerWidth`, "true")
	for _, dark := range []bool{true, false} {
		p.Dark(dark)
		p.Screenshot(name, "")
	}
}

// waitForFile waits until a file that the viewer writes in the background has a text.
func waitForFile(p *browsertest.Tab, run labRun, name, text string) {
	p.Helper()
	p.WaitFor(name+" has "+text, func() bool { return strings.Contains(run.read(filepath.Join(run.dir, name)), text) })
}

func reviewByKeyboard(t *testing.T, run labRun, p *browsertest.Tab) {
	const selectAll, save = browsertest.Control + "a", browsertest.Control + browsertest.Enter
	p.ExpectError("400")
	p.Go(run.url(""))
	p.Shows("#details code", "masbench review")
	p.Click("#doubts .hint a")
	p.Shows("#scores", "single@omega is better than single@alpha", "0%", "73%")
	p.Shows("#case", "How many customers count?", "2 variants agree", "Answer 1 2 trials of 2 variants")
	press(p, "?")
	p.Shows("#help", "Uphold")
	lookOver(p, "review-help")
	press(p, "d"+browsertest.Escape+"n")
	p.Shows("#said", "is no near miss")

	// A typed reference is refused in place, and then taken. It is undone, and the answer accepted with a reason.
	press(p, "e")
	p.Press(selectAll + "select nothing" + save)
	p.Shows("#editor", `column "nothing" does not exist`)
	lookOver(p, "review-editor")
	p.Wait(`!("busy" in document.body.dataset)`)
	p.Press(selectAll + "select 8" + save)
	p.Shows("#said", "Task count: reference replaced. 2 outcomes changed.")
	p.Shows("#case .reference", "select 8")
	press(p, "j")
	p.Shows("#scores", "82% was 73%")
	press(p, "z")
	p.Shows("#position", "1 of 11")
	p.Shows("#scores", "!was")
	press(p, "y")
	p.Press("and so" + browsertest.Enter)
	press(p, "a")

	// One decision settles eight tasks, and the verdict.
	p.Shows("#case", "What part has", "A near miss: a percentage")
	lookOver(p, "review-near-miss")
	press(p, "s")
	p.Shows("#said", "8 outcomes changed")
	p.Shows("#scores", "cannot rank these variants", "82% was 0%")

	p.Shows("#case", "How many in each city? "+markup, "'"+markup+"!'", "Answer 2")
	p.Shows("#case .rows", markup, "חיפה")
	p.Shows("#case .answer pre mark", "WHERE active AND city <>", "!FROM")
	lookOver(p, "review")
	press(p, browsertest.Down)
	p.Is(browsertest.Element(":checked")+".value", "2")
	lookOver(p, "review-second")
	press(p, "1")
	first := p.Text(`[data-answer="1"] pre`)
	p.Shows("#case .reference td mark", "4", "!Oslo")
	// In a table too wide for its place, the differing cell comes into view.
	p.Eval(`document.querySelectorAll(".rows table").forEach(table => table.style.width = "200rem")`)
	press(p, "1")
	p.Is(`(mark => mark.getBoundingClientRect().right <= mark.closest(".rows").getBoundingClientRect().right)(`+
		browsertest.Element(`[data-against="1"] td mark`)+")", "true")
	press(p, "2a")
	// The scores wait while the task stays, or they would tell whose the other answer is.
	p.Shows("#case", "Also right", "!Answer 2")
	p.Shows(`[data-answer="1"] pre`, first)
	p.Shows("#scores", "!91%")
	press(p, "j")
	p.Shows("#scores", "91%")

	p.Shows("#case", "Who is best?")
	p.Reload()
	p.Shows("#case", "Who is best?")
	press(p, "vw")
	p.Press(selectAll + "Whose id is highest?" + save)
	p.Shows("#said", "Task vague: reworded")
	p.Shows("#scores", "Show scores", "!single")
	press(p, "v")

	// Another tab upholds the task on the screen.
	p.Go(run.url("review?task=cities"))
	p.Shows("#case", "each city")
	run.decide(citiesTask, "u", 0, run.show(citiesTask).Stamp)
	press(p, "a")
	p.Shows("#said", "Nothing is decided")
	p.Shows("#case", "Decided: uphold by The Analyst")
	p.Click(`#bar [data-key="d"]`)
	p.Shows("#end", "That was the last task")
	p.Click("#position")
	p.Shows("#queue", "dropped")
	lookOver(p, "review-end")

	decisions := run.read(run.reviewFile())
	wantIn(t, decisions, `task: count, decision: accept, why: "and so", by: "The Analyst"`, "near_miss: percentage",
		`question: "Whose id is highest?"`, "task: cities, decision: drop", "!task: count, decision: drop", "!replace")
	waitForFile(p, run, report.PageFile, "Dropped in a review")
	wantIn(t, run.read(run.page()), "too easy to rank", "!is better than")

	// A task is made to expect a refusal, and the answer that the variants gave then becomes its reference.
	must(t, os.WriteFile(run.reviewFile(), []byte("- {task: count, decision: decline}\n"), 0o600))
	run.decide(citiesTask, "u", 0, run.show(citiesTask).Stamp)
	p.Go(run.url("review?task=count"))
	p.Shows("#case", "How many customers count?", "The right reply is to decline", "Answer 1")
	lookOver(p, "review-refusal")
	press(p, "a")
	p.Shows("#said", "Task count", "2 outcomes changed")
}

func readBlind(t *testing.T, run labRun, p *browsertest.Tab) {
	p.Go(run.url("summaries"))
	p.Shows("main", "0 read, of 22", "Its table")
	first := p.Text("#summary")
	press(p, "s")
	p.Shows("#count", "1 skipped")
	press(p, "z")
	p.Shows("main", first, "!skipped")
	// The reader finds alpha faithful and omega not, takes a break, and then reads the rest.
	read := func(summaries int) {
		for range summaries {
			p.Shows("#prose", markup)
			if strings.Contains(p.Text("h1"), "each city") {
				lookOver(p, "reading")
			}
			press(p, map[bool]string{true: "f", false: "n"}[strings.HasPrefix(p.Text("#prose"), "Surely")])
		}
	}
	read(8)
	p.Reload()
	p.Shows("#count", "8 read")
	waitForFile(p, run, report.PageFile, "4/4")
	wantIn(t, run.read(filepath.Join(run.dir, report.ResultsFile)), `"mark":"faithful","by":"The Analyst"`)
	read(13)
	p.Click(`[data-key="s"]`)
	p.Shows("main", "21 read and 1 skipped", "No summary is left")
	lookOver(p, "reading-end")
	press(p, "z")
	read(1)
	waitForFile(p, run, report.PageFile, "100% (72 to 100)")
	must(t, run.viewer.rewriter.flush(run.client))
	p.OpenFile(run.page(), "")
	p.Shows("#faithfulness", "single@alpha 11/11 100% (72 to 100) 11 0", "single@omega 0/11 0% (0 to 28) 11 0")
	p.Shows("#verdict", "single@omega is better than single@alpha")
	p.Screenshot("report-faithfulness", "#faithfulness")
}
