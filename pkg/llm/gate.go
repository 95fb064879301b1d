package llm

import (
	"context"
	"errors"
	"sync"
	"time"
)

type gate struct {
	mu                  sync.Mutex
	until, refusedSince time.Time
}

type ticket struct{ at time.Time }

func newGate() *gate { return &gate{} }

func (g *gate) begin() ticket { return ticket{time.Now()} }

func (g *gate) end(_ ticket, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Refused {
		g.until = time.Now().Add(max(failure.RetryAfter, 200*time.Millisecond))
		if g.refusedSince.IsZero() {
			g.refusedSince = time.Now()
		}
		return
	}
	g.refusedSince = time.Time{}
}

func (g *gate) wait(ctx context.Context) error {
	g.mu.Lock()
	wait := time.Until(g.until)
	g.mu.Unlock()
	if wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (g *gate) refusedFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.refusedSince.IsZero() {
		return 0
	}
	return time.Since(g.refusedSince)
}
