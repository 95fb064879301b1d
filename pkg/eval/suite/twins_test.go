package suite

import (
	"os"
	"path/filepath"
	"testing"
)

// twinsOf returns the scripts of a task's twins, or the names of those that have none.
func twinsOf(t *testing.T, s *Suite, task int) (twins []string) {
	for _, name := range s.Twins[s.Tasks[task].DB] {
		if script, ok := s.Setup[name]; ok {
			name = scriptText(t, script)
		}
		twins = append(twins, name)
	}
	return twins
}

func loadTwins(t *testing.T, table, setup string) (*Suite, error) {
	path := write(t, "s.csv", table, "db/shop.sql", "A;", "db/old.sql", "B;", "x/shop.sql", "C;", "a, b.sql", "D;")
	var options Options
	if setup != "" {
		options.Setup = []string{filepath.Join(filepath.Dir(path), setup)}
	}
	return Load(path, options)
}

func TestATableNamesTwins(t *testing.T) {
	for _, test := range []struct {
		table, setup string
		// want has the twins of the first task.
		want []string
	}{
		{"question,sql,twin\nq,s,\nq,s,db/old.sql\n", "db/shop.sql", []string{"B;"}},
		{"question,sql,Twins\nq,s,db\\old.sql; x/shop.sql\nq,s,./db/old.sql\n", "db/shop.sql", []string{"B;", "C;"}},
		{"question,sql,twin_1,twin_2\nq,s,\"a, b.sql\",last_year\n", "", []string{"D;", "last_year"}},
		{"question,sql,twin\nq,s,db/old.sql\n", "db", []string{"B;"}},
		{"question,sql,twin\nq,s,OLD\n", "db", []string{"B;"}},
		{"question,sql,db,twin\nq,s,shop,x/shop.sql\nq,s,Shop,old\n", "db", []string{"C;", "B;"}},
		{"question,sql,db,twin\nq,s,shop,\nq,s,old,x/shop.sql\n", "db", nil},
		{"question,sql,db,twin\nq,s,a,db/old.sql\nq,s,b,\n", "db/shop.sql", nil},
	} {
		s, err := loadTwins(t, test.table, test.setup)
		if err != nil {
			t.Fatalf("%s: %v", test.table, err)
		}
		wantEqual(t, test.want, twinsOf(t, s, 0))
		if test.setup != "" {
			wantEqual(t, "A;", scriptText(t, s.Setup[s.Tasks[0].DB]))
		}
	}
	for cell, want := range map[[2]string]string{
		{"lost.sql", ""}:                 "row 2: the twin cannot be read",
		{"olds", "db"}:                   `row 2: the setup has no script for the twin "olds"; did you mean "old"?`,
		{"db/shop.sql", "db/shop.sql"}:   "is the task's own database",
		{"postgres://me:pw@host/db", ""}: "not an address",
	} {
		_, err := loadTwins(t, "question,sql,twin\nq,s,"+cell[0], cell[1])
		wantError(t, err, want)
	}
}

func TestExportKeepsTwins(t *testing.T) {
	path := write(t, "s.yaml", "tasks: [{question: q, sql: s, twin: old}]\ntwins: [b.sql, [b.sql, C;]]", "b.sql", "B;")
	s := mustLoad(t, path, Options{})
	for _, name := range []string{"out.csv", "out.xlsx", "out.jsonl", "out.yaml"} {
		for _, dir := range []string{filepath.Dir(path), t.TempDir()} {
			export, err := s.Export(filepath.Join(dir, name))
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range export.Files {
				if err := os.WriteFile(file.Path, file.Data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			wantEqual(t, []string{"B;", "B;\n;C;\n", "old"}, twinsOf(t, mustLoad(t, export.Files[0].Path, Options{}), 0))
		}
	}
}
