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
	// forgetAfter is how long the limiter remembers a limit that it no longer meets.
	forgetAfter = time.Minute
)

// A Limiter delays calls to one provider. It delays nothing until a call fails. From then on it waits out each
// Retry-After, and admits callers in order at the rate and concurrency that it has learned.
// For each attempt call Wait, Begin and End. It is safe for concurrent use.
type Limiter struct {
	// head is held by the caller whose turn is next, so only one timer runs however many wait.
	head chan struct{}
	// changed wakes that caller when an attempt ends.
	changed chan struct{}

	mu     sync.Mutex
	limits rateModel
	// waiting counts the callers in Wait, claimed those let through, and inFlight those that have begun.
	waiting, claimed, inFlight int
	lastClaim                  time.Time
	pausedUntil                time.Time
	backoff                    time.Duration
	lastLoss, refusedSince     time.Time
}

// A Ticket records the circumstances in which an attempt began.
type Ticket struct {
	at time.Time
	// level counts the calls in flight, with this one.
	level int
	// atPeak says that the call was among the first few of its round to reach that level.
	atPeak bool
	round  *round
}

// NewLimiter returns a limiter that knows of no limit yet.
func NewLimiter() *Limiter {
	return &Limiter{head: make(chan struct{}, 1), changed: make(chan struct{}, 1), limits: rateModel{round: &round{}}}
}

// Wait blocks until the caller may make an attempt. Its only error is the context's.
func (l *Limiter) Wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !l.join() {
		return err
	}
	defer l.leave()
	select {
	case l.head <- struct{}{}:
		defer func() { <-l.head }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for delay := l.claim(); delay > 0; delay = l.claim() {
		select {
		case <-time.After(delay):
		case <-l.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// join adds a caller to the queue, or reports false if nothing is being delayed.
func (l *Limiter) join() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.limits.limited() && l.waiting == 0 && l.idle(now) {
		l.limits = rateModel{round: &round{}}
	}
	if !l.limits.limited() && !now.Before(l.pausedUntil) {
		return false
	}
	l.waiting++
	return true
}

func (l *Limiter) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting--
}

// idle reports whether the last failure, and any wait that it asked for, is long past.
func (l *Limiter) idle(now time.Time) bool { return now.Sub(l.pausedUntil) > forgetAfter }

// claim lets the first caller through, or says how long it must wait before it asks again.
func (l *Limiter) claim() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Sub(l.lastClaim) >= claimTimeout {
		l.claimed = 0
	}
	if delay := max(l.pausedUntil.Sub(now), l.limits.next.Sub(now)); delay > 0 {
		return delay
	}
	if l.limits.full(now, l.inFlight+l.claimed) {
		return claimTimeout
	}
	l.limits.admit(now, l.waiting > 1)
	l.claimed++
	l.lastClaim = now
	return 0
}

// Begin records that an attempt is being sent. Pass the ticket to End.
func (l *Limiter) Begin() Ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.claimed = max(l.claimed-1, 0)
	l.inFlight++
	return l.limits.begin(time.Now(), l.inFlight)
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
func (l *Limiter) End(t Ticket, result Outcome, retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	switch result {
	case Refused:
		l.refused(t, retryAfter)
	case Lost:
		l.lost(t, retryAfter)
	case Answered:
		l.refusedSince, l.backoff = time.Time{}, 0
	}
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *Limiter) refused(t Ticket, retryAfter time.Duration) {
	now := time.Now()
	if l.refusedSince.IsZero() || l.idle(now) {
		l.refusedSince = now
	}
	outage := l.limits.refused(t, now, retryAfter, l.inFlight)
	l.pause(now, max(retryAfter, min(outage/2, maxBackoff)))
}

// lost backs off from a server that fails one call after another, so that a restart does not use up every retry.
func (l *Limiter) lost(t Ticket, retryAfter time.Duration) {
	now := time.Now()
	l.refusedSince = time.Time{}
	l.pause(now, retryAfter)
	if !t.at.Before(l.lastLoss) { // calls that were in flight together count once
		l.pause(now, l.backoff)
		l.lastLoss, l.backoff = now, min(max(2*l.backoff, minBackoff), maxBackoff)
	}
}

func (l *Limiter) pause(now time.Time, length time.Duration) {
	if until := now.Add(length); until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

// RefusedFor returns how long the provider has refused every attempt, or 0.
func (l *Limiter) RefusedFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.refusedSince.IsZero() || l.idle(now) {
		return 0
	}
	return now.Sub(l.refusedSince)
}
