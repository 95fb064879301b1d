package table

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/proto/pb"
)

func TestStatisticsStaySmallWhateverTheCells(t *testing.T) {
	story := strings.Repeat("é ", 500_000)
	huge := &pb.Table{Columns: []*pb.Column{{Type: "text"}}, Rows: []*pb.Row{{Cells: []*pb.Cell{{Text: story}}}}}
	for range 40 {
		huge.Columns = append(huge.Columns, &pb.Column{Type: "numeric"})
		huge.Rows[0].Cells = append(huge.Rows[0].Cells, &pb.Cell{Text: strings.Repeat("7", 10_000)})
	}
	c := &pb.Candidate{Table: Head(huge, 10, 1000), Statistics: Describe(huge)}
	if size := proto.Size(c); size > 400<<10 {
		t.Errorf("the candidate takes %d bytes", size)
	}
	c.Report = &pb.Report{Chart: "bar", Summary: "A story.", Claim: shownLabel(story)}
	if fault := ReportFault(c); fault != "" || huge.Rows[0].Cells[0].Text != story {
		t.Errorf("the table was changed, or a claim that copies its cell fails: %s", fault)
	}
}
