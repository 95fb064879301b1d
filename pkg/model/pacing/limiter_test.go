package pacing

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A limiter decides on a request that arrives while busy others are served. If it refuses, it gives the true wait.
type limiter func(now time.Time, busy int) (accepted bool, wait time.Duration)

func tokenBucket(rate, burst float64) limiter {
	tokens, last := burst, time.Now()
	return func(now time.Time, _ int) (bool, time.Duration) {
		tokens, last = min(burst, tokens+rate*now.Sub(last).Seconds()), now
		if tokens < 1 {
			return false, time.Duration((1 - tokens) / rate * float64(time.Second))
		}
		tokens--
		return true, 0
	}
}

func fixedWindow(allowed int, length time.Duration) limiter {
	var start time.Time
	used := 0
	return func(now time.Time, _ int) (bool, time.Duration) {
		if current := now.Truncate(length); !current.Equal(start) {
			start, used = current, 0
		}
		used++
		return used <= allowed, start.Add(length).Sub(now)
	}
}

func slidingWindow(allowed int) limiter {
	var taken []time.Time
	return func(now time.Time, _ int) (bool, time.Duration) {
		if len(taken) >= allowed {
			if wait := time.Second - now.Sub(taken[len(taken)-allowed]); wait > 0 {
				return false, wait
			}
		}
		taken = append(taken, now)
		return true, 0
	}
}

func atOnce(allowed int) limiter {
	return func(_ time.Time, busy int) (bool, time.Duration) { return busy < allowed, 50 * time.Millisecond }
}

var retryAfterStyles = map[string]func(time.Duration) time.Duration{
	"none":    func(time.Duration) time.Duration { return 0 },
	"exact":   func(wait time.Duration) time.Duration { return wait },
	"seconds": func(wait time.Duration) time.Duration { return time.Duration(math.Ceil(wait.Seconds())) * time.Second },
}

// A simulation is a provider on a fake clock, and callers that retry through limiters as the runtime does.
type simulation struct {
	limit      limiter
	retryAfter func(time.Duration) time.Duration
	latency    time.Duration
	random     *rand.Rand

	mu             sync.Mutex
	busy, refusals int
	lastAccepted   time.Time
}

func (s *simulation) serve() (Outcome, time.Duration) {
	s.mu.Lock()
	trip := time.Duration(1+s.random.IntN(4)) * time.Millisecond
	work := time.Duration(float64(s.latency) * (0.5 + s.random.Float64()))
	s.mu.Unlock()
	time.Sleep(trip)
	defer time.Sleep(trip)

	s.mu.Lock()
	defer s.mu.Unlock()
	if accepted, wait := s.limit(time.Now(), s.busy); !accepted {
		s.refusals++
		return Refused, s.retryAfter(wait)
	}
	s.busy++
	s.lastAccepted = time.Now()
	s.mu.Unlock()
	time.Sleep(work)
	s.mu.Lock()
	s.busy--
	return Answered, 0
}

// run returns how long the provider took to accept all the calls.
func (s *simulation) run(workers, callers, calls int) time.Duration {
	limiters := make([]*Limiter, workers)
	for i := range limiters {
		limiters[i] = NewLimiter()
	}
	start := time.Now()
	var made atomic.Int64
	var group sync.WaitGroup
	for i := range callers {
		l := limiters[i%workers]
		group.Go(func() {
			for made.Add(1) <= int64(calls) {
				for result := Refused; result != Answered; {
					_ = l.Wait(context.Background())
					t := l.Begin()
					var retryAfter time.Duration
					result, retryAfter = s.serve()
					l.End(t, result, retryAfter)
				}
			}
		})
	}
	group.Wait()
	return s.lastAccepted.Sub(start)
}

func newSimulation(limit limiter, style string, latency time.Duration, seed uint64) *simulation {
	return &simulation{
		limit: limit, retryAfter: retryAfterStyles[style], latency: latency, random: rand.New(rand.NewPCG(seed, 1)),
	}
}

func TestLimiterReachesTheAllowedRate(t *testing.T) {
	const rate, calls = 20, 1200 // about what 500 trials make
	const ms = time.Millisecond
	limits := []struct {
		name      string
		limit     func() limiter
		latencies []time.Duration
	}{
		{"bucket of 20", func() limiter { return tokenBucket(rate, 20) }, []time.Duration{ms, 200 * ms, 3000 * ms}},
		{"bucket of 5", func() limiter { return tokenBucket(rate, 5) }, []time.Duration{ms, 200 * ms, 3000 * ms}},
		{"bucket of 2", func() limiter { return tokenBucket(rate, 2) }, []time.Duration{ms, 200 * ms, 3000 * ms}},
		{"fixed window", func() limiter { return fixedWindow(rate, time.Second) }, []time.Duration{ms, 200 * ms, 3000 * ms}},
		{"sliding window", func() limiter { return slidingWindow(rate) }, []time.Duration{ms, 200 * ms, 3000 * ms}},
		{"2 at once", func() limiter { return atOnce(2) }, []time.Duration{100 * ms}},
		{"10 at once", func() limiter { return atOnce(10) }, []time.Duration{500 * ms}},
		{"60 at once", func() limiter { return atOnce(60) }, []time.Duration{3000 * ms}},
	}
	for _, limit := range limits {
		for _, style := range []string{"none", "exact", "seconds"} {
			for _, latency := range limit.latencies {
				t.Run(fmt.Sprintf("%s/%s/%v", limit.name, style, latency), func(t *testing.T) {
					lowest, refusals := math.Inf(1), 0
					for seed := range uint64(3) {
						synctest.Test(t, func(*testing.T) {
							time.Sleep(time.Duration(seed) * 370 * ms) // start at another point of a window
							s := newSimulation(limit.limit(), style, latency, seed)
							lowest = min(lowest, calls/s.run(1, 300, calls).Seconds()/rate)
							refusals = max(refusals, s.refusals)
						})
					}
					t.Logf("%.0f%% of the rate, %d refusals", 100*lowest, refusals)
					if lowest < 0.8 {
						t.Errorf("reached %.0f%% of the rate", 100*lowest)
					}
					if refusals > 300+calls/2 {
						t.Errorf("%d refusals for %d calls", refusals, calls)
					}
				})
			}
		}
	}
}

func TestLimitersOfSeveralWorkersShareALimit(t *testing.T) {
	for style := range retryAfterStyles {
		synctest.Test(t, func(t *testing.T) {
			s := newSimulation(tokenBucket(20, 20), style, 200*time.Millisecond, 1)
			if share := 1200 / s.run(4, 300, 1200).Seconds() / 20; share < 0.85 {
				t.Errorf("%s: reached %.0f%% of the rate", style, 100*share)
			}
		})
	}
}

func TestLimiterUnderOtherLimits(t *testing.T) {
	after := func(delay time.Duration, first, then limiter) limiter {
		change := time.Now().Add(delay)
		return func(now time.Time, busy int) (bool, time.Duration) {
			if now.Before(change) {
				return first(now, busy)
			}
			return then(now, busy)
		}
	}
	oneIn := func(n int) limiter {
		count := 0
		return func(time.Time, int) (bool, time.Duration) { count++; return count%n != 0, 0 }
	}
	for name, c := range map[string]struct {
		limit           func() limiter
		style           string
		calls, refusals int
		within          time.Duration
	}{
		"none at all": {func() limiter { return atOnce(1000) }, "none", 300, 0, 5 * time.Millisecond},
		"by the minute": {func() limiter {
			return fixedWindow(100, time.Minute)
		}, "seconds", 1000, 250, 9*time.Minute + 20*time.Second},
		"minute, no header": {func() limiter {
			return fixedWindow(100, time.Minute)
		}, "none", 1000, 1100, 9*time.Minute + 20*time.Second},
		"very slow": {func() limiter { return tokenBucket(0.1, 1) }, "seconds", 20, 60, 220 * time.Second},
		"very fast": {func() limiter { return tokenBucket(500, 100) }, "none", 10000, 2500, 23 * time.Second},
		"raised": {func() limiter {
			return after(10*time.Second, tokenBucket(20, 5), atOnce(1000))
		}, "seconds", 8000, 310, 130 * time.Second},
		"random refusals": {func() limiter { return oneIn(20) }, "none", 3000, 160, 12 * time.Second},
		"down for a minute": {func() limiter {
			return after(time.Minute, atOnce(0), atOnce(1000))
		}, "none", 600, 380, 68 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSimulation(c.limit(), c.style, 200*time.Millisecond, 1)
			if took := s.run(1, 300, c.calls); took > c.within || s.refusals > c.refusals {
				t.Errorf("%s: took %v with %d refusals", name, took, s.refusals)
			}
		})
	}
}

func TestLimiterHonoursRetryAfterAndLetsNoHerdThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := NewLimiter(), time.Now()
		l.End(l.Begin(), Refused, 7*time.Second)
		ctx, cancel := context.WithCancel(t.Context())
		var passed atomic.Int32
		var group sync.WaitGroup
		for range 100 {
			group.Go(func() {
				if l.Wait(ctx) == nil {
					passed.Add(1)
				}
			})
		}
		time.Sleep(7*time.Second - time.Millisecond)
		if passed.Load() != 0 || l.RefusedFor() != time.Since(start) {
			t.Errorf("%d passed early; refused for %v", passed.Load(), l.RefusedFor())
		}
		time.Sleep(100 * time.Millisecond)
		cancel()
		if group.Wait(); passed.Load() != 1 {
			t.Errorf("%d passed at once", passed.Load())
		}

		l.End(l.Begin(), Answered, 0)
		if l.RefusedFor() != 0 {
			t.Error("an answer ends the refusals")
		}
		l.End(l.Begin(), Refused, 0)
		time.Sleep(2 * forgetAfter)
		if l.RefusedFor() != 0 || l.join() {
			t.Error("a refusal long past still counts")
		}
	})
}

func TestLimiterBacksOffFromRepeatedLosses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := NewLimiter(), time.Now()
		for range 4 {
			_ = l.Wait(t.Context())
			l.End(l.Begin(), Lost, 0)
		}
		if took := time.Since(start); took != 3*minBackoff || l.RefusedFor() != 0 {
			t.Errorf("took %v", took)
		}
	})
}
