package syntax

import (
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for sql, want := range map[string]string{
		`я.b>=1.5 {$1} "x""y" U&"z"`:        `я|.|b|>=|1.5|{|$1|}|"x""y"|U&"z"`,
		"E'\\'' $t$ $$ $t$ x'1F' -- c\n;":   `E'\''|$t$ $$ $t$|x'1F'|#-- c|;`,
		"/* a /* b */ */ 1\x00; /* open; a": "#/* a /* b */ */|1|;|#/* open; a",
		"'я'; 'open; a":                     "'я'|;|'open; a",
		"a; 1junk; b":                       "a|;|1junk; b",
		`a; E'ok \u12'; b`:                  `a|;|E'ok \u12'; b`,
		"":                                  "",
	} {
		var got []string
		for _, token := range Tokens(sql) {
			got = append(got, map[bool]string{true: "#"}[token.Comment]+sql[token.Start:token.End])
		}
		if got := strings.Join(got, "|"); got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}

func TestALongRunOfOperatorsIsNotScanned(t *testing.T) {
	if tokens := Tokens("a; " + strings.Repeat("+", 1<<20)); len(tokens) != 3 {
		t.Errorf("got %d tokens", len(tokens))
	}
}

func TestReplaceNoBreakSpaces(t *testing.T) {
	expand := strings.NewReplacer("~", "\u00a0").Replace
	got := ReplaceNoBreakSpaces(expand(`~a~=~1~AND~E'~'~"~"~$$~$$/*~*/~`))
	if want := expand(` a = 1 AND E'~' "~" $$~$$/*~*/ `); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("SELECT 'я', U&'a' UESCAPE '!', 1..2, $1 \xff -- c")
	f.Fuzz(func(t *testing.T, sql string) {
		done := 0
		for _, token := range Tokens(sql) {
			if token.Start < done || token.End <= token.Start || token.End > len(sql) {
				t.Fatalf("%+v comes after offset %d", token, done)
			}
			done = token.End
		}
	})
}

func TestWithoutConstantsLeavesNoValue(t *testing.T) {
	t.Parallel()
	for sql, want := range map[string]string{
		"SELECT a1 /* ann */ FROM t WHERE b = 'ann' AND c > 1.5e3 -- ann": "SELECT a1 FROM t WHERE b = ? AND c > ?",
		`SELECT $x$ann$x$, E'a\'nn', U&'ann', x'1F', 7, "name"`:           `SELECT ?, ?, ?, ?, ?, "name"`,
		"SELECT 1 WHERE b = 'an":                                          "SELECT ? WHERE b = ?",
	} {
		if got := WithoutConstants(sql); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
