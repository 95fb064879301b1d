package agent

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/masbench/masbench/pkg/model/chat"
	"github.com/masbench/masbench/pkg/runtime/awake"
	"github.com/masbench/masbench/pkg/runtime/blackboard"
	"github.com/masbench/masbench/pkg/runtime/metrics"
	"github.com/masbench/masbench/pkg/runtime/retry"
	"github.com/masbench/masbench/proto/pb"
)

const (
	// lostPause is the wait before a lost call is made again.
	lostPause = 250 * time.Millisecond
	// flakyRetries are the extra tries that a call gets while the provider also fails requests that it can serve.
	flakyRetries = 10
)

// tries holds the state of one call across its tries.
type tries struct {
	*Turn
	model *modelState
	call  *Call

	failures    int32
	firstFailed time.Time
	// stalled is set once an attempt has been given up with no reply.
	stalled bool
}

// shouldRetry reports whether to make a failed call again, and first waits out any outage. It gives a call up only
// when that keeps failing while the provider answers other requests.
func (t *tries) shouldRetry(ctx context.Context, failure error) (bool, error) {
	lost, now := chat.KindOf(failure) == chat.Lost, awake.Now()
	if !lost && !chat.Unexplained(failure) || t.call.Streamed != nil && t.call.Streamed() {
		return false, nil
	}
	t.model.noteFailure(now)
	t.failures, t.firstFailed = t.failures+1, cmp.Or(t.firstFailed, now)
	retries, patience := t.Limits().GetRetries(), t.env.Patience
	if !lost {
		retries = min(retries, 1)
	}
	if t.failures >= retries {
		err := t.awaitProvider(ctx, t.model, t.call, failure, now)
		if errors.Is(err, errOutageLasts) {
			err = t.Redo(Pause("the provider has failed every call for %s: %v", patience, failure), t.trialError(ctx, failure))
		}
		if err != nil {
			return false, err
		}
	}
	pause := lostPause
	if t.model.flakyWithin(patience / 5) {
		retries += flakyRetries
	} else if lost && t.failures == retries {
		// A fault that strikes only some requests gets time to pass.
		pause = max(pause, patience/20-awake.Since(t.firstFailed))
	}
	if t.failures > retries {
		return false, nil
	}
	t.env.Log.Info("a model call failed; making it again", append(t.logFields(), zap.Error(failure))...)
	defer t.endStalled(t.begin())
	if !retry.Sleep(ctx, pause) {
		return false, context.Cause(ctx)
	}
	return true, nil
}

// send makes the call, waiting out refusals. The exchange is nil if the provider never accepted it.
func (t *tries) send(ctx context.Context) (chat.Reply, *pb.Exchange, error) {
	s, client := t.begin(), t.model.client
	pace := t.cache.pace(t.Board, t.call.Request.GetSchemaName())
	var (
		reply         chat.Reply
		kind          chat.Kind
		started, sent time.Time
		refusals      int32
		accepted      bool
	)
	err := client.Retry(ctx, func() error {
		left, err := t.TimeLeft()
		if err != nil {
			return err
		}
		started, sent = time.Now(), awake.Now()
		reply, err = t.attempt(cmp.Or(t.call.SendContext, ctx), pace, left)
		kind = chat.KindOf(err)
		accepted = kind != chat.Refused && kind != chat.Fatal
		return err
	}, func(*chat.Error) bool {
		if kind != chat.Refused || min(client.RefusedFor(), awake.Since(s.began)) >= t.env.Patience {
			return false
		}
		refusals++
		t.retrying(metrics.RetryRefused)
		return true
	})
	if !accepted {
		t.end(s, 0, 0)
		return reply, nil, err
	}

	timed := timedCall{max(0, awake.Since(sent)-reply.Queued), 0, 0}
	timed.input, timed.output = tokensOf(t.call, reply)
	var working time.Duration
	switch {
	case err == nil || kind == chat.Truncated:
		working = pace.answered(timed, &t.model.slowdown)
		t.noteAnswer(sent)
	case kind == chat.Lost:
		reply.Usage.Incomplete = true
	default:
		working = pace.working(timed)
	}
	waiting := t.end(s, working, timed.took-working)
	m := t.env.Metrics
	m.CallSeconds.WithLabelValues(t.entry.GetRole(), m.Label(t.Model().GetName())).Observe(timed.took.Seconds())

	exchange := &pb.Exchange{
		Reply: reply.Message().Text(), Reasoning: reply.Reasoning, FinishReason: reply.FinishReason, Usage: reply.Usage,
		StartedUnixNanos: started.UnixNano(), WorkingNanos: int64(working), WaitingNanos: int64(waiting),
		StalledNanos: int64(timed.took - working), Refusals: refusals, Lost: kind == chat.Lost,
	}
	proto.Merge(exchange, t.call.Request)
	if err != nil {
		exchange.Error = blackboard.Clip(t.trialError(ctx, err).Error())
	}
	if reply.Usage.GetIncomplete() && !exchange.GetLost() {
		t.bookEstimate(timed.input + timed.output - reply.Usage.Tokens())
	}
	return reply, exchange, err
}

func (t *tries) noteAnswer(sent time.Time) {
	// The copy is kept for control calls, so it drops its references to the trial.
	kept := *t.call
	kept.Send, kept.SendContext, kept.Streamed = nil, nil, nil
	t.model.noteAnswer(&kept, sent)
	if t.failures > 0 {
		t.model.noteFlaky()
	}
}

var errNoReply = errors.New("no reply came")

// attempt sends the call once. It is lost if no reply comes in the time that the longest reply could take.
func (t *tries) attempt(ctx context.Context, pace *pace, left time.Duration) (chat.Reply, error) {
	largest := timedCall{
		input: chat.EstimateTokens(t.call.PromptBytes, false), output: int64(t.call.Request.GetMaxOutputTokens()),
	}
	var least time.Duration
	if t.stalled {
		// The try that was given up may only have had a long reply, so this one waits longer.
		least = max(left, min(time.Duration(largest.output)*chat.SlowToken, t.env.Patience))
	}
	sent, soonest := awake.Now(), min(left, shortestWait)
	attempt, stop := awake.WithLimit(ctx, func() time.Duration {
		if awake.Since(sent) < soonest {
			return soonest
		}
		// The pace may change, so it is looked at again now and then.
		return min(max(least, pace.longestWait(largest, left)), awake.Since(sent)+soonest)
	}, errNoReply)
	defer stop()
	reply, err := t.call.Send(attempt, t.model.client)
	if err != nil && errors.Is(context.Cause(attempt), errNoReply) {
		t.stalled, err = true, chat.Stalled(awake.Since(sent))
	}
	return reply, err
}

// tokensOf returns a call's tokens, with estimates for those that the provider did not report.
func tokensOf(call *Call, reply chat.Reply) (input, output int64) {
	return cmp.Or(reply.Usage.GetInputTokens(), chat.EstimateTokens(call.PromptBytes, false)),
		cmp.Or(reply.Usage.GetOutputTokens(), chat.EstimateTokens(len(reply.Message().Text())+len(reply.Reasoning), false))
}
