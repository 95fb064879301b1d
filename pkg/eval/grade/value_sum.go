package grade

import (
	"slices"
	"strings"
	"unicode"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/masbench/masbench/pkg/database/syntax"
	"github.com/masbench/masbench/proto/pb"
)

// readsNullAsZero reports whether an answer may have zeros for a sum's NULLs, or NULLs for the zeros that the reference
// gives a sum of no rows.
func (e emptySum) readsNullAsZero(want, got *keyedColumn) bool {
	return e != notASum && want.hasNulls && !got.hasNulls || e == emptyIsZero && got.hasNulls
}

// mentionsZero reports whether a question may ask for zeros, as in "show 0 for those with none".
func mentionsZero(text string) bool {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, isGap) {
		for _, zero := range []string{"0", "zero", "zeros", "zeroes", "ноль", "нуль", "нули", "нулем", "нулём", "нулями"} {
			if strings.EqualFold(word, zero) {
				return true
			}
		}
	}
	return false
}

const (
	// realDrift is how far a sum of real values must be from an answer for that not to be worth a query.
	realDrift = 0.05
	// realNoise is the error of a real value that is cast to numeric, which keeps six digits.
	realNoise = 5e-6
)

// matchesWithExactSums runs the reference and the answer again with real values added up as double precision, and
// compares those results. So it forgives the error of the sum, however large, and not a row that is missing from it.
func (c *chance) matchesWithExactSums() (bool, error) {
	if !mayHoldReals(c.want.Table, c.want.key.sql) && !mayHoldReals(c.got.Table, c.sql) {
		return false, nil
	}
	wantSQL, gotSQL := withExactSums(c.want.key.sql), withExactSums(c.sql)
	if wantSQL+gotSQL == "" || !c.matches(c.want.withNoise(realDrift, func(int) bool { return true })) {
		return false, nil
	}
	want := &c.want.expectation
	if wantSQL != "" {
		exact, err := c.runVariant(wantSQL)
		if exact == nil {
			return false, err
		}
		want = exact.withNoise(realNoise, func(i int) bool {
			return exact.columns[i].keyed(asNumber).digest != c.want.columns[i].keyed(asNumber).digest
		})
	}
	if matches := c.matches(want); matches || gotSQL == "" {
		return matches, nil
	}
	exact, err := c.query(gotSQL)
	return exact != nil && compare(want, newResult(exact), c.tolerance).matches(), err
}

// mayHoldReals is false for a query whose result cannot come from real values: it has no float, and nothing converts
// one.
func mayHoldReals(t *pb.Table, sql string) bool {
	sql = strings.ToLower(sql)
	return slices.ContainsFunc(t.Columns, func(c *pb.Column) bool { return strings.HasPrefix(c.Type, "float") }) ||
		strings.Contains(sql, "::") || strings.Contains(sql, "cast") || strings.Contains(sql, "to_char")
}

// withExactSums returns a query with each sum(x) as sum(x * 1), or "" if it has no sum. That makes a real value double
// precision, and changes no other.
func withExactSums(sql string) string {
	stmt, err := syntax.ParseSelect(sql)
	if err != nil {
		return ""
	}
	sums := slices.DeleteFunc(syntax.All[*pg.FuncCall](stmt), func(call *pg.FuncCall) bool {
		return syntax.LastName(call.Funcname) != "sum" || len(call.Args) != 1
	})
	if len(sums) == 0 {
		return ""
	}
	for _, call := range sums {
		call.Args[0] = syntax.Build("$1 * 1", call.Args[0])
	}
	return syntax.Deparse(stmt)
}

// withNoise returns a copy that allows a relative error in some of its columns.
func (e expectation) withNoise(noise float64, isNoisy func(column int) bool) *expectation {
	e.origins = slices.Clone(e.origins)
	for i := range e.origins {
		if isNoisy(i) {
			e.origins[i].noise = noise
		}
	}
	return &e
}
