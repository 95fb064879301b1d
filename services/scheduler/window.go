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
	// The ceiling when --concurrency is not typed.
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
	size, ceiling int
	// knee is the size past which the server was seen to queue. Growth beyond it is cautious.
	knee int

	round pb.EndedTrial
	seen  int
	// stale is how many trials that were admitted before the window shrank are still to settle.
	stale int
	// bestPace and shrunkAt are call time for each unit of work: the best of any round, and that of the round that caused
	// a shrink.
	bestPace, shrunkAt float64

	// timeLimit is the shortest limit on a trial's working time if a model's server may queue calls, or else 0.
	// longest is the most working time that any trial has taken.
	timeLimit, longest time.Duration
}

func newWindow(run *pb.Run) *window {
	if typed := int(run.GetConcurrency()); typed > 0 {
		return &window{size: typed, ceiling: typed, knee: typed}
	}
	ceiling := widestWindow
	for _, model := range run.GetModels() {
		if parallel := int(model.GetWire().GetParallelCalls()); parallel > 0 {
			ceiling = min(ceiling, parallel)
		}
	}
	w := &window{size: min(firstWindow, ceiling), ceiling: ceiling, knee: ceiling}
	if slices.ContainsFunc(run.GetModels(), mayQueue) {
		// Only trials that run alone show the server's speed without a queue.
		w.size = 1
		for _, variant := range run.GetVariants() {
			limit := variant.GetLimits().MaxWorking()
			w.timeLimit = min(cmp.Or(w.timeLimit, limit), limit)
		}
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
	w.longest = max(w.longest, time.Duration(trial.GetWorkingNanos()))
	if w.stale > 0 {
		w.stale--
		return
	}
	r := &w.round
	r.Calls += trial.GetCalls()
	r.CallNanos += trial.GetCallNanos()
	r.InputTokens += trial.GetInputTokens()
	r.OutputTokens += trial.GetOutputTokens()
	r.WorkingNanos += trial.GetWorkingNanos()
	r.WaitingNanos += trial.GetWaitingNanos()
	r.Refusals += trial.GetRefusals()
	if w.seen++; w.seen < max(w.size, shortestRound) {
		return
	}
	size := min(max(w.judge(), 1), w.ceiling)
	if w.timeLimit > 0 && w.longest > w.timeLimit/4 {
		// Growth can double a trial's time on a server that queues, and longer trials may be yet to come.
		size = min(size, w.size)
	}
	if size < w.size {
		w.stale = w.size
	}
	w.size, w.seen = size, 0
	r.Reset()
}

func (w *window) judge() int {
	if slowed := w.slowed(); slowed > 0 {
		w.knee = max(1, int(float64(w.size)/slowed))
		return w.knee
	}
	working := time.Duration(w.round.GetWorkingNanos() / int64(w.seen))
	waiting := time.Duration(w.round.GetWaitingNanos() / int64(w.seen))
	// Twice the trials that were working keeps the narrowest place busy, with a short queue before it.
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

// slowed returns how many times slower than at their best the round's calls were, if that shows a server that only
// queues, or else 0.
func (w *window) slowed() float64 {
	r := &w.round
	if r.GetCalls() == 0 {
		return 0
	}
	pace := float64(r.GetCallNanos()) / float64(pb.Work(int64(r.GetCalls()), r.GetInputTokens(), r.GetOutputTokens()))
	helped := pace <= 0.85*w.shrunkAt
	if helped && w.size == 1 && w.timeLimit > 0 {
		w.ceiling = 1 // the server does work on one call at a time
	}
	// If shrinking did not help, the server is just slower than it was.
	if w.bestPace == 0 || pace < w.bestPace || w.shrunkAt > 0 && !helped {
		if w.shrunkAt > 0 && pace > w.bestPace {
			w.knee = w.ceiling
		}
		w.bestPace = pace
	}
	w.shrunkAt = 0
	excess := time.Duration(float64(r.GetCallNanos()) / float64(r.GetCalls()) * (1 - w.bestPace/pace))
	if pace < slowdown*w.bestPace || excess < noticeable {
		return 0
	}
	w.shrunkAt = pace
	return pace / w.bestPace
}
