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
	// absencePause is the wait before an absent agent is tried again. It grows with each try.
	absencePause = 250 * time.Millisecond
	// longWait is a wait of masbench's that may be why an agent hung up on a request.
	longWait = 500 * time.Millisecond
)

// absent is a post that never got to the agent.
type absent struct {
	cause string
	// refused says that the address is wrong, so that waiting would not help.
	refused bool
}

func (a absent) Error() string { return a.cause }

// errCrowded is a post that failed while it may have been lying in the agent's queue.
var errCrowded = errors.New("the agent had other posts to serve")

// deliver returns the body of the agent's reply. It waits for an agent that is busy or absent, and pauses the run
// if that lasts.
func (t *trial) deliver(ctx context.Context) (r reply, _ error) {
	var absentSince time.Time
	// A trial that is done again has the agent to itself, so that this try is beyond doubt.
	for tries, solo := int32(0), t.Board.GetRestarts() > 0; ; {
		got, err := t.visit(ctx, solo)
		away, isAbsent := errors.AsType[absent](err)
		switch {
		case errors.Is(err, errCrowded):
			solo = true
			continue
		case !isAbsent:
			return got, err
		case ctx.Err() != nil:
			return r, context.Cause(ctx)
		}
		if tries++; tries == 1 {
			absentSince = awake.Now()
		}
		if away.refused && tries > t.Limits().GetRetries() || t.queue.unansweredSince(absentSince) > t.Env().Patience {
			leftOut := agent.Fail(pb.HarnessError, "agent %s cannot be reached: %v", t.name, err)
			return r, t.Redo(agent.Pause("%v", leftOut), leftOut)
		}
		t.Env().WarnOfOutage("agent "+t.name, err)
		pause := time.Duration(min(tries, 8)) * absencePause
		t.Spend(0, pause)
		retry.Sleep(ctx, pause)
	}
}

// visit posts the trial once, with a token that works until the agent has replied.
func (t *trial) visit(ctx context.Context, solo bool) (r reply, _ error) {
	left, err := t.TimeLeft()
	if err != nil {
		return r, err
	}
	place, conn, err := t.connect(ctx, solo)
	if err != nil {
		return r, err
	}
	var s *session
	t.excuse, t.hungUp, t.leftReply = nil, false, false
	waited := t.waitedSince()
	err = t.Timed(ctx, func(timed context.Context) (err error) {
		s = t.gateway.sessions.open(timed, t, place, left)
		r, err = s.await(ctx, conn)
		r.answer, r.unreadable = readAnswer(r.body, t.secrets)
		t.gateway.sessions.close(s, r.unreadable != nil)
		return err
	})
	if err == nil && r.turnedAway() && !s.used.Load() {
		busy := r.status == http.StatusTooManyRequests || r.status == http.StatusBadGateway ||
			r.status == http.StatusServiceUnavailable
		return r, absent{cause: "its URL answers " + r.describe(t.secrets), refused: !busy}
	}
	if t.crowdedFor = s.charged.undecided; t.crowdedFor > 0 {
		t.halted, t.stoppedAtMeter = nil, false
		return r, errCrowded
	}
	if agent.Repairable(err) != nil && r.status == 0 && t.isGone(ctx) {
		return r, t.Redo(agent.Again("agent %s has stopped", t.name), err)
	}
	if err == nil && r.status/100 != 2 {
		err = agent.Fail(pb.BadFormat, "the agent answered %s", r.describe(t.secrets))
	}
	if errors.Is(err, errCrowded) || agent.Repairable(err) != nil && !s.used.Load() && place.wasCrowded() {
		return r, errCrowded
	}
	t.reached, t.gaveUp, t.doubtful = true, t.hungUp && waited()-s.queued > longWait, t.doubtful+s.charged.doubtful
	_, late := t.TimeLeft()
	switch spent, most := t.Board.GetSpending().GetUsage().Tokens(), t.Limits().GetMaxTokens(); {
	case t.halted != nil:
		return r, t.halted
	case t.overlapped && spent > most:
		// Reserves are estimates. One call at a time would have been stopped sooner.
		return r, agent.OverBudget(pb.LimitTokens, "parallel calls spent %d tokens, which passes the limit of %d",
			spent, most)
	case err != nil:
		return r, t.excused(err)
	}
	return r, late
}

// isGone reports whether the agent takes no connection, as when its process was stopped or another trial crashed it.
func (t *trial) isGone(ctx context.Context) bool {
	defer t.Wait()(0)
	conn, err := outside.Dial(ctx, t.url)
	if err == nil {
		conn.Close()
	}
	return err != nil
}

func (t *trial) connect(ctx context.Context, solo bool) (*place, net.Conn, error) {
	defer t.Wait()(0)
	place, err := t.queue.enter(ctx, solo)
	if err != nil {
		return nil, nil, err
	}
	place.before = t.crowdedFor
	conn, err := outside.Dial(ctx, t.url)
	if err != nil {
		place.leave()
		return nil, nil, absent{cause: causeOf(err)}
	}
	return place, conn, nil
}

// waitedSince returns a function that says how long the trial has waited, or its process been frozen, since now.
func (t *trial) waitedSince() func() time.Duration {
	wall, awoke, before := time.Now(), awake.Now(), t.Board.GetSpending().GetWaitingNanos()
	return func() time.Duration {
		return time.Duration(t.Board.GetSpending().GetWaitingNanos()-before) + time.Since(wall) - awake.Since(awoke)
	}
}

// await posts the assignment and waits for the reply. run ends with the run.
func (s *session) await(run context.Context, conn net.Conn) (r reply, err error) {
	type result struct {
		reply
		charge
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
			got.charge = s.place.showLife(byReply, s.left)
		} else if !s.place.wasCrowded() && !got.turnedAway() {
			got.own = awake.Since(s.place.posted)
		}
		s.place.leave()
		replied <- got
	}()
	check := time.NewTicker(max(s.left/20, 10*time.Millisecond))
	defer check.Stop()
	for err == nil {
		select {
		case got := <-replied:
			if got.own > s.left && got.own-got.doubtful <= s.left {
				return r, errCrowded
			}
			s.startClock(func() charge { return got.charge })
			return got.reply, got.err
		case <-s.ctx.Done():
			err = context.Cause(s.ctx)
		case <-check.C:
			if overdue, certain := s.place.overdue(s.left); overdue && certain {
				s.startClock(func() charge { return charge{own: s.left} })
				err = s.OutOfTime()
			} else if overdue {
				err = errCrowded
			}
		}
	}
	// The connection stays open for a while, to show when the agent is free again.
	time.AfterFunc(s.Limits().MaxWorking(), hangUp)
	return r, err
}
