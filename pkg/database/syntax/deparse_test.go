package syntax

import (
	"os"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

func queriesIn(t *testing.T, file string) (queries []*pg.SelectStmt) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	for _, sql := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		stmt, err := ParseSelect(sql)
		if err != nil {
			t.Fatal(sql, err)
		}
		queries = append(queries, withoutLocations(stmt))
	}
	return queries
}

func withoutLocations(stmt *pg.SelectStmt) *pg.SelectStmt {
	for _, part := range All[proto.Message](stmt) {
		if field := part.ProtoReflect().Descriptor().Fields().ByName("location"); field != nil {
			part.ProtoReflect().Clear(field)
		}
	}
	return stmt
}

func TestDeparseKeepsTheMeaning(t *testing.T) {
	for _, stmt := range queriesIn(t, "unusual.sql") {
		sql := Deparse(stmt)
		if again, err := ParseSelect(sql); err != nil || !proto.Equal(withoutLocations(again), stmt) {
			t.Errorf("%q is not the query that was parsed: %v", sql, err)
		}
	}
}

// Each field of each kind of part is cleared in turn. Where the check misses a fault, the process crashes.
func TestDeparseSurvivesBrokenTrees(t *testing.T) {
	tried, refused := map[protoreflect.FullName]int{}, 0
	for _, stmt := range append(queriesIn(t, "unusual.sql"), queriesIn(t, "xml_json.sql")...) {
		for at, part := range All[proto.Message](stmt) {
			for field := range part.ProtoReflect().Range {
				const instances = 5
				if tried[field.FullName()]++; tried[field.FullName()] > instances {
					continue
				}
				broken := proto.CloneOf(stmt)
				if All[proto.Message](broken)[at].ProtoReflect().Clear(field); Deparse(broken) == "" {
					refused++
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no broken tree was refused")
	}
}
