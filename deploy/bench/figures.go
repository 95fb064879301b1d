//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// samples are the runs of one thing.
type samples []sample

func (all samples) each(figure func(sample) float64) []float64 {
	values := make([]float64, len(all))
	for i, s := range all {
		values[i] = figure(s)
	}
	return values
}

func (all samples) median(figure func(sample) float64) float64 { return median(all.each(figure)) }

// spread gives a figure's median, and its range if there are several runs.
func (all samples) spread(figure func(sample) float64) string {
	values := all.each(figure)
	if len(values) == 1 {
		return short(values[0])
	}
	return fmt.Sprintf("%s (%s to %s)", short(median(values)), short(slices.Min(values)), short(slices.Max(values)))
}

func seconds(s sample) float64   { return s.wall.Seconds() }
func megabytes(s sample) float64 { return float64(s.peakBytes) / 1e6 }
func perSecond(s sample) float64 { return float64(s.trials) / s.wall.Seconds() }
func cpuMillis(s sample) float64 { return 1000 * s.cpu.rest.Seconds() / float64(s.trials) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentile returns the least value that so many in a hundred do not exceed.
func percentile(values []float64, percent int) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)*percent+99)/100-1]
}

// short writes a number to three digits, or whole if it has more.
func short(value float64) string {
	decimals := 0
	if value > 0 {
		decimals = min(max(2-int(math.Floor(math.Log10(value))), 0), 3)
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// A table is printed as Markdown. Its first row is the header.
type table [][]string

func newTable(header ...string) *table { return &table{header} }

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if value, ok := cell.(float64); ok {
			cell = short(value)
		}
		row[i] = fmt.Sprint(cell)
	}
	*t = append(*t, row)
}

func (t *table) print(title string) {
	fmt.Printf("\n## %s\n\n", title)
	for i, row := range *t {
		fmt.Println("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			fmt.Println("|---" + strings.Repeat("|--:", len(row)-1) + "|")
		}
	}
	fmt.Println()
}

// target prints a verdict, with the figure that it rests on.
func (b *bench) target(goal string, met bool, figure string) {
	verdict := "missed"
	switch {
	case b.shrink > 1:
		verdict = "not judged at this size"
	case met:
		verdict = "met"
	}
	fmt.Printf("- %s: **%s** (%s)\n", goal, verdict, figure)
}

// fastestPeer returns the index in chosen of the peer with the highest score, or -1 if there is nothing to compare.
// The words that it returns say if some peers were left out.
func (b *bench) fastestPeer(score func(i int) float64) (best int, words string) {
	if b.own == nil || len(b.chosen) == 1 {
		return -1, ""
	}
	best = 1
	for i := 2; i < len(b.chosen); i++ {
		if score(i) > score(best) {
			best = i
		}
	}
	if len(b.chosen) <= len(b.peers()) {
		return best, "the fastest of the chosen peers"
	}
	return best, "the fastest peer"
}
