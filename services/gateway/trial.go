package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/masbench/masbench/pkg/bus"
	"github.com/masbench/masbench/pkg/retry"
	"github.com/masbench/masbench/pkg/worker"
	"github.com/masbench/masbench/proto/pb"
)

// absencePause is the wait before an absent agent is tried again. It grows with each try.
const absencePause = 250 * time.Millisecond

// trial is one trial of an outside agent. It is a single step, however many attempts it takes.
type trial struct {
	*worker.Turn
	gateway *gateway
	secrets secrets
	// reached is set once the agent has had the trial.
	reached bool

	// mu guards what follows and the board's attempts, while a session is open.
	mu sync.Mutex
	// halted is why the trial cannot go on, whatever the agent answers.
	halted error
	// stoppedAtMeter says that it was halted over a model call.
	stoppedAtMeter bool
	// excuse is what went wrong with the agent's last call through no fault of its own.
	excuse error
	// calling counts calls at the provider, and overlapped says that there have been two at once.
	calling    int
	overlapped bool
	// brokenStreams counts calls that were lost after the agent had heard part of them.
	brokenStreams int32
	queries       int32
	lastSQL       string
	lastResult    *pb.Table
}

// absent is a post that never got to the agent.
type absent struct {
	cause string
	busy  bool
}

func (a absent) Error() string { return a.cause }

func (g *gateway) act(ctx context.Context, turn *worker.Turn) (string, error) {
	if name := turn.Variant.GetName(); g.agents[name] == nil {
		return "", worker.Pause("a gateway worker has no agent %s", name)
	}
	t := &trial{Turn: turn, gateway: g}
	t.secrets = secretsOf(g.agents[turn.Variant.GetName()],
		t.Board.GetQuestion(), t.Board.GetHints(), t.Brief.GetSchema(), t.Brief.GetRules(), t.Model().GetName())
	next, err := t.run(ctx)
	if spending := t.Board.GetSpending(); t.reached && spending.GetCalls() == 0 && !t.stoppedAtMeter {
		// Whatever the agent used, it was not the meter.
		spending.Usage.Incomplete = true
	}
	return next, err
}

// run posts the trial until the agent's answer stands, or no attempt is left.
func (t *trial) run(ctx context.Context) (string, error) {
	for {
		body, err := t.deliver(ctx)
		if err != nil {
			return "", err
		}
		target, err := t.consider(ctx, body)
		if err == nil {
			return t.Finish()
		}
		if _, err := t.Retry(err, target, Name); err != nil {
			return "", err
		}
	}
}

// consider makes the agent's reply the trial's answer. On an error, target says which part is at fault.
func (t *trial) consider(ctx context.Context, body []byte) (target string, err error) {
	t.Board.Answer = nil
	a, err := readAnswer(body, t.secrets)
	switch {
	case err != nil:
		return pb.TargetSQL, t.excused(err)
	case a.sql == t.lastSQL:
		// The tool has just run it, and a built-in variant pays for its query only once.
		t.Adopt(a.sql, t.lastResult)
	default:
		if err := t.Propose(ctx, a.sql); err != nil {
			return pb.TargetSQL, err
		}
	}
	return pb.TargetReport, t.Report(a.report)
}

// excused names the provider's fault in place of the agent's failure to answer, if one came just before it.
func (t *trial) excused(err error) error {
	if t.excuse != nil && worker.Repairable(err) != nil {
		return t.excuse
	}
	return err
}

// deliver returns the body of the agent's reply. It waits out a busy agent, and tries an absent one again.
func (t *trial) deliver(ctx context.Context) ([]byte, error) {
	first := time.Now()
	for tries := int32(1); ; tries++ {
		body, err := t.visit(ctx)
		away, isAbsent := errors.AsType[absent](err)
		switch {
		case !isAbsent:
			return body, err
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case tries > t.Limits().GetRetries() && (!away.busy || time.Since(first) > t.Env().Patience):
			t.Env().Log.Warn("an outside agent cannot be reached",
				append(bus.LogFields(t.Board.GetKey(), Name), zap.String("agent", t.Variant.GetName()), zap.Error(err))...)
			return nil, worker.Fail(pb.HarnessError, "agent %s cannot be reached: %v", t.Variant.GetName(), err)
		}
		pause := time.Duration(min(tries, 8)) * absencePause
		t.Spend(0, pause)
		retry.Sleep(ctx, pause)
	}
}

// visit posts the trial once, with a token that works until the agent has replied.
func (t *trial) visit(ctx context.Context) ([]byte, error) {
	if _, err := t.TimeLeft(); err != nil {
		return nil, err
	}
	address, began := t.gateway.agents[t.Variant.GetName()], time.Now()
	conn, err := dial(ctx, address)
	t.Spend(0, time.Since(began))
	if err != nil {
		return nil, absent{cause: causeOf(err)}
	}
	defer conn.Close()

	var r reply
	var s *session
	t.excuse = nil
	err = t.Timed(ctx, func(ctx context.Context) (err error) {
		s = t.gateway.sessions.open(ctx, t)
		defer t.gateway.sessions.close(s)
		r, err = post(s.ctx, conn, address, assignmentOf(t.Turn, s.token, t.gateway.address(conn)), t.secrets)
		return err
	})
	if err == nil && r.turnedAway() && !s.used {
		return nil, absent{cause: "its URL answers " + r.describe(t.secrets), busy: r.status == http.StatusTooManyRequests}
	}
	t.reached = true
	spent, most := t.Board.GetSpending().GetUsage().Tokens(), t.Limits().GetMaxTokens()
	switch {
	case t.halted != nil:
		return nil, t.halted
	case t.overlapped && spent > most:
		// Reserves are estimates. One call at a time would have been stopped sooner.
		return nil, overBudget("--max-tokens", "parallel calls spent %d tokens, which passes the limit of %d", spent, most)
	case err != nil:
		return nil, t.excused(err)
	case r.status/100 != 2:
		return nil, t.excused(worker.Fail(pb.BadFormat, "the agent answered %s", r.describe(t.secrets)))
	}
	return r.body, nil
}

func overBudget(flag, format string, args ...any) *worker.Fault {
	fault := worker.Fail(pb.Budget, format, args...)
	fault.Flag = flag
	return fault
}
