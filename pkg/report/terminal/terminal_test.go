package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func TestWrap(t *testing.T) {
	got := Wrap("one two\nthree unbreakable 東京 東京 x", 9)
	want := []string{"one two", "three", "unbreakable", "東京 東京", "x"}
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
