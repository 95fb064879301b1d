package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/masbench/masbench/pkg/model/chattest"
	"github.com/masbench/masbench/pkg/runtime/embedded"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/pkg/testenv/natstest"
)

// runIDs returns the stored runs, newest first.
func (s *shell) runIDs() (ids []string) {
	s.t.Helper()
	for line := range strings.Lines(s.run("runs", "--json").stdout.String()) {
		ids = append(ids, gjson.Get(line, "id").Str)
	}
	return ids
}

// selectText returns the one value that a statement gives, or "".
func selectText(t *testing.T, address, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.WithoutCancel(t.Context()))
	rows, _ := conn.Query(t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(values, " ")
}

// expectDatabases checks the first word of the name of each database that the results role has made.
func expectDatabases(t *testing.T, results, want string) {
	t.Helper()
	got := selectText(t, results, `SELECT split_part(datname, '_', 1) FROM pg_database
		WHERE pg_get_userbyid(datdba) = user AND datname NOT IN (current_database(), 'postgres')
			AND NOT datistemplate ORDER BY 1`)
	if got != want {
		t.Fatalf("the databases are %q, want %q", got, want)
	}
}

func TestOnlyTheDatabasesThatRunsNeedAreKept(t *testing.T) {
	s := newShell(t, "LLM_ENDPOINT="+startModel(t, shopAgent).URL)
	server, err := embedded.StartPostgres(t.Context(), ".masbench")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	selectText(t, server.URL, "CREATE DATABASE mine_0123456789abcdef0123")
	s.write("q.csv", shopQuestions)
	edit := func(n int) string { return s.write("shop.sql", fmt.Sprint(shopSQL, "-- ", n)) }

	for n := range 3 {
		s.run("check", "--suite", "q.csv", "--setup", edit(n))
		expectDatabases(t, server.URL, "mine shop")
	}
	const loaded = "SELECT oid::text FROM pg_database WHERE datname LIKE 'shop%'"
	checked := selectText(t, server.URL, loaded)
	s.run("--suite", "q.csv", "--setup", "shop.sql", "--model", "m", "--variant", "single", "--out", "out")
	if selectText(t, server.URL, loaded) != checked {
		t.Error("run loaded again what check had loaded")
	}

	// The experiment needs its database. A question that has its answer does not.
	s.run("ask", "Who buys?", "--setup", edit(3), "--model", "m")
	expectDatabases(t, server.URL, "mine shop shop")
	s.run("check", "--suite", "q.csv", "--setup", s.write("other.sql", shopSQL))
	expectDatabases(t, server.URL, "mine other shop")
	s.run("regrade", "out", "--out", "again")
	expectDatabases(t, server.URL, "mine shop shop")

	ids := s.runIDs()
	s.start("delete").exits(exitBadInput)
	s.start("delete", "out", "nothing").exits(exitBadInput).prints(`no run "nothing"`)
	s.run("delete", "out", ids[2])
	if left := s.runIDs(); !slices.Equal(left, ids[:2]) {
		t.Fatalf("%v are left of %v", left, ids)
	}
	s.run("resume", "again", "--repeat", "2")
	s.run("delete", "latest", ids[1]).prints("Dropped 2 databases")
	expectDatabases(t, server.URL, "mine")
	for _, table := range []string{"runs", "tasks", "briefs", "trials", "results", "replaced"} {
		if rows := selectText(t, server.URL, "SELECT count(*)::text FROM "+table); rows != "0" {
			t.Errorf("%s has %s rows", table, rows)
		}
	}
	if len(s.trials("out")) != 2 {
		t.Error("the report has changed")
	}
}

func TestDeleteOnAStackLeavesAGoingRunAlone(t *testing.T) {
	// The role is no superuser, so it may not end the idle sessions that workers keep.
	admin := testenv.Postgres(t)
	results, _ := url.Parse(admin)
	role := strings.TrimPrefix(results.Path, "/")
	selectText(t, admin, "CREATE ROLE "+role+" LOGIN CREATEDB CREATEROLE PASSWORD 'pw'")
	selectText(t, admin, "ALTER DATABASE "+role+" OWNER TO "+role)
	results.User = url.UserPassword(role, "pw")
	model := &switchable{}
	s := newShell(t, "NATS_URL="+natstest.Start(t), "RESULTS_URL="+results.String(),
		"LLM_ENDPOINT="+startModel(t, model.answer).URL)
	s.start("serve", "all", "--listen", "127.0.0.1:0").awaitStderr(`"serving"`)
	s.write("q.csv", shopQuestions)
	experiment := func(name string) *command {
		return s.start("--suite", "q.csv", "--setup", s.write(name+".sql", shopSQL),
			"--model", "m", "--variant", "single", "--out", name)
	}
	model.use(func(_ int, request chattest.Request) chattest.Response { return shopAgent(request) })
	experiment("old").exits(0)

	called := make(chan struct{}, 100)
	held, release := context.WithCancel(t.Context())
	defer release()
	model.use(func(_ int, request chattest.Request) chattest.Response {
		called <- struct{}{}
		<-held.Done()
		return shopAgent(request)
	})
	going := experiment("new")
	<-called
	s.start("delete", "old", "latest").exits(exitBadInput).prints("is going", "masbench cancel")
	s.run("delete", "old").prints("Dropped 1 database")
	expectDatabases(t, results.String(), "new")
	release()
	going.exits(0)
	expect(t, s.trials("new")[0], "calls", "2", "usage_complete", "true")

	// Workers find the database again when it is loaded anew.
	s.run("--suite", "q.csv", "--setup", "old.sql", "--model", "m", "--variant", "single", "--out", "again")
	if successes := total(t, s.trials("again"), "", "final_success"); successes != 1 {
		t.Errorf("%v successes, want 1", successes)
	}
}

func TestABareResumeFindsThePausedRun(t *testing.T) {
	model := &switchable{}
	s := newStackShell(t, "LLM_ENDPOINT="+startModel(t, model.answer).URL)
	small := []string{"--model", "m", "--task", "T5", "--variant", "single", "--out"}
	s.run(append(small, "finished")...)
	model.use(at(1, 1000, chattest.Failure(http.StatusTooManyRequests, "insufficient_quota", "You are out of credit.")))
	s.start(append(small, "paused")...).exits(exitFailed)
	model.use(nil)
	paused := s.runIDs()[0]
	s.run("regrade", "finished", "--out", "regraded")
	s.run("resume", "latest").prints("finished already")
	s.start("resume", "").exits(exitBadInput)
	s.run("resume").prints("Resuming run " + paused)
	s.run("resume").prints("finished already")
}
