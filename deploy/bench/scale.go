//go:build linux

package main

import (
	"cmp"
	"context"
	"time"
)

// usualConcurrency is used where no sweep has been made.
const usualConcurrency = 128

// scale compares a run with one of ten times its size.
func (b *bench) scale(ctx context.Context) error {
	if b.own == nil {
		return nil
	}
	sizes, concurrency := []int{10_000, 100_000}, cmp.Or(b.concurrency, b.own.best, usualConcurrency)
	all, err := b.interleave(len(sizes), time.Minute, func(i int) (sample, error) {
		return b.runJob(ctx, b.own, newJob(b.size(sizes[i]), concurrency))
	})
	if err != nil {
		return err
	}
	results := newTable("Trials", "In flight", "Runs", "Seconds", "Before and after the calls, s",
		"CPU ms a trial", "Peak MB")
	for _, runs := range all {
		results.add(runs[0].trials, concurrency, len(runs), runs.spread(seconds),
			runs.median(func(s sample) float64 {
				return (s.wall - s.traffic.Span).Seconds()
			}), runs.median(cpuMillis), runs.spread(megabytes))
	}
	results.print("Scale")
	longer, larger := all[1].median(seconds)/all[0].median(seconds), all[1].median(megabytes)/all[0].median(megabytes)
	b.target("Ten times the trials in at most 11x the time", longer <= 11, short(longer)+"x")
	b.target("Ten times the trials in at most 1.5x the memory", larger <= 1.5, short(larger)+"x")
	return nil
}
