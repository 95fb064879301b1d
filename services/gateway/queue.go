package gateway

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/proto/pb"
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
	// quickest is the least time that the agent has taken to show life, by a reply and by a call back.
	quickest [2]time.Duration
	// parallel is set once the agent has been seen to work on several posts at once, or out of turn.
	parallel bool
	// inTurns is set once a post that was slow beside others has been quick alone.
	inTurns bool
	// gaveUpSince is when the agent first gave up on masbench's own waiting, with no answer since. It is kept by model,
	// since one may be down while another answers.
	gaveUpSince map[modelKey]time.Time
	// lastAnswered is when one of its answers last stood.
	lastAnswered time.Time
}

type modelKey struct{ provider, name string }

func keyOf(model *pb.Model) modelKey { return modelKey{model.GetProvider(), model.GetName()} }

func newQueue() *queue {
	return &queue{open: map[*place]bool{}, changed: make(chan struct{}), gaveUpSince: map[modelKey]time.Time{}}
}

// A place is one post's place in the queue.
type place struct {
	*queue
	posted time.Time
	// served is since when the agent has certainly had room for the post, or zero while that is in doubt.
	served time.Time
	// crowded says that it has been in doubt.
	crowded bool
	// before is how long the same post took to show life beside others, if it is now sent alone to compare.
	before time.Duration

	solo, calledBack, over, overtaken bool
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
		if q.awaitEnd(ctx); ctx.Err() != nil {
			p.vacate()
			return nil, context.Cause(ctx)
		}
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

// hasRoom reports whether the agent has been seen to work on as many posts as are open. One is taken off that count,
// in case a call came in before the reply that made room for it.
func (q *queue) hasRoom() bool { return len(q.open) <= max(1, q.mostActive-1) }

// The first signs of life that a post can have.
const (
	byReply = iota
	byCallBack
)

// handover is how much sooner than the reply to one post the first call for the next may be seen.
const handover = 50 * time.Millisecond

// A charge is how much of the time until a post's first sign of life is the agent's.
type charge struct {
	own time.Duration
	// doubtful is the part of own that may have been spent in its queue all the same.
	doubtful time.Duration
	// undecided is set, to that whole time, when much of it would be forgiven an agent that may have no queue at all.
	// The post is then to be sent again alone.
	undecided time.Duration
}

// showLife notes a post's first sign of life, in a trial that has some time left.
func (p *place) showLife(sign int, left time.Duration) charge {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := awake.Now()
	if sign == byCallBack && p.active > 0 && !p.parallel {
		brief, cancel := context.WithTimeout(context.Background(), handover)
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
		other.overtaken = other.overtaken || !other.calledBack && p.posted.Sub(other.posted) > overtaking
	}
	// An agent that serves one post at a time began this one when it ended the last.
	inTurn := min(took, max(0, now.Sub(p.lastEnded)))
	p.parallel = p.parallel || p.overtaken || *quickest > overtaking && inTurn < *quickest/2
	if p.before > 0 {
		p.inTurns, p.parallel = p.inTurns || took < p.before/2, p.parallel || took >= p.before/2
	}
	switch {
	case !p.crowded:
		return charge{own: took}
	case p.parallel:
		return charge{own: took, doubtful: took - min(*quickest, inTurn)}
	case !p.inTurns && took-inTurn > left/2:
		return charge{undecided: took}
	}
	return charge{own: inTurn}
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
	p.deactivate()
}

func (p *place) deactivate() {
	if p.calledBack && !p.over {
		p.active--
	}
	p.over = p.calledBack
}

// leave notes that the agent has replied, or that its connection is closed.
func (p *place) leave() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastEnded = awake.Now()
	p.deactivate()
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
