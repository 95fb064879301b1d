// Package retry waits out faults of the servers that masbench itself depends on.
package retry

import (
	"context"
	"errors"
	"time"
)

const (
	firstPause   = 20 * time.Millisecond
	longestPause = time.Second
)

// While calls try until it succeeds, fails with an error that passing rejects, or ctx ends.
func While(ctx context.Context, passing func(error) bool, try func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err == nil || !passing(err) {
			return err
		}
		if !Sleep(ctx, pause) {
			return errors.Join(context.Cause(ctx), err)
		}
	}
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
