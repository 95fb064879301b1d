package worker

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/retry"
)

// A span is one call or query. It waits from began, and works from atWork until ended. A zero time has not come yet.
type span struct {
	began, atWork, ended time.Time
	lost                 bool
}

// A clock times work whose calls and queries may overlap.
type clock struct {
	began time.Time
	spans []*span
}

// What a moment on a clock was spent on. Where spans overlap, the earliest in this list counts.
const (
	spentWorking = iota
	spentLost
	spentWaiting
)

// Timed runs work whose working time is the time on the wall, less the stretches in which its calls and queries
// only waited. Its context ends, with a Fault as the cause, when the trial's working time runs out.
// Every call and query must have returned before work does.
func (t *Turn) Timed(ctx context.Context, work func(context.Context) error) error {
	t.mu.Lock()
	t.clock = &clock{began: time.Now()}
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
		spent := t.clock.read(time.Now())
		t.clock = nil
		t.Spend(spent[spentWorking], spent[spentWaiting]+spent[spentLost])
		t.Board.Spending.StalledNanos += int64(spent[spentLost])
	}()
	return work(ctx)
}

// begin opens a span, which waits until it is told otherwise.
func (t *Turn) begin() *span {
	s := &span{began: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clock != nil {
		t.clock.spans = append(t.clock.spans, s)
	}
	return s
}

// setAtWork says since when a span has worked. The zero time says that it is waiting again.
func (t *Turn) setAtWork(s *span, since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.atWork = since
}

// end closes a span of which the last part was work, books it unless a clock will, and returns how long it waited.
func (t *Turn) end(s *span, working time.Duration, lost bool) time.Duration {
	t.mu.Lock()
	s.ended, s.lost = time.Now(), lost
	waiting := max(0, s.ended.Sub(s.began)-working)
	s.atWork = s.began.Add(waiting)
	onClock := t.clock != nil
	if lost && !onClock {
		t.Board.Spending.StalledNanos += int64(working)
		working, waiting = 0, waiting+working
	}
	t.mu.Unlock()
	if !onClock {
		t.Spend(working, waiting)
	}
	return waiting
}

// read divides the time until now. A moment with no span is the role's own work.
func (c *clock) read(now time.Time) (spent [3]time.Duration) {
	type edge struct {
		at         time.Time
		kind, step int
	}
	var edges []edge
	for _, s := range c.spans {
		ended, kind := cmp.Or(s.ended, now), spentWorking
		if s.lost {
			kind = spentLost
		}
		atWork := cmp.Or(s.atWork, ended)
		edges = append(edges, edge{s.began, spentWaiting, 1}, edge{atWork, spentWaiting, -1}, edge{atWork, kind, 1}, edge{ended, kind, -1})
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.at.Compare(b.at) })
	var open [3]int
	last := c.began
	for _, e := range append(edges, edge{at: now}) {
		kind := max(spentWorking, slices.IndexFunc(open[:], func(spans int) bool { return spans > 0 }))
		spent[kind] += e.at.Sub(last)
		open[e.kind] += e.step
		last = e.at
	}
	return spent
}
