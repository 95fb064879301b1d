//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// A measured run is sized to last this long, or so many times its harness's one-trial run if that is longer.
	leastRun, startUpsPerRun = 10 * time.Second, 10
	// sweepRun is the work that each step of a sweep is sized for.
	sweepRun    = 3 * time.Second
	pilotTrials = 200
)

var sweepSteps = []int{8, 32, 128, 512}

// A tuning is what short runs say of a harness.
type tuning struct {
	startUp time.Duration
	// rate is in trials a second at its best concurrency, start-up apart.
	rate  float64
	steps []string
	// job is that of the measured runs, from the first on.
	job job
}

// netRate leaves start-up out. The mock's span bounds it, so that noise in start-up cannot pass for great speed.
func netRate(s sample, startUp time.Duration) float64 {
	return float64(s.trials) / max(s.wall-startUp, s.traffic.Span).Seconds()
}

// tune sets a harness's best concurrency. It goes up the steps until one is clearly slower than the best so far.
func (b *bench) tune(ctx context.Context, h *harness) (t tuning, err error) {
	steps := sweepSteps
	if b.concurrency > 0 {
		steps = []int{b.concurrency}
	}
	one, err := b.runJob(ctx, h, newJob(1, 1))
	if err != nil {
		return t, err
	}
	t.startUp = one.wall
	pilot, err := b.runJob(ctx, h, newJob(b.size(pilotTrials), steps[0]))
	if err != nil {
		return t, err
	}
	trials := int(netRate(pilot, t.startUp) * sweepRun.Seconds())
	for _, concurrency := range steps {
		s, err := b.runJob(ctx, h, newJob(b.size(max(trials, 2*concurrency)), concurrency))
		if err != nil {
			return t, err
		}
		rate := netRate(s, t.startUp)
		t.steps = append(t.steps, fmt.Sprintf("%d: %s", concurrency, short(rate)))
		if rate > t.rate {
			t.rate, h.best = rate, concurrency
		} else if rate < 0.95*t.rate {
			break
		}
	}
	return t, nil
}

// longEnough measures a run in which start-up is small. A sweep underrates a harness whose compiler warms up,
// so a first run that ends too soon only serves to size the others.
func (b *bench) longEnough(ctx context.Context, h *harness, t *tuning) (sample, error) {
	length := max(leastRun, startUpsPerRun*t.startUp)
	if t.job.trials() == 0 {
		sized := func(rate float64) job { return newJob(b.size(int(rate*length.Seconds())), h.best) }
		t.job = sized(t.rate)
		s, err := b.runJob(ctx, h, t.job)
		if err != nil || s.wall >= length*4/5 || b.shrink > 1 {
			return s, err
		}
		t.job = sized(netRate(s, t.startUp))
	}
	return b.runJob(ctx, h, t.job)
}

func (b *bench) throughput(ctx context.Context) error {
	tunings, sweeps := make([]tuning, len(b.chosen)), newTable("Harness", "Trials/s by trials in flight, start-up apart")
	for i, h := range b.chosen {
		var err error
		if tunings[i], err = b.tune(ctx, h); err != nil {
			return err
		}
		sweeps.add(h.title, strings.Join(tunings[i].steps, ", "))
	}
	sweeps.print("Sweep")

	all, err := b.interleave(len(b.chosen), commandTimeout, func(i int) (sample, error) {
		return b.longEnough(ctx, b.chosen[i], &tunings[i])
	})
	if err != nil {
		return err
	}
	results := newTable("Harness", "In flight", "Trials", "Runs", "Trials/s", "CPU ms a trial",
		"Mock's CPU ms a trial", "Peak MB",
		"Start-up's share", "Calls a trial", "Bytes a call")
	for i, runs := range all {
		first := runs[0]
		results.add(b.chosen[i].title, b.chosen[i].best, first.trials, len(runs), runs.spread(perSecond),
			runs.median(cpuMillis),
			runs.median(func(s sample) float64 {
				return 1000 * s.cpu.mock.Seconds() / float64(s.trials)
			}), runs.median(megabytes),
			fmt.Sprintf("%.0f%%", 100*tunings[i].startUp.Seconds()/runs.median(seconds)),
			float64(first.traffic.Calls)/float64(first.trials), first.traffic.RequestBytes/first.traffic.Calls)
	}
	results.print("Throughput")
	b.judgeThroughput(func(i int) float64 { return all[i].median(perSecond) })
	return nil
}

func (b *bench) judgeThroughput(rate func(i int) float64) {
	fastest, words := b.fastestPeer(rate)
	if fastest < 0 {
		return
	}
	for i, h := range b.chosen {
		if ratio := rate(0) / rate(i); h.name == langGraphName {
			b.target("At least 3x LangGraph", ratio >= 3, short(ratio)+"x")
		}
	}
	ratio := rate(0) / rate(fastest)
	b.target("At least 2x "+words, ratio >= 2, short(ratio)+"x "+b.chosen[fastest].title)
}
