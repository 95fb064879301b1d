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
	c := &pb.Candidate{Table: HeadWithExcerpt(huge, 10, 1000), Statistics: Describe(huge)}
	if size := proto.Size(c); size > 400<<10 {
		t.Errorf("the candidate takes %d bytes", size)
	}
	c.Report = &pb.Report{Chart: "bar", Summary: shownLabel(story), Claim: shownLabel(story)}
	if fault := ReportFault(c); fault != "" || huge.Rows[0].Cells[0].Text != story {
		t.Errorf("the table was changed, or a claim that copies its cell fails: %s", fault)
	}
}

func TestOnlyMeasuresAreAddedUp(t *testing.T) {
	for _, c := range []struct{ low, high, measures, others string }{
		{"1", "4", "count n orders days total_days orders_per_day num number paid amount_paid quantity rating count_id " +
			"?column? sum number_of_orders years avg_rank_count",
			"id customer_id customerId authorid id_shop month order_month quarter dow day_of_week hour rank sales_rank " +
				"row_number dense_rank place zip_code order_number extract date_part месяц код_товара"},
		{"2024", "2026", "revenue orders_per_year sum sales_last_month", "year order_year year_founded год"},
		{"10", "9000", "revenue_last_year sales_this_month", "postal_code"},
		{"1.5", "3", "avg_rank mean_position year", "latitude"},
	} {
		for names, want := range map[string]bool{c.measures: true, c.others: false} {
			for name := range strings.FieldsSeq(names) {
				column := Describe(build(name+":numeric|label:text", c.low+"|a", c.high+"|b")).Columns[0]
				if (column.Sum != "") != want || (column.Mean != "") != want || column.Maximum != c.high {
					t.Errorf("%s from %s to %s is described as %v", name, c.low, c.high, column)
				}
			}
		}
	}
}

func TestRowsAreNamedForWhatTheyAre(t *testing.T) {
	for want, source := range map[string]*pb.Table{
		"sales: sum 14, mean 7, min 5, max 9\nrank: min 1, max 2\nhighest sales: A | 9 | 1\nlowest sales: B | 5 | 2": build(
			"name:text|sales:int4|rank:int8", "A|9|1", "B|5|2"),
		"n: sum 12, mean 4, min 2, max 5\nhighest n (one of 2 tied): B | 5\nlowest n: A | 2": build(
			"name:text|n:int4", "A|2", "B|5", "C|5"),
		"n: sum 4, mean 2, min 2, max 2": build("name:text|n:int4", "A|2", "B|2"),
		"rank: min 1, max 2":             build("name:text|rank:int8", "B|2", "A|1"),
	} {
		if _, got, _ := strings.Cut(StatisticsText(Describe(source)), "\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
