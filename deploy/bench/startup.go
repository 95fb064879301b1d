//go:build linux

package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// demoSuccesses is what the demo's script leads to.
const demoSuccesses = 16

// startUp compares each harness's run of one trial with masbench's whole demo.
func (b *bench) startUp(ctx context.Context) error {
	var titles []string
	for _, h := range b.chosen {
		titles = append(titles, h.title+", one trial")
	}
	first, warm := len(titles), len(titles)+1
	if b.own != nil {
		titles = append(titles, "masbench, the demo, first start", "masbench, the demo, state folder in place")
	}
	firstDir := filepath.Join(b.work, "demo-first")
	all, err := b.interleave(len(titles), longRun, func(i int) (sample, error) {
		switch i {
		case first:
			return b.demo(ctx, firstDir, "")
		case warm:
			return b.demo(ctx, filepath.Join(b.work, "demo"), filepath.Join(firstDir, stateDir))
		}
		return b.runJob(ctx, b.chosen[i], newJob(1, 1))
	})
	if err != nil {
		return err
	}
	results := newTable("Run", "Runs", "Seconds", "Peak MB")
	for i, runs := range all {
		results.add(titles[i], len(runs), runs.spread(seconds), runs.median(megabytes))
	}
	results.print("Start-up")
	if fastest, words := b.fastestPeer(func(i int) float64 { return -all[i].median(seconds) }); fastest >= 0 {
		ratio := all[warm].median(seconds) / all[fastest].median(seconds)
		b.target("The demo in under half the time of one trial by "+words, ratio < 0.5,
			short(ratio)+"x "+b.chosen[fastest].title)
	}
	return nil
}

func (b *bench) demo(ctx context.Context, dir, state string) (sample, error) {
	if err := b.resetDir(ctx, dir, state); err != nil {
		return sample{}, err
	}
	s, err := b.measure(ctx, dir, nil, []string{b.masbench, "run", "--state", stateDir, "--out", outDir})
	if err != nil {
		return s, err
	}
	return s, expectSuccesses(filepath.Join(dir, outDir), demoSuccesses)
}

func expectSuccesses(out string, want int) error {
	right, err := countSuccesses(out)
	if err == nil && right != want {
		err = fmt.Errorf("%s has %d right trials, not %d", out, right, want)
	}
	return err
}
