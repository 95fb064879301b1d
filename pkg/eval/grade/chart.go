package grade

import "github.com/masbench/masbench/proto/pb"

// chartFits reports whether an answer's kind of chart is what its task asks for. In a task, bar means "not a line".
func chartFits(chart, wanted string) bool {
	return wanted == "" || chart == wanted || wanted == pb.ChartBar && chart != pb.ChartLine
}

// chartPhrase names a kind of chart in a sentence.
func chartPhrase(kind string) string {
	if kind == pb.ChartTable || kind == pb.ChartNumber {
		return "a " + kind
	}
	return "a " + kind + " chart"
}
