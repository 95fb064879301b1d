//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMedianAndPercentile(t *testing.T) {
	var descending []float64
	for n := 200; n > 0; n-- {
		descending = append(descending, float64(n))
	}
	got := []float64{
		median([]float64{7}), median([]float64{9, 1, 2}), median(descending),
		percentile([]float64{7}, 50), percentile([]float64{9, 1, 2}, 50), percentile(descending, 99),
		percentile(descending, 100),
	}
	if want := []float64{7, 2, 100.5, 7, 2, 198, 200}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestShort(t *testing.T) {
	for value, want := range map[float64]string{
		0: "0", 0.01234: "0.012", 0.8512: "0.851", 4: "4.00", 29.04: "29.0", 12345.6: "12346",
	} {
		if got := short(value); got != want {
			t.Errorf("short(%v) = %s, want %s", value, got, want)
		}
	}
}

func TestAJobIsWholeRepeats(t *testing.T) {
	for asked, want := range map[int]int{0: 1, 1: 1, 49: 49, 50: 50, 51: 100, 2000: 2000} {
		if j := newJob(asked, 1); j.trials() != want || j.tasks > suiteTasks {
			t.Errorf("newJob(%d) = %+v, want %d trials", asked, j, want)
		}
	}
}

func TestCPUCoversDescendantsOnly(t *testing.T) {
	var all []process
	for _, line := range []string{
		"10 (bench) S 1 0 0 0 0 0 0 0 0 0 500 500 1 2 20",
		"11 (a) S 1 (name) S 10 0 0 0 0 0 0 0 0 0 4 8 16 32 20",
		"12 (postgres) Z 11 0 0 0 0 0 0 0 0 0 64 0 0 0 20",
		"13 (stranger) R 1 0 0 0 0 0 0 0 0 0 900 900 900 900 20",
		"",
	} {
		if p, ok := parseStat(line); ok {
			all = append(all, p)
		}
	}
	if got := usedBelow(all, 10); len(all) != 4 || got != 127*tick {
		t.Errorf("%d processes used %v, want 4 and %v", len(all), got, 127*tick)
	}
}

func TestInterleaveMakesALongRunOnce(t *testing.T) {
	var order []int
	b := &bench{options: options{runs: 3}}
	all, err := b.interleave(3, time.Second, func(i int) (sample, error) {
		order = append(order, i)
		return sample{wall: time.Duration(i) * time.Second}, nil
	})
	if want := []int{0, 1, 2, 0, 1, 0, 1}; err != nil || !slices.Equal(order, want) || len(all[0]) != 3 ||
		len(all[2]) != 1 {
		t.Errorf("measured %v (%v), want %v", order, err, want)
	}
}

func TestReadWaits(t *testing.T) {
	got, err := readWaits(strings.NewReader(`{"run_id":"trials","run":{"trials":2},"trials":[
		{"history":[{"role":"planner","queue_seconds":0.001},{"role":"critic","queue_seconds":0.002}]},
		{"history":[{"role":"planner","queue_seconds":0.004}]}]}`))
	if err != nil || !slices.Equal(got["planner"], []float64{1, 4}) || !slices.Equal(got[allRoles], []float64{1, 2, 4}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, text := range []string{``, `{}`, `{"trials":[]}`, `{"trials":[{"history":[{"role":"planner","renamed":1}]}]}`} {
		if _, err := readWaits(strings.NewReader(text)); err == nil {
			t.Errorf("%q gave figures", text)
		}
	}
}
