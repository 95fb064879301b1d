package terminal

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/masbench/masbench/proto/pb"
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
		if clipped := Clip(line, width); width > 0 && Width(clipped) > width {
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

func TestWrap(t *testing.T) {
	got, want := Wrap("one two\nthree unbreakable 東京 東京 x", 9), []string{"one two", "three", "unbreakable", "東京 東京", "x"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWriteResult(t *testing.T) {
	columns := []*pb.Column{{Name: "city", Type: "text"}, {Name: "sum", Type: "numeric"}}
	row := func(city string, sum *pb.Cell) *pb.Row { return &pb.Row{Cells: []*pb.Cell{{Text: city}, sum}} }
	for want, result := range map[string]*pb.Table{
		"city   sum\n東京     5\na b   NULL\n\\x1b  12.5\n(the first 3 of 9 rows)\n": {
			Columns: columns, TotalRows: 9,
			Rows: []*pb.Row{
				row("東京", &pb.Cell{Text: "5"}), row("a\nb", &pb.Cell{Null: true}), row("\x1b", &pb.Cell{Text: "12.5"}),
			},
		},
		"city  sum\n(no rows)\n": {Columns: columns},
	} {
		var out strings.Builder
		if err := WriteResult(&out, result, false); err != nil || out.String() != want {
			t.Errorf("got %v and\n%s\nwant\n%s", err, &out, want)
		}
	}
}

func TestTableTakesRaggedRowsAndColor(t *testing.T) {
	var out strings.Builder
	err := Table{Header: []string{"a"}, Rows: [][]string{{"bb", "c"}, {}}, Color: true}.Write(&out)
	if want := "\x1b[1ma\x1b[0m\nbb  c\n\n"; err != nil || out.String() != want {
		t.Errorf("got %v and %q, want %q", err, &out, want)
	}
}
