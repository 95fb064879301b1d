//go:build unix

package e2e

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/masbench/masbench/deploy/e2e/harness"
)

// trial is a row of metrics.csv.
type trial map[string]string

func readTrials(t *testing.T, folder ...string) (trials []trial) {
	t.Helper()
	for _, row := range harness.Trials(t, filepath.Join(folder...)) {
		trials = append(trials, row)
	}
	return trials
}

func (r trial) is(column string) bool { return r[column] == "true" }

func (r trial) calls() int {
	n, _ := strconv.Atoi(r["calls"]) // An empty cell is no call.
	return n
}

type tally struct{ trials, first, final, calls, incomplete int }

func tallies(trials []trial) map[string]tally {
	one := map[bool]int{true: 1}
	byVariant := map[string]tally{}
	for _, r := range trials {
		sum := byVariant[r["variant"]]
		byVariant[r["variant"]] = tally{
			sum.trials + 1, sum.first + one[r.is("first_success")], sum.final + one[r.is("final_success")],
			sum.calls + r.calls(), sum.incomplete + one[!r.is("usage_complete")],
		}
	}
	return byVariant
}

var demoTable = map[string]tally{
	"workflow": {trials: 6, first: 5, final: 5},
	"single":   {trials: 6, first: 4, final: 5, calls: 13},
	"mas":      {trials: 6, first: 4, final: 6, calls: 30},
}

// wantDemo checks a report against one variant's line of the demo's table.
func wantDemo(t *testing.T, trials []trial, variant string, repeats, incomplete int) {
	t.Helper()
	once := demoTable[variant]
	want := tally{once.trials * repeats, once.first * repeats, once.final * repeats, once.calls * repeats, incomplete}
	equalMaps(t, "the table", tallies(trials), map[string]tally{variant: want})
}
