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

var errOver = errors.New("the trial ended")

// session is the time from a post until the agent's reply, in which one token works.
type session struct {
	*trial
	token string
	place *place
	// ctx ends when whatever is in flight must stop. admitting ends before it, when nothing more may start.
	ctx, admitting      context.Context
	stop, stopAdmitting context.CancelCauseFunc
	requests            sync.WaitGroup
	// used is set once the agent has called back.
	used atomic.Bool

	// The trial's clock stands still from the post until the first sign of life shows how long the agent had it queued.
	firstSign  sync.Once
	endSilence func(working time.Duration)
	charged    charge
	// queued is the time that was not charged, and left what the trial had when it was posted.
	queued, left time.Duration
}

type tokenHash = [sha256.Size]byte

// sessions finds sessions by the hash of their token, so that the time of a look-up tells nothing.
type sessions struct {
	mu     sync.Mutex
	byHash map[tokenHash]*session
}

func (all *sessions) open(ctx context.Context, t *trial, place *place, left time.Duration) *session {
	s := &session{trial: t, token: newToken(), place: place, left: left, endSilence: t.Wait()}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	s.admitting, s.stopAdmitting = context.WithCancelCause(s.ctx)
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
func (s *session) startClock(judge func() charge) {
	s.firstSign.Do(func() {
		s.charged = judge()
		s.queued = awake.Since(s.place.posted) - s.charged.own
		if s.endSilence(s.charged.own); s.charged.undecided > 0 {
			s.halt(errCrowded)
		}
	})
}

// close revokes the token, and returns once every request under it has ended and been booked. If patient, calls that
// have been sent are read to their end, since that shows whether the agent left a stall or a long reply.
func (all *sessions) close(s *session, patient bool) {
	all.mu.Lock()
	delete(all.byHash, sha256.Sum256([]byte(s.token)))
	all.mu.Unlock()
	s.stopAdmitting(errOver)
	defer s.stop(errOver)
	if !patient {
		defer time.AfterFunc(grace, func() { s.stop(errOver) }).Stop()
	}
	s.requests.Wait()
	s.startClock(func() charge { return charge{} })
	s.place.endSession()
}

// halt decides the trial's end. The agent is still sent its refusal, and is not waited for long.
func (s *session) halt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.haltLocked(cause)
}

func (s *session) haltLocked(cause error) {
	if s.halted == nil && !errors.Is(cause, errOver) {
		s.halted = cause
		s.stopAdmitting(cause)
		time.AfterFunc(grace, func() { s.stop(cause) })
	}
}
