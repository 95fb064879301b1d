package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/masbench/masbench/pkg/testenv/property"
	"github.com/masbench/masbench/proto/pb"
)

// result makes a table from "name:type" columns and rows, each split at "|".
func result(columns string, rows ...string) *pb.Table {
	t := &pb.Table{}
	for column := range strings.SplitSeq(columns, "|") {
		name, kind, _ := strings.Cut(column, ":")
		t.Columns = append(t.Columns, &pb.Column{Name: name, Type: kind})
	}
	for _, text := range rows {
		row := &pb.Row{}
		for cell := range strings.SplitSeq(text, "|") {
			row.Cells = append(row.Cells, &pb.Cell{Text: cell, Null: cell == "NULL"})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

type drawing struct {
	Texts []string `xml:"text"`
	Bars  []struct {
		X     float64 `xml:"x,attr"`
		Width float64 `xml:"width,attr"`
	} `xml:"rect"`
	Dots []struct {
		X float64 `xml:"cx,attr"`
		Y float64 `xml:"cy,attr"`
	} `xml:"circle"`
	Paths []struct {
		D string `xml:"d,attr"`
	} `xml:"path"`
	Label string               `xml:"aria-label,attr"`
	Other []struct{ xml.Name } `xml:",any"`
}

func parse(t interface{ Fatalf(string, ...any) }, svg string) drawing {
	var d drawing
	if err := xml.Unmarshal([]byte(svg), &d); err != nil || len(d.Other) > 0 {
		t.Fatalf("%v, with %d unexpected elements, in %s", err, len(d.Other), svg)
	}
	return d
}

func TestBarsAreToScaleFromZero(t *testing.T) {
	d := parse(t, SVG(pb.ChartBar, result("city:text|profit:numeric", "<script>&|300", "Tula|-100", "NULL|NULL")))
	gain, loss := d.Bars[0], d.Bars[1]
	if math.Abs(gain.Width-3*loss.Width) > 0.3 || math.Abs(loss.X+loss.Width-gain.X) > 0.2 || d.Bars[2].Width != 0 {
		t.Errorf("bars = %+v", d.Bars)
	}
	if want := []string{"profit", "<script>&", "300", "Tula", "-100", "NULL", "no value"}; !slices.Equal(d.Texts, want) {
		t.Errorf("texts = %q, want %q", d.Texts, want)
	}
}

func TestLinesAreInDateOrderAndSplitByGroup(t *testing.T) {
	d := parse(t, SVG(pb.ChartLine, result("city:text|month:timestamp|sum:int8",
		"Tula|2026-02-01 00:00:00|20", "Tula|2026-01-01 00:00:00|10", "Kazan|2026-01-01 00:00:00|5",
		"Kazan|2026-02-01 00:00:00|1")))
	if got, want := d.Texts[len(d.Texts)-4:], []string{"2026-01-01", "2026-02-01", "Tula", "Kazan"}; !slices.Equal(got,
		want) {
		t.Errorf("labels = %q, want %q", got, want)
	}
	if len(d.Dots) != 4 || d.Dots[1].X <= d.Dots[0].X || d.Dots[1].Y >= d.Dots[0].Y || d.Dots[3].Y <= d.Dots[2].Y {
		t.Errorf("want Tula to rise and Kazan to fall, got %+v", d.Dots)
	}
}

func TestNothingToDraw(t *testing.T) {
	for _, table := range []*pb.Table{
		nil, result("n:int4"), result("name:text", "Tula"), result("n:float8", "NULL", "NaN", "Infinity"),
	} {
		if drawn := SVG(pb.ChartBar, table) + SVG(pb.ChartLine, table) + Text(pb.ChartBar, table); drawn != "" {
			t.Errorf("%v is drawn as %s", table, drawn)
		}
	}
}

func TestText(t *testing.T) {
	want := "profit\n東京           " + strings.Repeat("█", 30) + " 300\nTula " + strings.Repeat("█", 10) + " -100\n"
	if got := Text(pb.ChartBar, result("city:text|profit:int4", "東京|300", "Tula|-100")); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	var rows []string
	for day := range 36 {
		rows = append(rows, fmt.Sprintf("%d|%d", day, day/18*7))
	}
	long := result("day:int4|n:int4", rows...)
	want = "n\n" + strings.Repeat("▁", 18) + strings.Repeat("█", 18) + "\n0 to 35; ▁ is 0, █ is 7\n"
	if got := Text(pb.ChartLine, long); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if got := Text(pb.ChartBar, long); !strings.HasPrefix(got, "n (the first 30 of 36 rows)\n") {
		t.Errorf("a cut chart does not say so:\n%s", got)
	}
}

func TestAPieHasASliceForEachShare(t *testing.T) {
	sales := result("city:text|sum:numeric", "<b>|75", "Tula|25", "Omsk|0", "Perm|NULL")
	d := parse(t, SVG(pb.ChartPie, sales))
	if want := "Chart of sum: <b> 75 (75%); Tula 25 (25%); Omsk 0 (0%); Perm no value"; d.Label != want {
		t.Errorf("label = %q, want %q", d.Label, want)
	}
	// The first runs from the top round to the left, and the second from there back to the top.
	if len(d.Paths) != 2 || !strings.HasSuffix(d.Paths[0].D, " 40.00 126.00Z") ||
		!strings.Contains(d.Paths[1].D, "L40.00 126.00A") || !strings.HasSuffix(d.Paths[1].D, " 112.00 54.00Z") {
		t.Errorf("slices = %+v", d.Paths)
	}
	drawn := Text(pb.ChartPie, sales)
	ratio := float64(strings.Count(drawn, "█")) / float64(strings.Count(drawn, "░"))
	if ratio < 2.5 || ratio > 3.5 || !strings.Contains(drawn, "░░ Tula  25 (25%)\n") {
		t.Errorf("got\n%s", drawn)
	}
}

func TestANumberIsShownWhole(t *testing.T) {
	row := result("city:text|total:numeric|mean:numeric", "東京|1234567.89|513.5714285714285714")
	if d := parse(t, SVG(pb.ChartNumber, row)); d.Label != "city: 東京; total: 1234567.89; mean: 513.571" {
		t.Errorf("got %+v", d)
	}
	want := "┌───────┐\n│ n     │\n│ 15260 │\n└───────┘\n"
	if got := Text(pb.ChartNumber, result("n:int4", "15260")); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAChartThatCannotBeFallsBack(t *testing.T) {
	const columns = "city:text|n:int4"
	head := result(columns, "a|1", "b|2")
	head.TotalRows = 3
	for _, c := range []struct {
		kind   string
		result *pb.Table
		want   string
	}{
		{pb.ChartPie, result(columns, "a|5", "b|-1"), "as bars, since a pie cannot show a negative"},
		{pb.ChartPie, result(columns, "a|0", "b|0"), "as bars, since the values add up to nothing"},
		{pb.ChartPie, result(columns, slices.Repeat([]string{"a|1"}, 9)...), "as bars, since a pie has room for 8"},
		{pb.ChartPie, head, "the first 2 of 3 rows"},
		{pb.ChartPie, result(columns, "a|5"), "as a number"},
		{pb.ChartNumber, result(columns, "a|5", "b|1"), "as bars"},
		{pb.ChartPie, result("city:text", "a", "b"), ""},
		{pb.ChartNumber, result("city:text", "a", "b"), ""},
		{pb.ChartNumber, result("a:int4|b:int4|c:int4|d:int4|e:int4", "1|2|3|4|5"), ""},
		{pb.ChartNumber, result(columns), ""},
		{pb.ChartNumber, nil, ""},
		{pb.ChartTable, result(columns, "a|5", "b|1"), ""},
		{"", result(columns, "a|5", "b|1"), ""},
	} {
		for _, drawn := range []string{SVG(c.kind, c.result), Text(c.kind, c.result)} {
			if (drawn == "") != (c.want == "") || !strings.Contains(drawn, c.want) {
				t.Errorf("%v as a %s: want %q in %s", c.result, c.kind, c.want, drawn)
			}
		}
	}
}

func TestAnyTableGivesASoundChart(t *testing.T) {
	value := rapid.OneOf(
		rapid.Map(rapid.Float64(), func(x float64) string { return fmt.Sprint(x) }),
		rapid.SampledFrom([]string{"0", "NULL", "NaN", "-Infinity", "1e999", "5e-324", "-9e299", "9e299"}))
	label := rapid.OneOf(rapid.StringMatching(`[^N]{0,40}`),
		rapid.SampledFrom([]string{"2026-01", "2026-02", "\x1b\uffff"}))
	unsound := regexp.MustCompile(`(\b[xyd]|width|height|size|transform|viewBox)="[^"]*(NaN|Inf|%!)`)
	property.Check(t, func(t *rapid.T) {
		table := result("a:text|b:text|n:numeric")
		for range rapid.IntRange(1, 40).Draw(t, "rows") {
			cells := []*pb.Cell{{Text: label.Draw(t, "a")}, {Text: label.Draw(t, "b")}, {Text: value.Draw(t, "n")}}
			table.Rows = append(table.Rows, &pb.Row{Cells: cells})
		}
		table.Rows = table.Rows[:min(len(table.Rows), rapid.SampledFrom([]int{1, 3, 40}).Draw(t, "most"))]
		for _, kind := range pb.Charts {
			svg := SVG(kind, table)
			if unsound.MatchString(svg) || strings.Contains(Text(kind, table), "\x1b") {
				t.Fatalf("unsound chart: %s", svg)
			}
			if svg != "" {
				parse(t, svg)
			}
		}
	})
}
