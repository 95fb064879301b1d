package agent

import (
	"encoding/json"
	"strings"

	"github.com/masbench/masbench/pkg/eval/table"
	"github.com/masbench/masbench/proto/pb"
)

// Result returns the answer's query and its Rows, for a role that reports on it or checks it.
func (t *Turn) Result() string {
	answer := t.Board.GetAnswer()
	return Sections("Query", answer.GetSql()) + Rows(answer.GetTable(), answer.GetStatistics())
}

// Rows returns the start and the end of a table, and its statistics where there is more than one row to sum up.
func Rows(result *pb.Table, statistics *pb.Statistics) string {
	shown := Sections("Rows", table.Text(result, table.ShownRows))
	if table.Count(result) > 1 {
		shown += Sections("Statistics", table.StatisticsText(statistics))
	}
	return shown
}

// AsReply returns a value that holds only text as the JSON that a model would write.
func AsReply(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Text always encodes.
	return strings.TrimSpace(out.String())
}

// Sections writes pairs of a title and a text as part of a prompt, leaving out each pair whose text is empty.
func Sections(pairs ...string) string {
	var out strings.Builder
	for i := 0; i+1 < len(pairs); i += 2 {
		text := strings.TrimSpace(pairs[i+1])
		if text == "" {
			continue
		}
		separator := ": "
		if strings.Contains(text, "\n") {
			separator = ":\n"
		}
		out.WriteString(pairs[i] + separator + text + "\n")
	}
	return out.String()
}
