package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/awake"
)

// overtaking is how much later than another a post must have been sent for their order to be certain.
const overtaking = 100 * time.Millisecond

// A queue is what the gateway can tell of an agent's own queue, in which a post may lie while the agent serves others.
// That is masbench's concurrency, and not the agent's time. Its times are on the awake clock.
type queue struct {
	mu   sync.Mutex
	open map[*place]bool
	// changed is closed when a post ends.
	changed chan struct{}
	// alone counts the posts that want the agent to themselves, open or not.
	alone int
	// active counts the posts that have called back and are not over. mostActive is the most that there have been.
	active, mostActive int
	lastEnded          time.Time
	// toCallBack and toReply are the least times that the agent has taken to do either first.
	toCallBack, toReply time.Duration
	// parallel is set once replies have shown that an agent that never calls back works on several posts at once.
	parallel bool
	// troubleSince is when the agent first gave up on masbench's own waiting, with no answer since.
	troubleSince time.Time
}

// A place is one post's place in the queue.
type place struct {
	*queue
	posted time.Time
	// served is since when the agent has certainly had room for the post, or zero while that is in doubt.
	served time.Time
	// crowded says that it has been in doubt.
	crowded bool

	solo, calledBack, overtaken bool
}

// enter waits until a post may be sent. One that is solo waits for all others to end, and keeps new ones out.
func (q *queue) enter(ctx context.Context, solo bool) (*place, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := &place{queue: q, solo: solo}
	if solo {
		q.alone++
	}
	for solo && len(q.open) > 0 || !solo && q.alone > 0 {
		if q.changed == nil {
			q.changed = make(chan struct{})
		}
		changed := q.changed
		q.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		if q.mu.Lock(); ctx.Err() != nil {
			p.vacate()
			return nil, context.Cause(ctx)
		}
	}
	if q.open == nil {
		q.open = map[*place]bool{}
	}
	p.posted, q.open[p] = awake.Now(), true
	if q.hasRoom() {
		p.served = p.posted
		return p, nil
	}
	// Posts that were sent together may have arrived in any order.
	for other := range q.open {
		if p.posted.Sub(other.posted) < overtaking {
			other.served, other.crowded = time.Time{}, true
		}
	}
	return p, nil
}

// hasRoom reports whether the agent has been seen to work on as many posts as are open. The count of active ones is
// one too high when a call comes in before the reply that made room for it.
func (q *queue) hasRoom() bool { return len(q.open) <= max(1, q.mostActive-1) }

// callBack notes the agent's first call for a post, and returns how much of the time until then was its own.
func (p *place) callBack() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calledBack, p.active = true, p.active+1
	p.mostActive = max(p.mostActive, p.active)
	took := awake.Since(p.posted)
	if p.toCallBack == 0 || took < p.toCallBack {
		p.toCallBack = took
	}
	switch {
	case !p.crowded:
		return took
	case !p.served.IsZero():
		return max(p.toCallBack, awake.Since(p.served))
	}
	return p.toCallBack
}

// reply notes a reply that came with no call before it. It returns how much of the post's time was the agent's own,
// and whether that may still hold time in its queue.
func (p *place) reply() (own time.Duration, doubtful bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	took := awake.Since(p.posted)
	if p.toReply == 0 || took < p.toReply {
		p.toReply = took
	}
	for other := range p.open {
		other.overtaken = other.overtaken || p.posted.Sub(other.posted) > overtaking
	}
	// An agent that serves one post at a time began this one when it ended the last.
	inTurn := min(took, awake.Since(p.lastEnded))
	p.parallel = p.parallel || p.overtaken || p.toReply > overtaking && inTurn < p.toReply/2
	if p.parallel {
		return took, p.crowded
	}
	return inTurn, false
}

// overdue reports whether a post with no sign of life has had its time. It is certain unless the agent may be holding
// the post in its queue, behind one that it hangs on.
func (p *place) overdue(limit time.Duration) (overdue, certain bool) {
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

func (p *place) wasCrowded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.crowded
}

// endSession notes that the post's token is dead. The agent may still be busy with it.
func (p *place) endSession() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calledBack {
		p.active--
	}
}

// leave notes that the agent has replied, or that its connection is closed.
func (p *place) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastEnded = awake.Now()
	p.vacate()
}

func (p *place) vacate() {
	delete(p.open, p)
	if p.solo {
		p.alone--
	}
	if p.hasRoom() {
		for other := range p.open {
			if other.served.IsZero() {
				other.served = p.lastEnded
			}
		}
	}
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}

// troubled notes whether the agent gave up on masbench's waiting, and returns how long every post has ended so.
func (q *queue) troubled(gaveUp bool) time.Duration {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !gaveUp:
		q.troubleSince = time.Time{}
		return 0
	case q.troubleSince.IsZero():
		q.troubleSince = awake.Now()
	}
	return awake.Since(q.troubleSince)
}
