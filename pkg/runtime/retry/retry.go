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

// While calls try until it succeeds, fails with an error that is not transient, or ctx ends.
func While(ctx context.Context, transient func(error) bool, try func() error) error {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err == nil || !transient(err) {
			return err
		}
		if !Sleep(ctx, pause) {
			return errors.Join(context.Cause(ctx), err)
		}
	}
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
