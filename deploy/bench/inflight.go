//go:build linux

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/masbench/masbench/deploy/bench/workload"
)

const (
	slowCall = time.Second
	// judgedInFlight is the size that the targets are about.
	judgedInFlight = 2000
)

// inFlight starts all of a run's trials at once against a slow model.
func (b *bench) inFlight(ctx context.Context) error {
	type row struct {
		*harness
		trials int
	}
	var rows []row
	for _, h := range b.chosen {
		rows = append(rows, row{h, 1000})
	}
	if b.own != nil {
		rows = append(rows, row{b.own, judgedInFlight}, row{b.own, 10_000})
	}
	all, err := b.interleave(len(rows), longRun, func(i int) (sample, error) {
		j := newJob(b.size(rows[i].trials), 0)
		j.concurrency, j.latency = j.trials(), slowCall
		return b.runJob(ctx, rows[i].harness, j)
	})
	if err != nil {
		return err
	}
	ideal := (workload.CallsPerTrial * slowCall).Seconds()
	results := newTable("Harness", "In flight", "Runs", "Seconds", "Times the ideal", "First call to last reply, s",
		"Most calls at once", "Peak MB")
	for i, runs := range all {
		results.add(rows[i].title, runs[0].trials, len(runs), runs.spread(seconds), runs.median(seconds)/ideal,
			runs.median(func(s sample) float64 { return s.traffic.Span.Seconds() }),
			int(runs.median(func(s sample) float64 { return float64(s.traffic.MostAtOnce) })), runs.median(megabytes))
	}
	results.print(fmt.Sprintf("In flight, with calls of %v (ideal: %.0f s)", slowCall, ideal))
	for i, runs := range all {
		if ratio, peak := runs.median(seconds)/ideal, runs.median(megabytes); rows[i].trials == judgedInFlight {
			b.target("2,000 in flight within 1.5x the ideal", ratio <= 1.5, short(ratio)+"x")
			b.target("2,000 in flight under 500 MB", peak < 500, short(peak)+" MB")
		}
	}
	return nil
}
