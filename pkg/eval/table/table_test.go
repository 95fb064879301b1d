package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/masbench/masbench/proto/pb"
)

// build makes a table from a header such as "region:text|value:numeric" and rows such as "Kazan|5". ∅ is NULL.
func build(header string, rows ...string) *pb.Table {
	t := &pb.Table{TotalRows: int64(len(rows))}
	for column := range strings.SplitSeq(header, "|") {
		name, typeName, _ := strings.Cut(column, ":")
		t.Columns = append(t.Columns, &pb.Column{Name: name, Type: typeName})
	}
	for _, line := range rows {
		row := &pb.Row{}
		for text := range strings.SplitSeq(line, "|") {
			row.Cells = append(row.Cells, &pb.Cell{Text: strings.TrimPrefix(text, "∅"), Null: text == "∅"})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func averages() *pb.Table {
	return build("region:text|value:numeric", "Tula|218.5714285714285714", "Kazan|513.5714285714285714",
		"Moscow|357.8571428571428571")
}

func TestHead(t *testing.T) {
	for _, c := range []struct{ rows, bytes, want int }{
		{5, 1000, 3}, {2, 1000, 2}, {5, 49, 2}, {5, 48, 1}, {0, 1000, 0}, {-1, 0, 0},
	} {
		head := Head(averages(), c.rows, c.bytes)
		if len(head.Rows) != c.want || head.TotalRows != 3 || IsHead(head) != (c.want < 3) {
			t.Errorf("Head(%d rows, %d bytes) has %d of %d rows, want %d of 3",
				c.rows, c.bytes, len(head.Rows), head.TotalRows, c.want)
		}
	}
	if Head(nil, 1, 1) != nil {
		t.Error("the head of no table is a table")
	}
}

func TestDescribe(t *testing.T) {
	source := build("code:text|id:int8|price:money|share:float8|none:int4",
		"001|9007199254740993|$1,000.50|0.1|∅", "002|9007199254740995|-$0.50|0.2|∅", "003|∅|∅|NaN|∅", "004|∅|∅|0.2|∅")
	want := &pb.Statistics{Count: 4, LeadingRow: source.Rows[1], LowestRow: source.Rows[0], Measure: "share"}
	want.HighestCount, want.LowestCount, want.Columns = 2, 1, []*pb.ColumnStatistics{
		{Name: "id", Minimum: "9007199254740993", Maximum: "9007199254740995"},
		{Name: "price", Sum: "1000", Mean: "500", Minimum: "-0.5", Maximum: "1000.5"},
		{Name: "share", Sum: "0.5", Mean: "0.1666666666667", Minimum: "0.1", Maximum: "0.2"},
	}
	if diff := cmp.Diff(want, Describe(source), protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
	if got := Describe(build("a:text", "x", "y")).LeadingRow.Cells[0].Text; got != "x" {
		t.Errorf("with no numbers, the leading row is %s", got)
	}
	if got := Describe(build("a:int4")); got.Count != 0 || got.LeadingRow != nil || got.Columns != nil {
		t.Errorf("an empty table is described as %v", got)
	}
}

func TestText(t *testing.T) {
	mixed := build("code:text|n:numeric", "1.50|15260.00", "∅|0.000000123456789", "two\nlines|-513.5714285",
		strings.Repeat("я", 200)+"|1e3")
	for got, want := range map[string]string{
		Text(mixed, 10): "code | n\n1.50 | 15260\nNULL | 0.000000123457\ntwo lines | -513.571429\n" +
			strings.Repeat("я", 120) + "… | 1000",
		Text(averages(), 1):             "region | value\nTula | 218.571429\n(2 of 3 rows left out)",
		Text(Head(averages(), 0, 0), 5): "region | value\n(3 of 3 rows left out)",
		Text(build("a:int4"), 5):        "a\n(no rows)",
		StatisticsText(Describe(averages())): "rows: 3\nvalue: sum 1090, mean 363.333333, min 218.571429, max 513.571429\n" +
			"highest value: Kazan | 513.571429\nlowest value: Tula | 218.571429",
	} {
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func numbered(rows int, padding string) *pb.Table {
	var lines []string
	for i := range rows {
		lines = append(lines, fmt.Sprintf("row%d|%s|%d", i+1, padding, 1000+(i+5)*7%rows))
	}
	return build("name:text|note:text|n:int4", lines...)
}

func TestALongTableShowsBothEnds(t *testing.T) {
	for rows, want := range map[int]string{
		20: "row15 row16 row17 row18 row19 row20",
		21: "row15 row16 row17 row18 row19 row20 row21",
		22: "row15 (2 row18 row19 row20 row21 row22",
		99: "row15 (79 row95 row96 row97 row98 row99",
	} {
		var starts []string
		for _, line := range strings.Split(Text(numbered(rows, ""), ShownRows), "\n")[15:] {
			starts = append(starts, strings.Fields(line)[0])
		}
		if got := strings.Join(starts, " "); got != want {
			t.Errorf("%d rows end in %s, want %s", rows, got, want)
		}
	}
	old := Text(Head(numbered(99, ""), 50, 1<<20), ShownRows)
	if !strings.Contains(old, "row20 ") || !strings.HasSuffix(old, "(79 of 99 rows left out)") {
		t.Errorf("a head with no excerpt is shown as\n%s", old)
	}
}

func TestAHeadKeepsEveryRowThatIsShown(t *testing.T) {
	for _, whole := range []*pb.Table{
		numbered(5000, "x"), numbered(2001, "x"), numbered(21, strings.Repeat("x", 9000)),
		numbered(22, strings.Repeat("я", 40_000)), numbered(2, strings.Repeat("x", 40_000)),
	} {
		c := &pb.Candidate{Table: HeadWithExcerpt(whole, 2000, 64<<10), Statistics: Describe(whole)}
		shown := Text(whole, ShownRows)
		if got := Text(c.Table, ShownRows); got != shown || !IsHead(c.Table) {
			t.Errorf("the head of %d rows is shown as\n%s", Count(whole), got)
		}
		for _, label := range regexp.MustCompile(`row\d+`).FindAllString(shown+StatisticsText(c.Statistics), -1) {
			c.Report = &pb.Report{Chart: "bar", Summary: "See " + label, Claim: label}
			if fault := ReportFault(c); fault != "" {
				t.Errorf("of %d rows: %s", Count(whole), fault)
			}
		}
	}
}

func TestUnbacked(t *testing.T) {
	months := build("month:text|change:numeric|share:numeric", "2026-01|4740|0.2142", "2026-02|-290|0.5")
	for summary, want := range map[string][]string{
		"January 2026 had 4,740, or 21.4%; in 2026-02 it fell by 290.":   nil,
		"The 2 months of 2026 add up to 4450, with a mean of $2 225.00.": nil,
		"Q1 and T4 are names, and the top 10 were asked for.":            nil,
		"It grew 14% to 5405, and 5405 again, in March 2026.":            {"14%", "5405", "March 2026"},
		"Between 4740-4800.": {"4800"},
		"No figures.":        nil,
	} {
		if got := Unbacked(summary, "Which are the top 10?", months, Describe(months)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", summary, got, want)
		}
	}
	if got := Unbacked("It is 5.", "", nil, nil); !slices.Equal(got, []string{"5"}) {
		t.Errorf("with no table, got %q", got)
	}
}

func BenchmarkDescribe500Rows(b *testing.B) {
	var rows []string
	for i := range 500 {
		rows = append(rows, "label|"+strconv.Itoa(i*37)+".25")
	}
	source := build("label:text|value:numeric", rows...)
	for b.Loop() {
		Describe(source)
	}
}
