package table

import (
	"strconv"
	"strings"
	"testing"

	"github.com/masbench/masbench/proto/pb"
)

func supports(t *pb.Table, claim string) bool {
	_, supported := factsOf(claim, t, Describe(t))
	return supported
}

func TestSupports(t *testing.T) {
	for name, c := range map[string]struct {
		table   *pb.Table
		yes, no []string
	}{
		"precision": {
			averages(),
			[]string{
				"513.5714285714285714", "513.5714285714286", "513.571429", "513.57", "513,57", "513.6", "514", " 513.57. ", "~514",
			},
			[]string{"513.58", "513.5", "513", "510", "-513.57", "513.5700", "1091", "4", "", "none"},
		},
		"count and statistics": {
			averages(),
			[]string{"3", "3 regions", "three", "1090", "a total of 1,090", "mean 363.33", "Kazan: 513.57 of 1090"},
			[]string{"4 regions", "four", "Kazan: 1090", "Tula: 3", "363.4"},
		},
		"no sum of ids": {build("id:int4|year:int4", "10|2024", "30|2026"), []string{"2", "30"}, []string{"40", "2025"}},
		"a lone count":  {build("count:int8", "21"), []string{"21 customers"}, []string{"1"}},
		"a lone name":   {build("name:text", "Ann"), []string{"1 customer"}, []string{"2"}},
		"to_char":       {build("total:text", "15,260.00"), []string{"15260", "15,260.00"}, []string{"15"}},
		"formats": {
			build("label:text|value:numeric", "Total|15260.00"),
			[]string{"15260", "15,260", "15 260", "15\u202f260,00 ₽", "15.260,00", "15'260", "$15260", "USD 15,260.00", "15.3k",
				"15,26 тыс.", "1.526e4", `"Total"`},
			[]string{"15,261", "1526", "15", "260", "15.2k", "Revenue", "1e999", strings.Repeat("1", 5000)},
		},
		"shares": {build("share:float8", "0.2142", "-0.5"),
			[]string{"21.4%", "21 %", "21,42 percent", "0.21", ".21", "0,214", "-50%", "−0.5"}, []string{"21.4", "22%", "50%"}},
		"percents": {build("percent:numeric", "21.42"), []string{"21.4%"}, []string{"0.2142"}},
		"halves":   {build("n:numeric", "2.345"), []string{"2.35", "2.34"}, []string{"2.36"}},
		"huge":     {build("n:int8", "9007199254740993"), []string{"9007199254740993"}, []string{"9007199254740992"}},
		"labels": {
			averages(),
			[]string{"kazan", "Kazan: 513.57", "Kazan (513.57), Tula (218.57)", "The average is 513.57", "Kazan leads"},
			[]string{"Kaz", "Paris", "Moscow: 513.57", "Kazan: 999", "513.57 and 999"},
		},
		"labels with digits": {build("model:text|n:int4", "iPhone 15|7",
			"iPhone 1|9"), []string{"iPhone 15", "iphone 15: 7"}, []string{"15", "iPhone 15: 9"}},
		"months": {
			build("month:timestamptz|n:int4", "2026-01-01 00:00:00+00|4740", "2026-02-01 00:00:00+00|5405"),
			[]string{"2026-02", "February 2026", "февраль 2026", "2026-02-01", "2026-02: 5405", "5405 in Feb 2026"},
			[]string{"2026-03", "2026-02-02", "2026-01: 5405", "2026"},
		},
		"days": {build("at:timestamp", "2026-01-07 10:30:00"),
			[]string{"2026-01-07", "7 January 2026", "2026-01-07T10:30:00"}, []string{"2026-01", "2026-01-07 11:00"}},
		"null":       {build("avg:numeric", "∅"), []string{"NULL", "None", ""}, []string{"0"}},
		"null label": {build("label:text|n:int4", "∅|5"), []string{"NULL", "5"}, []string{""}},
		"truth":      {build("any:bool", "t"), []string{"true", "Yes", "t"}, []string{"false"}},
		"empty head": {Head(averages(), 0, 0), nil, []string{"", "513.57"}},
	} {
		for _, claim := range c.yes {
			if !supports(c.table, claim) {
				t.Errorf("%s: %q is not supported", name, claim)
			}
		}
		for _, claim := range c.no {
			if supports(c.table, claim) {
				t.Errorf("%s: %.40q is supported", name, claim)
			}
		}
	}
}

func TestReportFault(t *testing.T) {
	head := Head(averages(), 1, 1000)
	for _, c := range []struct {
		table  *pb.Table
		report *pb.Report
		want   string
	}{
		{averages(), &pb.Report{Chart: "Bar", Summary: "Moscow has 358.", Claim: "357.86"}, ""},
		{build("n:int4"), &pb.Report{Chart: "bar", Summary: "There are none."}, ""},
		{averages(), &pb.Report{Chart: "bar", Summary: "s", Claim: "357.86"}, `does not state the claim "357.86"`},
		{averages(), nil, "no report"},
		{averages(), &pb.Report{Chart: "map", Summary: "s", Claim: "357.86"}, `"map"`},
		{averages(), &pb.Report{Chart: "line", Summary: " ", Claim: "357.86"}, "summary is empty"},
		{averages(), &pb.Report{Chart: "bar", Summary: "s"}, "claim is empty"},
		{averages(), &pb.Report{Chart: "bar", Summary: "1091", Claim: "1091"}, `does not hold the claim "1091"`},
		{head, &pb.Report{Chart: "bar", Summary: "Kazan has 514.", Claim: "Kazan: 513.57"}, ""},
		{Head(averages(), 0, 0), &pb.Report{Chart: "bar", Summary: "Tula is last.", Claim: "Tula"}, ""},
		{head, &pb.Report{Chart: "bar", Summary: "The mean is 363.", Claim: "363.33"}, ""},
	} {
		got := ReportFault(&pb.Candidate{Table: c.table, Statistics: Describe(averages()), Report: c.report})
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.report, got, c.want)
		}
	}
}

// FuzzCopiedCell checks that whatever a prompt shows of a cell is a supported claim, and that no text causes a panic.
func FuzzCopiedCell(f *testing.F) {
	for _, text := range []string{
		"513.5714285", "-0.00000012345678", "0.9999999", "1e300", "1e-300", "$1,000.00", "NaN", " a\tb ",
		"2026-01-01 00:00+03", "t",
		strings.Repeat("9", 300), strings.Repeat("long words ", 30), "x" + strings.Repeat(".", 200), "...", "",
	} {
		f.Add(text, true)
		f.Add(text, false)
	}
	f.Fuzz(func(t *testing.T, text string, numeric bool) {
		source := build("c:text", "")
		if source.Rows[0].Cells[0].Text = text; numeric {
			source.Columns[0].Type = "numeric"
		}
		_, shown, _ := strings.Cut(Text(source, 1), "\n")
		if fault := faultOf(source, "It is "+shown+" now.", shown); fault != "" && shown != "" {
			t.Errorf("%q is shown as %q: %s", text, shown, fault)
		}
		faultOf(averages(), text, "Kazan: 513.57")
		supports(averages(), text)
		Unbacked(text, text, source, Describe(source))
	})
}

func BenchmarkSupports(b *testing.B) {
	var rows []string
	for i := range 500 {
		rows = append(rows, "Label "+strconv.Itoa(i)+"|"+strconv.Itoa(i*37)+".5714285")
	}
	for name, source := range map[string]*pb.Table{
		"3 rows": averages(), "500 rows": build("label:text|value:numeric", append(rows, "Kazan|513.5714")...),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if !supports(source, "513.57") {
					b.Fatal("not supported")
				}
			}
		})
	}
}
