package chart

import (
	"encoding/xml"
	"fmt"
	"math"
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
	Paths []struct{}           `xml:"path"`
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

func TestAnyTableGivesASoundChart(t *testing.T) {
	value := rapid.OneOf(
		rapid.Map(rapid.Float64(), func(x float64) string { return fmt.Sprint(x) }),
		rapid.SampledFrom([]string{"0", "NULL", "NaN", "-Infinity", "1e999", "5e-324", "-9e299", "9e299"}))
	label := rapid.OneOf(rapid.StringMatching(`[^N]{0,40}`),
		rapid.SampledFrom([]string{"2026-01", "2026-02", "\x1b\uffff"}))
	property.Check(t, func(t *rapid.T) {
		table := result("a:text|b:text|n:numeric")
		for range rapid.IntRange(1, 40).Draw(t, "rows") {
			cells := []*pb.Cell{{Text: label.Draw(t, "a")}, {Text: label.Draw(t, "b")}, {Text: value.Draw(t, "n")}}
			table.Rows = append(table.Rows, &pb.Row{Cells: cells})
		}
		for _, kind := range []string{pb.ChartBar, pb.ChartLine} {
			svg := SVG(kind, table)
			if strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || strings.Contains(Text(kind, table), "\x1b") {
				t.Fatalf("unsound chart: %s", svg)
			}
			if svg != "" {
				parse(t, svg)
			}
		}
	})
}
