package chart

import (
	"fmt"
	"slices"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// fit returns the kind of chart that can show a result: the one asked for, or else another, with a sentence that says
// why. No kind stands for the table alone.
func fit(asked string, result *pb.Table) (kind, why string) {
	rows := table.Count(result)
	switch {
	case asked == "" || asked == pb.ChartTable || len(result.GetRows()) == 0:
		return pb.ChartTable, ""
	case asked == pb.ChartNumber && rows > 1:
		return pb.ChartBar, "Drawn as bars, since one number cannot show several rows."
	case asked != pb.ChartPie:
		return asked, ""
	case rows == 1:
		return pb.ChartNumber, "Drawn as a number, since a pie needs several rows."
	case rows > maxSlices || table.IsHead(result):
		return pb.ChartBar, fmt.Sprintf("Drawn as bars, since a pie has room for %d slices.", maxSlices)
	}
	p, _ := read(result, maxSlices)
	switch {
	case slices.ContainsFunc(p.points, func(p point) bool { return p.value < 0 }):
		return pb.ChartBar, "Drawn as bars, since a pie cannot show a negative value."
	case p.total() == 0:
		return pb.ChartBar, "Drawn as bars, since the values add up to nothing."
	}
	return pb.ChartPie, ""
}
