package agent

import (
	"slices"
	"sync"
	"time"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// paceCalls is how many answered calls a pace remembers.
	paceCalls = 256
	// A call has stalled if it takes this many times as long as is usual for its size, and noticeably more.
	stallFactor = 3
	noticeable  = 500 * time.Millisecond
	// A reply of this many times the usual length may take chat.SlowToken for each token, however quick short ones are.
	longFactor = 4
	// shortestWait is how long a reply is waited for at the least, if its trial has that long left.
	shortestWait = 30 * time.Second
)

// A pace is how long the provider takes over one kind of request: one model, variant, role and shape of reply.
// It tells a call that is slow because it is long, which is the variant's time, from one that stalled, which is not.
type pace struct {
	mu sync.Mutex
	// calls are the latest that did not stall, so that a slowdown never becomes usual.
	calls []timedCall
	next  int
	// latest is the time of a unit of work in the last call, stalled or not.
	latest time.Duration
}

type timedCall struct {
	took          time.Duration
	input, output int64
}

func (c timedCall) work() int64 { return pb.Work(1, c.input, c.output) }

// usual returns the time of a unit of work and the length of a short reply, or false if no call has been answered yet.
func (p *pace) usual() (perWork time.Duration, output int64, known bool) {
	p.mu.Lock()
	paces, outputs := make([]time.Duration, len(p.calls)), make([]int64, len(p.calls))
	for i, c := range p.calls {
		paces[i], outputs[i] = c.took/time.Duration(c.work()), c.output
	}
	p.mu.Unlock()
	if len(paces) == 0 {
		return 0, 0, false
	}
	slices.Sort(paces)
	slices.Sort(outputs)
	return paces[(len(paces)-1)/2], outputs[len(outputs)/4], true
}

// slowdown is by how many times the provider's last comparable call was slowed, in any kind of request to one model.
type slowdown struct {
	mu    sync.Mutex
	times float64
}

// answered records a call that got its reply, and returns its working time. The first call of a kind has nothing to be
// compared with, so it is taken to be slowed as much as the last call of another kind.
func (p *pace) answered(c timedCall, s *slowdown) time.Duration {
	working := p.working(c)
	s.mu.Lock()
	defer s.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.calls) > 0 {
		s.times = float64(c.took) / float64(max(working, 1))
	} else if s.times > 1 {
		working = time.Duration(float64(c.took) / s.times)
	}
	switch p.latest = c.took / time.Duration(c.work()); {
	case working < c.took:
	case len(p.calls) < paceCalls:
		p.calls = append(p.calls, c)
	default:
		p.calls[p.next], p.next = c, (p.next+1)%paceCalls
	}
	return working
}

// working returns the part of a call's time that its size accounts for.
func (p *pace) working(c timedCall) time.Duration {
	if c.took <= noticeable {
		return c.took
	}
	perWork, output, known := p.usual()
	usual := perWork * time.Duration(c.work())
	long := c.output >= longFactor*output && c.took <= time.Duration(c.output)*chat.SlowToken
	if !known || long || c.took <= stallFactor*usual+noticeable {
		return c.took
	}
	return usual
}

// longestWait returns how long to wait for a reply that may be as large as largest, in a trial with some time left.
// It may pass the time left, since only the reply shows whether the call was long or stalled.
func (p *pace) longestWait(largest timedCall, left time.Duration) time.Duration {
	perWork, _, known := p.usual()
	if !known {
		return left
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(stallFactor*max(perWork, p.latest)*time.Duration(largest.work()), min(left, shortestWait))
}
