package pacing

import (
	"math"
	"time"
)

const (
	// minRate is the lowest rate, in calls a second. Lower limits are met by Retry-After and the limiter's backoff.
	minRate = 4.0
	// Refusals with no Retry-After cost little, so the rate is set to this multiple of what the last second accepted.
	overshoot = 1.1
	// A Retry-After stops every caller, so after one the rate is held margin below the one that was refused.
	// That one is tried again after holdPauses times the Retry-After.
	margin, holdPauses = 0.07, 25
	minHold, maxHold   = time.Second / 2, 30 * time.Second
	// timerSlack lets a high rate make up for timers that fire late.
	timerSlack = 2 * time.Millisecond
)

// A rateModel learns what a provider allows: a rate of calls, a number of calls at once, or both.
type rateModel struct {
	// rate is in calls a second, and 0 until the first refusal. next is when it allows another call.
	rate float64
	next time.Time
	// The rate gains one with each call, which nearly triples it each second, unless it is held at a base.
	// Then it rises with the time that callers have queued: slowly until that reaches hold, and fast after.
	base         float64
	queued, hold time.Duration

	// window limits the calls in flight, or is 0. It begins to widen at windowUntil.
	window      int
	windowUntil time.Time

	round    *round
	accepted lastSecond
}

func (p *rateModel) limited() bool { return p.rate > 0 }

func (p *rateModel) full(now time.Time, inFlight int) bool {
	if p.window == 0 {
		return false
	}
	past := max(10*float64(now.Sub(p.windowUntil))/float64(p.hold), 0)
	return float64(inFlight) >= float64(p.window)+past*past
}

// admit records that a caller was let through, and sets when the next may be. The rate rises only while it delays
// callers, or it would drift far above anything tried.
func (p *rateModel) admit(now time.Time, othersWait bool) {
	if !p.limited() {
		return
	}
	interval := time.Duration(float64(time.Second) / p.rate)
	late := now.Sub(p.next)
	p.next = now.Add(interval - min(late, timerSlack))
	if late > interval+timerSlack || late > timerSlack && !othersWait {
		return
	}
	p.rate++
	if p.base > 0 {
		p.queued += interval
		p.rate = min(p.rate, p.base*(1+margin*math.Pow(float64(p.queued)/float64(p.hold), 3)))
	}
}

func (p *rateModel) begin(now time.Time, level int) Ticket {
	p.accepted.add(now, 1)
	return Ticket{at: now, level: level, atPeak: p.round.start(level), round: p.round}
}

// refused sets the rate and the window from the refused call's round. others are the calls still in flight.
// It returns how long the provider has been out of service, if it is.
func (p *rateModel) refused(t Ticket, now time.Time, retryAfter time.Duration, others int) (outage time.Duration) {
	r := t.round
	p.accepted.add(t.at, -1)
	if r == p.round {
		p.round = r.end(now, p)
	}
	r.refuse(t, others)
	if r.next != p.round {
		return 0 // a later round has already set the limits
	}

	recent := p.accepted.count(r.ended)
	p.hold = min(max(holdPauses*retryAfter, minHold), maxHold)
	p.base, p.queued, p.window = 0, 0, 0
	switch {
	case r.rate == 0:
		p.rate = recent
	case r.metWindow():
		p.rate, p.window, p.windowUntil = r.rate, r.lowest.level-1, now.Add(p.hold)
	case retryAfter == 0:
		p.rate = overshoot * recent
	case r.accepted() == 0: // which says nothing of the rate
		p.rate = r.rate
		if r.held {
			p.base = r.rate
		}
	default:
		p.rate = r.safeRate(recent)
		p.base = max(p.rate, minRate)
	}
	p.rate = max(p.rate, minRate)
	// A second with nothing accepted is usual under a limit that counts by the second.
	return max(now.Sub(r.next.noneAcceptedSince)-time.Second, 0)
}

// lastSecond counts events in the last second, by twentieths.
type lastSecond [20]struct {
	tick  int64
	count int
}

func (s *lastSecond) tick(at time.Time) int64 {
	return at.UnixNano() / (int64(time.Second) / int64(len(s)))
}

func (s *lastSecond) add(at time.Time, count int) {
	tick := s.tick(at)
	slot := &s[tick%int64(len(s))]
	if slot.tick != tick && count > 0 {
		slot.tick, slot.count = tick, 0
	}
	if slot.tick == tick {
		slot.count += count
	}
}

func (s *lastSecond) count(now time.Time) float64 {
	total := 0
	for _, slot := range s {
		if slot.tick > s.tick(now)-int64(len(s)) {
			total += slot.count
		}
	}
	return float64(total)
}
