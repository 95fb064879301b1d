package agent

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/retry"
)

// A span is one call or query. It waits from began, and works from atWork until ended. Until it has ended, all of it
// counts as waiting. Its times are on the awake clock.
type span struct{ began, atWork, ended time.Time }

// A clock times work whose calls and queries may overlap.
type clock struct {
	began time.Time
	spans []*span
	// working and waiting are the time before began, whose spans are forgotten.
	working, waiting time.Duration
}

// Timed runs work whose working time is the time on the wall, less the stretches in which its calls and queries
// only waited. Its context ends, with a Fault as the cause, when the trial's working time runs out.
// Every call and query must have returned before work does.
func (t *Turn) Timed(ctx context.Context, work func(context.Context) error) error {
	t.mu.Lock()
	t.clock = &clock{began: awake.Now()}
	t.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		left, err := t.TimeLeft()
		// The floor keeps a trial that waits with little time left from spinning.
		for err == nil && retry.Sleep(ctx, max(left, 10*time.Millisecond)) {
			left, err = t.TimeLeft()
		}
		cancel(err)
	}()
	defer func() {
		cancel(nil)
		<-watched
		working, waiting := t.clock.read(awake.Now())
		t.clock = nil
		t.Spend(working, waiting)
	}()
	return work(ctx)
}

// Wait stops the clock of Timed work until end is called, with the part of that time that counts as work.
func (t *Turn) Wait() (end func(working time.Duration)) {
	s := t.begin()
	return func(working time.Duration) { t.end(s, working, 0) }
}

func (t *Turn) begin() *span {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &span{began: awake.Now()}
	if t.clock != nil {
		t.clock.add(s)
	}
	return s
}

// add forgets the earlier spans if all have ended, so that a read costs no more after thousands of queries.
func (c *clock) add(s *span) {
	if !slices.ContainsFunc(c.spans, func(s *span) bool { return s.ended.IsZero() }) {
		c.working, c.waiting = c.read(s.began)
		c.began, c.spans = s.began, c.spans[:0]
	}
	c.spans = append(c.spans, s)
}

// end closes a span of which the last part was work, books it unless a clock will, and returns how long it waited.
// stalled is the part of that which an outage or a stall took.
func (t *Turn) end(s *span, working, stalled time.Duration) time.Duration {
	t.mu.Lock()
	s.ended = awake.Now()
	working = min(working, s.ended.Sub(s.began))
	waiting := s.ended.Sub(s.began) - working
	s.atWork = s.began.Add(waiting)
	t.Board.Spending.StalledNanos += int64(stalled)
	onClock := t.clock != nil
	t.mu.Unlock()
	if !onClock {
		t.Spend(working, waiting)
	}
	return waiting
}

func (t *Turn) endStalled(s *span) { t.end(s, 0, awake.Since(s.began)) }

// read divides the time until now. A moment is waiting if some span waits and none works.
func (c *clock) read(now time.Time) (working, waiting time.Duration) {
	type edge struct {
		at           time.Time
		waits, works int
	}
	var edges []edge
	for _, s := range c.spans {
		ended := cmp.Or(s.ended, now)
		edges = append(edges, edge{s.began, 1, 0}, edge{cmp.Or(s.atWork, ended), -1, 1}, edge{ended, 0, -1})
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	open := edge{at: c.began}
	for _, e := range edges {
		if open.waits > 0 && open.works == 0 {
			waiting += e.at.Sub(open.at)
		}
		open = edge{e.at, open.waits + e.waits, open.works + e.works}
	}
	return c.working + now.Sub(c.began) - waiting, c.waiting + waiting
}
