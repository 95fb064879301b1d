package gateway

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/proto/pb"
)

// orderMargin is how much later than another a post must have been sent for their order to be certain.
const orderMargin = 100 * time.Millisecond

// A queue is what the gateway can tell of an agent's own queue, where a post may wait while the agent serves others.
// masbench's concurrency causes that wait, so the agent is not charged for it. A post's first sign of life is a call
// back or the reply. Times are on the awake clock.
type queue struct {
	mu   sync.Mutex
	open map[*queueEntry]bool
	// limit is the most posts that may be open, unless it is 0.
	limit int
	// local says that each post is a program of its own on this machine, so that none waits for another.
	local bool
	// changed is closed when a post ends.
	changed chan struct{}
	// alone counts the posts that want the agent to themselves, open or not.
	alone int
	// active counts the posts that have called back and are not over. mostActive is the most that there have been.
	active, mostActive int
	lastEnded          time.Time
	// quickest is the least time that the agent has taken to a first sign of life, by a reply and by a call back.
	quickest [2]time.Duration
	// parallel is set once the agent has been seen to work on several posts at once, or out of turn.
	parallel bool
	// serial is set once a post that was slow beside others has been quick alone.
	serial bool
	// gaveUpSince is when the agent first gave up on masbench's own waiting, with no answer since. It is kept by model,
	// since one may be down while another answers.
	gaveUpSince map[modelKey]time.Time
	// lastAnswered is when one of its answers was last accepted.
	lastAnswered time.Time
}

type modelKey struct{ provider, name string }

func keyOf(model *pb.Model) modelKey { return modelKey{model.GetProvider(), model.GetName()} }

func newQueue(limit int) *queue {
	return &queue{
		limit: limit, open: map[*queueEntry]bool{}, changed: make(chan struct{}), gaveUpSince: map[modelKey]time.Time{},
	}
}

// A queueEntry is one post's place in the queue.
type queueEntry struct {
	*queue
	posted time.Time
	// served is since when the agent has certainly been free to serve the post, or zero while that is unknown.
	served time.Time
	// maybeQueued says that served has been zero at some time.
	maybeQueued bool
	// before is how long the same post took to its first sign of life beside others, if it is now sent alone to compare.
	before time.Duration
	// beside is the most other programs that have run at once with this one.
	beside int

	solo, calledBack, over, overtaken bool
}

// enter waits until a post may be sent. One that is solo waits for all others to end, and keeps new ones out.
func (q *queue) enter(ctx context.Context, solo bool) (*queueEntry, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := &queueEntry{queue: q, solo: solo}
	if solo {
		q.alone++
	}
	for solo && len(q.open) > 0 || !solo && q.alone > 0 || q.limit > 0 && len(q.open) >= q.limit {
		if q.awaitEnd(ctx); ctx.Err() != nil {
			p.remove()
			return nil, context.Cause(ctx)
		}
	}
	p.posted, q.open[p] = awake.Now(), true
	if q.local {
		for other := range q.open {
			other.beside = max(other.beside, len(q.open)-1)
		}
	}
	if q.hasCapacity() {
		p.served = p.posted
		return p, nil
	}
	// Posts that were sent together may have arrived in any order.
	for other := range q.open {
		if p.posted.Sub(other.posted) < orderMargin {
			other.served, other.maybeQueued = time.Time{}, true
		}
	}
	return p, nil
}

// hasCapacity reports whether the agent has been seen to work on as many posts as are open. One is taken off that
// count, in case a call came in before the reply that freed the agent for it.
func (q *queue) hasCapacity() bool { return q.local || len(q.open) <= max(1, q.mostActive-1) }

// The first signs of life that a post can have.
const (
	byReply = iota
	byCallBack
)

// replyLag is how much sooner than the reply to one post the first call for the next may be seen.
const replyLag = 50 * time.Millisecond

// An agentTime is how much of the time until a post's first sign of life is the agent's.
type agentTime struct {
	own time.Duration
	// uncertain is the part of own that may have been spent in its queue all the same.
	uncertain time.Duration
	// undecided is that whole time if much of it looks like queueing, but the agent is not known to have a queue.
	// The post must then be sent again alone, to compare.
	undecided time.Duration
	// startup is the whole time, for a command.
	startup time.Duration
}

// noteFirstSign records a post's first sign of life, and returns how much of the time until then was the agent's.
// left is what remained of the trial's time.
func (p *queueEntry) noteFirstSign(sign int, left time.Duration) agentTime {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := awake.Now()
	if p.local {
		p.calledBack, p.active = true, p.active+1
		return agentTime{startup: now.Sub(p.posted)}
	}
	if sign == byCallBack && p.active > 0 && !p.parallel {
		brief, cancel := context.WithTimeout(context.Background(), replyLag)
		defer cancel()
		p.awaitEnd(brief)
		p.parallel = p.parallel || p.active > 0
	}
	if sign == byCallBack {
		p.calledBack, p.active = true, p.active+1
		p.mostActive = max(p.mostActive, p.active)
	}
	took, quickest := now.Sub(p.posted), &p.quickest[sign]
	if *quickest == 0 || took < *quickest {
		*quickest = took
	}
	for other := range p.open {
		other.overtaken = other.overtaken || !other.calledBack && p.posted.Sub(other.posted) > orderMargin
	}
	// An agent that serves one post at a time began this one when it ended the last.
	ifSerial := min(took, max(0, now.Sub(p.lastEnded)))
	p.parallel = p.parallel || p.overtaken || *quickest > orderMargin && ifSerial < *quickest/2
	if p.before > 0 {
		p.serial, p.parallel = p.serial || took < p.before/2, p.parallel || took >= p.before/2
	}
	switch {
	case !p.maybeQueued:
		return agentTime{own: took}
	case p.parallel:
		return agentTime{own: took, uncertain: took - min(*quickest, ifSerial)}
	case !p.serial && took-ifSerial > left/2:
		return agentTime{undecided: took}
	}
	return agentTime{own: ifSerial}
}

// awaitEnd lets go of the lock until a post or ctx ends.
func (q *queue) awaitEnd(ctx context.Context) {
	changed := q.changed
	q.mu.Unlock()
	defer q.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
}

// overdue reports whether a post with no sign of life has had its time. It is certain unless the agent may be holding
// the post in its queue, behind one that it hangs on.
func (p *queueEntry) overdue(limit time.Duration) (overdue, certain bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.calledBack:
		return false, false
	case !p.served.IsZero():
		return awake.Since(p.served) > limit, true
	}
	return p.active == 0 && min(awake.Since(p.posted), awake.Since(p.lastEnded)) > 2*limit, false
}

// restart counts the post's time from now, when its program has started.
func (p *queueEntry) restart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.calledBack {
		p.posted = awake.Now()
		p.served = p.posted
	}
}

func (p *queueEntry) mostBeside() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.beside
}

func (p *queueEntry) mayHaveQueued() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.maybeQueued
}

// endSession notes that the post's token is dead. The agent may still be busy with it.
func (p *queueEntry) endSession() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deactivate()
}

func (p *queueEntry) deactivate() {
	if p.calledBack && !p.over {
		p.active--
	}
	p.over = p.calledBack
}

// leave notes that the agent has replied, or that its connection is closed.
func (p *queueEntry) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastEnded = awake.Now()
	p.deactivate()
	p.remove()
}

func (p *queueEntry) remove() {
	delete(p.open, p)
	if p.solo {
		p.alone--
	}
	if p.hasCapacity() {
		for other := range p.open {
			if other.served.IsZero() {
				other.served = p.lastEnded
			}
		}
	}
	close(p.changed)
	p.changed = make(chan struct{})
}

func (q *queue) noteAnswer(model *pb.Model) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastAnswered = awake.Now()
	delete(q.gaveUpSince, keyOf(model))
}

// unansweredSince returns how long the agent has answered no trial, counting from a moment at the earliest.
func (q *queue) unansweredSince(moment time.Time) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	return min(awake.Since(moment), awake.Since(q.lastAnswered))
}

// noteGivingUp records that the agent gave up on masbench's waiting.
// It returns how long every post on that model has ended so.
func (q *queue) noteGivingUp(model *pb.Model) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := keyOf(model)
	q.gaveUpSince[key] = cmp.Or(q.gaveUpSince[key], awake.Now())
	return awake.Since(q.gaveUpSince[key])
}
