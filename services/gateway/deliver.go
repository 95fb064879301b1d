package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// redialPause is the wait before an unreachable agent is tried again. It grows with each try.
	redialPause = 250 * time.Millisecond
	// longWait is how long masbench must have held a request for that to explain an agent's hanging up.
	longWait = 500 * time.Millisecond
)

// unreachableError is a post that never got to the agent.
type unreachableError struct {
	cause string
	// refused says that the address is wrong, so that waiting would not help.
	refused bool
}

func (a unreachableError) Error() string { return a.cause }

// errMaybeQueued is a post that failed while it may have been in the agent's own queue. It is sent again alone.
var errMaybeQueued = errors.New("the agent had other posts to serve")

// deliver returns the agent's reply. It waits for an agent that is busy or unreachable, and pauses the run if that
// lasts.
func (t *trial) deliver(ctx context.Context) (r reply, _ error) {
	var unreachableSince time.Time
	// A trial that is restarted has the agent to itself, so that no queue can explain a second failure.
	for tries, solo := int32(0), t.Board.GetRestarts() > 0; ; {
		got, err := t.postOnce(ctx, solo)
		failure, unreachable := errors.AsType[unreachableError](err)
		switch {
		case errors.Is(err, errMaybeQueued):
			solo = true
			continue
		case !unreachable:
			return got, err
		case ctx.Err() != nil:
			return r, context.Cause(ctx)
		}
		if tries++; tries == 1 {
			unreachableSince = awake.Now()
		}
		if failure.refused && tries > t.Limits().GetRetries() ||
			t.queue.unansweredSince(unreachableSince) > t.Env().Patience {
			leftOut := agent.Fail(pb.HarnessError, "agent %s cannot be reached: %v", t.name, err)
			return r, t.Redo(agent.Pause("%v", leftOut), leftOut)
		}
		t.Env().WarnOfOutage("agent "+t.name, err)
		pause := time.Duration(min(tries, 8)) * redialPause
		t.Spend(0, pause)
		retry.Sleep(ctx, pause)
	}
}

// postOnce posts the trial once, with a token that works until the agent has replied.
func (t *trial) postOnce(ctx context.Context, solo bool) (r reply, _ error) {
	left, err := t.TimeLeft()
	if err != nil {
		return r, err
	}
	entry, conn, err := t.connect(ctx, solo)
	if err != nil {
		return r, err
	}
	var s *session
	waited := t.beginPost()
	err = t.Timed(ctx, func(timed context.Context) (err error) {
		s = t.gateway.sessions.open(timed, t, entry, left)
		r, err = s.await(ctx, conn)
		s.finish(&r)
		return err
	})
	if err == nil && r.fromProxy() && !s.used.Load() {
		busy := r.status == http.StatusTooManyRequests || r.status == http.StatusBadGateway ||
			r.status == http.StatusServiceUnavailable
		return r, unreachableError{cause: "its URL answers " + r.describe(t.secrets), refused: !busy}
	}
	if t.firstSignTook = s.timing.undecided; t.firstSignTook > 0 {
		t.halted, t.stoppedAtMeter = nil, false
		return r, errMaybeQueued
	}
	if agent.Repairable(err) != nil && r.status == 0 && t.isDown(ctx) {
		return r, t.Redo(agent.Again("agent %s has stopped", t.name), err)
	}
	if err == nil && r.status/100 != 2 {
		err = agent.Fail(pb.BadFormat, "the agent answered %s", r.describe(t.secrets))
	}
	if errors.Is(err, errMaybeQueued) || agent.Repairable(err) != nil && !s.used.Load() && entry.mayHaveQueued() {
		return r, errMaybeQueued
	}
	t.reached, t.gaveUp, t.uncertain = true, t.hungUp && waited()-s.queued > longWait, t.uncertain+s.timing.uncertain
	return r, t.judgePost(err)
}

// beginPost forgets what happened under the last token. The function that it returns says how long the trial has
// waited since, or its process been frozen.
func (t *trial) beginPost() (waited func() time.Duration) {
	t.callError, t.hungUp, t.leftReply = nil, false, false
	wall, awoke, before := time.Now(), awake.Now(), t.Board.GetSpending().GetWaitingNanos()
	return func() time.Duration {
		return time.Duration(t.Board.GetSpending().GetWaitingNanos()-before) + time.Since(wall) - awake.Since(awoke)
	}
}

// finish reads the answer in a reply, and closes the session.
func (s *session) finish(r *reply) {
	s.fetchLastAsText()
	s.mu.Lock()
	reader := replyReader{s.secrets, s.Board.GetQuestion(), s.lastSQL, s.lastResult, s.catalog, s.given}
	s.mu.Unlock()
	r.answer, r.unreadable = reader.read(r.body)
	s.gateway.sessions.close(s, r.unreadable != nil || r.answer.prose)
	if failed := s.Board.GetFailedLooks(); len(failed) > 0 {
		r.failedLook = failed[len(failed)-1]
	}
	if r.answer.prose && reader.lastSQL == "" && (r.failedLook != nil || s.callError != nil) {
		// The failure tells more than what may be a driver's query of the catalog.
		reader.catalog = catalogQuery{}
		r.answer, r.unreadable = reader.read(r.body)
	}
}

// judgePost returns why the trial ends whatever the agent replied, or nil. err is why there is no reply.
func (t *trial) judgePost(err error) error {
	_, late := t.TimeLeft()
	switch spent, most := t.Board.GetSpending().GetUsage().Tokens(), t.Limits().GetMaxTokens(); {
	case t.halted != nil:
		return t.halted
	case t.overlapped && spent > most:
		// Reserves are estimates. One call at a time would have been stopped sooner.
		return agent.OverBudget(pb.LimitTokens, "parallel calls spent %d tokens, which passes the limit of %d",
			spent, most)
	case err != nil:
		return t.attribute(err)
	}
	return late
}

// isDown reports whether the agent takes no connection, as when its process was stopped or another trial crashed it.
func (t *trial) isDown(ctx context.Context) bool {
	defer t.Wait()(0)
	conn, err := outside.Dial(ctx, t.url)
	if err == nil {
		conn.Close()
	}
	return err != nil
}

func (t *trial) connect(ctx context.Context, solo bool) (*queueEntry, net.Conn, error) {
	defer t.Wait()(0)
	entry, err := t.queue.enter(ctx, solo)
	if err != nil {
		return nil, nil, err
	}
	entry.before = t.firstSignTook
	conn, err := outside.Dial(ctx, t.url)
	if err != nil {
		entry.leave()
		return nil, nil, unreachableError{cause: causeOf(err)}
	}
	return entry, conn, nil
}

// await posts the assignment and waits for the reply. The post is dropped when run, the run's context, ends.
func (s *session) await(run context.Context, conn net.Conn) (r reply, err error) {
	type result struct {
		reply
		agentTime
		err error
	}
	posting, hangUp := context.WithCancel(run)
	replied, body := make(chan result, 1), assignmentOf(s.Turn, s.token, s.gateway.address(conn))
	go func() {
		defer hangUp()
		defer conn.Close()
		var got result
		got.reply, got.err = post(posting, conn, s.url, body, s.secrets)
		if got.err == nil && got.status/100 == 2 && !s.used.Load() {
			got.agentTime = s.entry.noteFirstSign(byReply, s.left)
		} else if !s.entry.mayHaveQueued() && !got.fromProxy() {
			got.own = awake.Since(s.entry.posted)
		}
		s.entry.leave()
		replied <- got
	}()
	check := time.NewTicker(max(s.left/20, 10*time.Millisecond))
	defer check.Stop()
	for err == nil {
		select {
		case got := <-replied:
			if got.own > s.left && got.own-got.uncertain <= s.left {
				return r, errMaybeQueued
			}
			s.startClock(func() agentTime { return got.agentTime })
			return got.reply, got.err
		case <-s.ctx.Done():
			err = context.Cause(s.ctx)
		case <-check.C:
			if overdue, certain := s.entry.overdue(s.left); overdue && certain {
				s.startClock(func() agentTime { return agentTime{own: s.left} })
				err = s.OutOfTime()
			} else if overdue {
				err = errMaybeQueued
			}
		}
	}
	// The connection stays open for a while, to show when the agent is free again.
	time.AfterFunc(s.Limits().MaxWorking(), hangUp)
	return r, err
}
