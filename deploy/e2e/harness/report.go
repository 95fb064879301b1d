//go:build unix

package harness

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"testing"
)

// Trials returns the rows of the metrics.csv in a report's folder, each by column name.
func Trials(t testing.TB, out string) []map[string]string {
	t.Helper()
	return Rows(t, filepath.Join(out, "metrics.csv"))
}

// Rows returns the rows of a CSV file, each by column name.
func Rows(t testing.TB, path string) (rows []map[string]string) {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).ReadAll()
	must(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}
