package suite

import (
	"slices"
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	for sql, want := range map[string][]string{
		"A; B ;; A; -- done":               {"A", "B"},
		"S {a,b}, n G {}":                  {"S a, n G a", "S b, n G b", "S a, b, n G a, b"},
		"S{f(a, b), ARRAY[1,2]}F":          {"S f(a, b) F", "S ARRAY[1,2] F", "S f(a, b), ARRAY[1,2] F"},
		"S {'x,}' -- why\n} G { }":         {"S 'x,}' -- why\n G 'x,}' -- why"},
		"S {a} G {} U {b,c,} G {}":         {"S a G a U b G b", "S a G a U c G c", "S a G a U b, c G b, c"},
		`S 'a\'; B`:                        {`S 'a\'`, "B"},
		`S date'a\'; B`:                    {`S date'a\'`, "B"},
		"S\u00a0a,\u00a0'\u00a0'":          {"S a, '\u00a0'"},
		"S a$b$; B $1; C":                  {"S a$b$", "B $1", "C"},
		"/* only /* a */ comment; */ -- ;": nil,
	} {
		got, err := expand([]string{sql})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", sql, got, err, want)
		}
	}
	for _, sql := range []string{
		`S '{1,2}'::int[], 'it''s; {a}'`, `S "a;{""b}"`, `S E'\';{', e'a''\';}'`, "S $$;{$$, $t1$ $$;} $t1$",
		"S -- it's; {\n1", "S /* ; /* { */ ; */ 1", "S 'never closed; {", "S 'never closed;",
	} {
		if got, err := expand([]string{sql}); err != nil || !slices.Equal(got, []string{sql}) {
			t.Errorf("%q became %q, %v", sql, got, err)
		}
	}
	for _, sql := range []string{
		"S {a", "S a}", "S {a, {b}}", "S G {}", "S {a,b,c,d,e,f,g,h,i}", "S {" + strings.Repeat("a,", 100) + "}",
		strings.Repeat("{a,b}", 100),
		"S {a,b,c,d,e,f,g,h}; T {a,b}", "S {" + strings.Repeat("a", 100_000) + "}" + strings.Repeat("{}", 100_000),
	} {
		if got, err := expand([]string{sql}); err == nil {
			t.Errorf("%.40q gave %d references", sql, len(got))
		}
	}
}

// FuzzExpand holds that expansion is bounded, leaves no shorthand behind, and never touches quoted text.
func FuzzExpand(f *testing.F) {
	for _, seed := range []string{"SELECT {a, b}, sum(c) FROM t GROUP BY {};SELECT 1", `E'\'' $a$;$a$ /*/*;*/*/ "{" --}`,
		"-{-a}-;{e}'\\'", "{a,(b,c)}{}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		references, _ := expand([]string{text})
		if len(references) > maxReferences {
			t.Fatalf("%d references", len(references))
		}
		for _, reference := range references {
			if again, err := expand([]string{reference}); err != nil || !slices.Equal(again, []string{reference}) {
				t.Fatalf("%q expands again, to %q, %v", reference, again, err)
			}
		}
		if text == "" || len(text) > maxQueryBytes/4 { // No quoted name is empty.
			return
		}
		for _, quote := range []string{"'", `"`} {
			quoted := quote + strings.ReplaceAll(text, quote, quote+quote) + quote
			got, err := expand([]string{"SELECT {" + quoted + ", b};"})
			if want := []string{"SELECT " + quoted, "SELECT b", "SELECT " + quoted + ", b"}; err != nil ||
				!slices.Equal(got, want) {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
		}
	})
}
