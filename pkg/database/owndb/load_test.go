package owndb_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/masbench/masbench/pkg/input/usererr"
)

// The dump is pg_dump's own output for testdata/source.sql; see the head of that file.
func TestDumpLoadsHoweverItWasSaved(t *testing.T) {
	f := newFixture(t, false)
	dump := string(must(os.ReadFile("testdata/dump.sql")))
	windows := strings.ReplaceAll(dump, "\n", "\r\n")
	for name, text := range map[string]string{
		"as written":      dump,
		"newer server":    "SET transaction_timeout = 0;\nSET not_yet_invented TO on;\n" + dump,
		"BOM and CRLF":    "\uFEFF" + windows,
		"from PowerShell": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
	} {
		database, err := f.Load(t.Context(), name, script(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		f.want(t, database, `SELECT concat_ws('|', (SELECT string_agg(body, '|' ORDER BY id) FROM notes), size(1), shout('a'),
			(SELECT n FROM "Totals"), (SELECT count(*) FROM events), current_setting('TimeZone'))`,
			"a;b|line\n\\.\nтекст\t'|small|a;$$|3|2|Asia/Tokyo")
	}
}

func TestScriptsAsPeopleWriteThem(t *testing.T) {
	f := newFixture(t, true)
	results := f.admin.Config().Database
	database := must(f.Load(t.Context(), "shop", script(`
		\set ON_ERROR_STOP on
		\c postgres
		DROP DATABASE IF EXISTS `+results+`; CREATE DATABASE shop;
		\connect `+results+`
		SELECT pg_catalog.lo_unlink('16615');
		DROP SCHEMA public CASCADE; CREATE SCHEMA public;
		CREATE SCHEMA s AUTHORIZATION nobody; CREATE SCHEMA AUTHORIZATION "Ann";
		CREATE USER intruder; /* a /* nested; */ comment; */
		CREATE TABLE s."a;b" (owner text, "end" int); ALTER TABLE s."a;b" RENAME owner TO v;
		CREATE TABLE log (n int);
		CREATE RULE r AS ON INSERT TO s."a;b" DO (INSERT INTO log VALUES (1); INSERT INTO log VALUES (2));
		BEGIN; INSERT INTO s."a;b" VALUES ('it''s;\'), (E'\';'), ($x$ $$; $x$), ('cr`+"\r\n"+`'); COMMIT;
		SET standard_conforming_strings = off;
		INSERT INTO s."a;b" VALUES ('\';') -- no semicolon`)))
	f.want(t, database, `SELECT string_agg(v, '|') || to_regnamespace('"Ann"') FROM "a;b"`,
		"it's;\\|';| $$; |cr\r\n|';\"Ann\"")
	if got := f.value(t, "SELECT concat(to_regclass('log'), to_regrole('intruder'))"); got != "" {
		t.Errorf("the script made %s outside its database", got)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	f := newFixture(t, false)
	const table = "CREATE TABLE t (n int PRIMARY KEY);\n"
	const one = table + "INSERT INTO t VALUES (1);\n"
	for _, c := range [][2]string{
		{"\n-- c\nCREATE TABLE t (\n  n integr\n);", `shop.sql, line 4: type "integr" does not exist`},
		{one + "INSERT INTO t VALUES (1);\nINSERT INTO t VALUES (2);", "line 3: duplicate key"},
		{one + "INSERT INTO t\nVALUES (x);", `line 4: column "x"`},
		{table + "COPY t FROM stdin;\n1\nx\n\\.\n", "line 4: invalid input syntax"},
		{table + "COPY t FROM stdin;\n1\n", "line 2: the COPY data that starts here never ends"},
		{table + "COPY t FROM 'rows.csv';", "line 2: COPY may only"},
		{table + "SELECT 'a;\n\n", "line 2: the quoted text"},
		{table + "\\i other.sql", `line 2: the psql command \i`},
		{table + "\\c other\nCREATE TABLE u ();", "another database"},
		{"BEGIN;\n" + table, "add COMMIT"},
		{"CREATE TABLE t (); -- old Mac lines\rTABLE absent;", `"absent" does not exist`},
		{"-- nothing\n", "no statement"},
		{"\x01\x0e\x00", "NUL byte"},
	} {
		text, want := c[0], c[1]
		_, err := f.Load(t.Context(), "faulty", script(text))
		if !usererr.Is(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if left := f.value(t, "SELECT count(*) FROM pg_database WHERE datname LIKE 'faulty%'"); left != "0" {
		t.Errorf("%s databases were left", left)
	}
}
