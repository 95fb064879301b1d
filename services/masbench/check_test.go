package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/masbench/masbench/pkg/model/chattest"
)

func TestCheckShowsReferencesAndWarnsOfWrongOnesAndWeakTasks(t *testing.T) {
	shop := newShop(t)
	shop.exec("INSERT INTO orders VALUES (4, 'Bern', NULL)")
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, shopAgent).URL, "DATABASE_URL="+shop.reader)
	table := "question,sql\nWho bought most?,SELECT city FROM orders ORDER BY total DESC LIMIT 1\n"
	for i := range 12 {
		table += fmt.Sprintf("How many?,SELECT count(*) FROM orders WHERE id < %d\n", 10+i)
	}
	s.write("q.csv", table)
	const wrong, last = `task 1: the reference keeps "Bern", whose total is NULL`, "task 13: dropping `id < 21`"

	check := s.run("check", "--suite", "q.csv").prints(wrong, "task 2: dropping `id < 10` changes nothing on this data",
		"12 weak tasks", "--all-warnings", "with 13 warnings")
	if strings.Contains(check.stderr.String(), last) {
		t.Errorf("the weak tasks are not abridged: %s", check.stderr.String())
	}
	s.run("check", "--suite", "q.csv", "--all-warnings").prints(last)
	shown := s.run("check", "--suite", "q.csv", "--task", "1", "--show-references").stdout.String()
	if !strings.HasPrefix(shown, "Task 1: Who bought most?\nReference: SELECT city FROM orders ORDER BY total DESC "+
		"LIMIT 1\ncity\nBern\n\nSuite") {
		t.Errorf("--show-references prints %s", shown)
	}
	run := s.run("--suite", "q.csv", "--task", "1-2", "--variant", "single", "--model", "m")
	if run.prints(wrong); strings.Contains(run.stderr.String(), "dropping") {
		t.Errorf("run warns of a weak task: %s", run.stderr.String())
	}
	// The suspicion is stored with the task, and stays through a regrade until the reference is mended.
	s.run("regrade")
	s.run("review", "--json").prints("whose total is NULL")
	s.write("q.csv", strings.Replace(table, "DESC", "DESC NULLS LAST", 1))
	s.run("regrade")
	if queue := s.run("review", "--json").stdout.String(); strings.Contains(queue, "whose total is NULL") {
		t.Errorf("a mended reference is still suspected: %s", queue)
	}
}

func TestATablesTwinCountsInEveryCommand(t *testing.T) {
	shop, model := newShop(t), &switchable{}
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, model.answer).URL, "DATABASE_URL="+shop.reader)
	// shopAgent leaves the condition out, which shows only on the twin.
	const table = "question,sql,twin\nWhat did each city buy?," +
		"\"SELECT city, sum(total) FROM orders WHERE id < 9 GROUP BY 1\","
	s.write("suite/twin.sql", shopSQL+"INSERT INTO orders VALUES (9, 'Rome', 1);")
	s.write("suite/q.csv", table+"twin.sql")
	s.run("check", "--suite", "suite/q.csv").prints("with 0 warnings")
	s.write("answers.txt", "SELECT city, sum(total) FROM orders GROUP BY 1")
	s.run("grade", "--suite", "suite/q.csv", "--answers", "answers.txt").prints("twin")

	model.use(at(2, 1000, chattest.Failure(http.StatusTooManyRequests, "insufficient_quota", "You are out of credit.")))
	s.start("--suite", "suite/q.csv", "--model", "m", "--variant", "single", "--repeat", "3", "--concurrency", "1",
		"--out", "out").exits(exitFailed).prints("paused")
	model.use(func(_ int, request chattest.Request) chattest.Response { return shopAgent(request) })
	s.run("resume", "out")
	expect(t, s.trials("out")[2], "outcome", "wrong_table")
	s.run("regrade", "out", "--out", "same").prints("0 outcomes changed")
	s.write("suite/q.csv", table)
	s.run("regrade", "out", "--out", "alone")
	expect(t, s.trials("alone")[2], "outcome", "success")

	s.write("suite/q.csv", table+"last_year")
	s.start("check", "--suite", "suite/q.csv").exits(exitBadInput).prints(`the twin "last_year" needs {db}`)
}
