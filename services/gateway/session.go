package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/masbench/masbench/pkg/runtime/awake"
)

// grace is how long a halted agent has to reply, and how long a call that an agent left behind has to bring its usage.
const grace = time.Second

var errTrialEnded = errors.New("the trial ended")

// session is the time from a post until the agent's reply, in which one token works.
type session struct {
	*trial
	token string
	entry *queueEntry
	// ctx ends when whatever is in flight must stop. accepting ends before it, when nothing more may start.
	ctx, accepting      context.Context
	stop, stopAccepting context.CancelCauseFunc
	requests            sync.WaitGroup
	// used is set once the agent has called back.
	used atomic.Bool
	// connections counts those that speak PostgreSQL's protocol.
	connections atomic.Int32
	// lookWorked says that a query of the agent's own has worked. mu guards it.
	lookWorked bool
	// catalog is the last such query that worked. mu guards it.
	catalog catalogQuery
	// given is what the agent last passed to the MCP tool that takes its answer, as the JSON of a reply. mu guards it.
	given []byte

	// The trial's clock is stopped from the post until the first sign of life shows how long the agent had it queued.
	firstSign   sync.Once
	resumeClock func(working time.Duration)
	timing      agentTime
	// queued is the time that was not charged, and left what the trial had when it was posted.
	queued, left time.Duration
}

type tokenHash = [sha256.Size]byte

// sessions finds sessions by the hash of their token, so that the time of a look-up tells nothing.
type sessions struct {
	mu     sync.Mutex
	byHash map[tokenHash]*session
}

func (all *sessions) open(ctx context.Context, t *trial, entry *queueEntry, left time.Duration) *session {
	s := &session{trial: t, token: newToken(), entry: entry, left: left, resumeClock: t.Wait()}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.accepting, s.stopAccepting = context.WithCancelCause(s.ctx)
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byHash[sha256.Sum256([]byte(s.token))] = s
	return s
}

// enter returns the token's session, or nil. The caller calls requests.Done when it has finished with it.
func (all *sessions) enter(token string) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byHash[sha256.Sum256([]byte(token))]
	if s != nil {
		s.used.Store(true)
		s.requests.Add(1)
	}
	return s
}

// startClock books the part of the time since the post that was the agent's own. Only the first call counts.
func (s *session) startClock(judge func() agentTime) {
	s.firstSign.Do(func() {
		s.timing = judge()
		s.queued = awake.Since(s.entry.posted) - s.timing.own
		if s.resumeClock(s.timing.own); s.timing.undecided > 0 {
			s.halt(errMaybeQueued)
		}
	})
}

// close revokes the token, and returns once every request under it has ended and been booked. With finishCalls, calls
// in flight are read to their end, which shows whether the agent gave up on a stall or on a long reply.
func (all *sessions) close(s *session, finishCalls bool) {
	all.mu.Lock()
	delete(all.byHash, sha256.Sum256([]byte(s.token)))
	all.mu.Unlock()
	s.stopAccepting(errTrialEnded)
	defer s.stop(errTrialEnded)
	if !finishCalls {
		defer time.AfterFunc(grace, func() { s.stop(errTrialEnded) }).Stop()
	}
	s.requests.Wait()
	s.startClock(func() agentTime { return agentTime{} })
	s.entry.endSession()
}

// halt ends the trial with cause, whatever the agent answers. The agent has the grace period to read its error.
func (s *session) halt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.haltLocked(cause)
}

func (s *session) haltLocked(cause error) {
	if s.halted == nil && !errors.Is(cause, errTrialEnded) {
		s.halted = cause
		s.stopAccepting(cause)
		time.AfterFunc(grace, func() { s.stop(cause) })
	}
}
