package suite

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// BenchmarkLoad loads 10,000 tasks of about 400 bytes, each with three references.
func BenchmarkLoad(b *testing.B) {
	const tasks = 10_000
	rows := [][]string{{"id", "question", "sql", "db_name", "tags"}}
	for i := range tasks {
		rows = append(rows, []string{
			fmt.Sprint("q", i), fmt.Sprintf("What is the revenue of completed orders above %d in each region, "+
				"with the number of its customers?", i),
			fmt.Sprintf("SELECT {c.region, c.region_id}, sum(o.total) AS revenue, "+
				"count(DISTINCT c.id) AS customers FROM orders o JOIN customers c "+
				"ON c.id = o.customer_id WHERE o.status = 'completed' AND o.total > %d GROUP BY {} ORDER BY revenue "+
				"DESC NULLS LAST", i),
			fmt.Sprint("db", i%10), "medium",
		})
	}
	for _, format := range []string{"csv", "tsv", "xlsx", "json", "jsonl", "yaml"} {
		b.Run(format, func(b *testing.B) {
			text, err := encode(format, rows)
			if err != nil {
				b.Fatal(err)
			}
			path := write(b, "suite."+format, text)
			for b.Loop() {
				if s := mustLoad(b, path, Options{}); len(s.Tasks) != tasks {
					b.Fatalf("%d tasks", len(s.Tasks))
				}
			}
		})
	}
}

func encode(format string, rows [][]string) (string, error) {
	var out strings.Builder
	switch format {
	case "csv", "tsv":
		writer := csv.NewWriter(&out)
		writer.Comma = map[string]rune{"csv": ',', "tsv": '\t'}[format]
		err := writer.WriteAll(rows)
		return out.String(), err
	case "xlsx":
		book := excelize.NewFile()
		for i, row := range rows {
			if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
				return "", err
			}
		}
		err := book.Write(&out)
		return out.String(), err
	}
	var objects []string
	for _, row := range rows[1:] {
		fields := map[string]string{}
		out.WriteString("-\n")
		for i, key := range rows[0] {
			fields[key] = row[i]
			fmt.Fprintf(&out, "  %s: %s\n", key, row[i])
		}
		object, err := json.Marshal(fields)
		if err != nil {
			return "", err
		}
		objects = append(objects, string(object))
	}
	return map[string]string{"yaml": out.String(), "jsonl": strings.Join(objects, "\n"), "json": "[" +
		strings.Join(objects, ",") + "]"}[format], nil
}
