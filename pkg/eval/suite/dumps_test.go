package suite

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/masbench/masbench/pkg/database/owndb"
	"github.com/masbench/masbench/pkg/database/sqltool"
	"github.com/masbench/masbench/pkg/runtime/embedded/pgbin"
	"github.com/masbench/masbench/pkg/testenv"
	"github.com/masbench/masbench/proto/pb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loader loads what --setup names, as a run does.
type loader struct {
	server *owndb.Server
	tool   *sqltool.Tool
}

func newLoader(t *testing.T) loader {
	resultsURL := testenv.Postgres(t)
	readerURL := must(owndb.ReaderURL(resultsURL))
	l := loader{must(owndb.Open(t.Context(), resultsURL, readerURL)), sqltool.New(sqltool.Config{OwnURL: readerURL})}
	t.Cleanup(l.tool.Close)
	return l
}

func (l loader) load(t *testing.T, paths ...string) (*pb.Database, error) {
	s, err := Load(write(t, "s.csv", "question,sql,db\nq,s,shop"), Options{Setup: paths})
	if err != nil {
		return nil, err
	}
	return l.server.Load(t.Context(), "shop", s.Setup["shop"])
}

func gzipped(data []byte) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write(data))
	must(0, writer.Close())
	return out.String()
}

func TestEveryFormatOfPgDumpLoads(t *testing.T) {
	source, l, dir := testenv.Postgres(t), newLoader(t), t.TempDir()
	conn := must(pgx.Connect(t.Context(), source))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `CREATE TABLE t AS SELECT md5(n::text) AS v FROM generate_series(1, 3000) n;
		ALTER DATABASE `+conn.Config().Database+` SET app.lang = 'en'`))
	program, found := pgbin.Newest("pg_dump")
	if !found {
		t.Fatal("this test needs pg_dump and pg_restore: install PostgreSQL's client programs")
	}
	var paths []string
	for name, flags := range map[string][]string{
		"shop.sql.gz": {"--create", "--compress=6"}, "shop.dump": {"--format=custom"},
		"shop.tar": {"--format=tar"}, "parts": {"--format=directory"},
	} {
		paths = append(paths, filepath.Join(dir, name))
		flags = append(flags, "--no-sync", "--file", filepath.Join(dir, name), source)
		if out, err := exec.CommandContext(t.Context(), program, flags...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	custom := must(os.ReadFile(filepath.Join(dir, "shop.dump")))
	for _, path := range append(paths, dir, write(t, "unnamed", gzipped(custom))) {
		database, err := l.load(t, path)
		if err != nil {
			t.Fatal(err)
		}
		result, err := l.tool.Query(t.Context(), database, "SELECT count(*) || current_setting('app.lang') FROM t", nil)
		if err != nil || result.Table.Rows[0].Cells[0].Text != "3000en" {
			t.Errorf("%s: got %v, %v", path, result.Table, err)
		}
		wantEqual(t, database, must(l.load(t, path)))
	}
	_, err := l.load(t, write(t, "cut.dump", string(custom[:len(custom)-5000])))
	wantError(t, err, "cannot read the archive")
	_, err = l.load(t, write(t, "cut.sql.gz", gzipped([]byte("CREATE TABLE t ();"))[:30]))
	wantError(t, err, "cut.sql.gz: the file is cut short")
}

func TestOtherFilesAreNamedForWhatTheyAre(t *testing.T) {
	l := newLoader(t)
	for text, want := range map[string]string{
		"SQLite format 3\x00\x10": "shop.db: a SQLite database",
		"PRAGMA foreign_keys=OFF;\nBEGIN TRANSACTION;\nCREATE TABLE t (n int);\nCOMMIT;":          "SQL for SQLite",
		"CREATE TABLE t (n INTEGER PRIMARY KEY AUTOINCREMENT);":                                   "SQL for SQLite",
		"-- MySQL dump 10.13\n/*!40101 SET NAMES utf8 */;\nDROP TABLE `t`;\nCREATE TABLE `t` ();": "SQL for MySQL,",
		"CREATE TABLE t (n int) ENGINE=InnoDB;":                                                   "SQL for MySQL,",
		"\xfd7zXZ\x00":                                                                            "compressed with xz",
	} {
		_, err := l.load(t, write(t, "shop.db", text))
		wantError(t, err, want)
	}
	_, err := l.load(t, filepath.Dir(filepath.Dir(write(t, "shop/shop.sqlite", "SQLite format 3\x00"))))
	wantError(t, err, "holds SQLite databases")
}

func TestSettingsEndWithTheirFile(t *testing.T) {
	l, dir := newLoader(t), t.TempDir()
	for name, text := range map[string]string{
		"dump.sql": "--\n-- PostgreSQL database dump\n--\nSET client_encoding = 'LATIN1';\n" +
			"SELECT pg_catalog.set_config('search_path', '', false);\n" +
			"CREATE TABLE public.t (v text); INSERT INTO public.t VALUES ('\xc9');",
		"latin.sql":  "SET client_encoding = 'LATIN1'; CREATE TABLE t (v text); INSERT INTO t VALUES ('\xc9');",
		"seed.sql":   "INSERT INTO t VALUES ('Ána');",
		"set.sql":    "CREATE TABLE t (v text); SET app.v = 'set'; CREATE TEMP TABLE kept ();",
		"alter.sql":  "CREATE TABLE t (v text); ALTER DATABASE shop SET app.v = 'altered';",
		"show.sql":   "INSERT INTO t VALUES (concat(current_setting('app.v', true), '/', to_regclass('kept')));",
		"begin.sql":  "BEGIN; CREATE TABLE t (v text);",
		"commit.sql": "COMMIT;",
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	// What the files give after --setup, and as a suite's list.
	for names, want := range map[string][2]string{
		"dump.sql seed.sql":             {"É Ána", "É Ána"},
		"latin.sql seed.sql":            {"É Ána", "É Ána"},
		"set.sql show.sql":              {"/", "set/kept"},
		"alter.sql show.sql":            {"altered/", "/"},
		"begin.sql seed.sql commit.sql": {"begin.sql, line 1: the script ends inside a transaction: add COMMIT", "Ána"},
	} {
		var paths []string
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
		path := write(t, "s.yaml", "tasks: [{question: q, sql: s, db: shop}]\nsetup: ["+strings.Join(paths, ", ")+"]")
		for i, options := range []Options{{Setup: paths}, {}} {
			var got string
			database, err := l.server.Load(t.Context(), "shop", mustLoad(t, path, options).Setup["shop"])
			if err != nil {
				got = filepath.Base(err.Error())
			} else {
				result := must(l.tool.Query(t.Context(), database, "SELECT string_agg(v, ' ') FROM t", nil))
				got = result.Table.Rows[0].Cells[0].Text
			}
			if got != want[i] {
				t.Errorf("%s, way %d: got %q, want %q", names, i+1, got, want[i])
			}
		}
	}
}

func TestWarningsAreRepeatedForADatabaseThatIsKept(t *testing.T) {
	l, script := newLoader(t), write(t, "shop.sql", "CREATE TABLE t ();\nDROP TABLE \"it's \\ Á\";")
	for range 2 {
		s := mustLoad(t, write(t, "s.csv", "question,sql\nq,s"), Options{Setup: []string{script}})
		must(l.server.Load(t.Context(), "shop", s.Setup["shop"]))
		wantEqual(t, s.SetupWarnings, []string{script + `, line 2: passed over: table "it's \ Á" does not exist`})
	}
}

func TestAnErrorNamesThePartOfASetup(t *testing.T) {
	l, schema := newLoader(t), write(t, "shop.sql", "CREATE TABLE t (n int);\n-- The end")
	data := write(t, "shop.sql.gz", gzipped([]byte("INSERT INTO t VALUES (1);\nINSERT INTO t VALUES ('x');\n")))
	for _, paths := range [][]string{{schema, data}, {filepath.Dir(schema), filepath.Dir(data)}} {
		_, err := l.load(t, paths...)
		wantError(t, err, data+", line 2: invalid input")
	}
	_, err := l.load(t, schema, filepath.Dir(data))
	wantError(t, err, "is not a folder")
}
