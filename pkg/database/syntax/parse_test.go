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
		sql := "SELECT " + strings.Repeat("f(", depth) + strings.Repeat(")", depth)
		stmt, err := ParseSelect(sql)
		if got := Deparse(stmt); got != sql && (depth == 10 || got != "") || err != nil && !isRefusal(err) {
			t.Errorf("depth %d: %q, %v", depth, got, err)
		}
	}
}
