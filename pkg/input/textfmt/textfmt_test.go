package textfmt

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

func TestClean(t *testing.T) {
	for text, want := range map[string]string{
		"Выручка 東京 👩‍💻\n\tnext": "Выручка 東京 👩‍💻\n\tnext",
		"\x1b[2Jgone":                 `\x1b[2Jgone`,
		"\x1b]0;title\a":              `\x1b]0;title\a`,
		"right\rwrong\r\n":            "right\\rwrong\n",
		"\u009b31m \u202egnorw \x7f":  `\u009b31m \u202egnorw \x7f`,
		"bad \x9b byte, and \x00 too": "bad \uFFFD byte, and \\x00 too",
	} {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b[0m\r\n東京\xff", 3)
	f.Fuzz(func(t *testing.T, text string, width int) {
		line := Line(text)
		if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("Line(%q) = %q", text, line)
		}
		if clipped := Clip(line, width); width > 0 && uniseg.StringWidth(clipped) > width {
			t.Errorf("Clip(%q, %d) = %q", line, width, clipped)
		}
	})
}

func TestClip(t *testing.T) {
	for text, want := range map[string]string{
		"short": "short", "Тверь": "Тверь", "longer": "long…", "東京都庁": "東京…", "a東京都": "a東…",
	} {
		if got := Clip(text, 5); got != want {
			t.Errorf("Clip(%q, 5) = %q, want %q", text, got, want)
		}
	}
}

func TestClipsAndCounts(t *testing.T) {
	for _, c := range [][2]string{
		{ClipBytes("Тверь", 10, "…"), "Тверь"}, {ClipBytes("Тверь", 5, "…"), "Тв…"}, {ClipBytes("😀", 3, "..."), "..."},
		{ClipBytes("\x80\x80\x80\x80\x80\x80", 5, ""), "\x80\x80"},
		{ClipRunes("Тверь", 5, "…"), "Тверь"}, {ClipRunes("Тверь", 4, "..."), "Твер..."},
		{Quote("a\nя", 3, "…"), `"a\nя"`}, {Quote("a\nяz", 3, "…"), `"a\nя"…`},
		{OneLine(" a\n\tb "), "a b"}, {Valid("a\xff\xfeb"), "a\uFFFDb"},
		{Count(-123456), "-123,456"}, {Count(1234567), "1,234,567"}, {Count(999), "999"},
		{Plural(1, "task"), "1 task"}, {Plural(0, "task"), "0 tasks"}, {Plural(int64(1200), "task"), "1,200 tasks"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
