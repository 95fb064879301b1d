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
func Trials(t testing.TB, out string) (trials []map[string]string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(out, "metrics.csv"))
	must(t, err)
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff")))).ReadAll()
	must(t, err)
	for _, record := range records[1:] {
		trial := map[string]string{}
		for i, name := range records[0] {
			trial[name] = record[i]
		}
		trials = append(trials, trial)
	}
	return trials
}
