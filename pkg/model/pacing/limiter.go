// Package pacing learns a provider's rate limit from its refusals, and holds callers to it.
package pacing

import (
	"context"
	"sync"
	"time"
)

const (
	// While every call fails, the pause between tries grows within these bounds.
	minBackoff, maxBackoff = 100 * time.Millisecond, 2 * time.Second
	// claimTimeout is how long a place is kept for a caller that was let through and has not begun.
	claimTimeout = 100 * time.Millisecond
	// forgetAfter is how long the gate remembers a limit that it no longer meets.
	forgetAfter = time.Minute
)

// A Limiter holds back a provider's callers, first come first served. It is open until something is refused.
// From then on it keeps out of each Retry-After, and otherwise lets callers through as its pace allows.
type Limiter struct {
	// head is held by the caller whose turn is next, so only one timer runs however many wait.
	head chan struct{}
	// changed wakes that caller when an attempt ends.
	changed chan struct{}

	mu     sync.Mutex
	limits rateModel
	// waiting counts the callers in wait, claimed those let through, and inFlight those that have begun.
	waiting, claimed, inFlight int
	lastClaim                  time.Time
	pausedUntil                time.Time
	backoff                    time.Duration
	lastLoss, refusedSince     time.Time
}

// A ticket records the circumstances in which an attempt began.
type ticket struct {
	at time.Time
	// level counts the calls in flight, with this one.
	level int
	// highest says that hardly any earlier call of its round had reached that level.
	highest bool
	round   *round
}

func NewLimiter() *Limiter {
	return &Limiter{head: make(chan struct{}, 1), changed: make(chan struct{}, 1), limits: rateModel{round: &round{}}}
}

func (g *Limiter) Wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !g.join() {
		return err
	}
	defer g.leave()
	select {
	case g.head <- struct{}{}:
		defer func() { <-g.head }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for delay := g.claim(); delay > 0; delay = g.claim() {
		select {
		case <-time.After(delay):
		case <-g.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// join adds a caller to the queue, unless the gate is open.
func (g *Limiter) join() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if g.limits.limited() && g.waiting == 0 && g.idle(now) {
		g.limits = rateModel{round: &round{}}
	}
	if !g.limits.limited() && !now.Before(g.pausedUntil) {
		return false
	}
	g.waiting++
	return true
}

func (g *Limiter) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting--
}

// idle reports whether the last failure, and any wait that it asked for, is long past.
func (g *Limiter) idle(now time.Time) bool { return now.Sub(g.pausedUntil) > forgetAfter }

// claim lets the first caller through, or says how long it must wait before it asks again.
func (g *Limiter) claim() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if now.Sub(g.lastClaim) >= claimTimeout {
		g.claimed = 0
	}
	if delay := max(g.pausedUntil.Sub(now), g.limits.next.Sub(now)); delay > 0 {
		return delay
	}
	if g.limits.full(now, g.inFlight+g.claimed) {
		return claimTimeout
	}
	g.limits.admit(now, g.waiting > 1)
	g.claimed++
	g.lastClaim = now
	return 0
}

func (g *Limiter) Begin() ticket {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.claimed = max(g.claimed-1, 0)
	g.inFlight++
	return g.limits.begin(time.Now(), g.inFlight)
}

// An Outcome is how an attempt ended.
type Outcome int

// An attempt is Answered if the provider replied, even with an error of the request's own. A Cancelled one says nothing
// about the provider.
const (
	Answered Outcome = iota
	Refused
	Lost
	Cancelled
)

// End records how an attempt ended, and the wait that the provider asked for, if any.
func (g *Limiter) End(t ticket, result Outcome, retryAfter time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inFlight--
	switch result {
	case Refused:
		g.refused(t, retryAfter)
	case Lost:
		g.lost(t, retryAfter)
	case Answered:
		g.refusedSince, g.backoff = time.Time{}, 0
	}
	select {
	case g.changed <- struct{}{}:
	default:
	}
}

func (g *Limiter) refused(t ticket, retryAfter time.Duration) {
	now := time.Now()
	if g.refusedSince.IsZero() || g.idle(now) {
		g.refusedSince = now
	}
	outage := g.limits.refused(t, now, retryAfter, g.inFlight)
	g.pause(now, max(retryAfter, min(outage/2, maxBackoff)))
}

// lost backs off from a server that fails one call after another, so that a restart does not use up every retry.
func (g *Limiter) lost(t ticket, retryAfter time.Duration) {
	now := time.Now()
	g.refusedSince = time.Time{}
	g.pause(now, retryAfter)
	if !t.at.Before(g.lastLoss) { // calls that were in flight together count once
		g.pause(now, g.backoff)
		g.lastLoss, g.backoff = now, min(max(2*g.backoff, minBackoff), maxBackoff)
	}
}

func (g *Limiter) pause(now time.Time, length time.Duration) {
	if until := now.Add(length); until.After(g.pausedUntil) {
		g.pausedUntil = until
	}
}

func (g *Limiter) RefusedFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if g.refusedSince.IsZero() || g.idle(now) {
		return 0
	}
	return now.Sub(g.refusedSince)
}
