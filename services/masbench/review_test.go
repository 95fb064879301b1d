package main

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/masbench/masbench/pkg/model/chattest"
)

const (
	reviewedData = `create table customer(id int, city text, active bool);
		insert into customer select n, (array['Oslo','Rome'])[n % 2 + 1], n > 2 from generate_series(1, 8) n;`
	reviewedSuite = `id,question,sql
count,How many customers are there?,select count(*) from customer
share,What part is active?,select avg(active::int) from customer
part,What part is in Rome?,select avg((city = 'Rome')::int) from customer
vague,Who is best?,select max(id) from customer
easy,How many cities are there?,select count(distinct city) from customer
`
	reviewFile = "q.csv.review.yaml"
)

// reviewedAnswers has the queries of the models alpha and omega, by a word of the question.
var reviewedAnswers = map[string][2]string{
	"customers": {
		"select count(*) -- only the active\nfrom customer where active;", "select 'All', sum(active::int) from customer",
	},
	"active?":  {"select 100 * avg(active::int) from customer", "select avg(active::int) from customer"},
	"Rome":     {"select 100 * avg((city = 'Rome')::int) from customer", "select 0.5"},
	"best":     {"select min(id) from customer", "select e'odd\\x1b[2J'"},
	"highest":  {"select max(id) from customer", "select max(id) from customer"},
	"cities a": {"select 2", "select 2"},
}

var lastOfFirstRow = regexp.MustCompile(`(?m)^(?:All \| )?([\d.]+|odd.*)`)

// reviewLab is a suite with doubtful references, and a run of it.
type reviewLab struct {
	*shell
	model *chattest.Server
}

func newReviewLab(t *testing.T) reviewLab {
	model := startModel(t, func(request chattest.Request) chattest.Response {
		cell := "none"
		if found := lastOfFirstRow.FindStringSubmatch(request.Get("messages.@reverse.0.content").Str); found != nil {
			cell = found[1]
		}
		reply := map[string]string{"chart": "bar", "summary": "It is " + cell + ".", "claim": cell, "query_is": "right"}
		_, question, _ := strings.Cut(request.Get("messages.1.content").String(), "Question: ")
		for word, queries := range reviewedAnswers {
			if asked(request) == "query" && strings.Contains(question, word) {
				reply = map[string]string{"sql": queries[slices.Index([]string{"alpha", "omega"}, request.Get("model").Str)]}
			}
		}
		text, _ := json.Marshal(reply)
		return chattest.Completion(string(text), 10, 10)
	})
	lab := reviewLab{newShell(t, "LLM_ENDPOINT="+model.URL, "GIT_AUTHOR_NAME=The Analyst"), model}
	lab.write("data.sql", reviewedData)
	lab.write("q.csv", reviewedSuite)
	lab.experiment("first")
	return lab
}

func (l reviewLab) experiment(out string, more ...string) *command {
	return l.run(append([]string{
		"run", "--suite", "q.csv", "--setup", "data.sql", "--variant", "single", "--model", "alpha,omega", "--out", out,
	}, more...)...)
}

func (l reviewLab) review(input string, args ...string) *command {
	l.stdin = input
	return l.start(append([]string{"review", "first"}, args...)...)
}

func (l reviewLab) wantQueue(want ...string) {
	l.t.Helper()
	var got []string
	for line := range strings.Lines(l.review("", "--json").exits(0).stdout.String()) {
		var item struct{ Task, Why string }
		if err := json.Unmarshal([]byte(line), &item); err != nil || item.Why == "" {
			l.t.Fatalf("%s: %v", line, err)
		}
		got = append(got, item.Task)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		l.t.Errorf("the queue: %s", diff)
	}
}

// wantOutcomes checks a report's outcomes, given by their first letters for each task, alpha's before omega's.
func (l reviewLab) wantOutcomes(out, want string) {
	l.t.Helper()
	letters := map[string]string{}
	for _, trial := range l.trials(out) {
		letters[trial["task"]+trial["model"]] = trial["outcome"][:1]
	}
	var got []string
	for _, task := range []string{"count", "share", "part", "vague", "easy"} {
		got = append(got, letters[task+"alpha"]+letters[task+"omega"])
	}
	if strings.Join(got, " ") != want {
		l.t.Errorf("%s has the outcomes %q, want %q", out, got, want)
	}
}

func TestAReviewChangesTheRunAndEveryLaterOneWithNoModelCall(t *testing.T) {
	lab := newReviewLab(t)
	calls := len(lab.model.Requests())
	lab.wantOutcomes("first", "ww ws ws ww ss")
	lab.wantQueue("count", "share", "part", "vague", "easy")
	shown := lab.review("").exits(0).prints("2 variants agree with each other against the reference",
		"select count(*) from customer", "Answer 1 (2 trials of 2 variants)", "a near miss: percentage", "Answer 2", `\x1b`)
	for _, hidden := range []string{"alpha", "omega", "single", "\x1b"} {
		if strings.Contains(shown.stdout.String(), hidden) {
			shown.fail("the reviewer is shown %q", hidden)
		}
	}
	if _, err := os.Stat(reviewFile); err == nil {
		t.Error("looking wrote a review file")
	}

	lab.review("a 1\nonly active ones count\ns\n\nw\nWhich id is highest?\nbest is vague\nu\nfine\n").exits(0).
		prints("2 outcomes changed", "Reworded since this run, and in no figure until a new one: vague.", "4/4")
	lab.wantOutcomes("first", "ss ss ss ee ss")
	lab.wantQueue("share", "part") // They now pass, and are the spot checks.
	lab.run("report", "first", "--format", "text", "--fail-under", "1")
	lab.run("runs").prints("4/4")
	decisions := lab.read(reviewFile)
	for _, want := range []string{
		`- {task: count, decision: accept, why: "only active ones count", by: "The Analyst", at: "20`,
		`sql: "select count(*) from customer where active"}`, "- {decision: accept-near-miss, near_miss: percentage, why:",
	} {
		if !strings.Contains(decisions, want) {
			t.Errorf("the review file lacks %s:\n%s", want, decisions)
		}
	}
	lab.run("regrade", "first", "--out", "regraded").prints("0 outcomes changed")
	lab.write("answers.csv", "question,predicted_sql\nHow many customers are there?,select 6\nWho is best?,select 8\n"+
		"What part is active?,select 75\n")
	lab.run("grade", "--suite", "q.csv", "--setup", "data.sql", "--answers", "answers.csv").prints("3 of 5 tasks right")
	if len(lab.model.Requests()) != calls || lab.read("q.csv") != reviewedSuite {
		t.Error("the review called the model or changed the suite")
	}

	lab.experiment("second", "--reuse", "first")
	lab.wantOutcomes("second", "ss ss ss ss ss")
	if reused := total(t, lab.trials("second"), "", "reused"); reused != 8 {
		t.Errorf("%v trials were reused, want all but the reworded task's", reused)
	}

	// Without its decisions the run is as it was, but a file that is gone takes none back.
	if err := os.Remove(reviewFile); err != nil {
		t.Fatal(err)
	}
	lab.review("u\n\n").exits(exitBadInput).prints(reviewFile + " is not there")
	lab.wantOutcomes("first", "ss ss ss ee ss")
	lab.write(reviewFile, "")
	lab.review("", "--json").exits(0).prints("now follows", "6 outcomes changed")
	lab.wantOutcomes("first", "ww ws ws ww ss")
}

func TestAReviewReplacesDropsUndoesAndRefuses(t *testing.T) {
	lab := newReviewLab(t)
	for input, want := range map[string]string{
		"r\nselect nothing;\n\n":  `the reference fails: column "nothing" does not exist`,
		"r\nselect random();\n\n": "nondeterministic",
		"a 7\n":                   "task count has 1 wrong answer",
		"n 1\n":                   "answer 1 is no near miss",
		"yes\n":                   `"yes" is no command`,
		"z\n":                     "nothing to undo",
	} {
		lab.review(input).exits(exitBadInput).prints(want)
	}
	if _, err := os.Stat(reviewFile); err == nil {
		t.Error("a refused decision was saved")
	}
	lab.review("r\nselect 1 where false;\n\nz\nq\n").exits(0).prints("But the reference returns no rows", "(0 rows)")
	lab.review("d\n\nz\nr\nselect count(*)\n\nfrom customer where active;\nwhy\n\nn\n\nr 1\n\nd\n\nq\n").exits(0).
		prints("Undone. 2 outcomes changed", "Dropped in a review, and in no figure: vague.")
	lab.wantOutcomes("first", "ss ss sw ee ss")
	lab.wantQueue("easy")
	lab.run("resume", "first", "--repeat", "2")
	if trials := len(lab.trials("first")); trials != 18 {
		t.Errorf("the extended run has %d trials, want no more of the dropped task", trials)
	}
	lab.review("", "--task", "count").exits(0).prints("Decided: replace by The Analyst: why")

	lab.experiment("second").prints("Dropped in a review, and not run: vague.")
	lab.wantOutcomes("second", "ss ss sw  ss")
	lab.write("answers.txt", "select 6\nselect 75\nselect 50\nselect 0\nselect 2\n")
	lab.run("grade", "--suite", "q.csv", "--setup", "data.sql", "--answers", "answers.txt").
		prints("4 of 4 answers right", "the task was dropped in a review")

	lab.write("q.csv", strings.Replace(reviewedSuite, "count(*)", "count(id)", 1))
	lab.review("", "--task", "count").exits(0).prints("the suite has changed or lost 1 task", "the decision is set aside")
	lab.run("regrade", "first", "--out", "regraded").prints("the decision is set aside, since task count has changed")
	lab.wantOutcomes("regraded", "ww ss sw ee ss")

	if err := os.Rename("q.csv", "moved.csv"); err != nil {
		t.Fatal(err)
	}
	lab.review("u\n\n").exits(exitBadInput).prints("nothing can be decided without the run's suite")
	lab.write("moved.csv.review.yaml", lab.read(reviewFile))
	lab.review("u\n\n", "--suite", "moved.csv", "--task", "easy").exits(0).prints("Saved in moved.csv.review.yaml")
}

func TestTwoOpenReviewsNeverDecideOnWhatIsNoLongerSo(t *testing.T) {
	lab := newReviewLab(t)
	reader, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer keyboard.Close()
	lab.terminal = reader
	slow := lab.review("", "--task", "count,vague").awaitStderr("Decision:")
	lab.terminal = nil
	lab.review("d\n\n", "--task", "vague").exits(0)
	// A decision about another task goes through, and the dropped one needs none.
	_, _ = keyboard.WriteString("a\n\n")
	slow.exits(0)
	lab.wantOutcomes("first", "ss ws ws ee ss")
	lab.review("u\n\n", "--task", "vague").exits(0).prints("Decided: drop")
	lab.wantOutcomes("first", "ss ws ws ww ss")

	lab.terminal = reader
	slow = lab.review("", "--task", "share").awaitStderr("Decision:")
	lab.terminal = nil
	lab.review("r 1\n\n", "--task", "share").exits(0)
	_, _ = keyboard.WriteString("a 1\n\n")
	slow.exits(exitBadInput).prints("the task has changed since it was shown")
	lab.wantOutcomes("first", "ss sw ws ww ss")
}
