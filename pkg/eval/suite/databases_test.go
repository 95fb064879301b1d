package suite

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const twoDatabases = "question,sql,db_id\nq,s,shop\nq,s,Zoo\n"

func TestSetupFileServesEveryTask(t *testing.T) {
	s := mustLoad(t, write(t, "s.csv", twoDatabases),
		Options{Setup: []string{write(t, "all.sql", "\xff\xfeA\x00;\x00")}})
	wantEqual(t, []string{"all", "all"}, []string{s.Tasks[0].DB, s.Tasks[1].DB})
	wantEqual(t, "A;", scriptText(t, s.Setup["all"]))
}

func TestSetupFolder(t *testing.T) {
	dir := filepath.Dir(write(t, "shop.sql", "A;", "zoo.SQL", "B;", "unused.sql", "C;", "notes.txt", ""))
	s := mustLoad(t, write(t, "s.csv", twoDatabases), Options{Setup: []string{dir}})
	wantEqual(t, []string{"shop", "zoo"}, slices.Sorted(maps.Keys(s.Setup)))
	wantEqual(t, "B;", scriptText(t, s.Setup[s.Tasks[1].DB]))
	if err := s.Select([]string{"1"}); err != nil || len(s.Setup) != 1 {
		t.Errorf("after selecting one task: %v, %v", s.Setup, err)
	}

	_, err := Load(write(t, "s.csv", twoDatabases+"q,s,shops\n"), Options{Setup: []string{dir}})
	wantError(t, err, `row 4: the setup has no script for the database "shops"; did you mean "shop"?`)
	_, err = Load(write(t, "s.csv", "question,sql\nq,s"), Options{Setup: []string{dir}})
	wantError(t, err, "row 2: the task names no database")
	_, err = Load("sales", Options{Setup: []string{t.TempDir()}})
	wantError(t, err, "no .sql file")
}

func TestSetupAndTwinsInYAML(t *testing.T) {
	for setup, want := range map[string][2]string{
		"setup: db/a.sql\ntwins: db/b.sql":                       {"A;", "B;"},
		"setup: db\ntwins: [B]":                                  {"A;", "B;"},
		"setup: {x: db\\a.sql, y: db/b.sql}\ntwins: {x: [y]}":    {"A;", "B;"},
		"setup: [db/a.sql, C;]\ntwins: [[db/a.sql, db/b.sql]]":   {"A;\n;C;\n", "A;\n;B;"},
		"database: twin\nsetup: db/a.sql\ntwins: [db/b.sql, D;]": {"A;", "B;"},
	} {
		s := mustLoad(t, write(t, "s.yaml", "tasks: [{question: q, sql: s}]\n"+setup, "db/a.sql", "A;", "db/b.sql", "B;"),
			Options{})
		db := s.Tasks[0].DB
		wantEqual(t, want, [2]string{scriptText(t, s.Setup[db]), scriptText(t, s.Setup[s.Twins[db][0]])})
	}
}

func TestYAMLRoundTrips(t *testing.T) {
	table := write(t, "s.csv", "id,question,sql,db_id,category,ordered\n1.10,\"Why: #1?\n  null\",\"SELECT {a, b} -- c\n"+
		"\tFROM t\",shop,order_by,no\n,yes,~,Zoo,,\n")
	for _, s := range []*Suite{
		mustLoad(t, "sales", Options{}),
		mustLoad(t, "sales-full", Options{}),
		mustLoad(t, write(t, "s.yaml", string(Starter())), Options{}),
		mustLoad(t, write(t, "s.yaml", everyKey), Options{}),
		mustLoad(t, write(t, "s.yaml", "tasks: [{question: q, sql: s}]\ntwins: [copy, b.sql]", "b.sql", "B;"), Options{}),
		mustLoad(t, table, Options{}),
		mustLoad(t, table, Options{Setup: []string{write(t, "all.sql", "A;")}}),
	} {
		text, err := s.YAML()
		if err != nil {
			t.Fatal(err)
		}
		again := mustLoad(t, write(t, "other.yaml", string(text)), Options{})
		if again.Hash() != s.Hash() || again.Name != s.Name {
			t.Errorf("%s changed on the way through:\n%.2000s", s.Name, text)
		}
	}
}

func TestHash(t *testing.T) {
	const script = "CREATE TABLE t ();\nSELECT 1;\n"
	hash := func(name, suite, scriptName, script string) string {
		return mustLoad(t, write(t, name, suite), Options{Setup: []string{write(t, scriptName, script)}}).Hash()
	}
	plain := hash("a.yaml", "- question: q\n  sql: |\n    SELECT\n    1\n", "a.sql", script)
	if plain != hash("b.csv", "question;sql\r\nq;\"SELECT\r\n1\"\r\n", "b.sql",
		"\ufeff"+strings.ReplaceAll(script, "\n", "\r\n")) {
		t.Error("the hash depends on names, formats or line ends")
	}
	full := strings.Replace(everyKey, "[shop_copy]", "[SELECT 8;]", 1)
	seen := map[string]bool{
		hash("s.yaml", full, "a.sql", script): true, hash("s.yaml", full, "a.sql", script+"SELECT 2;"): true,
	}
	edits := [][2]string{
		{"Never", "Always"}, {"0,01", "0,02"}, {"billing", "hr"}, {"SELECT 8", "SELECT 9"}, {"month", "year"},
		{"select 1", "select 2"}, {"007", "008"},
		{"many", "few"}, {"Сколько", "Где"}, {"Two", "Three"}, {"SELECT 2", "SELECT 3"}, {"Line", "Bar"}, {"yes", "no"},
		{"a, b", "a"},
	}
	for _, edit := range edits {
		seen[hash("s.yaml", strings.Replace(full, edit[0], edit[1], 1), "a.sql", script)] = true
	}
	wantEqual(t, len(edits)+2, len(seen))
}
