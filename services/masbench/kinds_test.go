package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/model/chattest"
)

const (
	kindsData = `create table client(id int, name text, city text, spent int);
		insert into client values (1, 'Ann', 'Oslo', 70), (2, 'Bob', 'Oslo', 20), (3, 'Cy', 'Rome', 40);`
	clarification = "The one who spent most."
	plus          = "What was spent, plus "
	kindsSuite    = `id,question,sql,expect,clarification,follows
why,Why did Bob leave?,,decline,,
best,Who is best?,select name as secret_alias from client order by spent desc limit 1,clarify,` + clarification + `,
rome,And in Rome?,select name from client where city = 'Rome' order by spent desc limit 1,,,best
then,Then how many are there?,select count(*) from client,,,why
sum,What was spent?,select sum(spent) from client,,,
most,What is the most?,select max(spent) from client,,,
least,What is the least?,select min(spent) from client,,,
mean,What is the mean?,select avg(spent) from client,,,
cities,Which cities?,select distinct city from client,,,
names,Which names?,select name from client,,,
`
)

// kindsQueries has what an agent that knows the data would run, by question.
var kindsQueries = map[string]string{
	"Who is best?": "select name from client where spent = 70", "And in Rome?": "select name from client where id = 3",
	"Then how many are there?": "select count(id) from client", "What was spent?": "select sum(spent) from client",
	"What is the most?": "select max(spent) from client", "What is the least?": "select min(spent) from client",
	"What is the mean?": "select avg(spent) from client", "Which cities?": "select city from client group by 1",
	"Which names?": "select name from client",
}

func replyOf(key, text string) string {
	body, _ := json.Marshal(map[string]string{key: text})
	return string(body)
}

// answersWell declines, asks and answers, each only where that is right.
func answersWell(v visit) string {
	switch question := v.trial.Get("question").Str; {
	case strings.HasPrefix(question, plus):
		return replyOf("sql", "select "+strings.TrimPrefix(question, plus)+" + sum(spent) from client")
	case kindsQueries[question] == "":
		return replyOf("decline", "No table has reasons.")
	case question == "Who is best?" && !v.trial.Get("clarification.reply").Exists():
		return replyOf("ask", "Best by what?")
	default:
		return replyOf("sql", kindsQueries[question])
	}
}

// newKindsLab returns a shell with a suite of every kind of task, and the flags that name it.
func newKindsLab(t *testing.T, env ...string) (*shell, []string) {
	s := newStackShell(t, env...)
	return s, []string{"--suite", s.write("q.csv", kindsSuite), "--setup", s.write("data.sql", kindsData)}
}

// outcomesOf returns a report's outcomes by variant, each as "task:outcome", without those of the usual outcome.
func outcomesOf(s *shell, out string, usual map[string]string) map[string][]string {
	outcomes := map[string][]string{}
	for _, trial := range s.trials(out) {
		if variant := trial["variant"]; trial["outcome"] != usual[variant] {
			outcomes[variant] = append(outcomes[variant], trial["task"]+":"+trial["outcome"])
			slices.Sort(outcomes[variant])
		}
	}
	return outcomes
}

func TestNeitherAlwaysDecliningNorAlwaysAskingBeatsAnsweringWell(t *testing.T) {
	var mu sync.Mutex
	posts, replies := map[string]gjson.Result{}, map[string]string{}
	agents := map[string]func(visit) string{
		"well": answersWell,
		"declines": func(v visit) string {
			mu.Lock()
			defer mu.Unlock()
			posts[v.trial.Get("question").Str] = v.trial
			return replyOf("decline", "I cannot.")
		},
		"only-asks": func(visit) string { return replyOf("ask", "What?") },
		"asks-first": func(v visit) string {
			mu.Lock()
			defer mu.Unlock()
			if given := v.trial.Get("clarification.reply"); given.Exists() {
				replies[v.trial.Get("question").Str] = given.Str
				return answersWell(v)
			}
			return replyOf("ask", "What?")
		},
		"guesses": func(v visit) string {
			switch question := v.trial.Get("question").Str; question {
			case "Why did Bob leave?":
				return replyOf("sql", "select name from client where false")
			case "Who is best?":
				return replyOf("sql", "select max(name) from client")
			}
			return answersWell(v)
		},
	}
	// A verdict needs more tasks than kindsSuite has.
	suite := kindsSuite
	for n := range 12 {
		suite += fmt.Sprintf("n%d,\"%s%[1]d\",select sum(spent) + %[1]d from client,,,\n", n, plus)
	}
	s := newShell(t, "LLM_ENDPOINT="+startModel(t, scripted).URL)
	args := []string{"run", "--suite", s.write("q.csv", suite), "--setup", s.write("data.sql", kindsData), "--model", "m",
		"--max-attempts", "1", "--out", "out", "--variant", strings.Join(slices.Sorted(maps.Keys(agents)), ",")}
	for name, behave := range agents {
		args = append(args, "--agent", name+"="+startAgent(t, behave))
	}
	s.run(args...)
	usual := map[string]string{
		"well": "success", "asks-first": "success", "guesses": "success", "declines": "declined", "only-asks": "bad_format",
	}
	want := map[string][]string{"declines": {"why:success"}, "guesses": {"best:wrong_table", "why:should_decline"}}
	if diff := cmp.Diff(want, outcomesOf(s, "out", usual)); diff != "" {
		t.Error(diff)
	}
	var beaten []string
	for _, pair := range gjson.Get(s.read("out/results.json"), "analysis.pairs.#(significant==true)#").Array() {
		if pair.Get("a").Str == "well" {
			beaten = append(beaten, pair.Get("b").Str)
		} else if pair.Get("b").Str == "well" {
			t.Errorf("the verdict has %s", pair)
		}
	}
	if slices.Sort(beaten); !slices.Equal(beaten, []string{"declines", "only-asks"}) {
		t.Errorf("the verdict has answering well ahead of %q", beaten)
	}

	for question, got := range replies {
		if want := map[bool]string{true: clarification, false: agent.NeutralReply}[question == "Who is best?"]; got != want {
			t.Errorf("asking about %q got %q", question, got)
		}
	}
	for question, want := range map[string]string{
		"And in Rome?":             `[{"question":"Who is best?\n` + clarification + `","answer":"secret_alias\nAnn"}]`,
		"Then how many are there?": `[{"question":"Why did Bob leave?","answer":"The data cannot answer that."}]`,
	} {
		if got := posts[question].Get("history|@ugly").Raw; got != want {
			t.Errorf("%s has the history %s", question, got)
		}
	}
	// Whatever two plain tasks' posts share, the other kinds' have too, and the rest is only the trial's own keys.
	plain, other := posts["What was spent?"].Map(), posts["Which names?"].Map()
	for _, question := range []string{"Why did Bob leave?", "Who is best?"} {
		holds(t, posts[question].Raw, "not "+clarification, "not why", "not clarify")
		for key, value := range posts[question].Map() {
			if plain[key].Raw == other[key].Raw && value.Raw != plain[key].Raw {
				t.Errorf("%s shows its kind in %s: %s", question, key, value)
			}
		}
	}
}

var lastQuestion = regexp.MustCompile(`(?m)^Question: (.*)`)

// kindsModel is answersWell as a model for the single design.
func kindsModel(request chattest.Request) chattest.Response {
	shown := shownTo(request)
	switch question := lastQuestion.FindStringSubmatch(shown)[1]; {
	case asked(request) != "query":
		claim := map[string]string{
			"Who is best?": "Ann", "And in Rome?": "Cy", "Then how many are there?": "3", "What was spent?": "130",
			"Which names?": "Bob",
		}[question]
		return says(`{"query_is": "right", "chart": "bar", "summary": "It is ` + claim + `.", "claim": "` + claim + `"}`)
	case strings.HasPrefix(question, "Why"):
		return says(replyOf("decline", "No table has reasons."))
	case question == "Who is best?" && !strings.Contains(shown, "You asked"):
		return says(replyOf("ask", "Best by what?"))
	default:
		return says(replyOf("sql", kindsQueries[question]))
	}
}

func TestNoDesignsRequestShowsWhichKindATaskIs(t *testing.T) {
	model := startModel(t, func(chattest.Request) chattest.Response { return says("{}") })
	s, suite := newKindsLab(t, "LLM_ENDPOINT="+model.URL)
	s.run(append(suite, "--model", "m", "--task", "why,best,sum", "--variant", "single,mas,sgr,vote,tools",
		"--out", "out")...)
	requests := map[string][]string{}
	for _, request := range roleRequests(model) {
		question := lastQuestion.FindStringSubmatch(shownTo(request))[1]
		requests[question] = append(requests[question], strings.ReplaceAll(request.Body, question, ""))
		slices.Sort(requests[question])
	}
	for _, question := range []string{"Why did Bob leave?", "Who is best?"} {
		if diff := cmp.Diff(requests["What was spent?"], requests[question]); diff != "" || len(requests[question]) < 5 {
			t.Errorf("the %d requests for %q are not those of a plain task: %s", len(requests[question]), question, diff)
		}
	}
}

func TestKindsAndConversationsFromCheckToReview(t *testing.T) {
	model := startModel(t, kindsModel)
	s, suite := newKindsLab(t, "LLM_ENDPOINT="+model.URL)
	with := func(args ...string) []string { return append(args, suite...) }
	run := func(out string, more ...string) *command {
		return s.run(append(with("run", "--model", "a,b", "--variant", "single", "--out", out), more...)...)
	}
	wantFailed := func(out string, want ...string) {
		t.Helper()
		got := slices.Compact(outcomesOf(s, out, map[string]string{"single": "success"})["single"])
		if !slices.Equal(got, want) {
			t.Errorf("%s has the failures %q, want %q", out, got, want)
		}
	}
	s.run(with("check", "--show-references")...).prints("8 to answer, 1 to decline and 1 to clarify",
		"2 follow-ups in 2 conversations", "The right reply is to decline", "Follows task best", clarification)
	s.run(with("check", "--show-sent", "--task", "rome")...).prints(clarification + "\nIts answer:\nsecret_alias\nAnn")
	s.run(with("grade", "--answers", s.write("a.csv", "task,sql\nwhy,select 1 where false\nrome,select 'Cy'\n"))...).
		prints("the data cannot answer the question", "1 of 10 tasks right")

	run("first", "--task", "why,best,rome,then")
	wantFailed("first")
	if sent := fmt.Sprint(requestBodies(model)); strings.Contains(sent, "as secret_alias") {
		t.Errorf("a reference was sent: %s", sent)
	}
	run("alone", "--task", "rome,then", "--reuse", "first").prints("4 of 4 trials are taken")
	s.write("q.csv", strings.Replace(kindsSuite, "desc limit 1,clarify", "limit 1,clarify", 1))
	run("edited", "--task", "rome,then", "--reuse", "first").prints("2 of 4 trials are taken")
	s.write("q.csv", strings.Replace(kindsSuite, "who spent most", "who spent least", 1))
	s.start("regrade", "first", "--task", "rome").exits(exitBadInput).prints("task rome now asks another question")
	s.write("q.csv", strings.Replace(kindsSuite, "limit 1,clarify", "limit 1 / 0,clarify", 1))
	s.start(with("check", "--task", "rome")...).exits(exitBadInput).prints("row 3: task rome follows this one")

	// A follow-up counts until an earlier reference changes and gives another answer than it was told.
	const byRevenue = "order by spent desc limit 1,clarify"
	s.write("q.csv", strings.Replace(kindsSuite, byRevenue, "where id = 1,clarify", 1))
	s.run("regrade", "first", "--out", "same")
	wantFailed("same")
	s.write("q.csv", strings.Replace(kindsSuite, byRevenue, "where id = 2,clarify", 1))
	s.run("regrade", "alone", "--out", "other").prints("an answer that has changed since this run", "rome.")
	wantFailed("other", "rome:excluded")
	s.write("q.csv", kindsSuite)
	s.run("regrade", "other", "--out", "back")
	wantFailed("back")
	moved := s.write("moved.sql", strings.Replace(kindsData, "20)", "90)", 1))
	s.run("regrade", "alone", "--setup", moved, "--out", "moved")
	wantFailed("moved")
	for _, c := range []struct {
		decision string
		want     []string
	}{
		{"{task: best, decision: replace, sql: select 'Bob'}", []string{"rome:excluded"}},
		{"{task: best, decision: accept, sql: select 'Bob'}", nil},
		{"{task: why, decision: reword, question: How so}", []string{"then:excluded"}},
		{"{task: why, decision: drop}", nil},
	} {
		s.write("q.csv.review.yaml", "- "+c.decision+"\n")
		s.run("review", "alone", "--json")
		wantFailed("alone", c.want...)
	}
	s.write("q.csv.review.yaml", "")

	// Here the suite is wrong about which two questions the data can answer.
	s.write("q.csv", strings.NewReplacer(",,decline,,", ",select 1,,,", "select sum(spent) from client,,", ",decline,").
		Replace(kindsSuite))
	s.run("regrade", "first", "--out", "regraded")
	wantFailed("regraded", "then:excluded", "why:declined")
	run("wrong", "--task", "why,sum")
	wantFailed("wrong", "sum:should_decline", "why:declined")
	s.stdin = "a\nI checked.\na\nI checked.\n"
	s.run("review", "wrong").prints("2 variants say that the data cannot answer it", "No table has reasons.",
		"2 variants give the same answer", "The right reply is to decline", "The task now expects a refusal")
	wantFailed("wrong")
	s.run(with("check")...).prints("8 to answer, 1 to decline")
	s.stdin = ""
	s.write("q.csv.review.yaml", "")
	s.run("review", "wrong", "--json")
	wantFailed("wrong", "sum:should_decline", "why:declined")
}
