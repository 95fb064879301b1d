package workflow

import (
	"testing"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

func TestEveryTemplateStatesItsClaim(t *testing.T) {
	ranking := &pb.Table{
		Columns: []*pb.Column{{Name: "region", Type: "text"}, {Name: "sales", Type: "int4"}, {Name: "rank", Type: "int8"}},
		Rows: []*pb.Row{
			{Cells: []*pb.Cell{{Text: "Kazan"}, {Text: "900"}, {Text: "1"}}},
			{Cells: []*pb.Cell{{Text: "Tula"}, {Text: "50"}, {Text: "2"}}},
		},
	}
	for template, want := range map[string][2]string{
		"{label} leads with {value}.": {"Kazan leads with 900.", "900"},
		"{label} leads.":              {"Kazan leads.", "Kazan"},
		"{count} regions sold.":       {"2 regions sold.", "2"},
		"Sales by region.":            {"Sales by region. (Kazan: 900)", "900"},
		"":                            {"Rows: 2. Kazan has 900.", "900"},
	} {
		answer := &pb.Candidate{Table: ranking, Statistics: table.Describe(ranking)}
		got := report(&pb.Template{Summary: template}, answer)
		answer.Report = &pb.Report{Chart: got.Chart, Summary: got.Summary, Claim: got.Claim}
		if fault := table.ReportFault(answer); fault != "" || [2]string{got.Summary, got.Claim} != want {
			t.Errorf("%q gives %+v, want %q: %s", template, got, want, fault)
		}
	}
}
