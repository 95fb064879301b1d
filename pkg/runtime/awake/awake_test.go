package awake

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"
)

func TestTheClockStandsStillThroughAFreeze(t *testing.T) {
	start := time.Now()
	c := &clock{last: start}
	for _, step := range []struct{ wall, want time.Duration }{
		{tick, tick}, {time.Second, time.Second}, {2 * time.Minute, time.Second + tick},
		{2*time.Minute + tick, time.Second + 2*tick},
	} {
		if got := c.read(func() time.Time { return start.Add(step.wall) }).Sub(start); got != step.want {
			t.Errorf("after %s on the wall it reads %s, want %s", step.wall, got, step.want)
		}
	}
}

func TestALimitThatGrowsIsWaitedFor(t *testing.T) {
	const grown = 50 * time.Millisecond
	var asked atomic.Int32
	reached, began := errors.New("reached"), Now()
	ctx, stop := WithLimit(t.Context(), func() time.Duration {
		if asked.Add(1) == 1 {
			return time.Millisecond
		}
		return grown
	}, reached)
	defer stop()
	if <-ctx.Done(); !errors.Is(context.Cause(ctx), reached) || Since(began) < grown {
		t.Errorf("it ended after %s with %v", Since(began), context.Cause(ctx))
	}
}
