package scheduler

import (
	"cmp"
	"slices"
	"time"

	"github.com/masbench/masbench/pkg/model/endpoints"
	"github.com/masbench/masbench/proto/pb"
)

const (
	firstWindow = 8
	// The ceiling when --concurrency is not given.
	widestWindow = 1024
	// Trials that one round observes, at the least.
	shortestRound = 4

	// A server only queues when its calls take this many times as long as at their best,
	slowdown = 1.8
	// and the difference is more than the harness's own load could explain.
	noticeable = 100 * time.Millisecond
	// Trials that wait this long in masbench's own queues hold up other runs.
	longWait = 2 * time.Second
)

// window is the number of a run's trials that may be in flight. It judges a round of trials at a time:
// it doubles while they hardly wait, holds once they wait as long as they work, and shrinks when they
// meet a rate limit, a long queue, or a server whose calls slow down under load.
type window struct {
	run           *pb.Run
	size, ceiling int
	// knee is the size past which the server was seen to queue. Growth beyond it is cautious.
	knee int

	round pb.EndedTrial
	seen  int
	// stale is how many trials that were admitted before the window shrank are still to end.
	stale int
	// paces are kept apart, since a round with more calls to a slow model shows no queue.
	paces map[*pb.Model]*pace

	// mayQueue is set if a model's server may queue calls. nearLimit is set once a trial has used a quarter of its time.
	mayQueue, nearLimit bool
}

// pace is one model's call time for each unit of work.
type pace struct {
	// calls are those that have not been judged yet.
	calls *pb.CallTotals
	// best is the lowest pace of any round. shrunkAt is that of the last round, if it shrank the window.
	best, shrunkAt float64
}

func newWindow(run *pb.Run) *window {
	w := &window{run: run, ceiling: widestWindow, paces: map[*pb.Model]*pace{}}
	if chosen := int(run.GetConcurrency()); chosen > 0 {
		w.size, w.ceiling, w.knee = chosen, chosen, chosen
		return w
	}
	for _, model := range run.GetModels() {
		if parallel := int(model.GetWire().GetParallelCalls()); parallel > 0 {
			w.ceiling = min(w.ceiling, parallel)
		}
	}
	w.size, w.knee = min(firstWindow, w.ceiling), w.ceiling
	if slices.ContainsFunc(run.GetModels(), mayQueue) {
		// Only trials that run alone show the server's speed without a queue.
		w.size, w.mayQueue = 1, true
	}
	return w
}

// mayQueue reports whether a model's server may work on one call at a time, slowly enough for that to matter.
// Time in its queue would be charged to trials as working time.
func mayQueue(model *pb.Model) bool {
	wire := model.GetWire()
	slow := func(call *pb.Exchange) bool { return time.Duration(call.GetWorkingNanos()) > noticeable }
	return endpoints.SelfHosted(wire) && !wire.GetScripted() && slices.ContainsFunc(wire.GetProbe(), slow)
}

func (w *window) observe(trial *pb.EndedTrial) {
	variant := w.run.GetVariants()[trial.GetVariant()]
	w.nearLimit = w.nearLimit || trial.GetWorkingNanos() > variant.GetLimits().GetMaxWorkingNanos()/4
	if w.stale > 0 {
		w.stale--
		return
	}
	for role, calls := range trial.GetCalls() {
		model := w.run.ModelFor(variant, role)
		w.paces[model] = cmp.Or(w.paces[model], &pace{})
		w.paces[model].calls = w.paces[model].calls.Plus(calls)
	}
	r := &w.round
	r.WorkingNanos += trial.GetWorkingNanos()
	r.WaitingNanos += trial.GetWaitingNanos()
	r.Refusals += trial.GetRefusals()
	if w.seen++; w.seen < max(w.size, shortestRound) {
		return
	}
	size := min(max(w.nextSize(), 1), w.ceiling)
	if w.mayQueue && w.nearLimit {
		// Growth can double a trial's time on a server that queues, and longer trials may be yet to come.
		size = min(size, w.size)
	}
	if size < w.size {
		w.stale = w.size
	}
	w.size, w.seen = size, 0
	r.Reset()
}

func (w *window) nextSize() int {
	var slowed float64
	for _, p := range w.paces {
		slowed = max(slowed, w.slowed(p))
	}
	if slowed > 0 {
		w.knee = max(1, int(float64(w.size)/slowed))
		return w.knee
	}
	working := time.Duration(w.round.GetWorkingNanos() / int64(w.seen))
	waiting := time.Duration(w.round.GetWaitingNanos() / int64(w.seen))
	// Twice the trials that were working keeps the bottleneck busy, with a short queue before it.
	enough := 1 + int(2*float64(w.size)*float64(working)/float64(working+waiting+1))
	switch {
	case w.round.GetRefusals() > 0:
		return min(w.size, enough+1)
	case waiting > max(2*working, longWait):
		return max(w.size/2, enough)
	case waiting > max(working, noticeable):
		return w.size
	case w.size < w.knee:
		return min(2*w.size, w.knee)
	}
	return w.size + 1 + w.size/8
}

// slowed returns how many times slower than at their best a model's latest calls were, if that shows a server that
// queues them, or else 0. A few calls are too noisy to judge, and are kept for the next round.
func (w *window) slowed(p *pace) float64 {
	c := p.calls
	if c.GetCount() < int64(min(shortestRound, w.size)) {
		return 0
	}
	now := float64(c.GetNanos()) / float64(pb.Work(c.GetCount(), c.GetInputTokens(), c.GetOutputTokens()))
	helped := now <= 0.85*p.shrunkAt
	if helped && w.size == 1 && w.mayQueue {
		w.ceiling = 1 // the server does work on one call at a time
	}
	// If shrinking did not help, the server is just slower than it was.
	if p.best == 0 || now < p.best || p.shrunkAt > 0 && !helped {
		if p.shrunkAt > 0 && now > p.best {
			w.knee = w.ceiling
		}
		p.best = now
	}
	p.calls, p.shrunkAt = nil, 0
	excess := time.Duration(float64(c.GetNanos()) / float64(c.GetCount()) * (1 - p.best/now))
	if now < slowdown*p.best || excess < noticeable {
		return 0
	}
	p.shrunkAt = now
	return now / p.best
}
