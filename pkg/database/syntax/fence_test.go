package syntax

import (
	"strings"
	"testing"
)

func TestUnfence(t *testing.T) {
	const same = "the same"
	// A caret stands for a backtick.
	for text, want := range map[string]string{
		" SELECT 1\n":                                   "SELECT 1",
		"^^^sql\nSELECT 1;\n^^^":                        "SELECT 1;",
		"^^^SQL\r\nSELECT 1\r\n^^^\r\n":                 "SELECT 1",
		"^^^ PostgreSQL \nSELECT 1\n^^^":                "SELECT 1",
		"^^^\nSELECT 1\n^^^":                            "SELECT 1",
		"~~~pgsql\nSELECT 1\n~~~":                       "SELECT 1",
		"^^^^text\nSELECT 1\n^^^^":                      "SELECT 1",
		"^^^sql SELECT 1^^^":                            "SELECT 1",
		"^^^SELECT 1^^^":                                "SELECT 1",
		"^^^select\n1\n^^^":                             "select\n1",
		"^^^sql\nSELECT 1":                              "SELECT 1",
		"^^^sql\n^^^":                                   "",
		"Here's one:\n^^^sql\nSELECT 1\n^^^\nIt's ^1^.": "SELECT 1",
		"Select this:\n~~~\nSELECT 1\n~~~":              "SELECT 1",
		"^^^sql\nSELECT '^^^', 'a' ~~ 'b'\n^^^":         "SELECT '^^^', 'a' ~~ 'b'",
		"SELECT '^^^sql\nSELECT 1\n^^^'":                same,
		"/* ^^^sql\nSELECT 1\n^^^ */ SELECT 2":          same,
		"SELECT 1\n^^^":                                 same,
		"^^^sql\nSELECT 1\n^^^\nor\n^^^\nSELECT 2\n^^^": same,
		"^^^sql\nSELECT 1\n^^^\n^^^sql\nSELECT 2\n^^^":  same,
		"^^^\nSELECT 1\n^^^\n^^^\n2\n^^^":               same,
		"^^^sql\nSELECT 1\n^^^\n~~~\nSELECT 2\n~~~":     same,
		"SELECT FROM WHERE '^^^ SELECT 1 ^^^'":          same,
	} {
		if want == same {
			want = text
		}
		text, want = strings.ReplaceAll(text, "^", "`"), strings.ReplaceAll(want, "^", "`")
		if got := Unfence(text); got != want || Unfence(got) != got {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
