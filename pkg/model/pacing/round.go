package pacing

import (
	"math"
	"time"
)

// A round is the calls that began between one refusal and the next. Its refusals count as one event, since its
// calls were all sent under the same limits. A call counts as accepted until it is refused, since refusals come at
// once and an answer may take a minute.
type round struct {
	began, ended     time.Time
	started, refused int
	// peak is the most calls that were in flight, and atPeak how often.
	peak, atPeak int
	// lowest is the refused call that had the fewest others in flight, and lowestBefore that level in the round before.
	lowest       Ticket
	lowestBefore int
	// noneAcceptedSince is the end of the last round in which a call was accepted.
	noneAcceptedSince time.Time

	// The limits when the round ended.
	rate   float64
	held   bool
	window int

	next *round
}

func (r *round) accepted() int { return r.started - r.refused }

// start counts a call, and reports whether it is among the first few at the round's peak level. A few may pass at a
// level that is too high, because a call stays in flight here a little longer than at the provider.
func (r *round) start(level int) bool {
	r.started++
	if level > r.peak {
		r.peak, r.atPeak = level, 0
	}
	if level == r.peak {
		r.atPeak++
	}
	return level == r.peak && r.atPeak <= 4
}

// end closes the round at its first refusal, and returns the next.
func (r *round) end(now time.Time, p *rateModel) *round {
	r.ended, r.rate, r.held, r.window = now, p.rate, p.base > 0, p.window
	r.next = &round{began: now}
	return r.next
}

// refuse records a refusal, and updates what the next round knows of this one.
func (r *round) refuse(t Ticket, others int) {
	r.refused++
	if r.rate == 0 {
		t.level = others + 1 // unpaced calls overtake one another, so their levels at the start mean little
	}
	if r.refused == 1 || t.level < r.lowest.level {
		r.lowest = Ticket{level: t.level, atPeak: t.atPeak}
	}
	r.next.lowestBefore, r.next.noneAcceptedSince = r.lowest.level, r.ended
	if r.accepted() == 0 && !r.noneAcceptedSince.IsZero() {
		r.next.noneAcceptedSince = r.noneAcceptedSince
	}
}

// metWindow reports whether the limit is on calls at once: twice running, refusals began on reaching the same level.
func (r *round) metWindow() bool {
	level := r.lowest.level
	return level > 1 && r.lowest.atPeak && (level == r.lowestBefore || r.window > 0 && level > r.window)
}

// safeRate guesses a rate just below the limit that the round ran into. recent is what the last second accepted.
func (r *round) safeRate(recent float64) float64 {
	if !r.held { // a rising rate is well past the limit by the time that it is refused
		return min(r.rate, max(recent, r.rate/2)) * (1 - margin)
	}
	// The limit lies between the rate and what was accepted over the whole round, including its opening pause.
	between := math.Sqrt(r.rate * float64(r.accepted()) / max(r.ended.Sub(r.began), time.Millisecond).Seconds())
	return min(max(between, r.rate*(1-3*margin)), r.rate*(1-margin))
}
