package syntax

import (
	"errors"
	"strings"
	"testing"
)

func isRefusal(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Refused
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, shape := range [][2]string{
		{"", "+1"}, {"", "::a"}, {"(", ")"}, {"(SELECT ", ")"}, {"NOT ", ""}, {"+", ""}, {"f(", ")"}, {"", " UNION SELECT"},
		{"", " ISNULL"},
		{"", "+t.or"}, {"", " BETWEEN a AND b ISNULL"}, {"CASE WHEN a THEN ", " END"}, {"", " UNION SELECT a, b"},
	} {
		most := (maxQueryBytes - 20) / len(shape[0]+shape[1])
		if operators := countOperators(shape[0] + shape[1]); operators > 0 {
			most = min(most, maxOperators/operators)
		}
		sql := "SELECT " + strings.Repeat(shape[0], most) + "a" + strings.Repeat(shape[1], most)
		_, jsonErr := ParseJSON(sql)
		_, parseErr := Parse(sql)
		if !isRefusal(jsonErr) || !isRefusal(parseErr) {
			t.Errorf("%q: got %v and %v", shape, jsonErr, parseErr)
		}
	}
}

func TestWhatParsesCanBeDeparsedOrIsRefused(t *testing.T) {
	for depth := 10; depth < 500; depth += 60 {
		tree, err := Parse("SELECT 1" + strings.Repeat(" + 1", depth))
		if err == nil {
			_, err = Deparse(tree)
		}
		if err != nil && (depth == 10 || !isRefusal(err)) {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

func TestDeparseUndoesParse(t *testing.T) {
	tree, err := Parse("select a from t order by 1 desc;")
	if err != nil {
		t.Fatal(err)
	}
	if sql, err := Deparse(tree); sql != "SELECT a FROM t ORDER BY 1 DESC" {
		t.Errorf("got %q, %v", sql, err)
	}
}
