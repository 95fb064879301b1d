package viewer

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/masbench/masbench/pkg/experiment"
	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/report"
)

// markup would show as an element of its own, and break the page's policy, were it not kept as text.
const markup = `</textarea></pre><img src=x onerror=alert(1)>`

const customers = `create table customer(id int, city text, active bool);
	insert into customer select n, (array['Oslo', 'חיפה', '` + markup + `'])[n % 3 + 1], n > 2
	from generate_series(1, 10) n;`

// doubtfulTask has the query and the cited value of the models alpha and omega.
type doubtfulTask struct {
	id, question, reference string
	queries, claims         [2]string
}

// doubtfulTasks are such that omega is better than alpha only as long as a percentage is wrong for a share.
func doubtfulTasks() []doubtfulTask {
	const byCity = "SELECT city, count(*) AS customers\nFROM customer\n"
	tasks := []doubtfulTask{
		{"count", "How many customers count?", "select count(*) from customer", [2]string{
			"select count(*) from customer where active", "select sum(active::int) from customer",
		}, [2]string{"8", "8"}},
		{"cities", "How many in each city? " + markup, byCity + "GROUP BY city", [2]string{
			byCity + "WHERE active AND city <> '" + markup + "!'\nGROUP BY city", byCity + "WHERE id > 1 AND id < 10 group by 1",
		}, [2]string{"3", "3"}},
		{"vague", "Who is best?", "select max(id) from customer", [2]string{
			"select min(id) from customer", "select 7",
		}, [2]string{"1", "7"}},
	}
	for n := 1; n <= 8; n++ {
		share := fmt.Sprintf("avg((id <= %d)::int) from customer", n)
		tasks = append(tasks, doubtfulTask{
			fmt.Sprint("share", n), fmt.Sprintf("What part has an id up to %d?", n), "select " + share,
			[2]string{"select 100 * " + share, "select " + share}, [2]string{fmt.Sprint(10 * n), fmt.Sprint("0.", n)},
		})
	}
	return tasks
}

// reviewLab is a run of doubtfulTasks. Summaries by alpha start with "Surely", and omega's with "Perhaps".
type reviewLab struct {
	client *experiment.Client
	// calls counts the requests that asked a question, and not those of a probe.
	calls *atomic.Int64
	spec  experiment.Spec
	// suite is the text of the suite's file, and original the run's id.
	suite, original string
}

func newReviewLab(t *testing.T) *reviewLab {
	tasks, models := doubtfulTasks(), []string{"alpha", "omega"}
	calls := new(atomic.Int64)
	model := chattest.Start(t, func(request chattest.Request) chattest.Response {
		_, question, _ := strings.Cut(request.Get("messages.1.content").String(), "Question: ")
		at := slices.IndexFunc(tasks, func(task doubtfulTask) bool { return strings.HasPrefix(question, task.question) })
		if at < 0 {
			return chattest.OK
		}
		calls.Add(1)
		by := slices.Index(models, request.Get("model").Str)
		claim := tasks[at].claims[by]
		reply := map[string]string{
			"chart": "bar", "claim": claim, "query_is": "right",
			"summary": []string{"Surely", "Perhaps"}[by] + " it is " + claim + ". " + markup,
		}
		if request.Get("response_format.json_schema.name").Str == "query" {
			reply = map[string]string{"sql": tasks[at].queries[by]}
		}
		text, _ := json.Marshal(reply)
		return chattest.Completion(string(text), 10, 10)
	})
	dir := t.TempDir()
	lab := &reviewLab{calls: calls, suite: "id,question,sql\n", spec: experiment.Spec{
		Suite: filepath.Join(dir, "q.csv"), Setup: []string{filepath.Join(dir, "data.sql")},
		Variants: []experiment.Variant{{Design: "single"}}, Models: []experiment.Model{{Name: "alpha"}, {Name: "omega"}},
	}}
	for _, task := range tasks {
		lab.suite += fmt.Sprintf("%s,%s,\"%s\"\n", task.id, task.question, task.reference)
	}
	must(t, os.WriteFile(lab.spec.Suite, []byte(lab.suite), 0o600))
	must(t, os.WriteFile(lab.spec.Setup[0], []byte(customers), 0o600))
	client := newClient(t, "LLM_ENDPOINT="+model.URL, "GIT_AUTHOR_NAME=The Analyst")
	a, err := client.Run(t.Context(), lab.spec)
	must(t, err)
	lab.original = a.Run.GetId()
	lab.client = client
	return lab
}

// labRun is a copy of the lab's run, with a viewer and a report of its own.
type labRun struct {
	*reviewLab
	t       *testing.T
	viewer  *Server
	id, dir string
}

// fresh returns a run that nobody has reviewed or read. When the test ends, it checks that no model was called and that
// the suite's own file is as it was.
func (l *reviewLab) fresh(t *testing.T) labRun {
	must(t, os.RemoveAll(l.reviewFile()))
	id, _, err := l.client.Regrade(t.Context(), l.original, experiment.Regrading{})
	must(t, err)
	run := labRun{reviewLab: l, t: t, id: id, dir: t.TempDir()}
	_, err = l.client.WriteReport(t.Context(), id, &experiment.ReportDir{Path: run.dir})
	must(t, err)
	run.viewer = serve(t, l.client)
	calls := l.calls.Load()
	t.Cleanup(func() {
		if l.calls.Load() != calls || run.read(l.spec.Suite) != l.suite {
			t.Error("the model was called, or the suite's file changed")
		}
	})
	return run
}

func (l *reviewLab) reviewFile() string { return l.spec.Suite + ".review.yaml" }

func (r labRun) url(path string) string { return r.viewer.URL(r.id) + path }

func (r labRun) get(path string) string { return fetch(r.t, r.viewer, "runs/"+r.id+"/"+path) }

// post returns the status, and decodes the reply into out.
func (r labRun) post(path string, in, out any) int {
	r.t.Helper()
	body, err := json.Marshal(in)
	must(r.t, err)
	got := send(r.t, http.MethodPost, r.url(path), string(body), "Content-Type", "application/json")
	must(r.t, json.Unmarshal([]byte(got.body), out))
	return got.status
}

// read returns a file's text, or "" if there is no such file.
func (r labRun) read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (r labRun) page() string { return filepath.Join(r.dir, report.PageFile) }

func (r labRun) revision() int32 {
	status, err := r.client.Status(r.t.Context(), r.id)
	must(r.t, err)
	return status.Revision
}

// wantIn checks that a text has each phrase. One that starts with "!" must be absent.
func wantIn(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %q in:\n%.3000s", phrase, text)
		}
	}
}
