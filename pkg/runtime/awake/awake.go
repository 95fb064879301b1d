// Package awake is a clock that stands still while the process does not run, as under SIGSTOP or on a sleeping laptop.
package awake

import (
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/runtime/retry"
)

const (
	tick = 100 * time.Millisecond
	// A gap between two readings that is longer than this is taken for a freeze.
	longestGap = time.Second
)

type clock struct {
	mu     sync.Mutex
	last   time.Time
	frozen time.Duration
}

func (c *clock) read(now func() time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := now()
	if gap := at.Sub(c.last); gap > longestGap {
		c.frozen += gap - tick
	}
	c.last = at
	return at.Add(-c.frozen)
}

var process = sync.OnceValue(func() *clock {
	c := &clock{last: time.Now()}
	go func() {
		for range time.Tick(tick) {
			c.read(time.Now)
		}
	}()
	return c
})

// Now returns the time, less every freeze so far. Compare it only with other results of Now.
func Now() time.Time { return process().read(time.Now) }

// Since returns how long the process has run since a result of Now.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// WithLimit returns a context that ends with a cause once the process has run for limit. limit is asked again whenever
// it seems to be reached, so it may grow.
func WithLimit(ctx context.Context, limit func() time.Duration, cause error) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	began, first := Now(), limit()
	go func() {
		for left := first; left > 0; left = limit() - Since(began) {
			if !retry.Sleep(ctx, left) {
				return
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}
