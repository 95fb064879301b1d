package viewer

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/eval/review"
	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/testenv/browsertest"
	"github.com/masbench/masbench/proto/pb"
)

// TestReviewAndReading has its tests share one run, one PostgreSQL and each browser.
func TestReviewAndReading(t *testing.T) {
	lab := newReviewLab(t)
	for name, test := range map[string]func(*testing.T, labRun){
		"looking is blind and changes nothing":   lookingChangesNothing,
		"a stale screen decides nothing":         aStaleScreenDecidesNothing,
		"a missing file takes no decision back":  aMissingFileTakesNothingBack,
		"no decision waits for the analysis":     noDecisionWaitsForTheAnalysis,
		"marks are kept and never overwritten":   marksAreKept,
		"files that cannot be written are named": unwrittenFilesAreNamed,
	} {
		t.Run(name, func(t *testing.T) { test(t, lab.fresh(t)) })
	}
	browsertest.Each(t, func(t *testing.T, browser *browsertest.Browser) {
		for _, screen := range []browsertest.Screen{browsertest.Desktop, browsertest.Phone} {
			t.Run("review on a "+screen.Name, func(t *testing.T) { reviewByKeyboard(t, lab.fresh(t), browser.Tab(t, screen)) })
			t.Run("reading on a "+screen.Name, func(t *testing.T) { readBlind(t, lab.fresh(t), browser.Tab(t, screen)) })
		}
	})
}

// The positions of some of doubtfulTasks.
const countTask, citiesTask = "review/tasks/0", "review/tasks/1"

func (r labRun) show(task string) (shown shownCase) {
	must(r.t, json.Unmarshal([]byte(r.get(task)), &shown))
	return shown
}

func (r labRun) decide(task, key string, answer int, stamp string) (reply decided) {
	r.t.Helper()
	in := commandOnCase{Command: review.Command{Key: key, Answer: answer}, Stamp: stamp}
	if status := r.post(task, in, &reply); status != http.StatusOK {
		r.t.Fatalf("%s %d: status %d", key, answer, status)
	}
	return reply
}

func lookingChangesNothing(t *testing.T, run labRun) {
	before, err := os.Stat(run.page())
	must(t, err)
	all := run.get("review") + run.get("summaries")
	for i := range doubtfulTasks() {
		all += run.get(fmt.Sprint("review/tasks/", i))
	}
	wantIn(t, strings.ReplaceAll(all, run.viewer.root, ""), "!alpha", "!omega", "!single", "!<img")
	wantIn(t, run.get("summaries"), "!select", "!wrong_table", "!success")
	wantIn(t, run.get("review/scores"), "single@omega is better than single@alpha", "!other way")
	must(t, run.viewer.rewriter.flush(run.client))
	after, err := os.Stat(run.page())
	must(t, err)
	if !os.SameFile(before, after) || run.revision() != 0 || run.read(run.reviewFile()) != "" {
		t.Error("looking changed the run or a file")
	}
	for _, path := range []string{"review/tasks/99", "review/tasks/x", "review?task=nothing"} {
		if got := send(t, http.MethodGet, run.url(path), ""); got.status/100 != 4 {
			t.Errorf("%s: status %d", path, got.status)
		}
	}

	must(t, os.WriteFile(run.reviewFile(), []byte("- {task: count, decision: drop}\n"), 0o600))
	wantIn(t, run.get("review"), `!data-task="0"`)
	must(t, run.viewer.rewriter.flush(run.client))
	wantIn(t, run.read(run.page()), "Dropped in a review")
}

func aStaleScreenDecidesNothing(t *testing.T, run labRun) {
	run.get("review")
	seen := run.show(citiesTask).Stamp
	// The terminal accepts answer 1, which gives its number to answer 2.
	terminal, err := run.client.Review(t.Context(), run.id, "")
	must(t, err)
	shown, err := terminal.Case(t.Context(), 1)
	must(t, err)
	_, err = terminal.Execute(t.Context(), 1, shown.Stamp(), review.Command{Key: "a", Answer: 1}, "")
	must(t, err)
	saved := run.read(run.reviewFile())
	reply := run.decide(citiesTask, "a", 1, seen)
	if !reply.Stale || run.read(run.reviewFile()) != saved {
		t.Fatalf("a stale screen decided: %s", run.read(run.reviewFile()))
	}
	// So does another tab, and a line written by hand.
	if other := run.decide(citiesTask, "u", 0, reply.Case.Stamp); other.Stale ||
		!run.decide(citiesTask, "a", 1, reply.Case.Stamp).Stale {
		t.Error("one of two tabs is to decide, and no more")
	}
	seen = run.show(countTask).Stamp
	must(t, os.WriteFile(run.reviewFile(), []byte("- {task: count, decision: replace, sql: select 9}\n"), 0o600))
	if !run.decide(countTask, "r", 1, seen).Stale {
		t.Error("a decision passed over one in the file")
	}
	for _, number := range []int{-1, 0, 1} {
		if status := run.post("review/undo", map[string]int{"number": number}, new(any)); status != http.StatusBadRequest {
			t.Errorf("undoing %d, which the file does not hold: status %d", number, status)
		}
	}
}

func aMissingFileTakesNothingBack(t *testing.T, run labRun) {
	run.get("review")
	run.decide(countTask, "a", 1, run.show(countTask).Stamp)
	must(t, os.Remove(run.reviewFile()))
	wantIn(t, run.get("review"), "Read only", "q.csv.review.yaml is not there")
	in := commandOnCase{Command: review.Command{Key: "d"}, Stamp: run.show(citiesTask).Stamp}
	if status := run.post(citiesTask, in, new(any)); status != http.StatusBadRequest || run.revision() != 1 {
		t.Errorf("status %d, and the run was changed %d times", status, run.revision())
	}
}

func noDecisionWaitsForTheAnalysis(t *testing.T, run labRun) {
	run.get("review")
	analysing := &run.viewer.figures.entry(run.id).reading
	analysing.Lock()
	defer analysing.Unlock()
	run.viewer.rewriter.writing.Lock()
	defer run.viewer.rewriter.writing.Unlock()
	wantIn(t, run.decide(countTask, "a", 1, run.show(countTask).Stamp).Effect, "2 outcomes changed")
}

func unwrittenFilesAreNamed(t *testing.T, run labRun) {
	must(t, os.Remove(run.page()))
	must(t, os.MkdirAll(run.page()+"/in-the-way", 0o700))
	run.get("review")
	run.decide(countTask, "a", 1, run.show(countTask).Stamp)
	if run.viewer.rewriter.flush(run.client) == nil {
		t.Fatal("a folder was written over")
	}
	wantIn(t, run.get("review/scores"), "files are out of date")
	must(t, os.RemoveAll(run.page()))
	must(t, run.viewer.rewriter.flush(run.client))
	wantIn(t, run.get("review/scores"), "!files are out of date")
}

var summaryShown = regexp.MustCompile(`data-place="(\d+)" data-summary="(\w+)"`)

func marksAreKept(t *testing.T, run labRun) {
	reply := marked{HTML: run.get("summaries")}
	var change newMark
	for place := range 22 {
		change = newMark{Place: place, Key: summaryShown.FindStringSubmatch(reply.HTML)[2], To: pb.Faithful}
		if run.post("summaries", change, &reply); reply.Stale {
			t.Fatalf("summary %d was not marked", place)
		}
	}
	wantIn(t, reply.HTML, "22 read", "No summary is left")
	for _, stale := range []newMark{
		{change.Place, change.Key, "", pb.Unfaithful}, {0, change.Key, pb.Faithful, ""}, {22, change.Key, "", pb.Skipped},
	} {
		if run.post("summaries", stale, &reply); !reply.Stale {
			t.Errorf("%v changed a mark", stale)
		}
	}
	if run.post("summaries", newMark{change.Place, change.Key, pb.Faithful, "fine"}, new(any)) != http.StatusBadRequest {
		t.Error("an unknown mark was taken")
	}

	run.get("review")
	run.decide(countTask, "a", 1, run.show(countTask).Stamp)
	dropped := run.decide(citiesTask, "d", 0, run.show(citiesTask).Stamp)
	wantIn(t, run.get("summaries"), "20 read, of 20")
	run.post("review/undo", map[string]int{"number": dropped.Number}, new(any))
	regraded, _, err := run.client.Regrade(t.Context(), run.id, experiment.Regrading{})
	must(t, err)
	spec := run.spec
	spec.Reuse = run.id
	reused, err := run.client.Run(t.Context(), spec)
	must(t, err)
	for _, id := range []string{run.id, regraded, reused.Run.GetId()} {
		a, err := run.client.Analyze(t.Context(), id)
		must(t, err)
		for _, variant := range a.Variants {
			if f := variant.Faithfulness; f == nil || f.Faithful != 11 {
				t.Errorf("run %s has %+v for %s", id, f, variant.Name)
			}
		}
	}
}

// marks returns a query with its differing words in brackets.
func marks(spans []span) (text string) {
	for _, s := range spans {
		if s.Differs {
			s.Text = "[" + s.Text + "]"
		}
		text += s.Text
	}
	return text
}

func TestQueriesDifferByWords(t *testing.T) {
	bare := strings.NewReplacer("[", "", "]", "").Replace
	long := strings.Repeat("a + ", 2*alignedWords)
	for _, want := range [][2]string{
		{"SELECT a FROM t;", "select a -- all\nfrom  T"},
		{"select [sum](a) from t group by b", "select [avg](a) from t [where a > 1] group by b"},
		{`select ['É'], ["A"]`, `select ['é'], ["a"]`},
		{"select [1]", "select ['never closed]"},
		{"", "[select 1]"},
		{"select " + long + "[1] from t", "select " + long + "[2] from t"},
	} {
		if a, b, _ := compareQueries(bare(want[0]), bare(want[1])); [2]string{marks(a), marks(b)} != want {
			t.Errorf("got %.200q and %.200q, want %.200q", marks(a), marks(b), want)
		}
	}
	view, query := referencesAgainst(&pb.Task{References: []string{"select 1", "select a from t"}}, "select b from t")
	if got := marks(slices.Concat(view.Queries...)) + marks(query); got != "select 1select [a] from tselect [b] from t" {
		t.Errorf("the nearest reference is not the one marked: %s", got)
	}
}

func TestDifferingRowsHaveTheirDifferingCellsMarked(t *testing.T) {
	tableOf := func(rows ...string) *pb.Table {
		result := &pb.Table{Columns: []*pb.Column{{}, {}, {}}}
		for _, text := range rows {
			row := &pb.Row{}
			for cell := range strings.FieldsSeq(text) {
				row.Cells = append(row.Cells, &pb.Cell{Text: cell})
			}
			result.Rows = append(result.Rows, row)
		}
		return result
	}
	shown := func(answer *pb.Table, match *pb.Match) string {
		html, err := fragment("case.html", caseViewOf(&review.Item{}, &review.Case{
			Task:    &pb.Task{References: []string{"select"}},
			Answers: []review.Shown{{Table: answer, Grade: &pb.Grade{Match: match}}},
		}))
		must(t, err)
		html = strings.NewReplacer("<mark>", "[", "</mark>", "]").Replace(html)
		return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(html, " ")), " ")
	}
	// Two cities have swapped their values, and the answer has its columns in another order.
	wantIn(t, shown(tableOf("20 Oslo x", "10 Rome x", "30 Bern x", "90 Riga x"), &pb.Match{
		Expected: tableOf("Oslo 10 y", "Rome 20 y", "Bern 30 y"), ColumnMap: []int32{1, 0, -1},
		MissingRows: []int32{0, 1}, ExtraRows: []int32{0, 1, 3},
	}), "[] (not in the answer) ≠ 1 Oslo [10] y ≠ 2 Rome [20] y 3 Bern 30 y",
		"≠ 1 [20] Oslo x ≠ 2 [10] Rome x 3 30 Bern x ≠ 4 [90] [Riga] x 4 rows; 3 not in the reference")

	same, onTwin := tableOf("Oslo 10 y"), tableOf("Oslo 7 y")
	far := &pb.DifferingRows{Count: 1, Rows: onTwin.GetRows(), Indexes: []int32{249}}
	wantIn(t, shown(same, &pb.Match{Expected: same, Twin: "spring", Difference: &pb.Difference{
		Expected: tableOf("Oslo 8 y"), Answer: onTwin, Extra: far, OnlyOrder: true,
	}}), "from the twin spring", "Oslo 8", "≠ 250 Oslo 7", "1 out of place", "!Oslo 10")
}

func TestACaseShowsRefusalsAndConversations(t *testing.T) {
	shown := func(c *review.Case) string {
		html, err := fragment("case.html", caseViewOf(&review.Item{}, c))
		must(t, err)
		return html
	}
	unanswerable := &pb.Task{Expect: pb.ExpectDecline}
	wantIn(t, shown(&review.Case{Task: unanswerable, RightRefusal: "No <reasons>", SQLError: "no <column>"}),
		"The right reply is to decline", "No &lt;reasons&gt;", "One error: no &lt;column&gt;")
	wantIn(t, shown(&review.Case{Task: unanswerable, Answers: []review.Shown{{SQL: "select 7", Grade: &pb.Grade{}}}}),
		"select 7", "Make it the reference")
	wantIn(t, shown(&review.Case{
		Task: &pb.Task{
			References: []string{"select"}, Clarification: "By <count>",
			Conversation: []*pb.EarlierQuestion{{Question: "Who <won>?", Answer: "<Ann>"}},
		},
		Answers: []review.Shown{{Grade: &pb.Grade{Outcome: pb.Declined, Reason: "it declined"}}},
	}), "By &lt;count&gt;", "Who &lt;won&gt;?", "&lt;Ann&gt;", "it declined", "Make a refusal the only right reply")
}
